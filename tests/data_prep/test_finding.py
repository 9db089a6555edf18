"""Every file and line that a reader passes over is counted."""

from pathlib import Path

import pytest

from data_prep import corpora
from data_prep.corpora import crema_d, folder
from tests.data_prep import made_up_corpora
from tests.data_prep.test_corpora import tree


def names(listing):
    return {reason: [Path(name).name for name in found] for reason, found in listing.left_out.items()}


@pytest.mark.parametrize(
    "read",
    [folder.read, lambda root: folder.labelled_by_subfolder(folder.read(root), root)],
)
def test_a_folder(tmp_path, read):
    tree(
        tmp_path, dict.fromkeys(["sad/a.wav", "sad/b.MOV", "sad/._a.wav", ".git/c.wav", "sad/a.txt", ".t.csv.lock"], "")
    )
    (tmp_path / "sad/loop").symlink_to(tmp_path)
    listing = read(str(tmp_path))
    assert listing.files == [tmp_path / "sad/a.wav", tmp_path / "sad/b.MOV"]
    assert names(listing) == {
        "hidden": [".git", "._a.wav"],
        "files of other endings": ["a.txt"],
        "a second link to a folder": ["loop"],
    }


@pytest.mark.parametrize("corpus", ["iemocap", "msp_improv"])
def test_label_files_are_read_and_other_text_is_left_out(tmp_path, corpus):
    getattr(made_up_corpora, corpus)(tmp_path)
    listing = corpora.read(corpus, tree(tmp_path, {"README.txt": "", ".DS_Store": ""}))
    assert names(listing) == {"hidden": [".DS_Store"], "files of other endings": ["README.txt"]}
    assert {*listing.files, tmp_path / "README.txt", tmp_path / ".DS_Store"} == set(tmp_path.rglob("*.*"))


def test_tedlium_placeholders_and_other_parts(tmp_path):
    stm = "T 1 gap 0 1 <o,,unknown> ignore_time_segment_in_scoring\nT 1 S 1 2 <o> words\n"
    files = {"train/stm/T.stm": stm, "train/sph/T.sph": "", "train/x.glm": "", "dev/sph/D.sph": ""}
    assert names(corpora.read("tedlium", tree(tmp_path, files))) == {
        "placeholder lines, marked to be ignored": ["T.stm: line 1"],
        "outside sph and stm": ["dev", "x.glm"],
    }


def test_crema_d_names_the_folders_that_it_does_not_enter(tmp_path):
    tree(tmp_path, {"AudioWAV/1001_IEO_FEA_HI.wav": "", "AudioMP3/1001_IEO_FEA_HI.mp3": ""})
    assert names(crema_d.read(str(tmp_path))) == {"outside AudioWAV": ["AudioMP3"]}
