"""The sheets and figures that Experiments 2 and 3 have in common."""

import numpy as np

from experiments.reporting import plots
from experiments.reporting.items import Item, Plot, Sheet
from experiments.reporting.results import Results, Row
from experiments.studies.published import Published
from ser_gan.settings import shown

TITLES = {"real": "Real", "syn": "Syn.", "real+syn": "Real + Syn.", "control": "control", "linear": "linear"}
CLASSIFIER_PARTS = {"real": "real", "syn": "syn", "real+syn": "real_syn"}


def cell(row: Row) -> str:
    """A method that ran once has no spread to show."""
    return f"{row['uar_mean']:.2f}" + (f" ± {row['uar_std']:.2f}" if len(row["uar_repeats"]) > 1 else "")


def across(results: Results) -> str:
    tables = results.run["tables"]
    return f"from {tables['target']['name']} to {tables['test']['name']}"


def method_note(results: Results) -> str:
    repeats, seeds = results.run["repeats"], results.run["gan_seeds"]
    spread = "One classifier seed" if repeats == 1 else f"Mean ± standard deviation over {repeats} classifier seeds"
    gans = "one GAN per fold" if seeds == 1 else f"each of {seeds} GAN seeds"
    return (
        f"{spread}, with {gans}. control is the Real + Syn. "
        "classifier, with as many updates, on real rows alone. linear is logistic regression on real rows, tuned "
        "on validation speakers; it has no seed. As in the thesis, test rows are z-scored by their own statistics, "
        "which reads their features and never their labels."
    )


def sahu_cells(results: Results, scope: str) -> list[str]:
    return [cell(results.one(study="baselines", scope=scope, condition=name)) for name in CLASSIFIER_PARTS]


def uar_table(results: Results, published: Published, study: str, where: str) -> list[Item]:
    def cells(lambda_cls: float | None, *conditions: str) -> list[str]:
        return [cell(results.one(study=study, condition=name, lambda_cls=lambda_cls)) for name in conditions]

    rivals, note = cells(None, "control", "linear"), method_note(results)
    rows = [
        [f"lambda_cls {value:g}", *cells(None, "real"), *cells(value, "syn", "real+syn"), *rivals]
        for value in (row["lambda_cls"] for row in results.select(study=study, condition="syn"))
    ]
    if "baselines" in results.facts:
        svm = sahu_cells(results, study)
        rows.insert(0, ["Sahu et al.", *svm, svm[0], rivals[1]])
        note += ' "Sahu et al." is their conditional GAN and SVM, measured here; its control is that SVM on real rows.'
    measured = Sheet(published.number, f"UAR (%) {where}", ["", *TITLES.values()], rows, note)
    return [measured, *published.beside(results, measured)]


def classifier_settings(results: Results, number: str, study: str) -> Sheet:
    settings, prefix = results.run["settings"], "cross_" if study == "cross" else ""
    names = [name.removeprefix(f"{prefix}syn_") for name in settings if name.startswith(f"{prefix}syn_")]
    rows = [
        [name, *(shown(settings[f"{prefix}{part}_{name}"]) for part in CLASSIFIER_PARTS.values())] for name in names
    ]
    updates = [sorted(set(results.select(study=study, condition=name)[0]["updates"])) for name in CLASSIFIER_PARTS]
    rows.append(["updates made", *(f"{made[0]:,}" + (f" to {made[-1]:,}" if made[1:] else "") for made in updates)])
    header = ["Setting", *(TITLES[name] for name in CLASSIFIER_PARTS)]
    note = "Adam and leaky ReLU throughout. steps_per_epoch 0 means one pass over the rows."
    return Sheet(number, "Classifier settings of this run", header, rows, note, settings=True)


def confusions(results: Results, number: str, study: str) -> Plot:
    panels = {
        TITLES[row["condition"]] + (f" ({row['sampler']})" if row["sampler"] else ""): np.array(row["confusion"], float)
        for row in results.select(study=study)
    }
    note = "Percent of each true class, averaged over folds and repeats."
    return Plot(number, "Averaged confusion matrices", plots.confusions(panels, results.classes), note)
