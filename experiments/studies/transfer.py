"""Experiment 1 (section 4.3): how close each synthetic set comes to the target, and how separable it is."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from experiments.reporting import plain_names, plots
from experiments.reporting.cells import Cell, with_another
from experiments.reporting.items import Item, Lead, Plot, Sheet
from experiments.reporting.results import Results
from experiments.studies import published
from experiments.studies.claims import Claim, closer, judged, mean_gaps
from experiments.studies.conducting import StudyResults
from experiments.studies.thesis_conditions import ALL_LAMBDAS, gan, with_gan
from ser_gan.evaluation.conditions import Outcome, Run
from ser_gan.evaluation.descriptions import Describe, examples
from ser_gan.evaluation.experiment import Experiment
from ser_gan.runtime.archives import Arrays, under
from ser_gan.tables import Table
from ser_gan.tables.overlap import overlap, ranking
from ser_gan.tables.scaling import Scaler, class_moments, moments

TITLE = "How close synthetic rows come"
SHOWN_FEATURES = 6
MOST_PAIRS_ACROSS = 10
SCALE = (
    "Eq. 4.1 as mean (maximum) over features, in the features' original units. Larger is further apart. "
    "All these maps share one logarithmic colour scale, from 0.001 to 10."
)
SET_NAMES = (
    "As in the thesis, syn_N holds the CycleGAN's rows at lambda_cls N, and syn_-1 those with the mean-std loss."
)
SCALED_SOURCE = (
    "As in the thesis, the source column is measured after scaling each corpus to its own range. "
    "In the original units it is {:.3g} ({:.3g})."
)
FIGURE_4_1 = published.Published(
    "Figure 4.1",
    published.WITHIN,
    """
            | source       | syn_0       | syn_1       | syn_2        | syn_3
    angry   | 2.56 (313.1) | 0.05 (1.83) | 0.19 (4.87) | 0.78 (11.95) | 1.23 (25.38)
    happy   | 2.56 (313.1) | 0.11 (1.18) | 0.17 (5.94) | 0.54 (8.24)  | 0.54 (17.0)
    neutral | 2.56 (313.1) | 0.43 (1.87) | 0.07 (1.78) | 0.33 (4.4)   | 0.85 (12.08)
    sad     | 2.56 (313.1) | 0.43 (5.62) | 0.19 (8.91) | 0.13 (4.02)  | 0.27 (7.89)
    """,
)
FIGURE_4_2 = published.Published(
    "Figure 4.2",
    published.WITHIN,
    """
                    | target      | syn_0        | syn_1        | syn_2        | syn_3
    angry – happy   | 0.05 (0.41) | 0.81 (4.96)  | 1.0 (9.6)    | 1.33 (22.41) | 4.4 (38.18)
    angry – neutral | 0.18 (1.24) | 2.58 (13.45) | 0.7 (8.62)   | 1.25 (19.97) | 6.81 (53.03)
    angry – sad     | 0.57 (2.83) | 0.62 (6.13)  | 2.21 (18.85) | 1.34 (21.32) | 6.52 (70.14)
    happy – neutral | 0.05 (0.34) | 0.76 (4.75)  | 0.23 (3.84)  | 0.96 (13.96) | 3.12 (27.22)
    happy – sad     | 0.32 (1.47) | 0.16 (3.63)  | 0.84 (13.31) | 0.73 (12.23) | 2.93 (26.9)
    neutral – sad   | 0.12 (0.6)  | 1.31 (6.0)   | 0.72 (9.26)  | 0.54 (11.91) | 1.24 (12.66)
    """,
)


def summary(values: np.ndarray) -> np.ndarray:
    return np.stack([values.mean(axis=-1), values.max(axis=-1)], axis=-1)


def emotion_moments(target: Table) -> np.ndarray:
    return class_moments(target.features, target.class_numbers(target.classes))


def by_sampler(outcomes: Iterable[Outcome]) -> dict[str, Arrays]:
    """Returns the result of each outcome on a single fold, by the name of its synthetic set."""
    return {outcome.condition.tags["sampler"]: outcome.results[0] for outcome in outcomes}


def gaps_to_target(described: Mapping[str, Arrays], target: Table) -> dict[str, np.ndarray]:
    """For each synthetic set, the mean and maximum of Eq. 4.1 to the target for each emotion."""
    real = emotion_moments(target)
    return {name: summary(overlap(found["class_moments"], real)) for name, found in described.items()}


def measure(experiment: Experiment, runner: Run) -> StudyResults:
    gans = [gan(experiment, value) for value in experiment.settings.lambda_cls or ALL_LAMBDAS]
    described = by_sampler(runner([with_gan(experiment.whole, Describe(), each) for each in gans]).values())
    target, source = experiment.whole[0].train, experiment.whole[0].source
    # The source has no labels, so it is compared with the whole target, as in the thesis.
    source_gap = overlap(moments(source.features), moments(target.features))
    scaled_gap = overlap(*(moments(Scaler.fit(t.features, "minmax").scale(t.features)) for t in (source, target)))
    unscaled, scaled = (np.tile(summary(gap), (len(target.classes), 1)) for gap in (source_gap, scaled_gap))
    to_target = {"source": scaled} | gaps_to_target(described, target)
    sets = {"target": emotion_moments(target)} | {name: found["class_moments"] for name, found in described.items()}
    first, second = np.array(list(combinations(range(len(target.classes)), 2))).T
    between = {name: summary(overlap(by_class[first], by_class[second])) for name, by_class in sets.items()}

    # From the feature in which source and target differ most, evenly down to the median one.
    ranks = np.unique(np.linspace(0, len(source_gap) // 2, SHOWN_FEATURES).astype(int))
    shown = ranking(source_gap)[ranks]
    arrays = {
        f"values/{name}": table.features[examples(len(table))][:, shown]
        for name, table in (("source", source), ("target", target))
    }
    arrays |= {
        f"values/{name}": described[name]["rows"][:, shown] for name in (next(iter(described)), [*described][-1])
    }
    facts = {
        "to_target": to_target,
        "unscaled_source": unscaled,
        "between_emotions": between,
        "features": [target.feature_names[n] for n in shown],
    }
    return StudyResults([], facts, arrays)


def claims(studies: Mapping[str, StudyResults]) -> Iterator[Claim]:
    to_target, between = (studies["transfer"].facts[name] for name in ("to_target", "between_emotions"))
    _, *synthetic = to_target
    in_one_unit = to_target | {"unscaled source": studies["transfer"].facts["unscaled_source"]}
    yield closer("Transfer narrows the gap to the target", in_one_unit, synthetic, ["unscaled source"])
    if len(synthetic) > 1:
        means = np.array([between[name][:, 0].mean() for name in synthetic])
        rule = "Holds if mean Eq. 4.1 between emotions rises at each step; does not hold if it ends no higher."
        rises, falls = (np.diff(means) > 0).all(), means[-1] <= means[0]
        yield judged("Separability grows with lambda_cls", rises, falls, mean_gaps(between, synthetic), rule)


def overlap_items(
    number: str, title: str, cells: Mapping[str, Any], names: Sequence[str], note: str = ""
) -> list[Item]:
    """Returns a heat map, and its numbers as a sheet. `cells` holds one entry per name for each set."""
    values = np.array(list(cells.values()))
    wide = number == "Figure 4.2" and len(names) <= MOST_PAIRS_ACROSS
    figure = (
        plots.overlap_map(values, list(cells), names)
        if wide
        else plots.overlap_map(values.swapaxes(0, 1), names, list(cells))
    )
    rows: list[list[Cell]] = [
        [name, *(with_another(mean, most, "maximum", ".3g") for mean, most in values[:, n])]
        for n, name in enumerate(names)
    ]
    note = f"{SET_NAMES} {note}".strip()
    return [
        Plot(number, title, figure, f"{SCALE} {note}"),
        Sheet(f"{number} values", f"{title}: Eq. 4.1, mean (maximum)", ["", *cells], rows, note),
    ]


def lead(results: Results) -> Lead:
    facts = results.facts["transfer"]
    source, *synthetic = (np.array(cells)[:, 0].mean() for cells in facts["to_target"].values())
    source = facts.get("unscaled_source", [[source]])[0][0]
    reached = " to ".join(dict.fromkeys(f"{pick(synthetic):.3g}" for pick in (min, max)))
    reading = (
        f"By mean Eq. 4.1, synthetic rows lie at {reached} from {results.corpus()}, and their source at {source:.3g}."
    )
    return Lead(reading, ["Figure 4.1"])


def report(results: Results) -> list[Item]:
    facts, values = results.facts["transfer"], under("values", results.arrays_of("transfer"))
    pairs = [f"{first} – {second}" for first, second in combinations(results.classes, 2)]
    panels = {
        feature: {plain_names.method(name): rows[:, n] for name, rows in values.items()}
        for n, feature in enumerate(facts["features"])
    }
    note = ""
    if unscaled := facts.get("unscaled_source"):  # results of 0.2.0 and earlier show that one in the figure
        note = SCALED_SOURCE.format(*unscaled[0])
    return [
        *overlap_items("Figure 4.1", "Distance to the target", facts["to_target"], results.classes, note),
        *FIGURE_4_1.beside(results),
        *overlap_items("Figure 4.2", "Distance between emotions", facts["between_emotions"], pairs),
        *FIGURE_4_2.beside(results),
        Plot(
            "Section 4.3 distributions",
            "Single features in the source, the target and the synthetic sets",
            plots.distributions(panels, 3),
            "The features run from the one in which source and target differ most to the median one.",
        ),
    ]
