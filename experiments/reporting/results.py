"""results.json and the arrays beside it: all that a report is drawn from."""

import hashlib
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ser_gan.errors import InputError
from ser_gan.runtime.archives import AnyPath, Arrays, as_damage, check_format, read_arrays, under, write_arrays
from ser_gan.runtime.files import write_text
from ser_gan.runtime.stored_fields import check_fields

FORMAT, FORMAT_VERSION = "ser-gan results", 1
Row = dict[str, Any]
FIELDS = {
    "command": str,
    "demo": bool,
    "tables": dict[str, dict],
    "emotions": list[str],
    "preset": str,
    "settings": dict,
    "thesis_settings": dict,
    "options": dict,
    "lambda_cls": list[float] | None,
    "repeats": int,
    "gan_seeds": int,
    "seed": int,
    "versions": dict,
    "notes": list[str],
    "claims": list[dict[str, str]],
    "rows": list[dict],
    "facts": dict[str, dict],
}


@dataclass(frozen=True)
class Results:
    """`run` describes the data and the settings. `facts` and `arrays` hold what is not a UAR, by study."""

    run: dict[str, Any]
    rows: list[Row]
    facts: dict[str, Any]
    arrays: Arrays
    unverified: Path | None = None  # the file that they came from, if it had no checksum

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

    def save(self, folder: AnyPath) -> None:
        """results.json is written last, so it never stands without its arrays."""
        write_arrays(Path(folder, "arrays.npz"), self.arrays)
        contents = {"format": FORMAT, "format_version": FORMAT_VERSION, **self.run}
        contents = plain(contents | {"rows": self.rows, "facts": self.facts})
        contents["checksum"] = _checksum(contents, self.arrays)
        write_text(Path(folder, "results.json"), json.dumps(contents, indent=1, ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, folder: AnyPath) -> "Results":
        path = Path(folder, "results.json")
        text = path.read_bytes()
        with as_damage(path):
            run = json.loads(text)
            check_format(path, run, FORMAT, FORMAT_VERSION)
        arrays = read_arrays(path.with_name("arrays.npz"))
        with as_damage(path):
            check_fields(run, FIELDS)
            for claim in run["claims"]:
                check_fields(claim, {"claim": str, "verdict": str, "evidence": str})
            verified = "checksum" in run  # release 0.2.0 wrote none
            if verified and run.pop("checksum") != _checksum(run, arrays):
                raise InputError(f"{path}: the file is damaged or edited, or arrays.npz is not its own.")
        rows, facts = run.pop("rows"), run.pop("facts")
        return cls(run, rows, facts, arrays, None if verified else path)


def _checksum(contents: dict[str, Any], arrays: Arrays) -> str:
    """A hash of every figure in both files: JSON with a changed digit is still JSON."""
    checksum = hashlib.sha256(json.dumps(contents).encode())
    for name, array in sorted((name, np.asarray(array)) for name, array in arrays.items()):
        checksum.update(json.dumps([name, array.dtype.str, array.shape]).encode() + array.tobytes())
    return checksum.hexdigest()


def plain(value: Any) -> Any:
    """As strict JSON holds it: lists for arrays, and null for a number that is undefined."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
