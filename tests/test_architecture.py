import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from experiments import COMMANDS

ROOT = Path(__file__).parents[1]
# A part may import only those before it. A folder's own parts are listed where they have an order too.
LAYERS = [
    *("ser_gan.errors", "ser_gan.names", "ser_gan.column_choices", "ser_gan.settings", "ser_gan.presets"),
    *("ser_gan.runtime", "ser_gan.tables", "ser_gan.table_files", "ser_gan.demo", "ser_gan.models", "ser_gan.audio"),
    *("ser_gan.classifiers", "ser_gan.samplers", "ser_gan.evaluation", "ser_gan.jobs", "ser_gan", "data_prep"),
    *("experiments.reporting", "experiments.studies", "experiments.cli", "experiments"),
]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): list(ast.walk(ast.parse(path.read_bytes())))
    for package in ("ser_gan", "data_prep", "experiments")
    for path in (ROOT / package).rglob("*.py")
}


def imported_by(module):
    for node in MODULES[module]:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (".".join(filter(None, (getattr(node, "module", None), each.name))) for each in node.names)


def layer(name):
    """The position of the first part that holds this name, or -1 for another project's."""
    return next((number for number, part in enumerate(LAYERS) if f"{name}.".startswith(f"{part}.")), -1)


def importers(*packages):
    return {module for module in MODULES for name in imported_by(module) if name.split(".")[0] in packages}


def test_imports_point_one_way():
    assert not [(module, name) for module in MODULES for name in imported_by(module) if layer(name) > layer(module)]
    assert not [module for module in importers("tensorflow", "keras") if module.startswith("data_prep")]


def test_only_commands_and_the_cli_folders_read_flags():
    commands = {*COMMANDS.values(), "data_prep.make_demo"}
    doors = {module for module in MODULES if module in commands or ".cli." in module}
    readers = {module for module in MODULES for name in imported_by(module) if "flags" in name}
    assert importers("absl", "tqdm") | readers <= doors


def test_the_top_levels_hold_only_what_belongs_there():
    assert len(list(ROOT.glob("ser_gan/*.py"))) <= 6
    assert {path.stem for path in ROOT.glob("experiments/[!_]*.py")} == set(COMMANDS) - {"extract"}


def test_the_library_does_not_print():
    library = [node for module, nodes in MODULES.items() if module.startswith("ser_gan") for node in nodes]
    assert not [node for node in library if isinstance(node, ast.Name) and node.id == "print"]


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True, check=True)


def test_tensorflow_loads_only_when_a_model_is_used():
    program = "import sys, ser_gan, experiments.studies.comparison; ser_gan.CycleGANSampler(); "
    program += "print('tensorflow' in sys.modules)"
    assert python("-c", program).stdout == "False\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_lists_flags_and_loads_no_heavy_library(command):
    done = python("-X", "importtime", "-m", "experiments", command, "--help")
    assert "--out" in done.stdout and f"\n  ser-gan {command}" in done.stdout
    assert len(lines := done.stdout.splitlines()) <= 60 and max(map(len, lines)) <= 80
    assert not {"tensorflow", "sklearn", "pandas", "matplotlib"} & set(done.stderr.split())


def test_helpfull_has_the_flags_that_help_leaves_out():
    short, full = (python("-m", "experiments.fit", flag).stdout for flag in ("--help", "--helpfull"))
    assert "--cgan_epochs" in full and "--cgan_epochs" not in short and "--target " in short


def test_the_program_alone_lists_its_commands_and_tells_its_version():
    assert re.findall(r"^  (\w+) +[A-Z].+[.?]$", python("-m", "experiments").stdout, re.MULTILINE) == [*COMMANDS]
    released = re.findall(r"^## (\d.*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[0]
    assert {python("-m", name, "--version").stdout for name in ("experiments", "experiments.fit")} == {
        f"ser-gan {released}\n"
    }
