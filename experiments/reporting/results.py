"""results.json and the arrays beside it: all that a report is drawn from."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from experiments.reporting import plain_names
from ser_gan.errors import InputError
from ser_gan.runtime import archives
from ser_gan.runtime.archives import AnyPath, Arrays, as_damage, checksum, plain, read_arrays, under, write_arrays
from ser_gan.runtime.files import write_text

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

    def corpus(self, role: str = "target") -> str:
        return plain_names.corpus(self.run["tables"][role]["name"])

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
        contents["checksum"] = checksum(contents, self.arrays)
        write_text(Path(folder, "results.json"), json.dumps(contents, indent=1, ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, folder: AnyPath) -> Results:
        path = Path(folder, "results.json")
        text = path.read_bytes()
        with as_damage(path):
            run = json.loads(text)
            archives.check_format(path, run, FORMAT, FORMAT_VERSION)
        arrays = read_arrays(path.with_name("arrays.npz"))
        with as_damage(path):
            archives.check_fields(run, FIELDS)
            for claim in run["claims"]:
                archives.check_fields(claim, {"claim": str, "verdict": str, "evidence": str})
            verified = "checksum" in run  # release 0.2.0 wrote none
            if verified and run.pop("checksum") != checksum(run, arrays):
                raise InputError(f"{path}: the file is damaged or edited, or arrays.npz is not its own.")
        rows, facts = run.pop("rows"), run.pop("facts")
        return cls(run, rows, facts, arrays, None if verified else path)
