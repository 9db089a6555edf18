"""A fitted sampler as one versioned .npz file: JSON for its parameters, arrays for the rest."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ser_gan import settings
from ser_gan.archives import prefixed, read_versioned, under, write_versioned
from ser_gan.errors import InputError
from ser_gan.tables import Table

FORMAT, FORMAT_VERSION = "ser-gan sampler", 2  # version 1 lacks `self_label` and the source's speakers


def save(sampler: Any, path: Path) -> None:
    parameters = sampler.get_params() | {"random_state": sampler.seed_}
    arrays = prefixed("learned", sampler.arrays_) | {"class_sizes": sampler.class_sizes_}
    header = {
        "sampler": type(sampler).__name__,
        "classes": sampler.classes_.tolist(),
        "width": sampler.n_features_in_,
        "feature_names": list(getattr(sampler, "feature_names_in_", ())),
        "rows_to_add": [[_plain(label), int(n)] for label, n in getattr(sampler, "sampling_strategy_", {}).items()],
    }
    if "source" in parameters:
        del parameters["source"]
        arrays["source"], header["source_names"] = sampler.source_.features, sampler.source_.feature_names
        if sampler.source_.speakers is not None:
            arrays["source_speakers"] = sampler.source_.speakers
    if not isinstance(parameters["sampling_strategy"], str | float):  # JSON has no functions or integer keys
        del parameters["sampling_strategy"]
    header["parameters"] = {name: _plain(value) for name, value in parameters.items()}
    write_versioned(path, FORMAT, FORMAT_VERSION, header, arrays)


def load(kind: Any, path: Path) -> Any:
    header, arrays = read_versioned(path, FORMAT, FORMAT_VERSION)
    if header["sampler"] != kind.__name__:
        raise InputError(f"{path}: it holds a {header['sampler']}, not a {kind.__name__}.")
    sampler = kind(**{name: _restored(value) for name, value in header["parameters"].items()})
    sampler.seed_, sampler.n_features_in_ = sampler.random_state, header["width"]
    sampler.classes_, sampler.class_sizes_ = np.array(header["classes"]), arrays["class_sizes"]
    sampler.arrays_, sampler.sampling_strategy_ = under("learned", arrays), dict(header["rows_to_add"])
    if "sampling_strategy" not in header["parameters"]:
        sizes = dict(zip(header["classes"], sampler.class_sizes_.tolist(), strict=True))
        sampler.sampling_strategy = {label: sizes[label] + added for label, added in header["rows_to_add"]}
    if header["feature_names"]:
        sampler.feature_names_in_ = np.array(header["feature_names"], dtype=object)
    if "source" in arrays:
        rows, names = arrays["source"], tuple(header["source_names"])
        source = Table("source", np.arange(len(rows)), rows, names, speakers=arrays.get("source_speakers"))
        sampler.source = sampler.source_ = source
    return sampler


def _plain(value: Any) -> Any:
    if isinstance(value, settings.Settings):
        return {"type": type(value).__name__, "values": asdict(value)}
    return value.item() if isinstance(value, np.generic) else value


def _restored(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    kinds = {kind.__name__: kind for kind in settings.Schedule.__subclasses__()}
    return kinds[value["type"]](**value["values"])
