"""The readers on made-up trees in each corpus's real syntax. They open no audio, so the files are empty."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_prep import corpora
from data_prep.corpora import folder
from data_prep.summary import count_lines
from ser_gan.errors import InputError

SIDE_FILE = b"\0\5\26\7\xff\xfe\n[Mac OS X"


def tree(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def rows(listing, *fields):
    return [tuple(getattr(utterance, field) for field in fields) for utterance in listing.utterances]


def test_there_is_a_reader_for_each_documented_name():
    names = "crema_d emodb folder iemocap librispeech manifest msp_improv ravdess tedlium"
    assert " ".join(sorted(corpora.NAMES)) == names


def test_iemocap(tmp_path):
    def summary(name, label):
        return f"[1.0 - 2.5]\t{name}\t{label}\t[4.0000, 3.5000, 3.0000]\r\nC-E2:\tSadness;\t()\r\n\r\n"

    improvised, scripted = "Ses02M_impro09", "Ses05F_script01_1b"
    labels = {"F901": "exc", "M901": "hap", "M902": "xxx", "M903": "fru", "M904": "ang", "M905": "oth"}
    files = {
        f"Session2/dialog/EmoEvaluation/{improvised}.txt": "% [START_TIME - END_TIME] TURN_NAME\r\n"
        + "".join(summary(f"{improvised}_{turn}", label) for turn, label in labels.items()),
        f"Session2/dialog/EmoEvaluation/._{improvised}.txt": SIDE_FILE,
        "Session2/dialog/EmoEvaluation/Categorical/rater.txt": summary(f"{improvised}_F901", "sad"),
        f"Session2/dialog/transcriptions/{improvised}.txt": f"{improvised}_FXX0 [1-2]: no\n",
        f"Session2/dialog/wav/{improvised}.wav": "",
        f"Session2/sentences/wav/{improvised}/._{improvised}_F901.wav": SIDE_FILE,
        f"Session5/dialog/EmoEvaluation/{scripted}.txt": summary(f"{scripted}_M000", "neu"),
        f"Session5/sentences/wav/{scripted}/{scripted}_M000.wav": "",
    }
    for turn in ("F901", "M901", "M902", "M903", "M905", "F999"):
        files[f"Session2/sentences/wav/{improvised}/{improvised}_{turn}.wav"] = ""
    listing = corpora.read("iemocap", tree(tmp_path, files))
    assert rows(listing, "id", "label", "original_label", "speaker", "session") == [
        ("Ses02M_impro09_F901", "happy", "excited", "Ses02F", "Ses02"),
        ("Ses02M_impro09_M901", "happy", "happy", "Ses02M", "Ses02"),
        ("Ses02M_impro09_M903", "frustrated", "frustrated", "Ses02M", "Ses02"),
        ("Ses05F_script01_1b_M000", "neutral", "neutral", "Ses05M", "Ses05"),
    ]
    assert [clip.reason for clip in listing.skipped] == ["has no label", "has a label but no audio"]
    counts = [" ".join(line.split()) for line in count_lines(listing.utterances, listing.published)]
    assert "the thesis's four 3 5,531 differs" in counts
    assert "session Ses02, the thesis's four 2 1,023 differs" in counts


@pytest.mark.parametrize(("label_file", "audio"), [("Evalution.txt", "Audio/"), ("Evaluation.txt", "")])
def test_msp_improv(tmp_path, label_file, audio):
    labels = {"S07H-F03-S-FM91": "N", "S20A-M06-R-MM01": "S", "S01A-M01-P-FM02": "X", "S01A-M01-T-FM02": "O"}
    files = {f"{audio}session1/S01A/S/MSP-IMPROV-{name}.wav": "" for name in labels}
    files[label_file] = "".join(
        f"UTD-IMPROV-{name}.avi; {label}; A:2.6; V:NaN; D:3.0 ; N:NaN;\r\nrater77-p1; Happy; Happy; A:3.0;\r\n\r\n"
        for name, label in labels.items()
    )
    listing = corpora.read("msp_improv", tree(tmp_path, files))
    assert rows(listing, "id", "label", "speaker", "session") == [
        ("MSP-IMPROV-S07H-F03-S-FM91", "neutral", "F03", "3"),
        ("MSP-IMPROV-S20A-M06-R-MM01", "sad", "M06", "6"),
    ]
    assert not listing.skipped


@pytest.mark.parametrize(
    ("release", "part", "published"),
    [
        ("TEDLIUM_release1", "train", 56_803),
        ("TEDLIUM_release2", "train", 92_973),
        ("TEDLIUM_release-3", "data", 268_263),
    ],
)
def test_tedlium(tmp_path, release, part, published):
    stm = (
        ";; a comment\r\n\r\n"
        "Talk_2031X 1 inter_segment_gap 0 11.5 <o,,unknown> ignore_time_segment_in_scoring\r\n"
        "Talk_2031X 1 Talk 11.5 19.27 <o,f0,female> the kettle(2) <sil> {NOISE} (key)\r\n"
        "Talk_2031X 1 Talk 19 20 <NA>\r\n"
        "Lost_2030 1 Lost 1 2 <F0_M> no audio\r\n"
    )
    files = {f"{part}/stm/._Talk_2031X.stm": SIDE_FILE}
    for each in (part, "dev", "legacy/train"):
        files |= {f"{each}/stm/Talk_2031X.stm": stm, f"{each}/sph/Talk_2031X.sph": ""}
    root = tree(tmp_path / release, files)
    listing = corpora.read("tedlium", root)
    assert rows(listing, "id", "file", "start", "end", "speaker") == [
        ("Talk_2031X-0011500-0019270", root / part / "sph/Talk_2031X.sph", 11.5, 19.27, "Talk"),
        ("Talk_2031X-0019000-0020000", root / part / "sph/Talk_2031X.sph", 19, 20, "Talk"),
    ]
    assert [clip.name for clip in listing.skipped] == ["Lost_2030-0001000-0002000"]
    assert listing.published.total == published
    assert corpora.read("tedlium", root / "dev").published.total is None


@pytest.mark.parametrize(
    ("corpus", "files", "expected"),
    [
        (
            "crema_d",
            ["AudioWAV/1040_ITH_SAD_X.wav", "AudioWAV/1001_IEO_FEA_HI.WAV", "AudioMP3/1040_ITH_SAD_XX.mp3"],
            [("1001_IEO_FEA_HI", "fearful", "1001"), ("1040_ITH_SAD_XX", "sad", "1040")],
        ),
        (
            "emodb",
            ["wav/03a01Fa.wav", "wav/16b10Ab.wav", "wav/._03a01Wa.wav"],
            [("03a01Fa", "happy", "03"), ("16b10Ab", "fearful", "16")],
        ),
        (
            "ravdess",
            [
                "Actor_05/03-01-07-01-02-01-05.wav",
                "copy/03-01-07-01-02-01-05.wav",
                "03-02-03-01-01-01-05.wav",
            ],
            [("03-01-07-01-02-01-05", "disgusted", "05")],
        ),
        ("librispeech", ["dev-clean/84/12/84-12-0003.flac", "SPEAKERS.TXT"], [("84-12-0003", "", "84")]),
    ],
)
def test_corpora_whose_names_are_the_labels(tmp_path, corpus, files, expected):
    listing = corpora.read(corpus, tree(tmp_path, dict.fromkeys(files, "")))
    assert rows(listing, "id", "label", "speaker") == expected


@pytest.mark.parametrize("corpus", sorted(set(corpora.NAMES) - {"manifest"}))
def test_a_wrong_folder_is_named(tmp_path, corpus):
    with pytest.raises(InputError, match=tmp_path.name):
        corpora.read(corpus, tmp_path)


def test_folder_keeps_equal_stems_apart_and_survives_link_loops_and_odd_bytes(tmp_path):
    tree(tmp_path, dict.fromkeys(["Sad/x/a.wav", "Sad/x/a.MP3", "joy/a.wav", "joy/._a.wav", "joy/a.txt"], ""))
    (tmp_path / "joy/loop").symlink_to(tmp_path)
    (tmp_path / "joy" / os.fsdecode(b"\xe9.wav")).touch()
    assert rows(folder.labelled_by_subfolder(folder.read(tmp_path), tmp_path), "id", "label") == [
        ("Sad/x/a.MP3", "Sad"),
        ("Sad/x/a.wav", "Sad"),
        ("joy/a.wav", "joy"),
        ("joy/\\udce9.wav", "joy"),
    ]
    (tmp_path / "stray.wav").touch()
    with pytest.raises(InputError, match=r"stray\.wav: is in no subfolder"):
        folder.labelled_by_subfolder(folder.read(tmp_path), tmp_path)


def test_manifest(tmp_path):
    text = (
        "My corpus\n\nFile;Emotion;Speaker;Start;End;Notes\n"
        "wav\\a.wav; Angry ;03;0 days 00:01:01.5;NaT;x\nwav/a.wav;sad;03;0,5;1,25\n;;;;\n/b.wav;;4\n"
    )
    listing = corpora.read("manifest", tree(tmp_path, {"m.csv": text}) / "m.csv")
    assert rows(listing, "id", "file", "start", "end", "label", "speaker") == [
        ("wav/a.wav@61.500", tmp_path / "wav/a.wav", 61.5, None, "angry", "03"),
        ("wav/a.wav@0.500", tmp_path / "wav/a.wav", 0.5, 1.25, "sad", "03"),
        ("/b.wav", tmp_path / "/b.wav", None, None, "", "4"),
    ]
    assert listing.left_out == {"columns that are not used": ["Notes"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.wav,sad\nb.wav,sad\n", "no column named file"),
        ("file,label\na.wav,sad\na.wav,angry\n", "more than once"),
        ("file,start,end\na.wav,2,1\n", "line 2 ends at 1 s"),
        ("file,start\na.wav,-1\n", "not a time"),
        ("file,start\na.wav,1:30\n", "seconds or h:mm:ss"),
        ("file,label\n,sad\n", "line 2 names no file"),
        ("file,start,end\na.wav,0,5,1,5\n", "line 2 has 5 cells"),
    ],
)
def test_a_bad_manifest_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        corpora.read("manifest", tree(tmp_path, {"m.csv": text}) / "m.csv")


FORMATS = {
    "tedlium": ("stm/T.stm", "sph/T.sph", "", "T| 1| S| 0.5| 2| <o>| words"),
    "iemocap": ("EmoEvaluation/d.txt", "Ses01F_i_F000.wav", "", "[|1 - 2]|\t|Ses01F_i_F000|\t|ang|\t[1]"),
    "msp_improv": (
        "Evalution.txt",
        "MSP-IMPROV-S01A-F01-S-FM01.wav",
        "",
        "UTD-IMPROV-|S01A-F01-S-FM01|.avi|; |A|;| A:1",
    ),
    "manifest": ("m.csv", "a.wav", "file,label,start,end\n", 'a.wav|,|"sad"|,|0.5|,|2'),
}


@pytest.mark.parametrize("corpus", FORMATS)
@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_any_text_gives_rows_or_an_error_that_names_the_file(tmp_path_factory, corpus, data):
    text_file, audio, header, valid_line = FORMATS[corpus]
    noise = st.text(max_size=4) | st.sampled_from(["", '"', "nan", "1e999", "-1", "9" * 400, "\n", "\0", ";"])
    pieces = valid_line.split("|")
    lines = []
    for changes in data.draw(st.lists(st.dictionaries(st.integers(0, 6), noise, max_size=3), max_size=3)):
        lines.append("".join(changes.get(at, piece) for at, piece in enumerate(pieces)))
    root = tree(tmp_path_factory.getbasetemp() / corpus, {text_file: header + "\n".join(lines), audio: ""})
    try:
        listing = corpora.read(corpus, root / text_file if corpus == "manifest" else root)
    except InputError as error:
        assert str(root) in str(error)
    else:
        assert len({utterance.id for utterance in listing.utterances}) == len(listing.utterances) > 0
