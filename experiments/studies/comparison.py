"""Every augmenter against the best method that uses real rows alone."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from experiments.studies.comparison_report import BEST, DEFAULT, TITLE, lead, report
from experiments.studies.conducting import StudyResults
from experiments.studies.recommendation import Retrained, foreseen, recommend
from experiments.studies.thesis_conditions import fold_facts, real_conditions
from experiments.studies.verdict import Gains, verdict
from ser_gan.classifiers import CLASSIFIERS
from ser_gan.classifiers.base import VALIDATION_FOLDS
from ser_gan.evaluation import augmenters
from ser_gan.evaluation.batching import side_by_side
from ser_gan.evaluation.choosing import NO_SAMPLER
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Condition, Outcome, Run, find
from ser_gan.evaluation.descriptions import Novelty
from ser_gan.evaluation.experiment import NO_SOURCE, Experiment
from ser_gan.evaluation.recipes import REAL_ROWS, Recipe
from ser_gan.samplers import SAMPLERS
from ser_gan.tables.folds import Fold, validation_folds, with_fewer_labels
from ser_gan.tables.splits import FOLDS

__all__ = ["TITLE", "lead", "measure", "report"]

SCALINGS = ("by_training", "by_itself")  # of the test rows
COPIES = "copies"
SHIFT_ACROSS_CORPORA = 1.0
COPY_DISTANCE = 0.1  # as a share of the distance at which an unseen real row lies


def _real_only(experiment: Experiment, folds: Sequence[Fold], tags: Mapping[str, Any], repeats: int) -> list[Condition]:
    """Returns a condition for each registered classifier. The network is there twice: as Real, and as the control."""
    linear = augmenters.real_only(folds, tags)
    networks = real_conditions(experiment, experiment.test is not None, repeats)[:2]
    special = {"network": [each.measurement for each in networks], "linear": [linear.measurement]}
    measurements = [each for name in CLASSIFIERS for each in special.get(name) or [Classify(name, CLASSIFIERS[name]())]]
    return [replace(linear, measurement=measurement) for measurement in measurements]


def _best_of(outcomes: Sequence[Outcome], validated: Sequence[Sequence[Outcome]], repeats: int) -> Outcome:
    """Takes, on each fold, the method that did best on that fold's validation speakers."""
    first, linear = outcomes[0].condition, find(outcomes, condition="linear")
    chosen = [outcomes[int(np.argmax([each.score.mean for each in of]))] if of else linear for of in validated]
    results = [
        {name: np.resize(best.results[at][name], (repeats, len(fold.test))) for name in SCALINGS}
        | {"facts/chosen": np.array(best.condition.labels["condition"])}
        for at, (best, fold) in enumerate(zip(chosen, first.folds, strict=True))
    ]
    return Outcome(replace(first, tags={**first.tags, "condition": BEST}), results)


def _novelty(outcome: Outcome) -> dict[str, Any]:
    ratios = np.concatenate([result["synthetic"] / np.median(result["test"]) for result in outcome.results])
    copies = 100 * float((ratios < COPY_DISTANCE).mean())
    return {"test_scaling": SCALINGS[0], **outcome.condition.tags, "distance": np.median(ratios), "copies": copies}


def _folds(experiment: Experiment, size: int | None) -> list[Fold]:
    """Which rows get a label moves a gain by several points, so a test corpus gets as many draws as folds would."""
    folds = experiment.within if experiment.test is None else experiment.cross
    if size and experiment.test is not None:
        folds = [replace(folds[0], name=f"draw{number + 1}") for number in range(FOLDS)]
    return [with_fewer_labels(fold, size) if size else fold for fold in folds]


def _with_gains(outcome: Outcome, scaling: str, **references: Outcome) -> Outcome:
    outcome = replace(outcome, test_scaling=scaling)
    scores = {name: replace(reference, test_scaling=scaling).score for name, reference in references.items()}
    return replace(outcome, gains={name: outcome.score.gain_over(score) for name, score in scores.items()})


def _recipes(experiment: Experiment, methods: Collection[str], shift: float) -> dict[Recipe, str]:
    """Returns each recipe that the tables allow with its name, first the default of `fit`."""
    wanted = {*methods, "cyclegan", "self_training", *["mean_shift"] * bool(shift)}  # the verdict needs them
    names = [name for name in SAMPLERS if name in wanted and augmenters.needs_of(name) <= experiment.offers]
    if not experiment.source:
        sourced = [name for name in SAMPLERS if "source" in augmenters.needs_of(name)]
        experiment.notes.append(f"Left out {', '.join(sourced)}: they need --source, as {NO_SOURCE}.")
    if not names or (set(methods) != set(SAMPLERS) and not set(methods) & set(names)):
        Recipe(min(methods, default="cyclegan")).check(experiment)
    recipes = {Recipe(domain_shift=experiment.settings.domain_shift or 0.0): DEFAULT}
    if _folds(experiment, None)[0].copies:
        recipes[Recipe(NO_SAMPLER, borrows=False)] = COPIES
    recipes |= {Recipe(name, "donors" in augmenters.needs_of(name), False): name for name in names}
    shifted = [name for name in names if shift and "domain_shift" in SAMPLERS[name]().get_params()]
    return recipes | {Recipe(name, False, False, shift): name for name in shifted}


def _with_rows(
    experiment: Experiment, recipes: Mapping[Recipe, str], linear: Outcome
) -> tuple[dict[Recipe, Condition], list[Condition]]:
    """Returns each recipe's condition, and those of each sampler's rows without the real ones."""
    settings, added, alone = experiment.settings, {}, []
    for recipe, name in recipes.items():
        lambda_cls = settings.only_gan.lambda_cls if name.endswith("cyclegan") else None
        named = {
            **linear.condition.tags,
            "sampler": name,
            "domain_shift": recipe.domain_shift,
            "lambda_cls": lambda_cls,
        }
        added[recipe] = replace(recipe.condition(experiment, linear.condition.folds, "real+syn", linear), tags=named)
        if sampler := added[recipe].sampler:
            added[recipe] = replace(added[recipe], seeds=settings.gan_seeds)
            alone.append(replace(augmenters.synthetic_alone(linear, sampler), tags=named, seeds=settings.gan_seeds))
    return added, alone


def _retraining(experiment: Experiment, linear: Outcome) -> Retrained | None:
    def retrained(recipe: Recipe, folds: Sequence[Fold]) -> Condition:
        return recipe.condition(experiment, folds, "validation", linear)

    return None if experiment.test else retrained


def _at_size(
    experiment: Experiment, size: int | None, recipes: Mapping[Recipe, str], recommends: bool, runner: Run
) -> tuple[StudyResults, dict[Recipe, Outcome]]:
    """Scores the real-only methods and each recipe on one size of labelled set."""
    settings, folds, tags = experiment.settings, _folds(experiment, size), {"labelled_per_class": size}
    inner = (validation_folds(fold, VALIDATION_FOLDS) for fold in folds)
    validating = [_real_only(experiment, parts, tags, 1) if parts else [] for parts in inner]
    tested = _real_only(experiment, folds, tags, settings.repeats)

    # What follows needs the C that real rows choose, but takes as long with any.
    untuned = Outcome(augmenters.real_only(folds), [{"facts/C": np.ones(1)}] * len(folds))
    added, alone = _with_rows(experiment, recipes, untuned)
    retrained = _retraining(experiment, untuned) if recommends else None
    choosing = foreseen([*recipes, REAL_ROWS], folds, retrained) if retrained else []
    outcomes = runner([*tested, *chain.from_iterable(validating)], [*added.values(), *alone, *choosing])

    real = [outcomes[each] for each in tested]
    best = _best_of(real, [[outcomes[each] for each in rivals] for rivals in validating], settings.repeats)
    added, alone = _with_rows(experiment, recipes, linear := find(real, condition="linear"))
    novelty = [replace(each, measurement=Novelty(), seeds=1) for each in alone]
    outcomes = runner([*added.values(), *alone, *novelty], choosing)

    scored, synthetic = [], [outcomes[each] for each in (*added.values(), *alone)]
    for scaling in SCALINGS:
        scored += [_with_gains(best, scaling), *(_with_gains(each, scaling, gain=best) for each in real)]
        scored += [_with_gains(each, scaling, gain=best, gain_over_linear=linear) for each in synthetic]
    by_recipe = {recipe: outcomes[condition] for recipe, condition in added.items()} | {REAL_ROWS: linear}
    return StudyResults(scored, {"novelty": [_novelty(outcomes[each]) for each in novelty]}), by_recipe


def _verdict(found: StudyResults, recipes: Mapping[Recipe, str], size: int | None, shift: float) -> str:
    largest = {
        (name, each.domain_shift): find(
            found.scored, condition="real+syn", sampler=name, domain_shift=each.domain_shift
        )
        for each, name in recipes.items()
    }
    without_gan = largest.get(("mean_shift", shift) if shift else ("self_training", 0.0))
    gans_share = largest["cyclegan", shift].score.gain_over(without_gan.score) if without_gan else None
    return verdict({key: Gains(*each.gains.values()) for key, each in largest.items()}, size, shift, gans_share)


def measure(
    experiment: Experiment,
    runner: Run,
    sizes: Sequence[int | None] = (None,),
    methods: Collection[str] = SAMPLERS,
    fit_command: Callable[[Recipe, Experiment], str] | None = None,
) -> StudyResults:
    """`sizes` are numbers of labelled rows per class, where None is all. `methods` are names of samplers."""
    self_label, shift = experiment.settings.self_label, experiment.settings.domain_shift
    if shift is None:
        shift = 0.0 if experiment.test is None or self_label or not experiment.source else SHIFT_ACROSS_CORPORA
    recipes = _recipes(experiment, methods, shift)
    found = side_by_side([partial(_at_size, experiment, size, recipes, size == sizes[-1]) for size in sizes], runner)
    largest, tested = found[-1]
    advice = recommend(tested, _retraining(experiment, tested[REAL_ROWS]), runner)
    facts = {
        "split": experiment.split if experiment.test is None else None,
        "folds": fold_facts(_folds(experiment, None)),
        "sizes": sizes,
        "domain_shift": shift,
        "novelty": largest.facts["novelty"],
        "verdict": _verdict(largest, recipes, sizes[-1], shift),
        "recommendation": advice.facts(tested, recipes | {REAL_ROWS: "linear"}, sizes[-1])
        | {"command": fit_command and fit_command(advice.recipe, experiment)},
    }
    return StudyResults([outcome for each, _ in found for outcome in each.scored], facts)
