"""Packaging. requirements.txt is the one list of dependencies."""

import re
from pathlib import Path

from setuptools import find_packages, setup

ROOT = Path(__file__).parent

setup(
    name="ser-gan",
    version=re.findall('__version__ = "(.*)"', (ROOT / "ser_gan/__init__.py").read_text(encoding="utf-8"))[0],
    description="CycleGAN data augmentation for speech emotion recognition",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.14",
    packages=find_packages(include=["ser_gan*", "experiments*", "data_prep*"]),
    package_data={"": ["*.parquet", "*.md", "*.conf", "*.html"]},
    install_requires=(ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines(),
    entry_points={"console_scripts": ["ser-gan = experiments.__main__:main"]},
    extras_require={
        "dev": [
            "hypothesis",
            "mypy",
            "pytest",
            "pytest-xdist",
            "ruff",
            "soundfile",
            "types-tabulate",
            "dask[distributed]",
        ],
        "cluster": ["dask[distributed]>=2027.1"],
        "peers": ["torch>=2.16", "transformers>=5.27"],
        "gpu": ["tensorflow[and-cuda]"],
    },
)
