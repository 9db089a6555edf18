"""Runs arms: in this process, in worker processes, or on a Dask cluster."""

import re
import shlex
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import joblib
from threadpoolctl import threadpool_limits

from experiments.cli.progress import Tally, tallied
from experiments.cli.tensorflow_start import load_tensorflow
from ser_gan.errors import DivergedError, InputError
from ser_gan.evaluation import resources
from ser_gan.evaluation.conditions import Arm, merged
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.kept_models import keeping_models
from ser_gan.runtime.memory import FreeMemory
from ser_gan.runtime.store import Store
from ser_gan.runtime.workers import worker_pool
from ser_gan.runtime.workspace import Workspace
from ser_gan.settings import GanSettings
from ser_gan.tables import Table

CLUSTER_SECONDS = 20
_worker = threading.local()


def short_name(table: Table) -> str:
    """The table's name as part of a folder's name."""
    return re.sub(r"[\W_]+", "_", Path(table.name.split(" + ")[0]).stem.lower()).strip("_")[:24] or "table"


@dataclass
class Runner:
    out_dir: Path
    seed: int
    jobs: int | None = None
    scheduler: str | None = None
    estimate_with: GanSettings | None = None  # where set, a measured estimate of the time is printed first

    def __post_init__(self) -> None:
        self.store = Store((self.out_dir / "store").absolute())

    @cached_property
    def _memory(self) -> FreeMemory:
        """What is free once the folds are made. Later, idle workers and TensorFlow would count twice."""
        return FreeMemory.now()

    @property
    def tensorboard_command(self) -> str:
        return f"tensorboard --logdir {shlex.quote(str(self.out_dir / 'tensorboard'))}"

    def run(self, arms: Sequence[Arm]) -> None:
        """Fills in the results of each arm, training only what the store lacks."""
        trials = [arm.trials(self.seed) for arm in arms]
        pending = self.pending(merged([trial for of_arm in trials for trial in of_arm]))
        if pending:
            self._train(list(pending), list(pending.values()))
        for arm, of_arm in zip(arms, trials, strict=True):
            results = [self.store.get(trial.keys[0]) for trial in of_arm]
            arm.results = [result for result in results if result is not None]
            if len(arm.results) < len(results):
                raise InputError(f"{self.store.folder}: results are missing. Do all workers share this folder?")

    def pending(self, trials: Sequence[Trial]) -> dict[Trial, float]:
        """The unfinished trials with their work. What several share counts for the first."""
        planned: set[str] = set()
        pending = {}
        for trial in trials:
            if plan := trial.plan(self.store):
                pending[trial] = sum(work for key, work in plan.items() if key not in planned)
                planned.update(plan)
        return pending

    def _train(self, trials: list[Trial], work: list[float]) -> None:
        jobs = self.jobs or len(trials) if self.scheduler else resources.choose_jobs(trials, self.jobs, self._memory)
        resources.check_disk(trials, jobs, self.out_dir)
        if not self.scheduler:
            needed = self._memory.in_use + jobs * max(map(resources.memory_needed, trials))
            print(f"Training: about {needed / resources.GB:.1f} GB of memory, with {jobs} at a time", file=sys.stderr)
        if self.estimate_with and not self.scheduler:
            with _keeping_this_workers_models():
                rate = resources.work_per_second(self.estimate_with, len(trials[0].fold.train.feature_names), jobs)
            print(
                f"Training will take about {resources.duration(sum(work) / rate)} at the speed just measured. "
                "It resumes if stopped. --preset=fast takes minutes.",
                flush=True,
            )
        order = list(range(len(trials)))
        if jobs > 1:  # the longest first, so that workers end together
            order.sort(key=lambda number: -work[number])
        out_dir, threads = self.out_dir.absolute(), resources.threads_per_job(jobs)
        with self._pool(jobs) as pool, tallied(work, out_dir / "store") as tallies:
            task = joblib.delayed(_run_trial)
            try:
                pool(task(trials[n], self.store, out_dir, tallies[n], threads) for n in order)
            except BrokenExecutor:
                raise InputError("A worker was killed, perhaps for lack of memory. Repeat with fewer --jobs.") from None

    @contextmanager
    def _pool(self, jobs: int) -> Iterator[joblib.Parallel]:
        if not self.scheduler:
            yield worker_pool(jobs)
            return
        try:
            from dask.distributed import Client
        except ImportError as error:
            raise InputError('--scheduler needs Dask. Install it with: pip install ".[cluster]"') from error
        with Client(self.scheduler, timeout=CLUSTER_SECONDS), joblib.parallel_config(backend="dask"):
            yield joblib.Parallel(n_jobs=max(2, jobs), batch_size=1, pre_dispatch="n_jobs")


def _keeping_this_workers_models() -> AbstractContextManager[None]:
    """A worker keeps its models from trial to trial, so that it traces each step once for all folds."""
    return keeping_models(vars(_worker).setdefault("models", {}))


def _run_trial(trial: Trial, store: Store, out_dir: Path, tally: Tally, threads: int) -> None:
    load_tensorflow(threads)
    from experiments.reporting.board import Board

    board = Board(out_dir / "tensorboard" / short_name(trial.fold.train) / trial.fold.name, tally.advance)
    try:
        # One BLAS thread, as for TensorFlow: results must not depend on the number of workers.
        with threadpool_limits(1), _keeping_this_workers_models():
            trial.run(Workspace(store, board))
    except DivergedError as error:
        raise DivergedError(f"{trial.fold.name}, {trial.sampler.title if trial.sampler else 'real'}: {error}") from None
    tally.finish()
