"""The sheets and figures that Experiments 2 and 3 have in common."""

import numpy as np

from experiments.reporting import plots
from experiments.reporting.cells import Cell, Numbers, number, with_spread
from experiments.reporting.items import Item, Plot, Sheet
from experiments.reporting.plain_names import CONDITIONS
from experiments.reporting.results import Results, Row
from experiments.studies.claims import FAILS, HOLDS, featured_lambda, verdicts_on
from experiments.studies.published import Published
from ser_gan.settings import shown

CLASSIFIER_PARTS = {"real": "real", "syn": "syn", "real+syn": "real_syn"}
ENDS = {"fewest": min, "most": max}


def cell(row: Row) -> Numbers:
    """A method that ran once has no spread to show."""
    return with_spread(row["uar_mean"], row["uar_std"]) if len(row["uar_repeats"]) > 1 else number(row["uar_mean"])


def across(results: Results) -> str:
    return f"from {results.corpus()} to {results.corpus('test')}"


def reading(results: Results, study: str, where: str) -> str:
    """Says what Table 4.3 or 4.5 shows. Synthetic rows help only if they beat every rival on real rows."""
    chosen = featured_lambda(row["lambda_cls"] for row in results.select(study=study, condition="syn"))
    both = results.one(study=study, condition="real+syn", lambda_cls=chosen)["uar_mean"]
    real, linear = (results.one(study=study, condition=name)["uar_mean"] for name in ("real", "linear"))
    over_real, over_rivals = verdicts_on(results, "Real + Syn. beats", f" {study.replace('cross', 'across')} ")
    effect = {HOLDS: "clearly help", FAILS: "clearly hurt"}.get(over_real, "bring no clear gain")
    if over_real == HOLDS != over_rivals:
        effect = "help the thesis's classifier, but do not clearly beat stronger ones on real rows"
    return (
        f"Synthetic rows {effect} {where}: at lambda_cls {chosen:g}, UAR is {both:.2f}% with them, {real:.2f}% "
        f"without, and {linear:.2f}% for logistic regression on real rows."
    )


def method_note(results: Results) -> str:
    repeats, seeds = results.run["repeats"], results.run["gan_seeds"]
    spread = "One classifier seed" if repeats == 1 else f"Mean ± standard deviation over {repeats} classifier seeds"
    gans = "one GAN per fold" if seeds == 1 else f"each of {seeds} GAN seeds"
    return (
        f"UAR is the mean of the classes' recalls. {spread}, with {gans}. Syn. trains on synthetic rows alone. The "
        "last two columns use real rows alone: the Real + Syn. network with as many updates, and a regression that is "
        "tuned on validation speakers. As in the thesis, test rows are z-scored by their own statistics, which reads "
        "their features and never their labels."
    )


def sahu_cells(results: Results, scope: str) -> list[Cell]:
    return [cell(results.one(study="baselines", scope=scope, condition=name)) for name in CLASSIFIER_PARTS]


def uar_table(results: Results, published: Published, study: str, where: str) -> list[Item]:
    def cells(lambda_cls: float | None, *conditions: str) -> list[Cell]:
        return [cell(results.one(study=study, condition=name, lambda_cls=lambda_cls)) for name in conditions]

    rivals, note = cells(None, "control", "linear"), method_note(results)
    rows: list[list[Cell]] = [
        [f"lambda_cls {value:g}", *cells(None, "real"), *cells(value, "syn", "real+syn"), *rivals]
        for value in (row["lambda_cls"] for row in results.select(study=study, condition="syn"))
    ]
    if "baselines" in results.facts:
        svm = sahu_cells(results, study)
        rows.insert(0, ["Sahu et al.", *svm, svm[0], rivals[1]])
        note += " The row of Sahu et al. is their conditional GAN, measured here with an SVM in place of each network."
    measured = Sheet(published.number, f"UAR (%) {where}", ["", *CONDITIONS.values()], rows, note)
    return [measured, *published.beside(results, measured)]


def classifier_settings(results: Results, number: str, study: str) -> Sheet:
    settings, prefix = results.run["settings"], "cross_" if study == "cross" else ""
    names = [name.removeprefix(f"{prefix}syn_") for name in settings if name.startswith(f"{prefix}syn_")]
    rows: list[list[Cell]] = [
        [name, *(shown(settings[f"{prefix}{part}_{name}"]) for part in CLASSIFIER_PARTS.values())] for name in names
    ]
    updates = [results.select(study=study, condition=name)[0]["updates"] for name in CLASSIFIER_PARTS]
    rows += [[f"{name} updates in a fold", *(str(pick(made)) for made in updates)] for name, pick in ENDS.items()]
    header = ["Setting", *(CONDITIONS[name] for name in CLASSIFIER_PARTS)]
    note = "Adam and leaky ReLU throughout. steps_per_epoch 0 means one pass over the rows."
    return Sheet(number, "Classifier settings of this run", header, rows, note, settings=True)


def confusions(results: Results, number: str, study: str) -> Plot:
    def title(row: Row) -> str:
        return CONDITIONS[row["condition"]] + (f", lambda_cls {row['lambda_cls']:g}" if row["sampler"] else "")

    panels = {title(row): np.array(row["confusion"], float) for row in results.select(study=study)}
    note = "Percent of each true class, averaged over folds and repeats."
    return Plot(number, "Averaged confusion matrices", plots.confusions(panels, results.classes), note)
