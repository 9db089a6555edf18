import ast
import subprocess
import sys
from pathlib import Path

import pytest

from experiments import COMMANDS

ROOT = Path(__file__).parents[1]


def nodes(package):
    return [node for path in (ROOT / package).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [("ser_gan", {"data_prep", "experiments", "absl", "tqdm"}), ("data_prep", {"experiments", "tensorflow", "keras"})],
)
def test_imports_point_one_way(package, forbidden):
    imported = {node.module for node in nodes(package) if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes(package) if isinstance(node, ast.Import) for alias in node.names}
    assert not {name.split(".")[0] for name in imported} & forbidden


def test_the_library_does_not_print():
    assert not [node for node in nodes("ser_gan") if isinstance(node, ast.Name) and node.id == "print"]


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True, check=True)


def test_tensorflow_loads_only_when_a_model_is_used():
    program = "import sys, ser_gan, experiments.studies.comparison; ser_gan.CycleGANSampler(); "
    program += "print('tensorflow' in sys.modules)"
    assert python("-c", program).stdout == "False\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_lists_flags_and_loads_no_heavy_library(command):
    done = python("-X", "importtime", "-m", "experiments", command, "--help")
    assert "--out" in done.stdout
    assert not {"tensorflow", "sklearn", "pandas", "matplotlib"} & set(done.stderr.split())
