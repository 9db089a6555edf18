"""What every study command does: flags -> settings -> training -> results.json -> report."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from experiments.cli import flags
from ser_gan.errors import InputError

if TYPE_CHECKING:
    from experiments.cli.inputs import Setup
    from ser_gan.evaluation.runner import Runner

THESIS_DEFAULT = "thesis with --target, and fast on the demo"


def define_thesis_flags(
    parts: Sequence[str], lambdas: str | None, test: bool = False, folds: bool = False, workers: bool = True
) -> None:
    flags.define_tables(test)
    flags.define_training(THESIS_DEFAULT, lambdas)
    if test or folds:
        flags.define_repeats()
    if folds:
        flags.define_folds()
    if workers:
        flags.define_workers()
    flags.define_redrawing()
    flags.define_settings(parts)


def define_job_flags(test: bool = False, parts: Sequence[str] = ("gan",)) -> None:
    """For the commands that serve a user's own corpus."""
    flags.define_tables(test)
    flags.define_training("fast", "2")
    flags.define_settings(parts)


def announce(run: dict[str, Any], runner: "Runner") -> None:
    from experiments.reporting import console
    from ser_gan.runtime.files import check_writable

    check_writable(runner.out_dir)
    print(console.opening(run))
    print(f"To watch: {runner.tensorboard_command}", flush=True)


def runner_for(setup: "Setup") -> "Runner":
    from ser_gan.evaluation.runner import Runner

    return Runner(
        flags.required_path("out_dir"),
        setup.seed,
        flags.given("jobs") if "jobs" in flags.FLAGS else 1,
        flags.given("scheduler"),
        estimate_with=setup.preset.gan if setup.preset_name == "thesis" else None,
    )


def run_studies(command: str, names: Sequence[str], thesis_command: bool = True) -> None:
    from experiments.cli import inputs, provenance
    from experiments.reporting import console, report
    from experiments.reporting.results import Results
    from experiments.studies.study import conduct

    if run_dir := flags.path("run_dir"):
        if not flags.given("report_only"):
            raise InputError("--run_dir needs --report_only. New results go under --out_dir.")
        folder = run_dir
    else:
        setup = inputs.read_setup(thesis_command, wants_test=thesis_command and "test" in flags.FLAGS)
        run = provenance.describe(command, setup)
        folder = flags.required_path("out_dir") / command / provenance.run_name(setup, run)
    if not flags.given("report_only"):
        studies = {name: import_module(f"experiments.studies.{name}").measure(setup) for name in names}
        runner = runner_for(setup)
        conduct(run, studies, runner, start=lambda: announce(run, runner)).save(folder)
    results = Results.load(folder)
    print(console.closing(results, report.write(results, folder), folder))
