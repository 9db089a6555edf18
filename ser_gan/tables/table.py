"""The one table type: rows of features, with what is known about each row."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ser_gan.errors import InputError, some_of
from ser_gan.names import UtteranceName
from ser_gan.runtime.store import digest

THESIS_EMOTIONS = ("angry", "happy", "neutral", "sad")
MOST_CLASSES = 64

# Column in a file -> field of Table, for everything that holds one value per row but is no feature.
ROW_FIELDS = {
    "id": "ids",
    "label": "labels",
    "speaker": "speakers",
    "session": "sessions",
    "fold": "folds",
    "original_label": "original_labels",
    "synthetic": "synthetic",
    "copy_of": "copy_of",
    "borrowed_from": "borrowed_from",
}


@dataclass(frozen=True, eq=False)
class Table:
    """Utterances as rows. Text columns are NumPy string arrays, where "" stands for an empty cell."""

    name: str  # what messages call the table: usually its path
    ids: np.ndarray
    features: np.ndarray  # finite float32, (rows, features)
    feature_names: tuple[str, ...]
    labels: np.ndarray | None = None
    speakers: np.ndarray | None = None
    sessions: np.ndarray | None = None
    folds: np.ndarray | None = None  # the user's own, which `--folds=column` tests one by one
    original_labels: np.ndarray | None = None  # before a reader merged classes, such as IEMOCAP's "excited"
    synthetic: np.ndarray | None = None  # True for generated rows, which are never tested on
    copy_of: np.ndarray | None = None  # the id of the row that each row was made from, or "" for a row of its own
    borrowed_from: np.ndarray | None = None  # the donors, with their licences, that went into a generated row
    origins: np.ndarray | None = None  # where several tables were pooled, the number of each row's table
    corpus: str | None = None  # the reader that made the table, such as "iemocap"
    feature_set: str | None = None
    sample_rate: int | None = None
    other_columns: tuple[str, ...] = ()  # the file's columns that are not features, for messages

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The labels in sorted order, which is the order of class numbers everywhere."""
        return () if self.labels is None else tuple(sorted(set(self.labels.tolist()) - {""}))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the features and the labels: all that a model can learn from."""
        hashed = hashlib.sha256(np.ascontiguousarray(self.features).data)
        hashed.update(repr((self.features.shape, self.labels is None or self.labels.tolist())).encode())
        return hashed.hexdigest()

    @cached_property
    def content_hash(self) -> str:
        """A hash of all that can decide a result: every column, and the corpus."""
        columns = [getattr(self, field) for field in ("origins", *ROW_FIELDS.values())]
        return digest(self.fingerprint, self.feature_names, columns, self.corpus)

    @cached_property
    def row_hashes(self) -> np.ndarray:
        """A 64-bit hash of each row's features, for finding repeated rows."""
        rows = np.ascontiguousarray(self.features)
        return np.frombuffer(b"".join(hashlib.sha256(row.data).digest()[:8] for row in rows), np.int64)

    @cached_property
    def utterance_names(self) -> dict[int, UtteranceName]:
        """Each row's id by the row's number, or that of its original. Ids such as 12 or table#12 name nothing."""
        own = self.ids.astype(str)
        ids = enumerate((own if self.copy_of is None else np.where(self.copy_of != "", self.copy_of, own)).tolist())
        return {row: UtteranceName.parse(name) for row, name in ids if not name.rpartition("#")[2].isdigit()}

    @property
    def class_sizes(self) -> np.ndarray:
        return np.bincount(self.class_numbers(self.classes))

    @property
    def speaker_names(self) -> np.ndarray:
        """Each row's speaker, or "" where none is known."""
        return np.full(len(self), "") if self.speakers is None else self.speakers

    @property
    def is_made(self) -> np.ndarray:
        """A mask of the rows that were generated or made from another, which are never tested on."""
        generated = np.zeros(len(self), bool) if self.synthetic is None else self.synthetic
        return generated if self.copy_of is None else generated | (self.copy_of != "")

    def copies_of(self, originals: Table) -> Table | None:
        """Returns the rows that were made from those of `originals`, under their labels, or None if there are none."""
        if self.copy_of is None or originals.labels is None:
            return None
        # Pooled corpora may number their clips alike.
        mine, theirs = (
            [0] * len(each) if each.origins is None else each.origins.tolist() for each in (self, originals)
        )
        labels = dict(zip(zip(theirs, originals.ids.tolist(), strict=True), originals.labels.tolist(), strict=True))
        found = np.array([labels.get(key, "") for key in zip(mine, self.copy_of.tolist(), strict=True)], str)
        return replace(self, labels=found).take(found != "") if (found != "").any() else None

    @property
    def groups(self) -> np.ndarray:
        """What keeps rows together in a split: the speaker, else the session, else nothing.

        Where neither is known for every row, the rows without one count as a single group.
        """
        known = [cells for cells in (self.speakers, self.sessions) if cells is not None and (cells != "").any()]
        return min(known, key=lambda cells: bool((cells == "").any()), default=np.arange(len(self)))

    def class_numbers(self, classes: Sequence[str]) -> np.ndarray:
        """Each row's label as its position in the sorted `classes`."""
        assert self.labels is not None
        return np.searchsorted(np.array(classes), self.labels).astype(np.int32)

    def take(self, rows: np.ndarray) -> Table:
        """The rows picked by a mask or by row numbers."""
        if rows.dtype == bool and rows.all():
            return self
        columns = {field: getattr(self, field) for field in ("features", "origins", *ROW_FIELDS.values())}
        taken: dict[str, Any] = {field: cells[rows] for field, cells in columns.items() if cells is not None}
        return replace(self, **taken)

    def with_features(self, names: Sequence[str]) -> Table:
        """The named feature columns, in that order."""
        if tuple(names) == self.feature_names:
            return self
        position = {name: column for column, name in enumerate(self.feature_names)}
        features = self.features.take([position[name] for name in names], axis=1)
        return replace(self, features=features, feature_names=tuple(names))

    def matched_to(self, other: Table) -> Table:
        """This table with its columns in the order of `other`. Refuses features of another kind."""
        for fact in ("feature_set", "sample_rate"):
            mine, theirs = getattr(self, fact), getattr(other, fact)
            if mine and theirs and mine != theirs:
                raise InputError(
                    f"{self.name}: its {fact.replace('_', ' ')} is {mine}, but that of {other.name} is {theirs}."
                )
        if difference := set(self.feature_names) ^ set(other.feature_names):
            raise InputError(
                f"{self.name}: its {len(self.feature_names):,} feature names differ from the "
                f"{len(other.feature_names):,} of {other.name}. Only one has {some_of(sorted(difference))}."
                + weights_hint(self.feature_names, other.feature_names)
            )
        return self.with_features(other.feature_names)


def weights_hint(*feature_names: Sequence[str]) -> str:
    """Returns a sentence where tables have one Whisper model's features under several checksums, and otherwise ""."""
    origins = {name.partition("_block")[0] for names in feature_names for name in names if name.startswith("whisper-")}
    is_one_model = len({origin.partition("_")[0] for origin in origins}) == 1
    return " They were measured with different weights." if is_one_model and len(origins) > 1 else ""


def check_class_count(name: str, classes: Sequence[object]) -> None:
    """Refuses too few or too many classes to train on."""
    if len(classes) < 2:
        found = f"only one class, {classes[0]}" if classes else "no labels"
        raise InputError(f"{name}: it has {found}. At least two classes are needed.")
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"{name}: it has {len(classes):,} different labels ({some_of(classes)}), and the limit is {MOST_CLASSES}."
        )
