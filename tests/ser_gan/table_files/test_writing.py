import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io.arff import loadarff

from ser_gan.errors import InputError
from ser_gan.table_files import check_table_name, escape_cell, formats, read_table, write_table
from ser_gan.table_files.cells import unescape_cell
from ser_gan.tables import ROW_FIELDS, Table

FIXTURES = Path(__file__).parents[2] / "fixtures"
TABLE = Table(
    name="t",
    ids=np.array(["=1+1", 'it\'s, "é"\n\\n', "'-a"]),
    features=np.array([[0.1, -1e30], [1 / 3, 1e-30], [5, 0]], np.float32),
    feature_names=("mfcc[0] de", "-a.b"),
    labels=np.array(["=<a&b_/%", "sad", ""]),
    speakers=np.array(["03", "03", "@4"]),
    sessions=np.array(["1", "1", "2"]),
    original_labels=np.array(["excited", "sad", ""]),
    synthetic=np.array([False, True, False]),
    corpus="iemocap",
    feature_set="emobase2010",
    sample_rate=16_000,
)


def assert_is_the_table(table, with_facts):
    for field in ("features", "feature_names", *ROW_FIELDS.values()):
        np.testing.assert_array_equal(getattr(table, field), getattr(TABLE, field))
    if with_facts:
        assert (table.corpus, table.feature_set, table.sample_rate) == ("iemocap", "emobase2010", 16_000)


@pytest.mark.parametrize("ending", ["parquet", "CSV", "tsv", "arff"])
def test_batches_round_trip_exactly(tmp_path, ending):
    path = tmp_path / f"é 100%/t.{ending}"
    write_table(path, (TABLE.take(np.array(rows, int)) for rows in ([], [0], [1, 2])))
    assert_is_the_table(read_table(path), with_facts=ending in ("parquet", "arff"))


def test_many_row_groups_round_trip(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "_CELLS_PER_BLOCK", 4)
    write_table(tmp_path / "t.parquet", [TABLE])
    assert pq.ParquetFile(tmp_path / "t.parquet").num_row_groups == 2
    assert_is_the_table(read_table(tmp_path / "t.parquet"), with_facts=True)


@pytest.mark.parametrize("name", ["table_v1.parquet", "table_v2.arff"])
def test_a_stored_table_is_read(name):
    assert_is_the_table(read_table(FIXTURES / name), with_facts=True)


def test_arff_is_written_as_version_2_was(tmp_path):
    write_table(tmp_path / "t.arff", [TABLE])
    assert (tmp_path / "t.arff").read_text("utf-8") == (FIXTURES / "table_v2.arff").read_text("utf-8")


@pytest.mark.parametrize("ending", ["parquet", "csv", "tsv", "arff"])
def test_every_float32_reads_back_exactly(tmp_path, ending):
    values = np.random.default_rng(0).integers(0, 2**32, (300, 100), np.uint32).view(np.float32)
    values[~np.isfinite(values)] = 0
    values.view(np.uint32)[0, 0] = 0x15AE43FD  # 7.038531e-26, which becomes its neighbour if read as a double first
    table = Table("t", np.arange(300).astype(str), values, tuple(f"f{at}" for at in range(100)))
    write_table(tmp_path / f"t.{ending}", [table])
    assert read_table(tmp_path / f"t.{ending}").features.tobytes() == values.tobytes()


@pytest.mark.parametrize(("ending", "newer"), [("parquet", 2), ("arff", 3)])
def test_a_newer_version_is_refused(tmp_path, monkeypatch, ending, newer):
    with monkeypatch.context() as patch:
        patch.setattr(f"ser_gan.table_files.{ending}.FORMAT_VERSION", newer)
        write_table(tmp_path / f"t.{ending}", [TABLE])
    with pytest.raises(InputError, match=f"format version {newer}"):
        read_table(tmp_path / f"t.{ending}")


@pytest.mark.parametrize("ending", ["arff", "csv", "tsv"])
def test_stored_text_tables_of_version_1_keep_every_feature_and_class(ending):
    table = read_table(Path(__file__).parent / f"stored/table_v1.{ending}")
    assert table.feature_names == ("f0", "f1", "f2", "f3", "age", "val", "clip_id", "start")
    assert table.features.tolist() == np.arange(24).reshape(3, 8).tolist()
    assert (table.ids.tolist(), table.speakers.tolist()) == (["a", "b", "c"], ["03", "03", "4"])
    assert table.labels.tolist() == ["-", "null", ""]


AWKWARD = ["-", "+", "?", "na", "nan", "null", "none", "total", "unknown", "```", "% row: a", "'a'", "{", "a,b", "é\n2"]
AWKWARD_NAMES = ["age", "val", "class", "file", "Label", "end", "x_id", "5", "0.5", "f0", "f1", "f2", 'a";b', " a"]


@pytest.mark.parametrize("ending", ["parquet", "csv", "tsv", "arff"])
def test_whatever_is_written_reads_back_the_same(tmp_path, ending):
    random = np.random.default_rng(0)
    for _ in range(40):
        rows, width = random.integers(1, 10, 2)
        table = Table(
            "t",
            random.choice([*AWKWARD, "3.0", " a"], rows, replace=False),
            random.integers(0, 2, (rows, width)).astype(np.float32),
            tuple(random.choice(AWKWARD_NAMES, width, replace=False).tolist()),
            **{
                field: np.append(random.choice(AWKWARD), random.choice([*AWKWARD, ""], rows - 1))
                for field in ("labels", "speakers", "sessions", "original_labels")
                if random.random() < 0.7
            },
            copy_of=np.append("Wav/A", random.choice([*AWKWARD, "3.0", " a", ""], rows - 1)) if rows % 2 else None,
        )
        write_table(str(tmp_path / f"t.{ending}"), [table])
        back = read_table(str(tmp_path / f"t.{ending}"))
        for field in ("features", "feature_names", *ROW_FIELDS.values()):
            np.testing.assert_array_equal(getattr(back, field), getattr(table, field))


def test_a_feature_with_the_name_of_another_column_is_refused(tmp_path):
    with pytest.raises(InputError, match="more than one column is named speaker"):
        write_table(tmp_path / "t.parquet", [replace(TABLE, feature_names=("x", "speaker"))])


def test_arff_has_only_numbers_and_a_last_nominal_class_with_every_batchs_labels(tmp_path):
    table = replace(TABLE, feature_names=("f0", "f1"), labels=np.array(["sad", "", "angry"]), ids=np.array([*"abc"]))
    write_table(tmp_path / "t.arff", (table.take(np.array([row])) for row in range(3)))
    rows, header = loadarff(tmp_path / "t.arff")
    assert (header.names(), header.types()) == (["f0", "f1", "label"], ["numeric", "numeric", "nominal"])
    assert header["label"][1] == ("angry", "sad")
    assert rows["label"].tolist() == [b"sad", b"?", b"angry"]
    assert rows["f0"].astype(np.float32).tolist() == table.features[:, 0].tolist()


def test_an_arff_row_without_its_comment_is_refused(tmp_path):
    path = tmp_path / "t.arff"
    write_table(path, [TABLE])
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join([*lines[:-2], lines[-1]]))
    with pytest.raises(InputError, match="lost the comment"):
        read_table(path)


def test_a_spreadsheet_sees_no_formula(tmp_path):
    write_table(tmp_path / "t.csv", [TABLE])
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as stream:
        header, first, *_ = csv.reader(stream)
    assert (header[-1], first[0], first[1], first[-1]) == ("'-a.b", "'=1+1", "'=<a&b_/%", "-1e+30")


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("'=+-@a\t"))
def test_escaping_can_be_undone(text):
    assert not escape_cell(text).startswith(tuple("=+-@\t"))
    assert unescape_cell(escape_cell(text)) == text


@pytest.mark.parametrize("ending", ["parquet", "csv", "arff"])
@pytest.mark.parametrize("second", [replace(TABLE, features=TABLE.features * np.nan), replace(TABLE, speakers=None)])
def test_a_bad_batch_leaves_the_older_file(tmp_path, ending, second):
    path = tmp_path / f"t.{ending}"
    path.write_text("older")
    with pytest.raises(ValueError, match=path.name):
        write_table(path, [TABLE, second])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["older"]


def test_a_name_that_gives_no_format_is_refused():
    with pytest.raises(InputError, match=r"t\.xlsx: .*must end in"):
        check_table_name("t.xlsx")
