"""What a result says about its own origin: data, settings, versions and the command."""

import platform
import shlex
import sys
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from experiments.cli import flags
from experiments.cli.inputs import Setup
from ser_gan.evaluation.runner import short_name
from ser_gan.presets import THESIS
from ser_gan.runtime.store import ALGORITHM_VERSION, digest
from ser_gan.tables import Table

PACKAGES = ("ser-gan", "tensorflow", "keras", "numpy", "scikit-learn", "imbalanced-learn")
OWN_FLAGS = ("feature_counts", "labelled_per_class", "methods", "domain_shift", "self_label", "fold", "stages")


def versions() -> dict[str, Any]:
    def installed(package: str) -> str | None:
        try:
            return version(package)
        except PackageNotFoundError:  # such as ser-gan itself, run from a checkout
            return None

    found = {package: installed(package) for package in PACKAGES}
    return {"python": platform.python_version(), **found, "algorithm": ALGORITHM_VERSION}


def _table(table: Table) -> dict[str, Any]:
    return {
        "name": table.name,
        "corpus": table.corpus,
        "rows": len(table),
        "features": len(table.feature_names),
        "fingerprint": digest(
            table.fingerprint,
            table.feature_names,
            *(
                table.ids,
                table.speakers,
                table.sessions,
                table.original_labels,
                table.synthetic,
                table.origins,
            ),
        ),
    }


def describe(command: str, setup: Setup) -> dict[str, Any]:
    settings = {name: value for name, value in setup.preset.flat().items() if name in flags.FLAGS}
    settings.pop("lambda_cls", None)
    thesis = THESIS.flat()
    tables = {"target": setup.target, "source": setup.source, "test": setup.test}
    return {
        "command": shlex.join(["python", "-m", f"experiments.{command}", *sys.argv[1:]]),
        "demo": setup.is_demo,
        "tables": {role: _table(table) for role, table in tables.items() if table is not None},
        "emotions": setup.emotions,
        "preset": setup.preset_name,
        "settings": settings,
        "thesis_settings": {name: thesis[name] for name, value in settings.items() if value != thesis[name]},
        "options": {name: flags.given(name) for name in ("folds", *OWN_FLAGS) if flags.given(name) is not None},
        "lambda_cls": setup.lambdas,
        "repeats": setup.repeats,
        "gan_seeds": setup.gan_seeds,
        "seed": setup.seed,
        "versions": versions(),
        "notes": setup.notes,
    }


def run_name(setup: Setup, run: dict[str, Any]) -> str:
    """Short and readable, and different whenever the settings or the data are."""
    deciding = {name: value for name, value in run.items() if name not in ("command", "versions", "notes")}
    deciding["tables"] = {role: (table["fingerprint"], table["corpus"]) for role, table in run["tables"].items()}
    lambdas = f"-lambda{'_'.join(map(flags.shown, setup.lambdas[:4]))}" if setup.lambdas else ""
    return f"{short_name(setup.target)}-{setup.preset_name}{lambdas}-{digest(deciding, ALGORITHM_VERSION)[:8]}"
