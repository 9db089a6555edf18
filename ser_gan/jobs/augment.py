"""Makes labelled synthetic rows in the labelled table's own units."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ser_gan.evaluation import augmenters
from ser_gan.evaluation.conditions import Condition
from ser_gan.evaluation.descriptions import History
from ser_gan.evaluation.experiment import Experiment, check_has_source
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.tables import Table


def training(experiment: Experiment) -> Condition:
    """Returns the condition that trains the CycleGAN on all of the target, for a runner to store beforehand."""
    check_has_source(experiment.target, experiment.source)
    settings = experiment.settings
    return Condition(experiment.whole, History(), augmenters.sampler_named("cyclegan", settings, settings.domain_shift))


def synthetic_rows(
    experiment: Experiment, rows_per_class: int | None = None, run: TrainingRun | None = None
) -> Iterator[Table]:
    """Yields batches for `write_table`: by default, one row of each class for each source row."""
    (trial,), (fold,) = training(experiment).trials(), experiment.whole
    assert trial.sampler is not None
    given = fold.as_given[0]  # of pooled corpora, the first gives the units
    real = given.features if given.origins is None else given.features[given.origins == given.origins[0]]
    made = 0
    for rows, labels in trial.sampler.learn(fold.train, run).keep_feasible(real).sample(rows_per_class):
        ids = np.char.add("synthetic_", np.arange(made, made := made + len(rows)).astype(str))
        batch = Table("synthetic rows", ids, rows, given.feature_names, labels, synthetic=np.ones(len(rows), bool))
        yield replace(batch, feature_set=given.feature_set, sample_rate=given.sample_rate)
