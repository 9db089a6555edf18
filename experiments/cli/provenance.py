"""What a result says about its own origin: data, settings, versions and the command."""

import platform
import re
import shlex
import sys
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from experiments.cli import flags
from experiments.cli.settings import preset_name
from ser_gan import __version__
from ser_gan.evaluation.experiment import Experiment
from ser_gan.presets import THESIS
from ser_gan.runtime.store import ALGORITHM_VERSION, digest
from ser_gan.settings import shown
from ser_gan.tables import Table

PACKAGES = ("tensorflow", "keras", "numpy", "scikit-learn", "imbalanced-learn")
OWN_FLAGS = (
    *("feature_counts", "labelled_per_class", "methods", "domain_shift", "self_label", "fold", "stages"),
    *("keep", "sampler", "copies"),
)


def versions() -> dict[str, Any]:
    def installed(package: str) -> str | None:
        try:
            return version(package)
        except PackageNotFoundError:  # such as TensorFlow under the name tensorflow-cpu
            return None

    found = {package: installed(package) for package in PACKAGES}
    return {"python": platform.python_version(), "ser-gan": __version__, **found, "algorithm": ALGORITHM_VERSION}


def _table(table: Table) -> dict[str, Any]:
    return {
        "name": table.name,
        "corpus": table.corpus,
        "rows": len(table),
        "features": len(table.feature_names),
        "fingerprint": table.content_hash,
    }


def describe(command: str, experiment: Experiment, networks: bool = True) -> dict[str, Any]:
    """Returns what results.json and a saved model record of this run. A preset matters only to `networks`."""
    chosen = experiment.settings
    settings = {name: value for name, value in chosen.preset.flat().items() if networks and name in flags.FLAGS}
    settings.pop("lambda_cls", None)
    thesis = THESIS.flat()
    tables = {"target": experiment.target, "source": experiment.source, "test": experiment.test}
    tables |= {f"donor {number}": donor for number, donor in enumerate(experiment.donors, 1)}
    return {
        "command": shlex.join(["python", "-m", f"experiments.{command}", *sys.argv[1:]]),
        "demo": not flags.given("target"),
        "tables": {role: _table(table) for role, table in tables.items() if table},
        "emotions": experiment.emotions,
        "preset": preset_name(chosen.as_thesis),
        "settings": settings,
        "thesis_settings": {name: thesis[name] for name, value in settings.items() if value != thesis[name]},
        "options": {name: flags.given(name) for name in ("folds", *OWN_FLAGS) if flags.given(name) is not None},
        "lambda_cls": chosen.lambda_cls,
        "repeats": chosen.repeats,
        "gan_seeds": chosen.gan_seeds,
        "seed": chosen.seed,
        "versions": versions(),
        "notes": experiment.notes,
    }


def short_name(table: Table) -> str:
    """Returns the table's name as part of a folder's name."""
    return re.sub(r"[\W_]+", "_", Path(table.name.split(" + ")[0]).stem.lower()).strip("_")[:24] or "table"


def run_name(experiment: Experiment, run: dict[str, Any]) -> str:
    """Returns a short and readable name, which differs whenever the settings or the data are."""
    deciding = {name: value for name, value in run.items() if name not in ("command", "versions", "notes")}
    deciding["tables"] = {role: (table["fingerprint"], table["corpus"]) for role, table in run["tables"].items()}
    lambdas = f"-lambda{'_'.join(map(shown, run['lambda_cls'][:4]))}" if run["lambda_cls"] else ""
    return f"{short_name(experiment.target)}-{run['preset']}{lambdas}-{digest(deciding, ALGORITHM_VERSION)[:8]}"
