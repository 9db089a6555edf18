"""A CSV or Parquet file with a column of files, and optionally id, label, speaker, session, fold, start and end."""

import os
from dataclasses import replace
from pathlib import Path

from data_prep.manifest_times import are_cut_already
from data_prep.utterances import Listing
from ser_gan.audio.spans import Utterance
from ser_gan.column_choices import NO_CHOICES, ColumnChoices
from ser_gan.errors import InputError, some_of
from ser_gan.names import AUDIO_ENDINGS
from ser_gan.table_files.cells import read_seconds, repeated_items
from ser_gan.table_files.columns import ROLE_NAMES, check_choices_fit, find_roles, fitting, listed, plain_name
from ser_gan.table_files.formats import open_file
from ser_gan.table_files.row_facts import DescribedRows, row_fields, segment_ids
from ser_gan.tables import ROW_FIELDS

_ROLES = ("id", "file", "label", "speaker", "session", "fold", "start", "end")
_FILES_TO_LOOK_FOR = 200


def read(path: str | Path, choices: ColumnChoices = NO_CHOICES) -> Listing:
    """Lists the manifest's clips, and notes which column was taken for what."""
    path = Path(path)
    rows = _described(path, choices)
    clips = _clips(path, rows)
    times = [rows.file.names[rows.roles[role]] for role in ("start", "end") if role in rows.roles]
    asides = []
    if are_cut_already(path, clips, times):
        clips = [replace(clip, start=None, end=None) for clip in clips]
        rows.drop("start", "end")
        asides = ["each file whole, as its times are its place in a longer recording"]
    ids = segment_ids([clip.id for clip in clips], [clip.start for clip in clips])
    if repeated := repeated_items(ids):
        raise InputError(f"{path}: lists {some_of(repeated)} more than once.")
    unused = [rows.file.names[at] for at in rows.unused if rows.file.names[at]]
    return Listing(
        [clip if clip.id == name else replace(clip, id=name) for clip, name in zip(clips, ids, strict=True)],
        notes=[rows.taken_line(*asides)],
        left_out={"columns that are not used": unused} if unused else {},
    )


def _described(path: Path, choices: ColumnChoices) -> DescribedRows:
    file = open_file(path, [*choices.roles.values(), *choices.ignore_columns])
    check_choices_fit(choices, [], [file])
    roles = find_roles(file, choices, file.holding("numbers") if file.is_ours else (), _ROLES)
    others = {at for role, at in roles.items() if role not in ("id", "file")} | fitting(file, choices.ignore_columns)
    candidates = {*file.holding("text"), *file.holding("classes")} - others
    candidates |= {roles[role] for role in ("id", "file") if role in roles}
    contents = file.load({*roles.values(), *candidates}, [], ())

    # Of the columns with a file's usual names, take the one with the most files. Failing that, any with audio.
    found = {at: _files_found(path.parent, contents.text[at]) for at in sorted(candidates)}
    usual = [at for name in ROLE_NAMES["file"] for at in found if plain_name(file.names[at]) == name]
    with_audio = [at for at, (audio, _) in found.items() if audio]
    if with_audio and not any(found[at][1] for at in usual):
        if len(with_audio) > 1 and roles.get("id") not in with_audio:
            names = some_of(file.names[at] for at in with_audio)
            raise InputError(f"{path}: the columns {names} all name audio files. Choose one with --id_column.")
        roles["file"] = with_audio[0] if len(with_audio) == 1 else roles["id"]
    elif usual:
        roles["file"] = max(usual, key=found.__getitem__)
    elif choices.id_column:
        roles["file"] = roles["id"]
    else:
        raise InputError(
            f"{path}: has no column named file, and none whose files exist. Its header must name the columns. "
            f"Name the files' column with --id_column, from {listed(file)}."
        )
    rows = DescribedRows(file, {role: roles[role] for role in _ROLES if role in roles}, contents)
    rows.drop_counting_id(choices)
    return rows


def _files_found(folder: Path, cells: list[str]) -> tuple[int, int]:
    """Counts the audio files, and all files, that exist among a sample of the cells."""
    sample = map(_as_path, cells[:: len(cells) // _FILES_TO_LOOK_FOR + 1])
    files = [name for name in sample if os.path.isfile(folder / name)]  # noqa: PTH113 (Path's raises on long text)
    return sum(name.lower().endswith(AUDIO_ENDINGS) for name in files), len(files)


def _as_path(cell: str) -> str:
    return cell.strip().replace("\\", "/")


def _clips(path: Path, rows: DescribedRows) -> list[Utterance]:
    """Returns one clip for each row. Segments of one file may still share an id."""
    text, lines = rows.text, rows.contents.lines
    empty = [""] * len(lines)
    starts, ends = (read_seconds(path, name, text.get(name, empty), lines) for name in ("start", "end"))
    fields, ids = row_fields(path, text), text.get("id", empty)
    facts = {role: fields.get(ROW_FIELDS[role], empty) for role in ("label", "speaker", "session", "fold")}
    clips = []
    for row, (line, file, start, end) in enumerate(zip(lines, map(_as_path, text["file"]), starts, ends, strict=True)):
        if not file:
            raise InputError(f"{path}: line {line:,} names no file.")
        if end is not None and end <= (start or 0):
            raise InputError(f"{path}: line {line:,} ends at {end:g} s, which is not after its start.")
        known = {role: str(cells[row]) for role, cells in facts.items()}
        clips.append(Utterance(ids[row].strip() or file, path.parent / file, start, end, copy=None, **known))
    return clips
