"""What every study command does: flags -> settings -> training -> results.json -> report."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from experiments.cli import flags
from ser_gan.errors import InputError

if TYPE_CHECKING:
    from experiments.cli.meter import Meter
    from ser_gan.evaluation.conditions import Condition, Outcome, Run
    from ser_gan.evaluation.experiment import Experiment
    from ser_gan.runtime.store import Store


def define_thesis_flags(parts: Sequence[str], *names: str, **defaults: str) -> None:
    """Defines what all of the thesis's commands take, the named flags, and the settings of these parts of a preset."""
    preset = "thesis with --target, and fast on the demo"
    flags.define(*flags.TRAINING, *names, *flags.REDRAWING, preset=preset, **defaults)
    flags.define_settings(parts)


def define_job_flags(*names: str, parts: Sequence[str] = ("gan",), **defaults: str) -> None:
    """Defines the same for a command that serves a user's own corpus."""
    usual = {"preset": "fast", "lambda_cls": "2", "domain_shift": "0", "borrow": "bundled, where the features match"}
    flags.define(*flags.TRAINING, *names, "self_label", **usual | defaults)
    flags.define_settings(parts)


@contextmanager
def running(
    command: str, experiment: Experiment, run: dict[str, Any], networks: bool = True, closing: float = 0.0
) -> Iterator[tuple[Run, Meter]]:
    """Yields the runner that the flags ask for, and its progress bar. Its first call prints what the run is.

    `closing` is the work that follows the training.
    """
    from data_prep.cli.progress import Progress
    from experiments.cli import log_names
    from experiments.cli.meter import Meter
    from experiments.cli.observer import ConsoleObserver
    from experiments.reporting import console
    from ser_gan.evaluation.runner import Runner
    from ser_gan.runtime.files import check_writable
    from ser_gan.runtime.kept_models import keeping_models

    out_dir, jobs = flags.required_path("out_dir"), flags.given("jobs") if "jobs" in flags.FLAGS else 1
    timed = experiment.settings.preset.gan if networks and run["preset"] != "fast" else None
    # A typed schedule would stay as it is under another preset.
    offers_short = run["preset"] == "thesis" and not any("epoch" in name for name in run["thesis_settings"])
    meter = Meter(Progress("Training"), closing)
    observer = ConsoleObserver(meter, out_dir.absolute(), log_names.typed(command), timed, networks, offers_short)
    runner = Runner(store(), jobs, flags.given("scheduler"), observer, networks)

    @cache
    def announce() -> None:
        check_writable(out_dir)
        print(console.opening(run), flush=True)
        if networks:
            print(f"To watch: tensorboard --logdir {shlex.quote(str(out_dir / 'tensorboard'))}", flush=True)
        meter.progress(0, 1)

    def announced(conditions: Iterable[Condition], later: Iterable[Condition] = ()) -> Mapping[Condition, Outcome]:
        announce()
        return runner(conditions, later)

    with meter.progress, keeping_models():
        yield announced, meter


def store() -> Store:
    from ser_gan.runtime.store import Store

    return Store(flags.required_path("out_dir").absolute() / "store")


def run_studies(command: str, studies: Mapping[str, Mapping[str, Any]], as_thesis: bool = True) -> None:
    """Runs the named studies with their options, unless --report_only is set, and writes the report."""
    from experiments.cli import provenance, settings
    from experiments.reporting import console, report
    from experiments.reporting.results import Results
    from experiments.studies import conducting

    if folder := flags.path("run_dir"):
        if not flags.given("report_only"):
            raise InputError("--run_dir needs --report_only. New results go under --out_dir.")
    else:
        experiment = settings.experiment(as_thesis)
        run = provenance.describe(command, experiment)
        folder = flags.required_path("out_dir") / command / provenance.run_name(experiment, run)
    with ExitStack() as bar:
        if not flags.given("report_only"):
            runner, meter = bar.enter_context(running(command, experiment, run))
            conducting.conduct(experiment, runner, studies, run).save(folder)
            meter.closing("Drawing the report")
        results = Results.load(folder)
        written = report.write(results, folder, conducting.report_of)
    print(console.closing(results, written, folder))
