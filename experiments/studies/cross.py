"""Experiment 3 (section 4.5): training on one corpus, and testing on another."""

from experiments.cli.inputs import Setup
from experiments.reporting.items import Item
from experiments.reporting.results import Results
from experiments.studies import uar_tables
from experiments.studies.conditions import ALL_LAMBDAS, fold_facts, uar_arms
from experiments.studies.study import Findings, Study


def measure(setup: Setup) -> Study:
    arms = uar_arms(setup, True, setup.lambdas or ALL_LAMBDAS)
    yield arms
    return Findings(arms, {"folds": fold_facts(setup.cross)})


def report(results: Results) -> list[Item]:
    return [
        uar_tables.classifier_settings(results, "Table 4.4", "cross"),
        *uar_tables.uar_table(results, "Table 4.5", "cross", uar_tables.across(results)),
        uar_tables.confusions(results, "Section 4.5 confusion", "cross"),
    ]
