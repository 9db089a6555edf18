"""Each value of `--folds`."""

from dataclasses import replace

import numpy as np
import pytest

from ser_gan.table_files import read_table, write_table
from ser_gan.tables import folds
from ser_gan.tables.splits import split
from tests import made_up


def made(table, by):
    return folds.cross_validation(table, table.classes, made_up.source(), by)


@pytest.mark.parametrize(
    ("speakers", "by", "count"), [(7, "each_speaker", 7), (7, 3, 3), (7, "auto", 5), (2, "auto", 2), (4, "Speakers", 4)]
)
def test_each_speaker_is_tested_once_and_never_trained_on_there(speakers, by, count):
    table = made_up.target(speakers=speakers)
    found = made(table, by)
    assert len(found) == count
    assert sorted(name for fold in found for name in set(fold.test.speakers)) == sorted(set(table.speakers))
    assert not any(set(fold.train.speakers) & set(fold.test.speakers) for fold in found)


@pytest.mark.parametrize(("by", "count"), [("auto", 5), ("each_speaker", 5), ("2", 2)])
def test_one_speaker_gets_folds_of_rows_and_is_told(by, count):
    table = made_up.target(speakers=1, per_speaker=10)
    assert [fold.test.class_sizes.tolist() for fold in made(table, by)] == [[10 // count] * 4] * count
    assert "holds for that voice only" in split(table, by).words


@pytest.mark.parametrize("ending", ["csv", "parquet", "arff"])
def test_the_tables_own_folds_and_rows_that_are_in_none(ending, tmp_path):
    table = made_up.target(speakers=4)
    write_table(tmp_path / f"t.{ending}", [replace(table, folds=np.repeat(["10", "2", "", "2"], 12))])
    table = read_table(tmp_path / f"t.{ending}")
    assert [(set(fold.test.speakers), len(fold.train)) for fold in made(table, "column")] == [
        ({"s01", "s03"}, 24),
        ({"s00"}, 36),
    ]
    assert split(table, "column").words == "its own 2 folds of whole speakers"
    assert (
        "NOT speaker-independent" in split(replace(table, folds=(np.arange(48) // 4 % 2).astype(str)), "column").words
    )
