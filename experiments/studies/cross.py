"""Experiment 3 (section 4.5): training on one corpus, and testing on another."""

from collections.abc import Iterator, Mapping

from experiments.reporting.items import Item, Lead
from experiments.reporting.results import Results
from experiments.studies import published, uar_tables
from experiments.studies.claims import Claim, beats
from experiments.studies.conducting import StudyResults
from experiments.studies.thesis_conditions import ALL_LAMBDAS, augmentation_claims, fold_facts, uar_conditions
from ser_gan.evaluation.conditions import Run
from ser_gan.evaluation.experiment import Experiment

TITLE = "Augmentation across corpora"
TABLE_4_5 = published.Published(
    "Table 4.5",
    published.ACROSS,
    """
                 | Real         | Syn.         | Real + Syn.
    Sahu et al.  | 45.14        | 33.96        | 45.40
    lambda_cls 0 | 45.58 ± 0.40 | 39.74 ± 0.70 | 42.38 ± 0.30
    lambda_cls 1 | 45.58 ± 0.40 | 41.59 ± 0.80 | 44.58 ± 0.50
    lambda_cls 2 | 45.58 ± 0.40 | 40.68 ± 0.70 | 46.00 ± 0.50
    lambda_cls 3 | 45.58 ± 0.40 | 39.26 ± 0.70 | 45.29 ± 0.51
    """,
)


def measure(experiment: Experiment, runner: Run) -> StudyResults:
    outcomes = runner(uar_conditions(experiment, True, experiment.settings.lambda_cls or ALL_LAMBDAS))
    return StudyResults(list(outcomes.values()), {"folds": fold_facts(experiment.cross)})


def claims(studies: Mapping[str, StudyResults]) -> Iterator[Claim]:
    yield from augmentation_claims("cross", studies)
    both = [each for each in studies["cross"].scored if each.condition.labels["condition"] == "real+syn"]
    rivals = {f"lambda_cls {each.condition.labels['lambda_cls']:g}": each for each in both}
    if (chosen := rivals.pop("lambda_cls 2", None)) and rivals:
        yield beats("lambda_cls 2 is best across corpora", chosen, rivals)


def lead(results: Results) -> Lead:
    return Lead(uar_tables.reading(results, "cross", uar_tables.across(results)), ["Table 4.5", "Section 4.5"])


def report(results: Results) -> list[Item]:
    return [
        uar_tables.classifier_settings(results, "Table 4.4", "cross"),
        *uar_tables.uar_table(results, TABLE_4_5, "cross", uar_tables.across(results)),
        uar_tables.confusions(results, "Section 4.5 confusion", "cross"),
    ]
