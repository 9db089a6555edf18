"""Runs conditions: in this process, in worker processes, or on a Dask cluster."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from ser_gan.errors import DivergedError, InputError
from ser_gan.evaluation import costs, resources
from ser_gan.evaluation.conditions import Condition, Outcome
from ser_gan.evaluation.pools import LocalPool, Pool, Task
from ser_gan.evaluation.trials import Measurement, Trial
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.kept_models import keeping_models
from ser_gan.runtime.memory import FreeMemory
from ser_gan.runtime.store import Store
from ser_gan.runtime.training_run import Monitor, TrainingRun

Plans = Mapping[Trial, Mapping[str, float]]  # each unfinished trial's work, by the key of each step
Monitoring = Task[AbstractContextManager[Monitor]]
_worker = threading.local()


def _unwatched(threads: int) -> AbstractContextManager[Monitor]:
    return nullcontext(Monitor())


class Observer:
    """Is told of each batch of training. This one shows nothing."""

    @contextmanager
    def watching(self, plans: Plans, later: Plans, pool: Pool) -> Iterator[list[Monitoring]]:
        """Yields how to monitor each trial of `plans`. `later` is what further batches are expected to hold."""
        yield [_unwatched] * len(plans)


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

    def __call__(self, conditions: Iterable[Condition], later: Iterable[Condition] = ()) -> dict[Condition, Outcome]:
        trials = {condition: condition.trials() for condition in conditions}
        merged = _merged(trial for of_condition in trials.values() for trial in of_condition)
        results = {key: found for trial in merged for key in trial.keys if (found := self.store.get(key)) is not None}
        if unfinished := [trial for trial in merged if not results.keys() >= set(trial.keys)]:
            foreseen = _merged(trial for condition in later for trial in condition.trials())
            plans = costs.plans([*unfinished, *foreseen], lambda key: key in results or self.store.has(key))
            results |= self._train({trial: plans.pop(trial) for trial in unfinished}, plans)
        return {each: Outcome(each, [results[trial.keys[0]] for trial in trials[each]]) for each in trials}

    @cached_property
    def _memory(self) -> FreeMemory:
        """What is free once the folds are made. Later, idle workers and TensorFlow would count twice."""
        return FreeMemory.now()

    def _train(self, plans: Plans, later: Plans) -> dict[str, Arrays]:
        trials = list(plans)
        with keeping_models(), self._pool(trials) as pool:
            if self.store.folder is not None:
                resources.check_disk(trials, pool.jobs, Path(self.store.folder).parent)
            if pool.jobs > 1:  # the longest first, so that workers end together
                trials.sort(key=lambda trial: -sum(plans[trial].values()))
            with self.observer.watching(plans, later, pool) as monitorings:
                by_trial = dict(zip(plans, monitorings, strict=True))
                done = pool.run([partial(_run_trial, trial, self.store, by_trial[trial]) for trial in trials])
        return {key: result for results in done for key, result in results.items()}

    def _pool(self, trials: list[Trial]) -> AbstractContextManager[Pool]:
        needed = resources.memory_needed(trials, self.networks)
        if not self.scheduler:
            jobs = resources.choose_jobs(trials, self.jobs, self._memory, self.networks)
            return nullcontext(LocalPool(jobs, self._memory.in_use + jobs * needed, self.networks))
        if self.store.folder is None:
            raise InputError("A scheduler needs a store, in a folder that its workers share.")
        try:
            from ser_gan.evaluation.cluster import cluster_pool
        except ImportError as error:
            raise InputError('--scheduler needs Dask. Install it with: pip install ".[cluster]"') from error
        return cluster_pool(self.scheduler, Path(self.store.folder), min(self.jobs or len(trials), len(trials)), needed)


def _merged(trials: Iterable[Trial]) -> list[Trial]:
    """Returns one trial for each set of training rows, with each measurement once, so that rows are generated once."""
    groups: dict[str, tuple[Trial, dict[str, Measurement]]] = {}
    for trial in trials:
        _, measurements = groups.setdefault(trial.data_key, (trial, {}))
        measurements.update(zip(trial.keys, trial.measurements, strict=True))
    return [replace(trial, measurements=list(measurements.values())) for trial, measurements in groups.values()]


def _run_trial(trial: Trial, store: Store, monitoring: Monitoring, threads: int) -> dict[str, Arrays]:
    # With one BLAS thread, results do not depend on the number of workers. A worker traces each step once.
    with monitoring(threads) as monitor, threadpool_limits(1), keeping_models(vars(_worker).setdefault("models", {})):
        try:
            return dict(zip(trial.keys, trial.run(TrainingRun(store, monitor)), strict=True))
        except DivergedError as error:
            title = trial.sampler.title if trial.sampler else "real"
            raise DivergedError(f"{trial.fold.name}, {title}: {error}") from None
