"""The lines of a user's text file."""

from collections.abc import Iterator
from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.table_files.limits import MAX_LINE_LENGTH


def read_lines(path: Path) -> Iterator[str]:
    not_text = f"{path}: is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as CSV UTF-8)."
    with path.open(encoding="utf-8-sig", newline="") as stream:
        try:
            while line := stream.readline(MAX_LINE_LENGTH + 1):
                if len(line) > MAX_LINE_LENGTH:
                    raise InputError(f"{path}: a line is longer than {MAX_LINE_LENGTH:,} characters.")
                if "\0" in line:
                    raise InputError(not_text)
                yield line
        except UnicodeDecodeError as error:
            raise InputError(not_text) from error
