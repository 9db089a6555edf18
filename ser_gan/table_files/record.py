"""The line of JSON in which a table file records its format version and how it was measured."""

import json
from pathlib import Path
from typing import Any

from ser_gan.errors import InputError
from ser_gan.tables import Table

KEY = "ser_gan"
_FACTS = ("corpus", "feature_set", "sample_rate")


def record_of(table: Table, version: int) -> str:
    return json.dumps({"format_version": version, **{fact: getattr(table, fact) for fact in _FACTS}})


def facts_from(path: Path, record: str | bytes, newest: int) -> dict[str, Any]:
    try:
        recorded = json.loads(record)
        version = int(recorded["format_version"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: the record of its format version is damaged.") from error
    if version > newest:
        raise InputError(
            f"{path}: has format version {version}, and this ser-gan reads up to {newest}. Upgrade ser-gan."
        )
    return {fact: recorded.get(fact) for fact in _FACTS}
