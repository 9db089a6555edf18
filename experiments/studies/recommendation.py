"""Recommends a recipe, and measures the gain of choosing one, since the best of many noisy gains is too high."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from experiments.reporting import plain_names
from experiments.studies.verdict import amount
from ser_gan.evaluation.batching import side_by_side
from ser_gan.evaluation.choosing import CLEAR_AMONG_SEVERAL, choosing_folds, validated_winner, winner
from ser_gan.evaluation.conditions import Condition, Outcome, Run
from ser_gan.evaluation.recipes import REAL_ROWS, Recipe
from ser_gan.evaluation.scores import Score
from ser_gan.tables.folds import Fold
from ser_gan.tables.splits import FOLDS, deal

LEAD = 1.0  # standard deviations by which a recipe must beat the default, as in `metrics.clear_margin`
type Retrained = Callable[[Recipe, Sequence[Fold]], Condition]


@dataclass(frozen=True)
class Recommendation:
    """Holds the recipe that the scores point to, and what choosing in that way scores on rows that had no say."""

    recipe: Recipe
    chosen: list[Recipe]  # in each fold, or for each part of a test corpus's speakers
    score: Score

    def facts(self, tested: Mapping[Recipe, Outcome], names: Mapping[Recipe, str], size: int | None) -> dict[str, Any]:
        """Returns what results.json records of it, with the sentences that `compare` ends on."""

        def named(recipe: Recipe) -> str:
            return names[recipe] + plain_names.shifted(recipe.domain_shift)

        def plain(recipe: Recipe) -> str:
            return plain_names.method(names[recipe]) + plain_names.shifted(recipe.domain_shift)

        linear, top = tested[REAL_ROWS].score, max(tested, key=lambda recipe: tested[recipe].score.mean)
        # Each part's choice rests on the other parts' rows, so their luck is not independent: hence the wider margin.
        gain = self.score.gain_over(linear)
        is_clear = gain.low > 0 and self.score.margin_over(linear, CLEAR_AMONG_SEVERAL) > 0
        sentences = [
            f"With {amount(size)}, use {plain(self.recipe)}: choosing a method gains {gain} UAR points over logistic "
            f"regression on real rows, which is {'a clear gain' if is_clear else 'no clear gain'}.",
            f"The best of {len(tested)} noisy scores is too high, so the gain of choosing a method is measured with "
            "each fold choosing without its test speakers.",
        ]
        if tested[top].score.mean > tested[self.recipe].score.mean:
            sentences.append(f"The higher score of {plain(top)} is too near noise to prefer it.")
        found = {"method": named(self.recipe), "chosen": [named(each) for each in self.chosen], "uar": self.score.mean}
        return found | {"gain": vars(gain), "is_clear": is_clear, "text": " ".join(sentences)}


def recommend(tested: Mapping[Recipe, Outcome], retrained: Retrained | None, runner: Run) -> Recommendation:
    """The first recipe is the default. Within a corpus, `retrained` gives a recipe's condition on other folds.

    Training speakers cannot show a gain on another corpus. So without it, each part of the test speakers is scored
    under the recipe that the other parts chose.
    """
    recipes, scores = list(tested), [outcome.score for outcome in tested.values()]
    folds, repeats = scores[0].folds, max(len(score.predictions[0]) for score in scores)

    def predicted(recipe: Recipe, at: int) -> np.ndarray:
        return np.resize(scores[recipes.index(recipe)].predictions[at], (repeats, len(folds[at].test)))

    if retrained:
        chosen = side_by_side([partial(_chosen_inside, fold, recipes, retrained) for fold in folds], runner)
        predictions = [predicted(recipe, at) for at, recipe in enumerate(chosen)]
    else:
        parts = deal(groups := folds[0].test.groups, FOLDS)
        parts = parts if len(set(groups)) > 1 else np.arange(len(groups)) % FOLDS
        chosen = [recipes[winner([each.on_rows(parts != part) for each in scores], LEAD)] for part in np.unique(parts)]
        predictions = [np.choose(parts, [predicted(recipe, at) for recipe in chosen]) for at in range(len(folds))]
    return Recommendation(recipes[winner(scores, LEAD)], chosen, replace(scores[0], predictions=predictions))


def _chosen_inside(fold: Fold, recipes: Sequence[Recipe], retrained: Retrained, runner: Run) -> Recipe:
    inner = choosing_folds(fold, with_source=True)

    def predictions(recipes: Sequence[Recipe], folds: Sequence[Fold]) -> list[list[np.ndarray]]:
        later = _after_the_first(recipes, inner, retrained) if folds[0] is inner[0] else []
        outcomes = runner([retrained(each, folds) for each in recipes], later)
        return [list(each.score.predictions) for each in outcomes.values()]

    return validated_winner(recipes, inner, predictions, LEAD)


def _after_the_first(recipes: Sequence[Recipe], inner: Sequence[Fold], retrained: Retrained) -> list[Condition]:
    """About a third of the recipes get past the first validation fold."""
    return [retrained(each, inner[1:]) for each in recipes[::3]]


def foreseen(recipes: Sequence[Recipe], folds: Sequence[Fold], retrained: Retrained) -> list[Condition]:
    """Returns about as much work as `recommend` asks for."""
    inners = [choosing_folds(fold, with_source=True) for fold in folds]
    first = [retrained(each, inner[:1]) for inner in inners for each in recipes]
    return first + [each for inner in inners for each in _after_the_first(recipes, inner, retrained)]
