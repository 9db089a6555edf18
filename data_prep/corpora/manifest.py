"""A CSV file with the column file, and optionally id, label or emotion, speaker, session, start and end."""

from pathlib import Path

from data_prep.utterances import Listing, Utterance
from ser_gan.errors import InputError, some_of
from ser_gan.table_files.cells import repeated_items
from ser_gan.table_files.number_text import read_seconds
from ser_gan.table_files.row_facts import row_fields, segment_ids
from ser_gan.table_files.sheet import read_roles
from ser_gan.tables import ROW_FIELDS


def read(path: Path) -> Listing:
    text, lines, unused = read_roles(path)
    if "file" not in text:
        raise InputError(f"{path}: has no column named file. Its header must name the columns.")
    empty = [""] * len(lines)
    files = [cell.strip().replace("\\", "/") for cell in text["file"]]
    starts, ends = (read_seconds(path, name, text.get(name, empty), lines) for name in ("start", "end"))
    names = [given.strip() or file for given, file in zip(text.get("id", empty), files, strict=True)]
    ids = segment_ids(names, starts)
    fields = row_fields(path, text)
    facts = {role: fields.get(ROW_FIELDS[role], empty) for role in ("label", "speaker", "session")}

    listing = Listing(left_out={"columns that are not used": unused} if unused else {})
    for row, (line, file, start, end) in enumerate(zip(lines, files, starts, ends, strict=True)):
        if not file:
            raise InputError(f"{path}: line {line:,} names no file.")
        if end is not None and end <= (start or 0):
            raise InputError(f"{path}: line {line:,} ends at {end:g} s, which is not after its start.")
        known = {role: str(cells[row]) for role, cells in facts.items()}
        listing.utterances.append(Utterance(ids[row], path.parent / file, start, end, **known))
    if repeated := repeated_items(ids):
        raise InputError(f"{path}: lists {some_of(repeated)} more than once.")
    return listing
