"""ARFF, as written by SMILExtract and Weka, and as Weka can train on it.

Weka learns from every attribute and stops at one of strings, so we write only the features and the label as
attributes. A comment above each row holds its id, speaker and so on.
"""

import re
import shutil
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile

from ser_gan.errors import InputError
from ser_gan.table_files import record
from ser_gan.table_files.contents import Kind, TableFile, row_columns
from ser_gan.table_files.sheet import Row, Sheet
from ser_gan.table_files.text_lines import read_lines
from ser_gan.table_files.text_table import kinds_in, load_text, text_rows
from ser_gan.tables import Table

FORMAT_VERSION = 2  # version 1 has the rows' text as attributes
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"\s*+({_QUOTED}|[^,]*+)\s*+(?:,|$)")
_NUMERIC_TYPES = ("numeric", "real", "integer")
_RECORD_COMMENT = f"% {record.KEY} "
_ROW_COMMENT = "% row: "  # in the header it names the columns, and above a row it holds their values
_ESCAPES = {"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
_UNESCAPES = {escaped: character for character, escaped in _ESCAPES.items()}


def open_file(path: Path) -> TableFile:
    """Reads the header and looks at the first rows."""
    names: list[str] = []
    kinds: list[Kind] = []
    commented: list[str] = []
    facts: dict[str, object] = {}
    for number, line in _lines(path):
        if line.lower().startswith("@data"):
            sheet = Sheet(commented + names, partial(_rows, path, number, len(names), len(commented)), comment=("%",))
            if not facts:
                kinds = [seen if kind == "numbers" else kind for kind, seen in zip(kinds, kinds_in(sheet), strict=True)]
            return TableFile(
                path, sheet.header, kinds, partial(load_text, path, sheet), bool(facts), facts, has_nulls=True
            )
        if line.startswith(_RECORD_COMMENT):
            facts = record.facts_from(path, line.removeprefix(_RECORD_COMMENT), FORMAT_VERSION)
        elif facts and not commented and line.startswith(_ROW_COMMENT):
            commented = _split(line.removeprefix(_ROW_COMMENT))
            kinds[:0] = ["other" for _ in commented]
        elif attribute := _ATTRIBUTE.fullmatch(line):
            names.append(_unquote(attribute[1]))
            declared = attribute[2].lower()
            kinds.append(
                "numbers" if declared.startswith(_NUMERIC_TYPES) else "classes" if declared[0] == "{" else "other"
            )
        elif line and not line.lower().startswith(("%", "@relation")):
            raise InputError(
                f"{path}: line {number:,} is not part of an ARFF header. "
                "SMILExtract writes no header if its output file already exists, even an empty one."
            )
    raise InputError(f"{path}: has no @data line, so it is truncated or not ARFF.")


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    return ((number, line.strip()) for number, line in enumerate(read_lines(path), 1))


def _rows(path: Path, header_lines: int, width: int, commented_width: int) -> Iterator[Row]:
    commented: list[str] = []
    for number, line in islice(_lines(path), header_lines, None):
        if commented_width and line.startswith(_ROW_COMMENT):
            commented = _split(line.removeprefix(_ROW_COMMENT))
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
        if len(commented) != commented_width:
            raise InputError(f"{path}: line {number:,} has lost the comment above it, which holds its id.")
        yield number, commented + cells
        commented = []


def _split(line: str) -> list[str]:
    """Returns a line's values, with "" for a missing one. The many numbers around the quotes need no pattern."""
    quotes = [at for mark in "'\"" for at in (line.find(mark), line.rfind(mark)) if at >= 0]
    if not quotes:
        return _split_plain(line)
    position, last_quote = line.rfind(",", 0, min(quotes)) + 1, max(quotes)
    cells = _split_plain(line[:position])[:-1]
    while position <= last_quote:
        cell = _CELL.match(line, position)
        assert cell is not None
        cells.append("" if cell[1] == "?" else _unquote(cell[1]))
        if not cell[0].endswith(","):
            return cells
        position = cell.end()
    return cells + _split_plain(line[position:])


def _split_plain(text: str) -> list[str]:
    cells = text.split(",")
    return ["" if cell == "?" else cell for cell in cells] if "?" in text else cells


def _unquote(text: str) -> str:
    if not re.fullmatch(_QUOTED, text):
        return text
    return re.sub(r"\\(.)", lambda escape: _UNESCAPES.get(escape[0], escape[1]), text[1:-1])


def _quote(text: str) -> str:
    return "'" + text.translate(str.maketrans(_ESCAPES)) + "'"


def write(path: Path, first: Table, batches: Iterable[Table]) -> None:
    # The header lists the classes, which are known only after the last batch.
    with (
        TemporaryFile("w+", encoding="utf-8", newline="", dir=path.parent) as rows,
        path.open("w", encoding="utf-8", newline="") as stream,
    ):
        labels = set()
        for cells, numbers in text_rows(batches, ",", lambda cell: _quote(cell) if cell else "?"):
            label = [cells.pop("label")] if "label" in cells else []
            labels.update(label)
            rows.write(f"{_ROW_COMMENT}{','.join(cells.values())}\n{','.join([numbers, *label])}\n")
        stream.write(f"{_RECORD_COMMENT}{record.record_of(first, FORMAT_VERSION)}\n")
        stream.write(f"{_ROW_COMMENT}{','.join(name for name in row_columns(first) if name != 'label')}\n")
        stream.write("@relation features\n\n")
        stream.writelines(f"@attribute {_quote(name)} numeric\n" for name in first.feature_names)
        if first.labels is not None:
            stream.write(f"@attribute label {{{','.join(sorted(labels - {'?'})) or 'unlabelled'}}}\n")
        stream.write("\n@data\n")
        rows.seek(0)
        shutil.copyfileobj(rows, stream)
