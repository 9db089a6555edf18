"""Which of a manifest's columns is the file, and what its times mean."""

import audformat
import pandas as pd
import pytest

from data_prep import corpora
from ser_gan.column_choices import ColumnChoices
from ser_gan.errors import InputError
from tests.data_prep.made_up_audio import save, voice
from tests.ser_gan.table_files.test_columns import audformat_table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds wav/a.wav to wav/d.wav, of 2 s each, with transcripts and other versions."""
    root = tmp_path_factory.mktemp("manifest")
    for name in "abcd":
        save(root / f"wav/{name}.wav", voice(2))
        save(root / f"noisy/{name}.wav", voice(2))
        (root / f"{name}.txt").touch()
    return root


def clips(folder, text, *fields, **keywords):
    (folder / "m.csv").write_text(text)
    listing = corpora.read("manifest", folder / "m.csv", **keywords)
    return [tuple(getattr(clip, field) for field in fields) for clip in listing.utterances]


@pytest.mark.parametrize("minute", ["00", "07"])
def test_meld_gives_whole_clips_named_by_file(folder, minute):
    text = (
        "file,speaker,emotion,Dialogue_ID,Utterance_ID,Episode,StartTime,EndTime\n"
        'wav/a.wav,A,joy,0,0,1,"00:00:01,500","00:00:03,500"\n'
        f'wav/b.wav,B,anger,1,0,2,"00:{minute}:01,500","00:{minute}:03,400"\n'
    )
    assert clips(folder, text, "id", "start", "end", "label") == [
        ("wav/a.wav", None, None, "joy"),
        ("wav/b.wav", None, None, "anger"),
    ]


@pytest.mark.parametrize(
    "spans",
    [
        [("a", 0.5, 1.5), ("b", 1, 2)],
        [("a", 0.5, 2.5), ("a", 1, 3)],
        [("a", 0, 2), ("b", 1, None), ("c", None, None)],
        [("a", 0.5, 9), ("b", 1, 9)],
        [("a", 0.5, 1), ("b", 0.5, 1), ("c", 0.5, 1), ("d", 0.5, 2.5)],
        [("a", 0.5, 1), ("b", 0.5, 1), ("c", 60, 61), ("missing", 5, 7)],
    ],
)
def test_spans_stay_spans(folder, spans):
    rows = [f"wav/{name}.wav,{start},{end}\n".replace("None", "") for name, start, end in spans]
    assert clips(folder, "file,start,end\n" + "".join(rows), "start", "end") == [span[1:] for span in spans]


@pytest.mark.parametrize("rows", ["wav/a.wav,0.5,1\nwav/b.wav,61,63\n", "wav/a.wav,500,1500\nwav/b.wav,700,900\n"])
def test_times_that_fit_neither_reading_are_refused_with_a_way_out(folder, rows):
    with pytest.raises(InputError, match=r"m\.csv: cannot tell .* lasts 2\.00 s.*--ignore_columns='Start,End'"):
        clips(folder, "file,Start,End\n" + rows)
    whole = clips(
        folder, "file,Start,End\n" + rows, "start", "end", choices=ColumnChoices(ignore_columns=["Start", "End"])
    )
    assert whole == [(None, None)] * 2


@pytest.mark.parametrize(
    "text",
    [
        "filename,path\na.wav,wav/a.wav\n",
        "file,audio\na.txt,wav/a.wav\n",
        f"name,transcript,said,where\nAnna,a.txt,{'word ' * 80},wav\\a.wav\n",
        "other,file\nnoisy/a.wav,wav/a.wav\n",
    ],
    ids=lambda text: text.split()[0],
)
def test_the_file_is_the_column_whose_files_exist(folder, text):
    assert clips(folder, text, "id", "file") == [("wav/a.wav", folder / "wav/a.wav")]


def test_named_columns_and_what_is_said_of_them(folder):
    text = "clean,noisy,mood,who,take\nwav/a.wav,noisy/a.wav,+,3,1\nwav/b.wav,noisy/b.wav,-,4,1\n"
    with pytest.raises(InputError, match=r"clean, noisy all name audio files.*--id_column"):
        clips(folder, text)
    with pytest.raises(InputError, match=r"--label_column: .*'mod'.*clean, noisy, mood, who, take"):
        clips(folder, text, choices=ColumnChoices(label_column="mod"))
    chosen = ColumnChoices(id_column="noisy", label_column="mood", speaker_column="who")
    assert clips(folder, text, "file", "label", "speaker", choices=chosen) == [
        (folder / "noisy/a.wav", "+", "3"),
        (folder / "noisy/b.wav", "-", "4"),
    ]
    notes = corpora.read("manifest", folder / "m.csv", chosen).notes
    assert notes == [f"{folder / 'm.csv'}: id = noisy, file = noisy, label = mood, speaker = who."]
    with pytest.raises(InputError, match="only with --corpus=manifest"):
        corpora.read("folder", str(folder), chosen)


@pytest.mark.parametrize(
    ("index", "spans"),
    [
        (audformat.filewise_index(["wav/a.wav", "wav/b.wav"]), [(None, None), (None, None)]),
        (audformat.segmented_index(["wav/a.wav", "wav/b.wav"], ["0s", "0.5s"], [pd.NaT, "1s"]), [(0, None), (0.5, 1)]),
    ],
)
def test_audformats_tables_are_manifests(folder, index, spans):
    path = audformat_table(folder / "emotion.parquet", index, emotion=["anger", None], speaker=[3, 8])
    listed = corpora.read("manifest", path).utterances
    assert [(clip.start, clip.end) for clip in listed] == spans
    assert [(clip.file, clip.label, clip.speaker) for clip in listed] == [
        (folder / "wav/a.wav", "anger", "3"),
        (folder / "wav/b.wav", "", "8"),
    ]
