"""A changed file is refused in one line that names it, or else it gives what it gave before."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from experiments.reporting import report
from experiments.reporting.results import Results
from experiments.studies.conducting import report_of
from ser_gan import CycleGANSampler, NoiseSampler
from ser_gan.classifiers.predictor import Predictor
from ser_gan.errors import InputError
from ser_gan.runtime.archives import read_arrays, write_arrays
from tests.test_stored_files import FIXTURES, SAMPLERS

MISSING = object()
WRONG_VALUES = (MISSING, None, "text", 0.5, [[]], {"x": 1})


def damaged_copies(content, count):
    """Truncations and one-byte changes. Half fall at the end, where a zip file keeps its directory."""
    random = np.random.default_rng(0)
    for length in (0, *random.integers(len(content) - 1, size=count // 20)):
        yield content[:length]
    for start in (0, max(0, len(content) - 600)):
        for place in random.integers(start, len(content), size=count // 2):
            yield content[:place] + bytes([content[place] ^ random.integers(1, 256)]) + content[place + 1 :]


def is_refused(path, read, expected):
    try:
        found = read(path)
    except InputError as error:
        assert str(error).startswith(str(path)) and "\n" not in str(error)
        return True
    np.testing.assert_equal(found, expected)
    return False


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("model_v1.npz", lambda path: Predictor.load(path).arrays),
        ("sampler_v2.npz", lambda path: CycleGANSampler.load(path).arrays_),
        ("samplers_v2/NoiseSampler.npz", lambda path: NoiseSampler.load(path).arrays_),
        ("results_v1/tables/arrays.npz", read_arrays),
    ],
)
def test_changed_bytes_of_an_archive(name, read, tmp_path):
    path, expected, refused = tmp_path / "copy.npz", read(FIXTURES / name), 0
    for content in damaged_copies((FIXTURES / name).read_bytes(), 400):
        path.write_bytes(content)
        refused += is_refused(path, read, expected)
    assert refused > 200


def test_a_changed_shape_does_not_cut_an_array_short(tmp_path):
    write_arrays(path := tmp_path / "a.npz", {"rows": np.zeros((900, 10))})
    path.write_bytes(path.read_bytes().replace(b"(900,", b"(100,"))
    with pytest.raises(InputError, match="damaged"):
        read_arrays(path)


def with_wrong_fields(fields, nested=()):
    """Copies with one field left out or of another type. Fields named in `nested` have theirs changed too."""
    for name, value in fields.items():
        wrong = [other for other in WRONG_VALUES if type(other) is not type(value)]
        if value is None or type(value) in (int, float):  # None and numbers can stand for each other
            wrong = [MISSING, "text", [[]]]
        if name in nested and isinstance(value, dict):
            wrong += with_wrong_fields(value, nested)
        for other in wrong:
            yield {key: item for key, item in (fields | {name: other}).items() if item is not MISSING}


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_sound_archive_with_a_missing_or_ill_typed_part(name, tmp_path):
    def sampled(path):
        return list(SAMPLERS[name].load(path).sample(2))

    path, old, expected = (
        tmp_path / "copy.npz",
        read_arrays(FIXTURES / f"{name}.npz"),
        sampled(FIXTURES / f"{name}.npz"),
    )
    SAMPLERS[name].load(FIXTURES / f"{name}.npz").save(path)
    new = read_arrays(path)
    changed = [
        arrays | {"header": np.array(json.dumps(header))}
        for arrays in (old, new)
        for header in with_wrong_fields(json.loads(str(arrays["header"])), ("parameters", "preset", "values"))
    ]
    for key, array in new.items():
        if "history" not in key:
            changed += [new | {key: other} for other in (MISSING, array.astype(str), array[None], np.array(1.0))]
    for arrays in changed:
        np.savez(path, **{key: array for key, array in arrays.items() if array is not MISSING})
        is_refused(path, sampled, expected)


@pytest.fixture
def old_results(tmp_path):
    return shutil.copytree(FIXTURES / "results_v1" / "compare", tmp_path / "run")


def test_changed_bytes_of_results(old_results):
    def figures(path):
        results = Results.load(path.parent)
        return [results.run[name] for name in saved.run], results.rows, results.facts, results.arrays

    saved, path = replace(Results.load(old_results), arrays={"points": np.arange(3.0)}), old_results / "results.json"
    saved.save(old_results)
    sound, expected = path.read_bytes(), figures(path)
    for content in [sound.replace(b"90.625", b"99.625", 1), *damaged_copies(sound, 400)]:
        path.write_bytes(content)
        is_refused(path, figures, expected)
    path.write_bytes(sound)
    write_arrays(old_results / "arrays.npz", {"points": np.arange(1.0, 4.0)})
    assert is_refused(path, figures, expected)


def test_older_results_with_a_missing_or_ill_typed_field(old_results):
    path = old_results / "results.json"
    sound = json.loads(path.read_bytes()) | {"lambda_cls": None}
    wrong = [*with_wrong_fields(sound), sound | {"facts": {"comparison": {}}}, sound | {"facts": {"other": {}}}]
    for contents in [*wrong, sound | {"rows": [{"study": "comparison"}]}]:
        path.write_text(json.dumps(contents))
        with pytest.raises(InputError, match=r"results\.json: "):
            report.write(Results.load(old_results), old_results, report_of)
    assert sorted(file.name for file in old_results.iterdir()) == ["arrays.npz", "results.json"]
