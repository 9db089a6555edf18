"""Experiment 4 (section 4.6): synthetic rows as a way to select features."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from sklearn.feature_selection import f_classif

from experiments.reporting import plots
from experiments.reporting.items import Item, Plot, Sheet
from experiments.reporting.results import Results
from experiments.studies import published, uar_tables
from experiments.studies.claims import Claim, beats, featured_lambda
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
    described = runner([with_gan(folds, Describe(), gan(experiment, value)) for value in lambdas])

    with warnings.catch_warnings(action="ignore"):  # constant features have no F value, and are ranked last
        anova = ranking(f_classif(self_scaled(target.features), target.labels)[0])
    rivals = {"anova": anova, "random": generator_for(experiment.settings.seed, "random features").permutation(width)}
    conditions, ranked = [], {}
    for value, (description, outcome) in zip(lambdas, described.items(), strict=True):
        gaps = overlap(outcome.results[0]["moments"], moments(target.features))
        ranked[description.tags["sampler"]] = [[target.feature_names[n], gaps[n]] for n in ranking(gaps)]
        for name, order in ({"overlap": ranking(gaps)} | rivals).items():
            for count in counts:
                columns = tuple(sorted(order[:count].tolist())) if count < width else None
                real = Classify("real", network(experiment, "real", True), columns=columns)
                both = Classify("real+syn", network(experiment, "real_syn", True), columns=columns)
                tags = {**description.tags, "ranking": name, "features": count}
                augmented = with_gan(folds, both, gan(experiment, value), experiment.settings.gan_seeds)
                conditions += [Condition(folds, real, tags=tags), replace(augmented, tags=tags)]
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


def report(results: Results) -> list[Item]:
    facts, panels, maxima = results.facts["selection"], {}, []
    for sampler in facts["ranking"]:
        for condition in ("real", "real+syn"):
            title, lines = f"{uar_tables.TITLES[condition]}, ranked with {sampler}", {}
            for name, label in RANKINGS.items():
                rows = results.select(study="selection", sampler=sampler, condition=condition, ranking=name)
                lines[label] = (facts["counts"], [row["uar_mean"] for row in rows])
                best = rows[int(np.argmax(lines[label][1]))]
                maxima.append([title, label, str(best["features"]), uar_tables.cell(best), uar_tables.cell(rows[-1])])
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
        listed = [[str(rank), name, f"{gap:.3g}"] for rank, (name, gap) in enumerate(features, 1)]
        title = f"Features ranked by Eq. 4.1 between {sampler} and the target"
        header = ["Rank", "Feature", "Eq. 4.1"]
        items.append(Sheet(f"Section 4.6 ranking {sampler}", title, header, listed, shown_rows=LISTED_FEATURES))
    return items
