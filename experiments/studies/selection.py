"""Experiment 4 (section 4.6): synthetic rows as a way to select features."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.feature_selection import f_classif

from experiments.cli import flags
from experiments.cli.inputs import Setup
from experiments.reporting import plots
from experiments.reporting.items import Item, Plot, Sheet
from experiments.reporting.results import Results
from experiments.studies import published, uar_tables
from experiments.studies.conditions import gan, network, with_gan
from experiments.studies.study import Findings, Study
from ser_gan.errors import InputError
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Arm
from ser_gan.evaluation.descriptions import Describe
from ser_gan.runtime.randomness import generator_for
from ser_gan.tables.overlap import overlap, ranking
from ser_gan.tables.scaling import moments, self_scaled

THESIS_COUNTS = (50, 100, 200, 400, 700, 1000, 1300, 1582)
THESIS_BEST = 1000
RANKINGS = {"overlap": "Eq. 4.1", "anova": "ANOVA", "random": "random"}
LISTED_FEATURES = 20


def _scaled_count(count: int, width: int) -> int:
    return max(1, round(count * width / THESIS_COUNTS[-1]))


def _feature_counts(width: int) -> list[int]:
    counts = flags.numbers("feature_counts", int) or [_scaled_count(count, width) for count in THESIS_COUNTS]
    if not 1 <= min(counts) <= max(counts) <= width:
        raise InputError(f"--feature_counts must lie between 1 and the tables' {width:,} features.")
    return sorted({*counts, width})


def measure(setup: Setup) -> Study:
    folds, target = setup.cross, setup.cross[0].train
    width, lambdas = len(target.feature_names), setup.lambdas or (2.0,)
    counts = _feature_counts(width)
    described = [with_gan(folds, Describe(), gan(setup, value)) for value in lambdas]
    yield described

    with warnings.catch_warnings(action="ignore"):  # constant features have no F value, and are ranked last
        anova = ranking(f_classif(self_scaled(target.features), target.labels)[0])
    rivals = {"anova": anova, "random": generator_for(setup.seed, "random features").permutation(width)}
    arms, ranked = [], {}
    for value, description in zip(lambdas, described, strict=True):
        gaps = overlap(description.results[0]["moments"], moments(target.features))
        ranked[description.tags["sampler"]] = [[target.feature_names[n], gaps[n]] for n in ranking(gaps)]
        for name, order in ({"overlap": ranking(gaps)} | rivals).items():
            for count in counts:
                columns = tuple(sorted(order[:count].tolist())) if count < width else None
                real = Classify("real", network(setup, "real", True), columns=columns)
                both = Classify("real+syn", network(setup, "real_syn", True), columns=columns)
                tags = description.tags | {"ranking": name, "features": count}
                augmented = with_gan(folds, both, gan(setup, value), setup.gan_seeds)
                arms += [Arm(folds, real, tags=tags), replace(augmented, tags=tags)]
    yield arms
    named = min(counts[:-1] or counts, key=lambda count: abs(count - _scaled_count(THESIS_BEST, width)))
    return Findings(arms, {"ranking": ranked, "counts": counts, "named_count": named})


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
        *published.beside(results, "Figure 4.5"),
    ]
    for sampler, features in facts["ranking"].items():
        listed = [[str(rank), name, f"{gap:.3g}"] for rank, (name, gap) in enumerate(features, 1)]
        title = f"Features ranked by Eq. 4.1 between {sampler} and the target"
        header = ["Rank", "Feature", "Eq. 4.1"]
        items.append(Sheet(f"Section 4.6 ranking {sampler}", title, header, listed, shown_rows=LISTED_FEATURES))
    return items
