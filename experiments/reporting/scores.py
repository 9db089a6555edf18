"""A model's scores as sheets, for `fit` and `predict`."""

from collections.abc import Mapping, Sequence
from typing import Any

from experiments.reporting.items import Sheet


def sheets(scores: Mapping[str, Mapping[str, Any]], classes: Sequence[str], where: str) -> list[Sheet]:
    """`scores` holds each model's `Score.summary` by name. The first one's confusion matrix is shown."""
    first, rows = next(iter(scores.values())), []
    for name, score in scores.items():
        interval = "-" if None in score["interval"] else "[{:.2f}, {:.2f}]".format(*score["interval"])
        rows.append([name, f"{score['uar']:.2f}", interval, f"{score['accuracy']:.2f}", f"{score['macro_f1']:.2f}"])
    note = f"Chance is {first['chance']:.2f}. The interval is from a bootstrap over {first['interval_over']}."
    counts = [
        [label, *(f"{count:,}" for count in row), f"{recall:.2f}"]
        for label, row, recall in zip(classes, first["counts"], first["recalls"], strict=True)
        if recall is not None
    ]
    return [
        Sheet("Scores", f"In percent, {where}", ["", "UAR", "95% interval", "Accuracy", "Macro-F1"], rows, note),
        Sheet("Confusion", "Rows of each true label, by predicted label", ["", *classes, "Recall"], counts),
    ]
