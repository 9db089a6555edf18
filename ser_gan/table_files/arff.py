"""ARFF, as written by SMILExtract and Weka."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.table_files import record
from ser_gan.table_files.contents import Contents, row_columns
from ser_gan.table_files.sheet import Row, Sheet
from ser_gan.table_files.text_lines import read_lines
from ser_gan.table_files.text_table import contents_of, text_rows
from ser_gan.tables import Table

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"\s*+({_QUOTED}|[^,]*+)\s*+(?:,|$)")
_NUMERIC_TYPES = ("numeric", "real", "integer")
_RECORD_COMMENT = f"% {record.KEY} "
_ESCAPES = {"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
_UNESCAPES = {escaped: character for character, escaped in _ESCAPES.items()}


def read(path: Path) -> Contents:
    lines = ((number, line.strip()) for number, line in enumerate(read_lines(path), 1))
    names: list[str] = []
    declared_text: set[int] = set()
    facts: dict[str, object] = {}
    for number, line in lines:
        if line.lower().startswith("@data"):
            contents = contents_of(path, Sheet(names, _rows(path, lines, len(names))), declared_text)
            contents.facts = facts
            return contents
        if line.startswith(_RECORD_COMMENT):
            facts = record.facts_from(path, line.removeprefix(_RECORD_COMMENT))
        elif attribute := _ATTRIBUTE.fullmatch(line):
            if not attribute[2].lower().startswith(_NUMERIC_TYPES):
                declared_text.add(len(names))
            names.append(_unquote(attribute[1]))
        elif line and not line.lower().startswith(("%", "@relation")):
            raise InputError(
                f"{path}: line {number:,} is not part of an ARFF header. "
                "SMILExtract writes no header if its output file already exists, even an empty one."
            )
    raise InputError(f"{path}: has no @data line, so it is truncated or not ARFF.")


def _rows(path: Path, lines: Iterable[tuple[int, str]], width: int) -> Iterator[Row]:
    for number, line in lines:
        if not line or line.startswith("%"):
            continue
        if line.startswith("{"):
            raise InputError(f"{path}: line {number:,} is sparse ARFF. Save the table in the dense form.")
        cells = _split(line)
        if len(cells) != width:
            raise InputError(
                f"{path}: line {number:,} has {len(cells):,} values, but the header has {width:,}. "
                "The file is truncated, or SMILExtract appended another feature set to it."
            )
        yield number, cells


def _split(line: str) -> list[str]:
    cells, position = [], 0
    last_quote = max(line.rfind("'"), line.rfind('"'))
    while position <= last_quote:  # the many numbers after it need no pattern
        cell = _CELL.match(line, position)
        assert cell is not None
        cells.append(_unquote(cell[1]))
        if not cell[0].endswith(","):
            return cells
        position = cell.end()
    return cells + line[position:].split(",")


def _unquote(text: str) -> str:
    if not re.fullmatch(_QUOTED, text):
        return text
    return re.sub(r"\\(.)", lambda escape: _UNESCAPES.get(escape[0], escape[1]), text[1:-1])


def _quote(text: str) -> str:
    return "'" + text.translate(str.maketrans(_ESCAPES)) + "'"


def write(path: Path, first: Table, batches: Iterable[Table]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write(f"{_RECORD_COMMENT}{record.record_of(first)}\n@relation features\n\n")
        for name in row_columns(first):
            stream.write(f"@attribute {name} {'{false,true}' if name == 'synthetic' else 'string'}\n")
        stream.writelines(f"@attribute {_quote(name)} numeric\n" for name in first.feature_names)
        stream.write("\n@data\n")
        stream.writelines(text_rows(batches, ",", lambda cell: _quote(cell) if cell else "?"))
