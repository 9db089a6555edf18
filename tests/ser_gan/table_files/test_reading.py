import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ser_gan.errors import InputError
from ser_gan.table_files import read_table, write_table

ARFF = (
    "@relation r\n\n@attribute name string\n@attribute x[0] numeric\n"
    "@attribute y numeric\n@attribute class numeric\n\n@data\n\n"
)


def read(tmp_path, text, name="t.csv", labels=None):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    if labels:
        (tmp_path / "labels.csv").write_text(labels)
    return read_table(tmp_path / name, labels and tmp_path / "labels.csv")


@pytest.mark.parametrize(
    "text",
    [
        "id,x[0],y\na,1.5,-2\nb c,0.25,4\n",
        "\ufeffID\tx[0]\ty\r\na\t1.5\t-2\r\nb c\t0.25\t4",
        "sep=;\nMy features;;\n;;\nid;x[0];y;\na;1,5;\u22122;\n;;\nb c;0,25;4;\n",
        'id, x[0], y\na, "1,5", -2\nid, x[0], y\n"b c", "0,25", 4\n',
        "name;frameTime;x[0];y\n'a';0.000000;1.500000e+00;-2\n'b c';0.000000;2.5e-01;4\n",
        "file,start,end,x[0],y\na,0 days,0 days 00:00:01.5,1.5,-2\nb c,0 days,NaT,0.25,4\n",
        ",Unnamed: 0,id,x[0],y,text,notes,valence,clip_id,speaker_no\n"
        "0,0,a,1.5,-2,hi,,3,7,1\n1,1,b c,0.25,4,yo,,2,8,2\n",
        ",x[0],y\na,1.5,-2\nb c,0.25,4\n",
        ARFF + "a,1.5e+00,-2,0.0\n% a comment\n'b c',0.25,4,?\n",
    ],
)
def test_files_as_programs_and_people_write_them(tmp_path, text):
    table = read(tmp_path, text)
    assert table.ids.tolist() == ["a", "b c"]
    assert table.feature_names == ("x[0]", "y")
    assert table.features.tolist() == [[1.5, -2], [0.25, 4]]
    assert table.labels is None


def test_labels_and_speakers_are_text_with_one_spelling(tmp_path):
    table = read(tmp_path, "Emotion,Speaker ID,session,x\n Sad,03,1.0,5\nSAD ,F1,1,6\n,f1 ,,7\nN/A,NA,2,8\n")
    assert table.labels.tolist() == ["sad", "sad", "", ""]
    assert table.speakers.tolist() == ["03", "F1", "F1", "NA"]
    assert table.sessions.tolist() == ["1", "1", "", "2"]
    assert table.feature_names == ("x",)


@pytest.mark.parametrize(
    ("text", "copy_of"),
    [
        ("id,copy_of,x\nWav/A,NA,1\nb,Wav/A ,2\nc,,3\n", ["", "Wav/A", ""]),
        ("id,Copy of,x\n7,,1\n8,7.0,2\n", ["", "7"]),
        ("id,copy_of,x\nNA,?,1\nb,NA,2\n", ["", "NA"]),
    ],
)
def test_copy_of_is_spelled_as_the_ids_are(tmp_path, text, copy_of):
    table = read(tmp_path, text)
    assert (table.copy_of.tolist(), table.feature_names) == (copy_of, ("x",))


def test_a_bad_number_far_down_is_named_by_its_line_and_column(tmp_path):
    rows = "".join(f'r{row};"two\nlines";0,5;1\n' for row in range(6_000))
    with pytest.raises(InputError, match="line 12,003 has '5%' in column y"):
        read(tmp_path, f"id;said;x;y\n{rows}\nlast;;0,5;5%\n")


@pytest.mark.parametrize("method", ["to_csv", "to_parquet"])
def test_segments_from_the_opensmile_package_and_embeddings_from_pandas(tmp_path, method):
    times = pd.to_timedelta([0, 1.5, 3], "s")
    index = pd.MultiIndex.from_arrays([["a.wav"] * 2, times[:2], times[1:]], names=["file", "start", "end"])
    values = np.random.default_rng(0).normal(size=(2, 6_373)).astype(np.float32)
    path = tmp_path / f"t.{method[3:]}"
    getattr(pd.DataFrame(values, index).rename(columns=str).assign(speaker=[7, np.nan]), method)(path)
    table = read_table(path)
    assert table.ids.tolist() == ["a.wav@0.000", "a.wav@1.500"]
    assert table.speakers.tolist() == ["7", ""]
    assert (table.features == values).all()


def test_row_numbers_and_coded_labels_never_become_features(tmp_path):
    frame = pd.DataFrame({"nr": range(1, 25), "label": ["a", "b"] * 12, "x": np.arange(24) % 5})
    assert read(tmp_path, frame.to_csv()).feature_names == ("x",)
    assert read(tmp_path, frame.assign(y=[3, 7] * 12).to_csv()).feature_names == ("x",)
    assert read(tmp_path, frame.assign(speaker=[*"pqr"] * 8, who=[5, 6, 9] * 8).to_csv()).feature_names == ("x",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("id,x\n", "no rows"),
        ("id,label\na,sad\n", "no feature columns"),
        ("0.5,1.5\n2.5,3.5\n", "no header"),
        ("a,sad,0.5\nb,sad,1.5\n", "no header"),
        ("id,x,x\na,1,2\n", "more than one column is named x"),
        ("id,x,y\na,1,2\nb,1\n", r"row 2 \(b\) is empty, NaN or infinite in column y"),
        ("id,x\na,1e39\n", "infinite in column x"),
        ("id,x,y\na,1,nan\n", "infinite in column y"),
        ("id,x\na,#DIV/0!\nb,2\n", "line 2 has '#DIV/0!' in column x"),
        ("x,y\n" + "1,\n" * 20 + "1,2\n", "row 1 .* is empty, NaN or infinite in column y"),
        ("id;x\na;1,234\n", "decimals or thousands"),
        ("id;x;y\na;1.234;0,5\n", "one decimal mark"),
        ("id,x\na,1\nTotal,1\n", "summary row"),
        ('id,x\na,1\n"b,2\nc,3\n', "line 3 has broken quoting"),
        ("id,x\né,1\n".encode("cp1252"), "not UTF-8"),
        ("id,x\na,1\n".encode("utf-16"), "not UTF-8"),
        ("id,x,synthetic\na,1,maybe\n", "true or false"),
        (f"id,x\n{'a' * 501},1\n", "longer than 500"),
        (",".join(f"f{n}" for n in range(50_001)) + "\n", "50,001 columns"),
        (ARFF + "a,1,2,0\na,1,2,0\n", "id a. SMILExtract appends"),
        (ARFF + "noname,1,2,0\nnoname,1,2,0\n", "unnamed rows repeat"),
        (ARFF + "a,1,2,0\nb,1,2,3,0\n", "another feature set"),
        (ARFF + "a,1,?,0\nb,1,2,0\n", "NaN"),
        (ARFF + "{1 2}\n", "sparse"),
        (ARFF[:58], "truncated"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_text_tables_are_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"t\.csv: .*{cause}"):
        read(tmp_path, text)


def test_bad_parquet_files_are_refused_with_the_cause(tmp_path, monkeypatch):
    path = tmp_path / "t.parquet"

    def refused(cause):
        with pytest.raises(InputError, match=rf"t\.parquet: .*{cause}"):
            read_table(path)

    refused("No such file")
    for columns, cause in [({"x": []}, "no rows"), ({"x": [1, None]}, "NaN"), ({"x": ["1.5"]}, "as text")]:
        pd.DataFrame(columns).to_parquet(path)
        refused(cause)
    write_table(path, [read(tmp_path, "x\n1.5\n2.5\n")])
    whole = path.read_bytes()
    more_rows = whole.replace(b"\x16\x04\x19\x1c", b"\x16\x06\x19\x1c", 1)  # the footer's count, in Thrift
    for damaged in (whole[:-9], whole[:45] + bytes([whole[45] ^ 1]) + whole[46:], more_rows):
        path.write_bytes(damaged)
        refused("truncated, damaged")
    path.write_bytes(whole)
    monkeypatch.setattr("ser_gan.table_files.limits.MAX_ROWS", 1)
    refused("2 rows are more than the limit")


def test_labels_join_by_id_whatever_the_order_folder_or_ending(tmp_path):
    features = "id,x\nc:\\wav\\a.wav,1\nb,2\nc.wav@1.500,3\nc.wav@3.000,4\nd.wav@2.000,5\nx/e,6\n"
    labels = "file,start,label,speaker\nd,,D,4\nc,3,C3,3\nc,1.5,C1,3\nwav/b.WAV,,B,02\na,,A,01\ny/e,,E,5\n"
    table = read(tmp_path, features, labels=labels)
    assert table.labels.tolist() == ["a", "b", "c1", "c3", "d", ""]
    assert table.speakers.tolist() == ["01", "02", "3", "3", "4", ""]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("id,label\nq,sad\n", "none of its ids"),
        ("id,label\nx/a,sad\nx/a.wav,angry\n", "disagree about x/a"),
        ("id,label\na,sad\n", "fits both x/a and y/a"),
        ("id,mood\nx/a,sad\n", "needs a column .*--label_column.* id, mood"),
        ("take,label\nx/a,sad\n", "needs a column .*--id_column.* take, label"),
    ],
)
def test_a_doubtful_join_is_refused(tmp_path, labels, cause):
    with pytest.raises(InputError, match=rf"labels\.csv: .*{cause}"):
        read(tmp_path, "id,x\nx/a,1\ny/a,2\n", labels=labels)


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from(["", "id,x\n", "file;start;x;label\n", ARFF]),
    st.lists(st.sampled_from([*",,;\t\n\n'\"\\%?1", "a", "2.5", "id"]) | st.text(max_size=2), max_size=16),
)
def test_any_text_gives_a_finite_table_or_an_error_that_names_the_file(tmp_path_factory, header, pieces):
    try:
        table = read(tmp_path_factory.getbasetemp(), header + "".join(pieces))
    except InputError as error:
        assert "t.csv: " in str(error)
    else:
        assert table.features.size
        assert np.isfinite(table.features).all()
