"""Each fault on each kind of command: one line that names the cause, before any training."""

import ctypes
import os
import resource

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ser_gan.table_files import write_table
from tests import made_up
from tests.data_prep.made_up_audio import save
from tests.experiments.conftest import ROOT, refusal

# `tables` stands for the thesis's commands, which share its code. The table's flag comes last.
COMMANDS = {
    "tables": ("--source=source.csv", "--test=test.arff", "--out_dir={out}", "--target"),
    "compare": ("--source=source.csv", "--out_dir={out}", "--target"),
    "augment": ("--source=source.csv", "--out_dir={out}", "--output={out}/rows.csv", "--target"),
    "fit": ("--source=source.csv", "--keep=augmented", "--out_dir={out}", "--output={out}/model.npz", "--target"),
    "predict": (f"--model={ROOT}/tests/fixtures/model_v1.npz", "--output={out}/labels.csv", "--input"),
}
TRAINING = [name for name in COMMANDS if name != "predict"]


@pytest.fixture
def refuse(tables, tmp_path):
    def message(command, table="target.parquet", *flags, **options):
        *fixed, table_flag = (flag.replace("{out}", str(tmp_path / "out")) for flag in COMMANDS[command])
        line = refusal(command, *fixed, f"{table_flag}={table}", *flags, cwd=tables, **options)
        assert not list(tmp_path.glob("out/*"))
        return line

    return message


@pytest.mark.parametrize("command", COMMANDS)
def test_an_empty_a_truncated_and_a_newer_table(command, refuse, tables, tmp_path):
    (tmp_path / "empty.csv").write_text("id,label,speaker,loudness,pitch\n")
    (tmp_path / "cut.parquet").write_bytes((tables / "target.parquet").read_bytes()[:-40])
    pq.write_table(pa.table({"f0": [1.0]}, metadata={"ser_gan": '{"format_version": 99}'}), tmp_path / "new.parquet")
    for name, cause in {"empty.csv": "no rows", "cut.parquet": "truncated", "new.parquet": "Upgrade ser-gan"}.items():
        message = refuse(command, tmp_path / name)
        assert name in message and cause in message


def obey_permissions():
    """Root may write anywhere, unless it gives up that capability."""
    drop_capability, override_permissions = 24, 1  # PR_CAPBSET_DROP and CAP_DAC_OVERRIDE
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(drop_capability, override_permissions) == 0


@pytest.mark.parametrize("command", COMMANDS)
def test_a_read_only_folder(command, refuse, tmp_path):
    (tmp_path / "out").mkdir(0o500)
    assert f"{tmp_path}/out: cannot write there (Permission denied)" in refuse(command, preexec_fn=obey_permissions)


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2_500_000_000, 2_500_000_000))


@pytest.fixture
def few_threads(monkeypatch):
    """Each thread maps memory, so a machine with many cores would need a higher cap."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.mark.parametrize("command", TRAINING)
def test_a_memory_cap_too_low_for_training(command, refuse, few_threads):
    assert "GB are free under `ulimit -v`" in refuse(command, preexec_fn=cap_memory)


@pytest.mark.parametrize(("rows", "cause"), [(4_000_000, "GB of memory"), (5_000_001, "more than the limit")])
def test_a_huge_table_is_refused_unread(rows, cause, refuse, tmp_path, few_threads):
    header = ",".join(["loudness", "pitch", *made_up.names(298)])
    (tmp_path / "huge.csv").write_text(f"{header}\n{','.join('1' * 300)}\n" + "1\n" * (rows - 1))
    assert cause in refuse("predict", tmp_path / "huge.csv", preexec_fn=cap_memory)


def test_too_many_classes(refuse, tmp_path):
    write_table(tmp_path / "many.csv", [made_up.target(np.arange(65).astype(str), speakers=5, per_speaker=1)])
    assert "65 different labels" in refuse("fit", tmp_path / "many.csv")


@pytest.mark.parametrize(
    ("command", "flags", "message"),
    [
        ("tables", ["--run_dir=."], "--run_dir needs --report_only"),
        ("tables", ["--feature_counts=13"], "between 1 and the tables' 12 features"),
        ("compare", ["--methods=smoke"], "--methods has no smoke"),
        ("compare", ["--labelled_per_class=1"], "whole numbers from 2 up"),
        ("compare", ["--test_labels=source.csv"], "--test_labels needs --test"),
        ("augment", ["--lambda_cls=0,2"], "one value of --lambda_cls"),
        ("augment", ["--row_per_class=5"], "Did you mean: rows_per_class"),
        ("fit", ["--feature_set=emobase2010"], "--feature_set and --sample_rate go together"),
        ("fit", ["--folds=1"], "--folds takes auto"),
        ("fit", ["--folds=7"], "7 folds need 7 speakers, and it has 6"),
        ("compare", ["--folds=column"], "needs a column named fold"),
        ("fit", ["--rename=joy"], "pairs such as gio:happy"),
        ("fit", ["--rename=joy:a,Joy:b"], "gives joy two names"),
        ("augment", ["--rename=joy:happy"], "--rename names joy, which no row has"),
        ("predict", ["--segment_seconds=2"], "needs recordings"),
        ("predict", ["--pattern={label}/*"], "--pattern needs one folder"),
        ("predict", ["--feature_set=emobase2010", "--sample_rate=8000"], "which the flags contradict"),
    ],
)
def test_misspelt_or_contradictory_flags(command, flags, message, refuse):
    assert message in refuse(command, "target.parquet", *flags)


def test_extraction_to_a_read_only_folder(tmp_path):
    (tmp_path / "out").mkdir(0o500)
    flags = ("extract", "--corpus=folder", f"--input={save(tmp_path / 'clip.wav')}", "--output=out/t.parquet")
    assert "out: cannot write there" in refusal("__main__", *flags, cwd=tmp_path, preexec_fn=obey_permissions)
