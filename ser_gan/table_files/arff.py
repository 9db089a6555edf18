"""ARFF, as written by SMILExtract and Weka, and as Weka can train on it.

Weka learns from every attribute and stops at one of strings, so we write only the features and the label as
attributes. A comment above each row holds its id, speaker and so on.
"""

import re
import shutil
from collections.abc import Iterable, Iterator
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile

import pyarrow as pa
import pyarrow.csv

from ser_gan.errors import InputError
from ser_gan.table_files.table_file import RECORD_KEY, Kind, TableFile, facts_from, record_of
from ser_gan.table_files.text_table import Row, TextTable, read_lines
from ser_gan.tables import Table

FORMAT_VERSION = 2  # version 1 has the rows' text as attributes
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"\s*+({_QUOTED}|[^,]*+)\s*+,")
_NUMERIC_TYPES = ("numeric", "real", "integer")
_RECORD_COMMENT = f"% {RECORD_KEY} "
_ROW_COMMENT = "% row: "  # in the header it names the columns, and above a row it holds their values
_ESCAPES = {"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
_UNESCAPES = {escaped: character for character, escaped in _ESCAPES.items()}
_ROWS_PER_WRITE = 1024


def open_file(path: Path) -> TableFile:
    """Reads the header and looks at the first rows."""
    names: list[str] = []
    kinds: list[Kind] = []
    commented: list[str] = []
    facts: dict[str, object] = {}
    for number, line in _lines(path):
        if line.lower().startswith("@data"):
            rows = partial(_rows, path, number, len(names), len(commented))
            table = TextTable(path, commented + names, number, rows, comment=("%",))
            if not facts:
                kinds = [seen if kind == "numbers" else kind for kind, seen in zip(kinds, table.kinds(), strict=True)]
            return TableFile(path, table.names, kinds, table.load, bool(facts), facts, has_nulls=True)
        if line.startswith(_RECORD_COMMENT):
            facts = facts_from(path, line.removeprefix(_RECORD_COMMENT), FORMAT_VERSION)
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
    start, end = line.rfind(",", 0, min(quotes)) + 1, f"{line},".index(",", max(quotes))
    among_quotes = ["" if cell == "?" else _unquote(cell) for cell in _CELL.findall(f"{line[start:end]},")]
    return _split_plain(line[:start])[:-1] + among_quotes + _split_plain(line[end:])[1:]


def _split_plain(text: str) -> list[str]:
    cells = text.split(",")
    return ["" if cell == "?" else cell for cell in cells] if "?" in text else cells


def _unquote(text: str) -> str:
    if not re.fullmatch(_QUOTED, text):
        return text
    return re.sub(r"\\(.)", lambda escape: _UNESCAPES.get(escape[0], escape[1]), text[1:-1])


def _quote(text: str) -> str:
    return "'" + text.translate(str.maketrans(_ESCAPES)) + "'"


def _spelled(cell: str | bool) -> str:
    return str(cell).lower() if isinstance(cell, bool) else _quote(cell) if cell else "?"


def write(path: Path, first: Table, schema: pa.Schema, blocks: Iterable[pa.Table]) -> None:
    """Writes the features and a nominal label, with each row's other columns in a comment above it."""
    described = schema.names[: -len(first.feature_names)]
    # The header lists the classes, which are known only after the last block.
    with (
        TemporaryFile("w+", encoding="utf-8", newline="", dir=path.parent) as rows,
        path.open("w", encoding="utf-8", newline="") as stream,
    ):
        labels = set()
        for batch in (batch for block in blocks for batch in block.to_batches(_ROWS_PER_WRITE)):
            numbers = BytesIO()
            pyarrow.csv.write_csv(
                batch.drop_columns(described), numbers, pyarrow.csv.WriteOptions(include_header=False)
            )
            for row, line in zip(batch.select(described).to_pylist(), numbers.getvalue().splitlines(), strict=True):
                label = [_spelled(row.pop("label"))] if "label" in row else []
                labels.update(label)
                rows.write(f"{_ROW_COMMENT}{','.join(map(_spelled, row.values()))}\n")
                rows.write(f"{','.join([line.decode(), *label])}\n")
        stream.write(f"{_RECORD_COMMENT}{record_of(first, FORMAT_VERSION)}\n")
        stream.write(f"{_ROW_COMMENT}{','.join(name for name in described if name != 'label')}\n")
        stream.write("@relation features\n\n")
        stream.writelines(f"@attribute {_quote(name)} numeric\n" for name in first.feature_names)
        if first.labels is not None:
            stream.write(f"@attribute label {{{','.join(sorted(labels - {'?'})) or 'unlabelled'}}}\n")
        stream.write("\n@data\n")
        rows.seek(0)
        shutil.copyfileobj(rows, stream)
