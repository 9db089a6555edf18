"""Labels, speakers and sessions from paths, and renaming them."""

import numpy as np
import pytest

from data_prep.extraction import ExtractionSettings, extract_corpus
from data_prep.path_pattern import PathPattern
from ser_gan.audio import FeatureSettings
from ser_gan.errors import InputError
from ser_gan.table_files import read_table
from ser_gan.table_files.renaming import Renaming
from tests import made_up
from tests.data_prep.made_up_audio import save


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("{speaker}/{label}-*", "f1/gio-a-2.wav", {"speaker": "f1", "label": "gio"}),
        ("{speaker}/{label}-*", "f1/more/gio-a.wav", None),
        ("{speaker}/{label}", "f1/very.sad.WAV", {"speaker": "f1", "label": "very.sad"}),
        ("{label}/*-{speaker}.wav", "sad/s4-02-01-27.WAV", {"label": "sad", "speaker": "27"}),
        ("{speaker}_*_{label}_*", "1001_DFA_ANG_XX.wav", {"speaker": "1001", "label": "ANG"}),
        ("*_{label}_*", "a_b_c_d.wav", {"label": "b"}),
        ("**/S{session}/{}_{Label}.*", "x/y/s2/a_sad.flac", {"session": "2", "label": "sad"}),
        ("**/{label}_*", "sad_1.wav", {"label": "sad"}),
        (".\\{label}\\(a)+[{speaker}]", "sad/(a)+[7].wav", {"label": "sad", "speaker": "7"}),
        ("{speaker}/{speaker}_{label}", "a/a_sad.wav", {"speaker": "a", "label": "sad"}),
        ("{speaker}/{speaker}_{label}", "a/b_sad.wav", None),
    ],
)
def test_what_a_path_gives(pattern, path, expected):
    assert PathPattern(pattern).fields_of(path) == expected


@pytest.mark.parametrize("seed", range(20))
def test_a_path_that_was_made_from_a_pattern_gives_back_its_fields(seed):
    random = np.random.default_rng(seed)
    fields = {
        name: "".join(random.choice([*"aBé 1(+%"], random.integers(1, 6))) for name in ("label", "speaker", "session")
    }
    pattern = "".join(f"{{{name}}}{random.choice([*'/-_'])}" for name in random.permutation([*fields])) + "*"
    assert PathPattern(pattern).fields_of(pattern.format(**fields).replace("*", "take.wav")) == fields


@pytest.mark.parametrize("pattern", ["{emotion}/*", "*/*", "{label/*", "{label:d}"])
def test_a_pattern_without_known_fields_is_refused(pattern):
    with pytest.raises(InputError, match=r"--pattern .*\{label\}"):
        PathPattern(pattern)


def test_matches_and_counts_are_said_before_any_clip_is_measured(tmp_path):
    for name in ("F1/gio-1.wav", "f1/Rab-1.wav", "m2/ira-1.wav", "m2/xxx-1.wav", "stray.wav"):
        save(tmp_path / "in" / name)
    said, rename = [], {"gio": "happy", "rab": "angry", "IRA": "Angry", "xxx": ""}
    settings = ExtractionSettings(
        "folder",
        tmp_path / "in",
        tmp_path / "t.csv",
        FeatureSettings("gemaps"),
        rename=rename,
        pattern="{speaker}/{label}-*",
    )
    extract_corpus(
        settings, say=lambda line: said.append((" ".join(line.split()), len(list(tmp_path.glob(".*.unfinished")))))
    )
    lines = ["F1/gio-1.wav: speaker = F1, label = gio", "Left out 1 (not fitting --pattern): stray.wav", "angry 2"]
    assert {(line, 0) for line in lines} <= set(said)
    table = read_table(tmp_path / "t.csv")
    assert (table.labels.tolist(), table.speakers.tolist()) == (
        ["happy", "angry", "angry", ""],
        ["F1", "F1", "m2", "m2"],
    )


def test_a_pattern_that_fits_nothing_is_refused_with_an_example(tmp_path):
    save(tmp_path / "in/sad/a.wav")
    with pytest.raises(InputError, match=r"fits none of its paths, such as 'sad/a\.wav'"):
        extract_corpus(ExtractionSettings("folder", tmp_path / "in", tmp_path / "t.csv", pattern="{speaker}/{label}-*"))


def test_labels_swap_merge_and_are_renamed_once():
    table = made_up.target(("a", "b", "c", "d"))
    renamed = Renaming({"A": "b", "b": "a", "c": "a longer name", "d": "a"}).applied_to(table)
    assert renamed.labels[:4].tolist() == ["b", "a", "a longer name", "a"]
    assert Renaming({"a": "b", "e": "b"}).notes_on("t", table.classes) == ["--rename names e, which no row has."]
