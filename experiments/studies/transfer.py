"""Experiment 1 (section 4.3): how close each synthetic set comes to the target, and how separable it is."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from experiments.cli.inputs import Setup
from experiments.reporting import plots
from experiments.reporting.items import Item, Plot, Sheet
from experiments.reporting.results import Results
from experiments.studies import published
from experiments.studies.conditions import ALL_LAMBDAS, gan, with_gan
from experiments.studies.study import Findings, Study
from ser_gan.evaluation.conditions import Arm
from ser_gan.evaluation.descriptions import Describe, examples
from ser_gan.runtime.archives import under
from ser_gan.tables import Table
from ser_gan.tables.overlap import overlap, ranking
from ser_gan.tables.scaling import class_moments, moments

SHOWN_FEATURES = 6
MOST_PAIRS_ACROSS = 10
SCALE = (
    "Eq. 4.1 as mean (maximum) over features, in the features' original units. Larger is further apart. "
    "All these maps share one logarithmic colour scale, from 0.001 to 10."
)


def summary(values: np.ndarray) -> np.ndarray:
    return np.stack([values.mean(axis=-1), values.max(axis=-1)], axis=-1)


def emotion_moments(target: Table) -> np.ndarray:
    return class_moments(target.features, target.class_numbers(target.classes))


def gaps_to_target(described: Sequence[Arm], target: Table) -> dict[str, np.ndarray]:
    """For each synthetic set, the mean and maximum of Eq. 4.1 to the target for each emotion."""
    real = emotion_moments(target)
    return {arm.tags["sampler"]: summary(overlap(arm.results[0]["class_moments"], real)) for arm in described}


def measure(setup: Setup) -> Study:
    arms = [with_gan(setup.whole, Describe(), gan(setup, value)) for value in setup.lambdas or ALL_LAMBDAS]
    yield arms
    target, source = setup.whole[0].train, setup.whole[0].source
    # The source has no labels, so it is compared with the whole target, as in the thesis.
    source_gap = overlap(moments(source.features), moments(target.features))
    to_target = {"source": np.tile(summary(source_gap), (len(target.classes), 1))} | gaps_to_target(arms, target)
    sets = {"target": emotion_moments(target)} | {arm.tags["sampler"]: arm.results[0]["class_moments"] for arm in arms}
    first, second = np.array(list(combinations(range(len(target.classes)), 2))).T
    between = {name: summary(overlap(by_class[first], by_class[second])) for name, by_class in sets.items()}

    # From the feature in which source and target differ most, evenly down to the median one.
    ranks = np.unique(np.linspace(0, len(source_gap) // 2, SHOWN_FEATURES).astype(int))
    shown = ranking(source_gap)[ranks]
    arrays = {
        f"values/{name}": table.features[examples(len(table))][:, shown]
        for name, table in (("source", source), ("target", target))
    }
    arrays |= {f"values/{arm.tags['sampler']}": arm.results[0]["rows"][:, shown] for arm in (arms[0], arms[-1])}
    facts = {
        "to_target": to_target,
        "between_emotions": between,
        "features": [target.feature_names[n] for n in shown],
    }
    return Findings([], facts, arrays)


def overlap_items(
    results: Results, number: str, title: str, cells: Mapping[str, Any], names: Sequence[str]
) -> list[Item]:
    """A heat map, its numbers as a sheet, and the published ones. `cells` holds one entry per name for each set."""
    values = np.array(list(cells.values()))
    wide = number == "Figure 4.2" and len(names) <= MOST_PAIRS_ACROSS
    figure = (
        plots.overlap_map(values, list(cells), names)
        if wide
        else plots.overlap_map(values.swapaxes(0, 1), names, list(cells))
    )
    rows = [[name, *(f"{mean:.3g} ({most:.3g})" for mean, most in values[:, n])] for n, name in enumerate(names)]
    return [
        Plot(number, title, figure, SCALE),
        Sheet(f"{number} values", f"{title}: Eq. 4.1, mean (maximum)", ["", *cells], rows),
        *published.beside(results, number),
    ]


def report(results: Results) -> list[Item]:
    facts, values = results.facts["transfer"], under("values", results.arrays_of("transfer"))
    pairs = [f"{first} – {second}" for first, second in combinations(results.classes, 2)]
    panels = {
        feature: {name: rows[:, n] for name, rows in values.items()} for n, feature in enumerate(facts["features"])
    }
    return [
        *overlap_items(results, "Figure 4.1", "Distance to the target", facts["to_target"], results.classes),
        *overlap_items(results, "Figure 4.2", "Distance between emotions", facts["between_emotions"], pairs),
        Plot(
            "Section 4.3 distributions",
            "Single features in the source, the target and the synthetic sets",
            plots.distributions(panels, 3),
            "The features run from the one in which source and target differ most to the median one.",
        ),
    ]
