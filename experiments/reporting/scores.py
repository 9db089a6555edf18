"""A model's scores as sheets, for `fit` and `predict`."""

from collections.abc import Mapping, Sequence
from typing import Any

from experiments.reporting.cells import Cell, count, number, with_interval
from experiments.reporting.items import Sheet


def sheets(scores: Mapping[str, Mapping[str, Any]], classes: Sequence[str], where: str) -> list[Sheet]:
    """`scores` holds each model's `Score.summary` by name. The first one's confusion matrix is shown."""
    first = next(iter(scores.values()))
    rows: list[list[Cell]] = [
        [name, with_interval(score["uar"], *score["interval"]), number(score["accuracy"]), number(score["macro_f1"])]
        for name, score in scores.items()
    ]
    note = (
        f"UAR is the mean of the classes' recalls, with its 95% interval from a bootstrap over "
        f"{first['interval_over']}. Chance is {first['chance']:.2f}."
    ) + " The first row is the saved model's." * (len(scores) > 1)
    counts: list[list[Cell]] = [
        [label, *map(count, row), number(recall)]
        for label, row, recall in zip(classes, first["counts"], first["recalls"], strict=True)
        if recall is not None
    ]
    return [
        Sheet(
            "Scores", f"UAR, accuracy and macro-F1 (%) {where}", ["Model", "UAR", "Accuracy", "Macro-F1"], rows, note
        ),
        Sheet("Confusion", "Rows of each true label, by predicted label", ["True", *classes, "Recall"], counts),
    ]
