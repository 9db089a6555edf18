"""Which column is taken for what."""

import subprocess
import sys
from dataclasses import replace

import audformat
import numpy as np
import opensmile
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ser_gan import demo, table_files
from ser_gan.column_choices import ColumnChoices
from ser_gan.errors import InputError
from ser_gan.table_files import read_table, write_table
from tests.ser_gan.table_files.test_reading import read

LABELS = np.array(["angry", "happy", "sad"] * 10)


def series(stem, count):
    return [f"{stem}{number}" for number in range(count)]


def frame_of(features, **more):
    values = np.random.default_rng(0).normal(size=(len(LABELS), len(features))).astype(np.float32)
    ids = pd.DataFrame({"id": series("u", len(LABELS))})
    return pd.concat([ids, pd.DataFrame(values, columns=features), pd.DataFrame(more, ids.index)], axis=1)


def saved(frame, path):
    getattr(frame, f"to_{path.suffix[1:]}")(path, index=False)
    return path


@pytest.fixture(params=["csv", "parquet"])
def path(request, tmp_path):
    return tmp_path / f"t.{request.param}"


@pytest.mark.parametrize(
    "header",
    [
        "FileName,EmoClass,SpkrID,EmoAct",
        "wav_file,Emotions,speakers,val",
        "audio_path,class,speaker_name,arousal_mean",
        "clip_name,emotion_category,Actor No,emotion.confidence",
    ],
)
def test_ordinary_headers_in_a_table_and_in_a_labels_file(tmp_path, header):
    rows = [header, "x.wav,A,7,5.5", "y.wav,N,8,3.5"]
    whole = "".join(f"{row},{cell}\n" for row, cell in zip(rows, ["f0", 1.5, 2.5], strict=True))
    for table in (read(tmp_path, whole), read(tmp_path, "file,f0\nx.wav,1.5\ny.wav,2.5\n", labels="\n".join(rows))):
        assert (table.ids.tolist(), table.labels.tolist()) == (["x.wav", "y.wav"], ["a", "n"])
        assert (table.speakers.tolist(), table.feature_names) == (["7", "8"], ("f0",))


def test_an_id_that_counts_within_a_dialogue_gives_way_to_the_file(tmp_path):
    table = read(tmp_path, "Utterance_ID,file,StartTime,x\n0,d0.wav,1.5,1\n0,d1.wav,7,2\n")
    assert table.ids.tolist() == ["d0.wav", "d1.wav"]


@pytest.mark.parametrize(
    ("declared", "cells", "classes"),
    [
        ("class {angry,sad}", ["angry", "sad"], ("angry", "sad")),
        ("Class {0,1}", ["0", "1"], ("0", "1")),
        ("class {-,null}", ["-", "null"], ("-", "null")),
        ("class numeric", ["0.0", "0.0"], ()),
        ("emotion unknown", ["unassigned", "unassigned"], ()),
    ],
)
def test_the_class_of_weka_and_of_smilextract(tmp_path, declared, cells, classes):
    header = f"@relation r\n@attribute name string\n@attribute f0 numeric\n@attribute {declared}\n@data\n"
    table = read(tmp_path, header + f"'liveturn_0',1.5,{cells[0]}\n'liveturn_0',2.5,{cells[1]}\n", "t.arff")
    assert (table.ids.tolist(), table.classes, table.feature_names) == (["t#1", "t#2"], classes, ("f0",))


@pytest.mark.parametrize(
    ("cells", "in_csv", "in_parquet"),
    [
        (["+", "-", "?", ""], {"+", "-"}, {"+", "-"}),
        (["++", "0", "-", "NA"], {"++", "0", "-"}, {"++", "0", "-"}),
        (["PA", "NA", "n/a"], {"pa", "na"}, {"pa", "na"}),
        (["nat", "none", "NaT", "nan"], {"nat", "none"}, {"nat", "none"}),
        (["sad", "-", "NA", "NULL"], {"sad"}, {"sad"}),
        (["sad", "na", "null"], {"sad"}, {"sad", "na", "null"}),
    ],
)
def test_classes_that_look_like_missing_marks(path, cells, in_csv, in_parquet):
    table = read_table(saved(pd.DataFrame({"label": cells, "x": range(len(cells))}), path))
    assert set(table.classes) == (in_csv if path.suffix == ".csv" else in_parquet)


LIBROSA = [*series("mfcc_mean_", 13), *series("mfcc_std_", 13), *series("mel_", 128), *series("tonnetz_", 6)]


@pytest.mark.parametrize(
    "features",
    [
        series("", 12),
        series("f", 3),
        series("emb_", 40),
        [name for layer in range(3) for name in series(f"layer{layer}_", 9)],
        [*series("hubert_", 60), *series("wavlm_", 10)],
        [*LIBROSA, "zcr", "rms_mean", "spectral_centroid"],
        [*series("mfcc", 20), "zero_crossing_rate", "tempo"],
        ["F1", "F2", "F3", "F4", "F5", "jitter", "meanPitch"],
    ],
    ids=lambda features: features[-1],
)
def test_columns_outside_the_series_are_left_out_and_real_features_are_not(path, features):
    frame = frame_of([*features, "likeability"], label=LABELS)
    frame.loc[3, "likeability"] = np.nan
    table = read_table(saved(frame, path))
    assert table.feature_names == tuple(features)
    assert (table.features == frame[features].to_numpy()).all()
    assert table.other_columns == ("id", "likeability", "label")


@pytest.mark.parametrize("feature_set", ["eGeMAPSv02", "IS09", "IS10", "ComParE_2016", None])
def test_an_opensmile_set_is_kept_whole_and_alone(tmp_path, feature_set):
    names = opensmile.Smile(opensmile.FeatureSet[feature_set]).feature_names if feature_set else None
    names = names or list(demo.load("emodb").feature_names)
    frame = frame_of([*names, "duration", "r1", "r2", "r3"])[:3]
    assert read_table(saved(frame, tmp_path / "t.csv")).feature_names == tuple(names)


def test_without_a_main_series_every_measurement_stays(path):
    names = ["alpha", "beta", "gamma", "delta", *series("band", 3)]
    assert read_table(saved(frame_of(names), path)).feature_names == tuple(names)


@pytest.mark.parametrize("how", ["own labels", "joined", "partly labelled"])
def test_columns_that_the_label_decides_are_never_features(path, how):
    random = np.random.default_rng(1)
    for dropped in (0, 1):
        numbers = random.permutation(np.arange(30) % 5)
        labels = np.array([*"abcde"])[numbers]
        copies = {f"c{k}": (numbers == k).astype(int) for k in range(dropped, 5)}
        copies |= {"y": numbers * 3 + 1, "smooth": np.where(numbers == 2, 0.9, 0.025)}
        real = {"apart": numbers * 10 + random.random(30), "pauses": numbers * 2 + np.arange(30) % 2}
        frame = frame_of([], **copies, **real, label=labels)
        if how == "partly labelled":
            blank = pd.DataFrame({"id": series("new", 25), "apart": 0.5, "pauses": 1})
            frame = pd.concat([blank, frame])
        labels_file = saved(frame[["id", "label"]], path.with_stem("labels")) if how == "joined" else None
        saved(frame.drop(columns="label") if labels_file else frame, path)
        assert read_table(path, labels_file).feature_names == ("apart", "pauses")
        assert read_table(path, labels_file, feature_columns=["*", "y"]).feature_names == ("apart", "pauses")


def test_dummies_and_votes_that_are_named_after_classes(tmp_path):
    text = "label,label_angry,is_sad,p_angry,sad,x\nangry,1,0,0.7,1,5\nsad,0,1,0.2,4,6\nsad,0,1,0.1,5,7\n"
    assert read(tmp_path, text).feature_names == ("x",)
    assert read_table(tmp_path / "t.csv", feature_columns="*").feature_names == ("p_angry", "sad", "x")


def test_a_label_copy_in_one_table_is_left_out_of_the_others_and_of_our_own(tmp_path):
    target = saved(frame_of(["x"], label=LABELS, hot=(LABELS == "sad") * 1), tmp_path / "target.csv")
    source = saved(frame_of(["x"], hot=np.nan), tmp_path / "source.csv")
    tables, _ = table_files.read_tables([(source, None), (target, None)])
    assert [table.feature_names for table in tables] == [("x",), ("x",)]

    ours = tmp_path / "ours.parquet"
    write_table(ours, [replace(read_table(target, ignore_columns="label"), labels=LABELS)])
    assert read_table(ours).feature_names == ("x", "hot")
    assert read_table(ours, target).feature_names == ("x",)
    assert table_files.read_tables([(ours, None)])[0][0].feature_names == ("x",)


def test_a_column_added_to_our_table_is_not_taken_for_ours(tmp_path):
    write_table(tmp_path / "t.parquet", [demo.load("emodb").take(np.arange(2))])
    pq.write_table(pq.read_table(tmp_path / "t.parquet").append_column("q", pa.array([1.5, 2])), tmp_path / "t.parquet")
    assert len(read_table(tmp_path / "t.parquet").feature_names) == 1582


def test_named_columns_win_over_the_usual_names(path):
    numbers = np.arange(30)
    frame = frame_of(["x"], take=numbers + 100, target=numbers % 2, label=LABELS, name=numbers % 5, Day=numbers % 3)
    table = read_table(
        str(saved(frame, path)), id_column="take", label_column="target", speaker_column="name", session_column="day"
    )
    for field, column in {"ids": "take", "labels": "target", "speakers": "name", "sessions": "Day"}.items():
        assert getattr(table, field).tolist() == frame[column].astype(str).tolist()
    assert table.feature_names == ("x",)


def test_a_named_class_takes_nothing_from_smilextracts_zeros(tmp_path):
    read(tmp_path, "name,x,class\na,1,0.0\nb,2,0.0\n")
    (tmp_path / "labels.csv").write_text("name,class\na,3\n")
    table = read_table(str(tmp_path / "t.csv"), str(tmp_path / "labels.csv"), label_column="class")
    assert table.labels.tolist() == ["3", ""]


@pytest.mark.parametrize(
    ("keywords", "features"),
    [
        ({"feature_columns": ["m[0]", "age", "start"]}, ["m[0]", "age", "start"]),
        ({"feature_columns": "m[1]*"}, ["m[1]", "m[1]_de"]),
        ({"feature_columns": "e[1-2]"}, ["e1", "e2"]),
        ({"feature_columns": "*", "ignore_columns": ["e*", "AGE"]}, ["m[0]", "m[1]", "m[1]_de", "m1"]),
        ({"ignore_columns": "e?"}, ["m[0]", "m[1]", "m[1]_de", "m1", "e10", "e11", "e12"]),
    ],
)
def test_features_by_name_or_pattern(path, keywords, features):
    frame = frame_of(["m[0]", "m[1]", "m[1]_de", "m1", "age", "start", "fold", *series("e", 13)], label=LABELS)
    assert read_table(saved(frame, path), **keywords).feature_names == tuple(features)


@pytest.mark.parametrize("keyword", ["id_column", "label_column", "feature_columns", "ignore_columns"])
def test_a_choice_that_fits_no_file_is_refused_with_the_columns(path, keyword):
    labels = saved(frame_of([], feeling=LABELS), path.with_stem("labels"))
    with pytest.raises(InputError, match=rf"--{keyword}: .*'mo\*d'.*t\.\w+ has the columns id, x"):
        read_table(saved(frame_of(["x"]), path), labels, **{keyword: "mo*d"})


def test_one_set_of_choices_serves_files_with_different_headers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(frame_of([*series("f", 4), "snr", "val"], text="hi"), tmp_path / "a.csv")
    saved(frame_of([], mood=LABELS, who="p", notes="-"), tmp_path / "l.parquet")
    saved(frame_of(series("f", 4), emotion=["NA", *LABELS[1:]]), tmp_path / "b.csv")
    chosen = ColumnChoices(label_column="mood", speaker_column="who")
    (first, second), lines = table_files.read_tables([("a.csv", "l.parquet"), ("b.csv", None)], chosen)
    assert (first.labels.tolist(), second.labels.tolist()) == ([*LABELS], ["", *LABELS[1:]])
    assert lines == [
        "a.csv: id = id, 4 features (f0 to f3).",
        "a.csv: left out snr (not among f<n>; see --feature_columns); val (ratings or traits); text (not numbers).",
        "l.parquet: id = id, label = mood, speaker = who.",
        "l.parquet: left out notes (not needed).",
        "b.csv: id = id, label = emotion (NA read as none), 4 features (f0 to f3).",
    ]


def test_a_models_features_are_read_whatever_else_the_table_holds(path):
    names = ["val", "m[0]", "code", "speakers", "clip_name"]
    frame = frame_of(["m0", *series("f", 9), "clip_name", "speakers", "m[0]", "val"], label=LABELS, synthetic="maybe")
    frame = frame.assign(code=np.arange(30) % 3, f0=np.nan, f1=["oops", *["1.5"] * 29])
    table, _ = table_files.read_features(str(saved(frame, path)), names)
    assert (table.feature_names, table.ids.tolist()) == (tuple(names), frame["id"].tolist())
    assert (table.features == frame[names].to_numpy()).all()
    with pytest.raises(InputError, match=r"lacks 1 of the 2 features: f\*"):
        table_files.read_features(path, ["val", "f*"])


def audformat_table(path, index, **columns):
    database = audformat.Database("corpus")
    database["t"] = audformat.Table(index)
    for name, cells in columns.items():
        classes = None if isinstance(cells[0], float) else sorted(set(cells) - {None})
        database.schemes[name] = audformat.Scheme(labels=classes) if classes else audformat.Scheme("float")
        database["t"][name] = audformat.Column(scheme_id=name)
        database["t"][name].set(cells)
    database["t"].save(str(path.with_suffix("")), storage_format="parquet")
    return path


@pytest.mark.parametrize(
    ("index", "ids"),
    [
        (audformat.filewise_index(["a.wav", "b.wav", "c.wav"]), ["a.wav", "b.wav", "c.wav"]),
        (
            audformat.segmented_index(["a.wav", "a.wav", "c.wav"], ["0s", "1.5s", "0s"], ["1s", "2s", pd.NaT]),
            ["a.wav@0.000", "a.wav@1.500", "c.wav"],
        ),
    ],
)
def test_audformats_tables_as_features_and_as_labels(tmp_path, index, ids):
    facts = {"emotion": ["anger", None, "sad"], "emotion.confidence": [0.5, 0.7, 1.0], "speaker": [3, 3, 8]}
    whole = audformat_table(tmp_path / "whole.parquet", index, **facts, x=[1.5, 2.5, 3.5])
    features = audformat_table(tmp_path / "features.parquet", index, x=[1.5, 2.5, 3.5])
    labels = audformat_table(tmp_path / "labels.parquet", index, **facts)
    for table in (read_table(whole), read_table(features, labels)):
        assert (table.ids.tolist(), table.features.tolist()) == (ids, [[1.5], [2.5], [3.5]])
        assert (table.labels.tolist(), table.speakers.tolist()) == (["anger", "", "sad"], ["3", "3", "8"])
    (tmp_path / "cut.csv").write_text("id,x\nc.wav@0.000,1\nc.wav@4.000,2\n")
    assert read_table(tmp_path / "cut.csv", labels).labels.tolist() == ["sad", "sad"]


def test_the_flags_give_the_choices_and_load_no_heavy_library():
    program = (
        "import sys; from absl import flags; from data_prep import corpora; "
        "from data_prep.cli import column_flags; column_flags.define(); "
        "flags.FLAGS(sys.argv); print(*vars(column_flags.choices()).values(), 'numpy' in sys.modules)"
    )
    typed = ["--label_column=class", "--session_column=day", "--feature_columns=m[0],f*"]
    done = subprocess.run([sys.executable, "-c", program, *typed], capture_output=True, text=True, check=True)
    assert done.stdout == "None class None day ('m[0]', 'f*') () False\n"
