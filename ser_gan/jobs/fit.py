"""Trains an emotion classifier, and scores the way that it was trained on held-out speakers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ser_gan import demo
from ser_gan.classifiers.predictor import Predictor
from ser_gan.errors import InputError
from ser_gan.evaluation.augmenters import cyclegan_for, needs_of
from ser_gan.evaluation.choosing import NO_SAMPLER, REAL_ONLY
from ser_gan.evaluation.conditions import Outcome, Run
from ser_gan.evaluation.experiment import NO_SOURCE, Experiment
from ser_gan.evaluation.fitting import predictor_from, recalibrated
from ser_gan.evaluation.recipes import REAL_ROWS, Recipe
from ser_gan.evaluation.runner import Runner
from ser_gan.evaluation.scores import Score
from ser_gan.names import name_mark
from ser_gan.samplers import SAMPLERS

BEST, AUGMENTED, ADAPTED = "best", "augmented", "adapted to each speaker"


@dataclass(frozen=True)
class FittedModel:
    """Holds the model, and the held-out scores of its own way of training, which comes first, and of others."""

    predictor: Predictor
    kept: str  # "real-only", "augmented", or what else it learned from, such as "borrowed + copies"
    tried: Sequence[str]  # the samplers that each fold chose among
    tested: Outcome
    scores: dict[str, Score]
    on_test: Score | None  # the saved model's, on the experiment's test corpus

    @property
    def score(self) -> Score:
        """That of the model, for one file at a time."""
        return self.tested.score


def recipe_for(experiment: Experiment, keep: str = BEST, sampler: str | None = None, copies: bool = True) -> Recipe:
    """Returns the recipe that `fit` follows with the flags of these names."""
    if keep not in (BEST, REAL_ONLY, AUGMENTED):
        raise InputError(f"keep must be {BEST}, {REAL_ONLY} or {AUGMENTED}, not {keep!r}.")
    if keep == REAL_ONLY and sampler not in (None, NO_SAMPLER):
        raise InputError(f"The sampler {sampler} does not go with {REAL_ONLY}.")
    if keep == AUGMENTED:
        sampler = sampler or cyclegan_for(experiment)
    recipe = Recipe(sampler, True, copies, experiment.settings.domain_shift or 0.0)
    recipe.check(experiment)
    return REAL_ROWS if keep == REAL_ONLY else recipe


def fit_model(experiment: Experiment, runner: Run | None = None, recipe: Recipe | None = None) -> FittedModel:
    """Trains in each fold and on all speakers, by default as `fit` does."""
    recipe, folds = recipe or recipe_for(experiment), experiment.within
    if recipe.sampler is None and not experiment.source:
        sourced = ", ".join(name for name in SAMPLERS if "source" in needs_of(name))
        experiment.notes.append(f"Not tried: {sourced}. They need --source, as {NO_SOURCE}.")
    name, runner = _name_of(recipe), runner or Runner(networks=recipe.has_networks)
    # The final model trains beside the folds, on a core that would stand idle.
    tested, final = runner([recipe.condition(experiment, each, name) for each in (folds, experiment.whole)]).values()
    predictor = _model_of(final, recipe)
    if name == AUGMENTED:
        predictor = recalibrated(predictor, folds, tested.results)
    scores = {name: tested.score, REAL_ONLY: replace(tested, test_scaling=REAL_ONLY).score}
    if predictor.knows_speakers and any("adapted" in result for result in tested.results):
        adapted = [result.get("adapted", result["by_training"]) for result in tested.results]
        scores[ADAPTED] = Score(folds, adapted, may_pool=True)
    about: dict[str, Any] = {
        "split": experiment.split,
        "uar": {name: score.mean for name, score in scores.items()},
        "uar_by_table": tested.score.by_table,
        "gain": vars(tested.score.gain_over(scores[REAL_ONLY])),
    }
    predictor = replace(predictor, about=predictor.about | about)
    on_test = final.score if experiment.test else None
    return FittedModel(predictor, predictor.about["kept"], recipe.candidates(experiment), tested, scores, on_test)


def trained_on_all(experiment: Experiment, recipe: Recipe) -> Predictor:
    """Returns the model that `fit_model` ends with, without scoring it in folds."""
    if (name := _name_of(recipe)) == AUGMENTED:  # which is calibrated by those folds
        return fit_model(experiment, recipe=recipe).predictor
    (final,) = Runner(networks=False)([recipe.condition(experiment, experiment.whole, name)]).values()
    return _model_of(final, recipe)


def _name_of(recipe: Recipe) -> str:
    return REAL_ONLY if recipe == REAL_ROWS else AUGMENTED if recipe.sampler in SAMPLERS else BEST


def _model_of(final: Outcome, recipe: Recipe) -> Predictor:
    (fold,), (result,) = final.condition.folds, final.results
    donors, sampled = fold.donors * recipe.borrows, str(result["facts/sampled"])
    parts = ["borrowed"] * bool(donors) + ["copies"] * bool(recipe.copies and fold.copies)
    parts += [sampled] * (sampled != NO_SAMPLER)
    about = {
        "kept": AUGMENTED if recipe.sampler in SAMPLERS else " + ".join(parts) or REAL_ONLY,
        "speakers": sorted({name_mark(name) for name in set(fold.train.speaker_names.tolist()) - {""}}),
        "donors": [demo.credit(donor) for donor in donors],
        "bundled_donors": {each.corpus: np.unique(each.speaker_names).tolist() for each in donors if demo.holds(each)},
    }
    return replace(predictor_from(fold, result), about=about)
