"""results.json and the arrays beside it: all that a report is drawn from."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ser_gan.archives import Arrays, check_format, read_arrays, under, write_arrays
from ser_gan.errors import InputError
from ser_gan.files import write_text

FORMAT, FORMAT_VERSION = "ser-gan results", 1
Row = dict[str, Any]


@dataclass(frozen=True)
class Results:
    """`run` describes the data and the settings. `facts` and `arrays` hold what is not a UAR, by study."""

    run: dict[str, Any]
    rows: list[Row]
    facts: dict[str, Any]
    arrays: Arrays

    @property
    def classes(self) -> list[str]:
        return self.run["emotions"]

    @property
    def verdicts(self) -> list[str]:
        """The closing sentence of each study that has one."""
        return [facts["verdict"] for facts in self.facts.values() if "verdict" in facts]

    def arrays_of(self, study: str) -> Arrays:
        return under(study, self.arrays)

    def select(self, **tags: Any) -> list[Row]:
        return [row for row in self.rows if tags.items() <= row.items()]

    def one(self, **tags: Any) -> Row:
        (row,) = self.select(**tags)
        return row

    def save(self, folder: Path) -> None:
        """results.json is written last, so it never stands without its arrays."""
        write_arrays(folder / "arrays.npz", self.arrays)
        contents = {"format": FORMAT, "format_version": FORMAT_VERSION, **self.run}
        contents |= {"rows": self.rows, "facts": self.facts}
        write_text(folder / "results.json", json.dumps(plain(contents), indent=1, ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "Results":
        path = folder / "results.json"
        try:
            run = json.loads(path.read_bytes())
        except ValueError as error:
            raise InputError(f"{path}: the file is damaged ({error}).") from error
        check_format(path, run, FORMAT, FORMAT_VERSION)
        rows, facts = run.pop("rows"), run.pop("facts")
        return cls(run, rows, facts, read_arrays(folder / "arrays.npz"))


def plain(value: Any) -> Any:
    """As strict JSON holds it: lists for arrays, and null for a number that is undefined."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
