"""An arm is one measurement with one sampler, on every fold: a row of a results table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ser_gan.evaluation.scores import Score
from ser_gan.evaluation.trials import Measurement, Trial
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.randomness import derive_seed
from ser_gan.samplers import Sampler
from ser_gan.tables.folds import Fold

SamplerFactory = Callable[[Fold], Sampler]


@dataclass(eq=False)
class Arm:
    folds: Sequence[Fold]
    measurement: Measurement | Callable[[Fold], Measurement]
    sampler: SamplerFactory | None = None
    tags: dict[str, Any] = field(default_factory=dict)
    seeds: int = 1  # of the sampler
    trial_options: dict[str, Any] = field(default_factory=dict)
    may_pool: bool = False  # as in `Score`
    results: list[Arrays] = field(default_factory=list)  # for each seed, each fold; the runner fills it

    def measurement_on(self, fold: Fold) -> Measurement:
        return self.measurement(fold) if callable(self.measurement) else self.measurement

    @property
    def labels(self) -> dict[str, Any]:
        """What names this arm's row in results.json."""
        return {
            "condition": self.measurement_on(self.folds[0]).name,
            "lambda_cls": None,
            "sampler": None,
        } | self.tags

    def trials(self, seed: int) -> list[Trial]:
        trials = []
        for number in range(self.seeds):
            for fold in self.folds:
                trial_seed = derive_seed(seed, fold.name, number)
                sampler = self.sampler(fold).set_params(random_state=trial_seed) if self.sampler else None
                trials.append(Trial(fold, sampler, [self.measurement_on(fold)], trial_seed, **self.trial_options))
        return trials

    def score(self) -> Score:
        """The classifiers of all sampler seeds count as repeats."""
        scaling = self.tags.get("test_scaling", "by_itself")
        by_fold = (self.results[number :: len(self.folds)] for number in range(len(self.folds)))
        predictions = [np.concatenate([result[scaling] for result in seeds]) for seeds in by_fold]
        return Score(self.folds, predictions, self.may_pool)


def find_arm(arms: Sequence[Arm], **labels: Any) -> Arm:
    return next(arm for arm in arms if labels.items() <= arm.labels.items())


def merged(trials: Sequence[Trial]) -> list[Trial]:
    """One trial for each set of training rows, with each measurement once, so that rows are generated once."""
    groups: dict[str, tuple[Trial, dict[str, Measurement]]] = {}
    for trial in trials:
        _, measurements = groups.setdefault(trial.data_key, (trial, {}))
        measurements.update(zip(trial.keys, trial.measurements, strict=True))
    return [replace(trial, measurements=list(measurements.values())) for trial, measurements in groups.values()]
