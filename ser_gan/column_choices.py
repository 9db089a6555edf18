"""What the user says about columns. It is light enough for a command to import before it parses flags."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ColumnChoices:
    """Names the columns that have a role, that are the features, or that are passed over.

    The last two fields hold names or patterns such as "mfcc*". What is not given is found by the usual names.
    """

    id_column: str | None = None
    label_column: str | None = None
    speaker_column: str | None = None
    session_column: str | None = None
    feature_columns: Sequence[str] = ()
    ignore_columns: Sequence[str] = ()

    def __post_init__(self) -> None:
        for field in ("feature_columns", "ignore_columns"):
            given = getattr(self, field)
            names = () if given is None else [given] if isinstance(given, str) else given
            object.__setattr__(self, field, tuple(str(name) for name in names if name != ""))

    @property
    def roles(self) -> dict[str, str]:
        """The name of each role's column, where one is given."""
        names = {role: getattr(self, f"{role}_column") for role in ("id", "label", "speaker", "session")}
        return {role: str(name) for role, name in names.items() if name not in (None, "")}


NO_CHOICES = ColumnChoices()
