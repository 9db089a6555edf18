"""Runs conditions: in this process, in worker processes, or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import joblib
from threadpoolctl import threadpool_limits

from ser_gan.errors import DivergedError, InputError
from ser_gan.evaluation import costs, resources
from ser_gan.evaluation.conditions import Condition, Outcome
from ser_gan.evaluation.trials import Measurement, Trial
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.kept_models import keeping_models
from ser_gan.runtime.memory import FreeMemory
from ser_gan.runtime.store import Store
from ser_gan.runtime.training_run import Monitor, TrainingRun
from ser_gan.runtime.workers import worker_pool

CLUSTER_SECONDS = 20
Plans = Mapping[Trial, Mapping[str, float]]  # each unfinished trial's work, by the key of each step
Monitoring = Callable[[], AbstractContextManager[Monitor]]  # is sent to a worker, and entered there
_worker = threading.local()


class Observer:
    """Is told of each batch of training. This one shows nothing."""

    @contextmanager
    def watching(self, plans: Plans, jobs: int, memory: float | None) -> Iterator[list[Monitoring]]:
        """Yields how to monitor each trial. `memory` is the estimate in bytes, which a cluster lacks."""
        yield [lambda: nullcontext(Monitor())] * len(plans)


@dataclass(frozen=True)
class Runner:
    """Trains what conditions need, and returns their outcomes.

    Parameters
    ----------
    store : Store, default=Store()
        Keeps finished work and checkpoints. The default keeps nothing.
    jobs : int or None, default=1
        The number of workers. None goes by cores, memory and model size.
    scheduler : str or None, default=None
        The address of a Dask scheduler, whose workers share the store's folder.
    observer : Observer, default=Observer()
        Shows the progress.
    networks : bool, default=True
        Whether any trial trains a network. If none does, the workers are threads.
    """

    store: Store = field(default_factory=Store)
    jobs: int | None = 1
    scheduler: str | None = None
    observer: Observer = field(default_factory=Observer)
    networks: bool = True

    def __call__(self, conditions: Iterable[Condition]) -> dict[Condition, Outcome]:
        trials = {condition: condition.trials() for condition in conditions}
        merged = _merged(trial for of_condition in trials.values() for trial in of_condition)
        results = {key: found for trial in merged for key in trial.keys if (found := self.store.get(key)) is not None}
        if unfinished := [trial for trial in merged if not results.keys() >= set(trial.keys)]:
            results |= self._train(costs.plans(unfinished, lambda key: key in results or self.store.has(key)))
        return {each: Outcome(each, [results[trial.keys[0]] for trial in trials[each]]) for each in trials}

    @cached_property
    def _memory(self) -> FreeMemory:
        """What is free once the folds are made. Later, idle workers and TensorFlow would count twice."""
        return FreeMemory.now()

    def _train(self, plans: Plans) -> dict[str, Arrays]:
        trials, jobs, memory = list(plans), self.jobs or len(plans), None
        if not self.scheduler:
            jobs = resources.choose_jobs(trials, self.jobs, self._memory, self.networks)
            memory = self._memory.in_use + jobs * resources.memory_needed(trials, self.networks)
        if self.store.folder is not None:
            resources.check_disk(trials, jobs, Path(self.store.folder).parent)
        if jobs > 1:  # the longest first, so that workers end together
            trials.sort(key=lambda trial: -sum(plans[trial].values()))
        with keeping_models(), self._pool(jobs) as pool, self.observer.watching(plans, jobs, memory) as monitorings:
            by_trial = dict(zip(plans, monitorings, strict=True))
            try:
                done = pool(joblib.delayed(_run_trial)(trial, self.store, by_trial[trial]) for trial in trials)
            except BrokenExecutor:
                raise InputError("A worker was killed, perhaps for lack of memory. Repeat with fewer --jobs.") from None
        return {key: result for results in done for key, result in results.items()}

    @contextmanager
    def _pool(self, jobs: int) -> Iterator[joblib.Parallel]:
        if not self.scheduler:
            # Without networks the work is in BLAS, which threads share as well as processes, with no start-up.
            with threadpool_limits(None if self.networks else 1):
                yield worker_pool(jobs) if self.networks else joblib.Parallel(jobs, "threading", batch_size=1)
            return
        try:
            from dask.distributed import Client
        except ImportError as error:
            raise InputError('--scheduler needs Dask. Install it with: pip install ".[cluster]"') from error
        with Client(self.scheduler, timeout=CLUSTER_SECONDS), joblib.parallel_config(backend="dask"):
            yield joblib.Parallel(n_jobs=max(2, jobs), batch_size=1, pre_dispatch="n_jobs")


def _merged(trials: Iterable[Trial]) -> list[Trial]:
    """Returns one trial for each set of training rows, with each measurement once, so that rows are generated once."""
    groups: dict[str, tuple[Trial, dict[str, Measurement]]] = {}
    for trial in trials:
        _, measurements = groups.setdefault(trial.data_key, (trial, {}))
        measurements.update(zip(trial.keys, trial.measurements, strict=True))
    return [replace(trial, measurements=list(measurements.values())) for trial, measurements in groups.values()]


def _run_trial(trial: Trial, store: Store, monitoring: Monitoring) -> dict[str, Arrays]:
    # With one BLAS thread, results do not depend on the number of workers. A worker traces each step once.
    with monitoring() as monitor, threadpool_limits(1), keeping_models(vars(_worker).setdefault("models", {})):
        try:
            return dict(zip(trial.keys, trial.run(TrainingRun(store, monitor)), strict=True))
        except DivergedError as error:
            title = trial.sampler.title if trial.sampler else "real"
            raise DivergedError(f"{trial.fold.name}, {title}: {error}") from None
