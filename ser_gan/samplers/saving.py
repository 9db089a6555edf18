"""A fitted sampler as one versioned .npz file: JSON for its parameters, arrays for the rest."""

from dataclasses import asdict
from typing import Any, get_type_hints

import numpy as np

from ser_gan import settings
from ser_gan.errors import InputError
from ser_gan.runtime.archives import AnyPath, Arrays, check_fields, prefixed, reading, under, write_versioned
from ser_gan.tables import Table

FORMAT, FORMAT_VERSION = "ser-gan sampler", 3
# Version 2 lacks a checksum, the bounds of rows and `lambda_adv`. 1 also lacks `self_label` and the source's speakers.
FIELDS = {
    "classes": list[str] | list[float],
    "width": int,
    "feature_names": list[str],
    "rows_to_add": list[list[str | float]],
    "parameters": dict,
}
DONOR_FIELDS = {"name": str, "feature_names": list[str], "corpus": str | None}


def save(sampler: Any, path: AnyPath) -> None:
    parameters = sampler.get_params() | {"random_state": sampler.seed_}
    arrays = prefixed("learned", sampler.arrays_) | {"class_sizes": sampler.class_sizes_}
    header: dict[str, Any] = {
        "sampler": type(sampler).__name__,
        "classes": sampler.classes_.tolist(),
        "width": sampler.n_features_in_,
        "feature_names": list(getattr(sampler, "feature_names_in_", ())),
        "rows_to_add": [[_plain(label), int(n)] for label, n in getattr(sampler, "sampling_strategy_", {}).items()],
    }
    for number, donor in enumerate(parameters.pop("donors", ())):
        header.setdefault("donors", []).append({name: getattr(donor, name) for name in DONOR_FIELDS})
        rows = {"features": donor.features, "labels": donor.labels, "speakers": donor.speaker_names}
        arrays |= prefixed(f"donor{number}", {name: array[~donor.is_made] for name, array in rows.items()})
    if "source" in parameters:
        del parameters["source"]
        arrays["source"], header["source_names"] = sampler.source_.features, sampler.source_.feature_names
        if sampler.source_.speakers is not None:
            arrays["source_speakers"] = sampler.source_.speakers
    if not isinstance(parameters["sampling_strategy"], str | float):  # JSON has no functions or integer keys
        del parameters["sampling_strategy"]
    header["parameters"] = {name: _plain(value) for name, value in parameters.items()}
    write_versioned(path, FORMAT, FORMAT_VERSION, header, arrays)


def load(kind: Any, path: AnyPath) -> Any:
    with reading(path, FORMAT, FORMAT_VERSION, checked_since=3) as (header, arrays):
        check_fields(header, {"sampler": str})
        if header["sampler"] != kind.__name__:
            raise InputError(f"{path}: it holds a {header['sampler']}, not a {kind.__name__}.")
        check_fields(header, FIELDS)
        sampler = _unfitted(kind, header)
        _restore_fit(sampler, header, arrays)
        if "source" in sampler.get_params():
            check_fields(header, {"source_names": list[str]})
            rows, names, speakers = arrays["source"], tuple(header["source_names"]), arrays.get("source_speakers")
            sampler.source = sampler.source_ = Table("source", np.arange(len(rows)), rows, names, speakers=speakers)
        if "donors" in sampler.get_params():
            sampler.donors = [_donor(each, under(f"donor{at}", arrays)) for at, each in enumerate(header["donors"])]
    return sampler


def _donor(facts: dict[str, Any], rows: Arrays) -> Table:
    check_fields(facts, DONOR_FIELDS)
    known: dict[str, Any] = facts | rows | {"feature_names": tuple(facts["feature_names"])}
    return Table(ids=np.arange(len(rows["labels"])), **known)


def _unfitted(kind: Any, header: dict[str, Any]) -> Any:
    """The sampler with its saved parameters. One that is missing must not quietly take its default."""
    parameters = {name: _restored(value, header["format_version"]) for name, value in header["parameters"].items()}
    unsaved = {"source", "donors", "sampling_strategy"} | ({"self_label"} if header["format_version"] == 1 else set())
    sampler, types = kind(**parameters), get_type_hints(kind.__init__)
    check_fields(parameters, {name: types.get(name, Any) for name in sampler.get_params().keys() - unsaved})
    check_fields(parameters, {"random_state": int})
    getattr(sampler, "settings", None)  # which refuses an unknown preset
    return sampler


def _restore_fit(sampler: Any, header: dict[str, Any], arrays: Arrays) -> None:
    sampler.seed_, sampler.n_features_in_ = sampler.random_state, header["width"]
    sampler.classes_, sampler.class_sizes_ = np.array(header["classes"]), arrays["class_sizes"]
    sampler.arrays_, sampler.sampling_strategy_ = under("learned", arrays), dict(header["rows_to_add"])
    sizes = dict(zip(header["classes"], sampler.class_sizes_.tolist(), strict=True))
    final_sizes = {label: sizes[label] + added for label, added in header["rows_to_add"]}
    if "sampling_strategy" not in header["parameters"]:
        sampler.sampling_strategy = final_sizes
    if header["feature_names"]:
        sampler.feature_names_in_ = np.array(header["feature_names"], dtype=object).reshape(header["width"])


def _plain(value: Any) -> Any:
    if isinstance(value, settings.Settings):
        return {"type": type(value).__name__, "values": asdict(value)}
    return value.item() if isinstance(value, np.generic) else value


def _restored(value: Any, version: int) -> Any:
    if not isinstance(value, dict):
        return value
    kinds = {kind.__name__: kind for kind in settings.Schedule.__subclasses__()}
    kind = kinds[value["type"]]
    values = value["values"] | ({"lambda_adv": 1.0} if kind is settings.GanSettings and version < 3 else {})
    check_fields(values, get_type_hints(kind))
    return kind(**values)
