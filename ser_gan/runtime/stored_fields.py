"""Checks of the fields and arrays in a stored file. They raise TypeError, which `archives.reading` words for users."""

from collections.abc import Mapping
from types import UnionType
from typing import Any, Union, get_args, get_origin

import numpy as np

Shape = tuple[int | None, ...]  # None stands for any length


def _has_type(value: Any, kind: Any) -> bool:
    """Whether a value from JSON fits an annotation, such as `list[str] | None`."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (UnionType, Union):
        return any(_has_type(value, part) for part in parts)
    if origin in (list, tuple):
        return isinstance(value, list) and all(_has_type(item, parts[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(_has_type(item, parts[1]) for item in value.values())
    if kind is bool:
        return value in (False, True)
    return kind is Any or isinstance(value, int | float if kind is float else kind)


def check_fields(header: Mapping[str, Any], types: Mapping[str, Any]) -> None:
    """Raises TypeError unless `header` has each field, with a value of its type."""
    for name, kind in types.items():
        if name not in header or not _has_type(header[name], kind):
            raise TypeError(f"{name} is missing, or is no {kind}")


def check_shapes(arrays: Mapping[str, np.ndarray], shapes: Mapping[str, Shape], kinds: str = "f") -> None:
    """Raises TypeError unless `arrays` has each array, in its shape and with one of NumPy's dtype `kinds`."""
    for name, shape in shapes.items():
        array = arrays.get(name)
        if array is None or array.dtype.kind not in kinds or array.ndim != len(shape):
            raise TypeError(f"{name} is missing, or is no {len(shape)}-dimensional array of kind {kinds}")
        if any(length not in (None, found) for length, found in zip(shape, array.shape, strict=True)):
            raise TypeError(f"{name} is shaped {array.shape}, not {shape}")
