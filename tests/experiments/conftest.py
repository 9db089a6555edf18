"""Runs commands as a user does, on tiny tables."""

import csv
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from ser_gan.table_files import write_table
from tests import made_up

ROOT = Path(__file__).parents[2]
ODD_LABELS = ("50%_a&b", "<b>/$x$", "=sum(a1)")
TINY_GAN = (
    "--preset=fast",
    "--epochs=6",
    "--batch_size=8",
    "--generator_hidden=4",
    "--discriminator_hidden=4",
    "--domain_hidden=4",
)
TINY_SAHU = ("--aae_epochs=1", "--aae_encoder_updates=1", "--cgan_epochs=1", "--cgan_generator_updates=1")


def tiny_classifiers(*parts):
    return [f"--{part}_{flag}" for part in parts for flag in ("epochs=2", "hidden=8", "learning_rate=0.02")]


def start(module, *flags, cwd, **options):
    command = [sys.executable, "-m", f"experiments.{module}", *map(str, flags)]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.Popen(
        command, cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def messages(errors):
    """The lines of stderr without those of progress, which depend on the machine's speed."""
    return [
        line for line in errors.splitlines() if line and not line.startswith(("Training:", "Extracting:", "Writing:"))
    ]


def run(module, *flags, cwd, **options):
    """The printed text of a command that must succeed, and print only progress to stderr."""
    process = start(module, *flags, cwd=cwd, **options)
    printed, errors = process.communicate()
    assert process.returncode == 0, errors
    assert not messages(errors), errors
    return printed


def refusal(module, *flags, cwd, **options):
    process = start(module, *flags, cwd=cwd, **options)
    _, errors = process.communicate()
    assert process.returncode
    (line,) = messages(errors)
    return line


def predictions(model, table, *flags):
    process = start("predict", f"--model={model}", f"--input={table}", *flags, cwd=model.parent)
    printed, errors = process.communicate()
    assert process.returncode == 0, errors
    return list(csv.DictReader(printed.splitlines()))


def run_folder(out_dir):
    (path,) = out_dir.glob("*/*/results.json")
    return path.parent


def results_in(out_dir):
    return json.loads((run_folder(out_dir) / "results.json").read_text())


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    """A folder with an awkward name, and a target, a source and a test table with awkward labels."""
    folder = tmp_path_factory.mktemp("données 100%")
    target = made_up.target(ODD_LABELS, speakers=6, per_speaker=5)
    target.features[:, -1] = 3
    write_table(
        folder / "target.parquet", [replace(target, sessions=(target.speakers < "s03").astype(int).astype(str))]
    )
    write_table(folder / "source.csv", [made_up.source()])
    write_table(folder / "test.arff", [made_up.target(ODD_LABELS, speakers=4, seed=7, prefix="t")])
    return folder


NAMED = ("--target=target.parquet", "--source=source.csv")
