"""Makes labelled synthetic rows in the labelled table's own units."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ser_gan import demo
from ser_gan.evaluation import augmenters
from ser_gan.evaluation.conditions import Condition
from ser_gan.evaluation.descriptions import History
from ser_gan.evaluation.experiment import Experiment
from ser_gan.evaluation.recipes import Recipe
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.table_files.limits import MAX_TEXT_LENGTH
from ser_gan.tables import Table


def sampler_name(experiment: Experiment, asked: str | None = None) -> str:
    """Returns the sampler that makes the rows: by default the donors' if there are any, and else the CycleGAN."""
    Recipe(name := asked or ("borrowed" if experiment.donors else "cyclegan")).check(experiment)
    return name


def natural_count(experiment: Experiment, sampler: str) -> int:
    """Returns the rows per class that the sampler has before they repeat, or as many as the largest class has."""
    needs, (fold,) = augmenters.needs_of(sampler), experiment.whole
    if "donors" in needs:
        return sum(map(len, fold.donors)) // len({label for donor in fold.donors for label in donor.classes})
    return len(fold.source) if "source" in needs else int(fold.train.class_sizes.max())


def training(experiment: Experiment, sampler: str | None = None) -> Condition:
    """Returns the condition that trains the sampler on all of the target, for a runner to store beforehand."""
    settings = experiment.settings
    maker = augmenters.sampler_named(sampler_name(experiment, sampler), settings, settings.domain_shift)
    return Condition(experiment.whole, History(), maker)


def synthetic_rows(
    experiment: Experiment,
    rows_per_class: int | None = None,
    run: TrainingRun | None = None,
    sampler: str | None = None,
) -> Iterator[Table]:
    """Yields batches for `write_table`, by default with the `natural_count` of each class."""
    (trial,), (fold,) = training(experiment, sampler := sampler_name(experiment, sampler)).trials(), experiment.whole
    assert trial.sampler is not None
    given = fold.as_given[0]  # of pooled corpora, the first gives the units
    real = given.features if given.origins is None else given.features[given.origins == given.origins[0]]
    credit = "; ".join(map(demo.credit, fold.donors))[:MAX_TEXT_LENGTH] * ("donors" in augmenters.needs_of(sampler))
    made, fitted = 0, trial.sampler.learn(fold.train, run).keep_feasible(real)
    for rows, labels in fitted.sample(rows_per_class or natural_count(experiment, sampler)):
        ids = np.char.add("synthetic_", np.arange(made, made := made + len(rows)).astype(str))
        batch = Table("synthetic rows", ids, rows, given.feature_names, labels, synthetic=np.ones(len(rows), bool))
        batch = replace(batch, borrowed_from=np.full(len(rows), credit) if credit else None)
        yield replace(batch, feature_set=given.feature_set, sample_rate=given.sample_rate)
