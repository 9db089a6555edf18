"""The output of `predict`, in the format of its name."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.reporting import formats, scores
from experiments.reporting.formats import csv_text
from ser_gan.errors import InputError, some_of
from ser_gan.jobs.predict import Predictions
from ser_gan.runtime.files import atomic_path, write_text
from ser_gan.table_files.formats import PARQUET_ENDINGS

SEPARATORS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t"}
MOST_TIMELINES = 8


def check_name(path: Path) -> None:
    if path.suffix.lower() not in (*SEPARATORS, *PARQUET_ENDINGS):
        raise InputError(f"{path}: the labels can be written as .csv, .tsv or .parquet.")


def as_text(frame: pd.DataFrame, separator: str = ",") -> str:
    """Returns the rows with probabilities to six decimals, times to three, and an empty cell for a missing value."""

    def cells(name: str) -> list[str]:
        spelled = "{:.3f}".format if name in ("start", "end") else "{:.6f}".format if name.startswith("p_") else str
        texts = ["" if pd.isna(cell) else spelled(cell) for cell in frame[name].tolist()]
        return [text.lower() for text in texts] if name == "unfamiliar" else texts

    return csv_text([list(frame.columns), *zip(*map(cells, frame.columns), strict=True)], separator)


def scores_of(found: Predictions) -> Iterator[str]:
    """Yields the scores where the truth is known, and a count of the labels that the model lacks."""
    score, others = found.scored()
    if score:
        where = f"on the {len(score.folds[0].test):,} inputs with one of the model's labels"
        for sheet in scores.sheets({"model": score.summary}, found.classes, where):
            yield f"\n{formats.as_text(sheet)}"
    if others:
        counts = some_of((f"{label} ({count:,})" for label, count in others.items()), 12)
        yield f"Not scored, as the model lacks their labels: {counts}. --rename maps labels."


def draw_timeline(path: Path, found: Predictions) -> str:
    """Draws the recordings that have the most segments, and returns a line that says so."""
    from experiments.reporting import plots

    recordings, panels = [rows for _, rows in found.frame.groupby(level=0)], []
    shown = sorted(sorted(recordings, key=len, reverse=True)[:MOST_TIMELINES], key=lambda rows: rows.index[0])
    for rows in shown:
        probabilities = rows[[f"p_{label}" for label in found.classes]].to_numpy()
        panels.append((rows.id.iloc[0][-90:], np.r_[rows.start, rows.end.iloc[-1]], probabilities))
    with atomic_path(path) as temporary:
        plots.save(plots.timelines(panels, found.classes), temporary, dpi=130)
    return f"Drew {path}" + (f": the {len(shown)} longest of {len(recordings):,}." if recordings[len(shown) :] else ".")


def write(path: Path, frame: pd.DataFrame) -> None:
    if path.suffix.lower() in PARQUET_ENDINGS:
        with atomic_path(path) as temporary:
            frame.to_parquet(temporary, index=False)
    else:
        write_text(path, as_text(frame, SEPARATORS[path.suffix.lower()]))
