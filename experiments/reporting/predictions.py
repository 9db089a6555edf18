"""The output of `predict`, in the format of its name."""

from pathlib import Path

import pandas as pd

from experiments.reporting.formats import csv_text
from ser_gan.errors import InputError
from ser_gan.runtime.files import atomic_path, write_text

SEPARATORS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t"}
PARQUET_ENDINGS = (".parquet", ".pq")


def check_name(path: Path) -> None:
    if path.suffix.lower() not in (*SEPARATORS, *PARQUET_ENDINGS):
        raise InputError(f"{path}: the labels can be written as .csv, .tsv or .parquet.")


def as_text(frame: pd.DataFrame, separator: str = ",") -> str:
    marks = {True: "true", False: "false", pd.NA: ""}
    rows = (
        [name, label, *(f"{value:.6f}" for value in probabilities), marks[unfamiliar]]
        for name, label, *probabilities, unfamiliar in frame.itertuples(index=False)
    )
    return csv_text([list(frame.columns), *rows], separator)


def write(path: Path, frame: pd.DataFrame) -> None:
    if path.suffix.lower() in PARQUET_ENDINGS:
        with atomic_path(path) as temporary:
            frame.to_parquet(temporary, index=False)
    else:
        write_text(path, as_text(frame, SEPARATORS[path.suffix.lower()]))
