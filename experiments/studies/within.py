"""Experiment 2 (section 4.4): augmentation within one corpus."""

from experiments.cli.inputs import Setup
from experiments.reporting import plots
from experiments.reporting.items import Item, Plot
from experiments.reporting.results import Results
from experiments.studies import uar_tables
from experiments.studies.conditions import fold_facts, uar_arms
from experiments.studies.study import Findings, Study
from ser_gan.tables.folds import labelled
from ser_gan.tables.scaling import self_scaled


def measure(setup: Setup) -> Study:
    arms = uar_arms(setup, False, setup.lambdas or (0.0, 2.0))
    yield arms
    target = labelled(setup.target, setup.emotions)
    rows = self_scaled(target.features)
    arrays = {"pca": plots.fit_pca(rows).transform(rows), "labels": target.class_numbers(target.classes)}
    return Findings(arms, {"split": setup.split, "folds": fold_facts(setup.within)}, arrays)


def report(results: Results) -> list[Item]:
    arrays, name = results.arrays_of("within"), results.run["tables"]["target"]["name"]
    pca = plots.scatters({"": (arrays["pca"], arrays["labels"])}, results.classes, "Principal component")
    return [
        uar_tables.classifier_settings(results, "Table 4.2", "within"),
        *uar_tables.uar_table(results, "Table 4.3", "within", f"within {name}, {results.facts['within']['split']}"),
        Plot("Figure 4.3", f"PCA of {name}, on z-scores", pca),
        uar_tables.confusions(results, "Figure 4.4", "within"),
    ]
