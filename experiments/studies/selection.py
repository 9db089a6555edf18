"""Experiment 4 (section 4.6): synthetic rows as a way to select features."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.feature_selection import f_classif

from experiments.reporting import plain_names, plots
from experiments.reporting.cells import Cell, number
from experiments.reporting.items import Item, Lead, Plot, Sheet
from experiments.reporting.results import Results
from experiments.studies import published, uar_tables
from experiments.studies.claims import FAILS, HOLDS, Claim, beats, featured_lambda, verdicts_on
from experiments.studies.conducting import StudyResults
from experiments.studies.thesis_conditions import gan, network, with_gan
from ser_gan.errors import InputError
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Condition, Run, find
from ser_gan.evaluation.descriptions import Describe
from ser_gan.evaluation.experiment import Experiment
from ser_gan.runtime.randomness import generator_for
from ser_gan.tables.overlap import overlap, ranking
from ser_gan.tables.scaling import moments, self_scaled

TITLE = "Feature selection"
THESIS_COUNTS = (50, 100, 200, 400, 700, 1000, 1300, 1582)
THESIS_BEST = 1000
RANKINGS = {"overlap": "Eq. 4.1", "anova": "ANOVA", "random": "random"}
LISTED_FEATURES = 20
FIGURE_4_5 = published.Published(
    "Figure 4.5",
    published.ACROSS,
    """
                | Best n | UAR (picked on test data)
    Real        | 1300   | 45.41
    Real + Syn. | 1000   | 46.26
    """,
)


def _scaled_count(count: int, width: int) -> int:
    return max(1, round(count * width / THESIS_COUNTS[-1]))


def _feature_counts(asked: Sequence[int] | None, width: int) -> list[int]:
    counts = asked or [_scaled_count(count, width) for count in THESIS_COUNTS]
    if not 1 <= min(counts) <= max(counts) <= width:
        raise InputError(f"--feature_counts must lie between 1 and the tables' {width:,} features.")
    return sorted({*counts, width})


def measure(experiment: Experiment, runner: Run, feature_counts: Sequence[int] | None = None) -> StudyResults:
    folds, target = experiment.cross, experiment.cross[0].train
    width, lambdas = len(target.feature_names), experiment.settings.lambda_cls or (2.0,)
    counts = _feature_counts(feature_counts, width)
    settings, real = experiment.settings, network(experiment, "real", True)

    def with_features(columns: tuple[int, ...] | None, lambda_cls: float) -> list[Condition]:
        both = Classify("real+syn", network(experiment, "real_syn", True), columns=columns)
        augmented = with_gan(folds, both, gan(experiment, lambda_cls), settings.gan_seeds)
        return [Condition(folds, Classify("real", real, columns=columns)), augmented]

    # As many features take as long, whichever they are.
    alike = [None, *(tuple(range(start, start + count)) for start in range(len(RANKINGS)) for count in counts[:-1])]
    later = [each for value in lambdas for columns in alike for each in with_features(columns, value)]
    described = runner([with_gan(folds, Describe(), gan(experiment, value)) for value in lambdas], later)

    with warnings.catch_warnings(action="ignore"):  # constant features have no F value, and are ranked last
        anova = ranking(f_classif(self_scaled(target.features), target.labels)[0])
    rivals = {"anova": anova, "random": generator_for(settings.seed, "random features").permutation(width)}
    conditions, ranked = [], {}
    for value, (description, outcome) in zip(lambdas, described.items(), strict=True):
        gaps = overlap(outcome.results[0]["moments"], moments(target.features))
        ranked[description.tags["sampler"]] = [[target.feature_names[n], gaps[n]] for n in ranking(gaps)]
        for name, order in ({"overlap": ranking(gaps)} | rivals).items():
            for count in counts:
                columns = tuple(sorted(order[:count].tolist())) if count < width else None
                tags = {**description.tags, "ranking": name, "features": count}
                conditions += [replace(each, tags=tags) for each in with_features(columns, value)]
    named = min(counts[:-1] or counts, key=lambda count: abs(count - _scaled_count(THESIS_BEST, width)))
    return StudyResults(list(runner(conditions).values()), {"ranking": ranked, "counts": counts, "named_count": named})


def claims(studies: Mapping[str, StudyResults]) -> Iterator[Claim]:
    scored, facts = studies["selection"].scored, studies["selection"].facts
    chosen, few = featured_lambda(each.condition.labels["lambda_cls"] for each in scored), facts["named_count"]
    selected, whole = (
        find(scored, condition="real+syn", lambda_cls=chosen, ranking="overlap", features=count)
        for count in (few, facts["counts"][-1])
    )
    text = f"Selection helps Real + Syn. (n = {few}, fixed beforehand from the thesis's best)"
    yield beats(text, selected, {"all features": whole})


def lead(results: Results) -> Lead:
    facts, rows = results.facts["selection"], results.select(study="selection")
    tags: dict[str, Any] = {"study": "selection", "condition": "real+syn", "ranking": "overlap"}
    tags["lambda_cls"] = featured_lambda(row["lambda_cls"] for row in rows)
    few, every = counts = facts["named_count"], facts["counts"][-1]
    selected, whole = (results.one(**tags, features=count)["uar_mean"] for count in counts)
    (verdict,) = verdicts_on(results, "Selection helps")
    effect = {HOLDS: "clearly helps", FAILS: "clearly hurts"}.get(verdict, "brings no clear gain")
    reading = (
        f"Selecting features by Eq. 4.1 {effect} {uar_tables.across(results)}: with real and synthetic rows, UAR is "
        f"{selected:.2f}% on {few:,} features, and {whole:.2f}% on all {every:,}."
    )
    return Lead(reading, ["Figure 4.5"])


def report(results: Results) -> list[Item]:
    facts, panels, maxima = results.facts["selection"], {}, list[list[Cell]]()
    for sampler in facts["ranking"]:
        for condition in ("real", "real+syn"):
            title, lines = f"{plain_names.CONDITIONS[condition]}, ranked by {plain_names.method(sampler)}", {}
            for name, label in RANKINGS.items():
                rows = results.select(study="selection", sampler=sampler, condition=condition, ranking=name)
                lines[label] = (facts["counts"], [row["uar_mean"] for row in rows])
                best = rows[int(np.argmax(lines[label][1]))]
                maxima.append([title, label, number(best["features"], "d"), *map(uar_tables.cell, (best, rows[-1]))])
            panels[title] = lines
    picked = "Each maximum is picked on the test data, so it overstates what selection would give on new data."
    items: list[Item] = [
        Plot(
            "Figure 4.5",
            f"UAR against the number of selected features, {uar_tables.across(results)}",
            plots.curves(panels, "Selected features, n", "UAR (%)"),
        ),
        Sheet(
            "Figure 4.5 maxima",
            "The best n of each curve",
            ["Classifier", "Ranking", "Best n", "UAR (picked on test data)", "UAR with all features"],
            maxima,
            picked,
        ),
        *FIGURE_4_5.beside(results),
    ]
    for sampler, features in facts["ranking"].items():
        listed: list[list[Cell]] = [
            [number(rank, "d"), name, number(gap, ".3g")] for rank, (name, gap) in enumerate(features, 1)
        ]
        title = f"Features ranked by Eq. 4.1 between the target and {plain_names.method(sampler)}"
        header = ["Rank", "Feature", "Eq. 4.1"]
        items.append(Sheet(f"Section 4.6 ranking {sampler}", title, header, listed, shown_rows=LISTED_FEATURES))
    return items
