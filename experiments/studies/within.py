"""Experiment 2 (section 4.4): augmentation within one corpus."""

from collections.abc import Iterator, Mapping

from experiments.reporting import plots
from experiments.reporting.items import Item, Lead, Plot
from experiments.reporting.results import Results
from experiments.studies import published, uar_tables
from experiments.studies.claims import Claim
from experiments.studies.conducting import StudyResults
from experiments.studies.thesis_conditions import augmentation_claims, fold_facts, uar_conditions
from ser_gan.evaluation.conditions import Run
from ser_gan.evaluation.experiment import Experiment
from ser_gan.tables.folds import labelled
from ser_gan.tables.scaling import self_scaled

TITLE = "Augmentation within a corpus"
TABLE_4_3 = published.Published(
    "Table 4.3",
    published.WITHIN,
    """
                 | Real         | Syn.         | Real + Syn.
    Sahu et al.  | 59.42        | 34.09        | 60.29
    lambda_cls 0 | 59.48 ± 0.71 | 51.57 ± 0.60 | 58.79 ± 0.77
    lambda_cls 2 | 59.48 ± 0.71 | 46.59 ± 0.75 | 60.37 ± 0.70
    """,
)


def measure(experiment: Experiment, runner: Run) -> StudyResults:
    outcomes = runner(uar_conditions(experiment, False, experiment.settings.lambda_cls or (0.0, 2.0)))
    target = labelled(experiment.target, experiment.emotions)
    rows = self_scaled(target.features)
    arrays = {"pca": plots.fit_pca(rows).transform(rows), "labels": target.class_numbers(target.classes)}
    return StudyResults(
        list(outcomes.values()), {"split": experiment.split, "folds": fold_facts(experiment.within)}, arrays
    )


def claims(studies: Mapping[str, StudyResults]) -> Iterator[Claim]:
    return augmentation_claims("within", studies)


def lead(results: Results) -> Lead:
    return Lead(uar_tables.reading(results, "within", f"within {results.corpus()}"), ["Table 4.3", "Figure 4.4"])


def report(results: Results) -> list[Item]:
    arrays, name = results.arrays_of("within"), results.corpus()
    pca = plots.scatters({"": (arrays["pca"], arrays["labels"])}, results.classes, "Principal component")
    return [
        uar_tables.classifier_settings(results, "Table 4.2", "within"),
        *uar_tables.uar_table(results, TABLE_4_3, "within", f"within {name}, {results.facts['within']['split']}"),
        Plot("Figure 4.3", f"PCA of {name}, on z-scores", pca),
        uar_tables.confusions(results, "Figure 4.4", "within"),
    ]
