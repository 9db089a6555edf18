"""The main job, from the command line."""

import resource
import signal
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

from ser_gan.table_files import write_table
from tests import made_up
from tests.experiments.conftest import (
    NAMED,
    TINY_GAN,
    messages,
    refusal,
    results_in,
    run,
    run_folder,
    start,
    tiny_classifiers,
)

FLAGS = (
    *NAMED,
    *TINY_GAN,
    *tiny_classifiers("real", "syn", "real_syn"),
    "--lambda_cls=2",
    "--repeats=2",
    "--pretrain_epochs=3",
)


@pytest.fixture(scope="module")
def finished(tables, tmp_path_factory):
    out_dir = tmp_path_factory.mktemp("résultats 5%")
    return out_dir, run("exp2_within", *FLAGS, "--jobs=1", f"--out_dir={out_dir}", cwd=tables)


def test_it_prints_and_saves_the_table(finished):
    out_dir, printed = finished
    results = results_in(out_dir)
    rows = {row["condition"]: row for row in results["rows"]}
    assert {name: row["lambda_cls"] for name, row in rows.items()} == {
        "real": None,
        "control": None,
        "linear": None,
        "syn": 2,
        "real+syn": 2,
    }
    for row in rows.values():
        by_repeat = np.mean(row["uar_folds"], axis=1)
        assert (row["uar_mean"], row["uar_std"]) == pytest.approx((by_repeat.mean(), by_repeat.std()))
        assert row["uar_mean"] > 70
        assert f"{row['uar_mean']:.2f}" in printed
    assert rows["control"]["updates"] == rows["real+syn"]["updates"]
    assert "leave one session out (2 folds)" in printed
    assert "tensorboard --logdir" in printed
    assert "59.48" not in printed
    assert {path.name for path in run_folder(out_dir).glob("figures/*")} == {
        f"figure_4_{n}.{kind}" for n in (3, 4) for kind in ("png", "pdf")
    }


def test_it_ends_with_the_result_and_the_report(finished):
    *reading, report = finished[1].split("\n\n")[-1].splitlines()
    assert (
        " ".join(reading).startswith("Synthetic rows ") and report == f"Report: {run_folder(finished[0])}/report.html"
    )


def test_tensorboard_has_one_run_for_each_model_and_fold_and_opens_on_eq_4_1(finished):
    (command,) = finished[0].glob("tensorboard/*")
    assert command.name.startswith("exp2_within target batch_size=8 ")
    runs = {str(path.parent.relative_to(command)) for path in command.rglob("events.*")}
    assert runs == {f"{model}/fold{n}" for model in ("CycleGAN (lambda_cls 2)", "real rows") for n in (1, 2)}

    logs = EventAccumulator(str(gan := command / "CycleGAN (lambda_cls 2)/fold1")).Reload()
    hyperparameters, *tags = sorted(logs.Tags()["tensors"], key=lambda tag: (not tag.startswith("_"), tag))
    assert hyperparameters == "_hparams_/session_start_info"
    assert tags[0].startswith("1 Eq. 4.1 to the target/")
    assert all(logs.SummaryMetadata(tag).summary_description for tag in tags)
    by_emotion = ("adversarial_loss", "cycle_loss", "pretraining_cycle_loss")
    assert {tag.partition("/")[2] for tag in tags} >= {
        *("learning_rate", "pca", "scaled_features: %3Dsum%28a1%29.real"),
        *(f"{term}: 50%25_a%26b" for term in by_emotion),
        *(f"{term}: {name}" for term in ("test_loss", "uar") for name in ("Syn.", "Real + Syn.")),
    }
    assert (gan / "projector_config.pbtxt").exists()


def test_a_repeat_trains_nothing(finished, tables):
    def stored():
        return {path: path.stat().st_mtime_ns for path in finished[0].glob("store/*/result.npz")}

    before = stored()
    assert run("exp2_within", *FLAGS, f"--out_dir={finished[0]}", cwd=tables) == finished[1]
    assert stored() == before


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_after_a_stop_two_copies_at_once_end_with_the_same_figures(finished, tables, tmp_path, stop):
    flags = (*FLAGS, f"--out_dir={tmp_path}")
    process = start("exp2_within", *flags, "--jobs=2", cwd=tables)
    while not list(tmp_path.glob("store/*/result.npz")) and process.poll() is None:
        time.sleep(0.05)
    workers = psutil.Process(process.pid).children()
    process.send_signal(stop)
    _, errors = process.communicate()
    for worker in psutil.wait_procs(workers, timeout=1)[1]:
        with suppress(psutil.NoSuchProcess):  # it may be reaped at any moment
            assert worker.status() == psutil.STATUS_ZOMBIE
    assert stop == signal.SIGKILL or messages(errors) == ["Stopped. Repeat the command to go on."]

    other = start("exp2_within", *flags, "--jobs=1", cwd=tables)
    run("exp2_within", *flags, "--jobs=1", cwd=tables)
    other.communicate()
    assert other.returncode == 0
    assert results_in(tmp_path)["rows"] == results_in(finished[0])["rows"]
    for gan in tmp_path.glob("tensorboard/*/CycleGAN*/*"):
        rate = b"GAN losses/learning_rate"
        assert sum(rate in path.read_bytes() for path in gan.glob("events.*")) == 1, "trained twice"


def cluster_of(workers, memory_limit=None):
    from dask.distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    return LocalCluster(n_workers=workers, threads_per_worker=1, memory_limit=memory_limit, **options)


def test_a_cluster_gives_the_same_figures_though_a_worker_is_killed_halfway(finished, tables, tmp_path):
    with cluster_of(2) as cluster:
        flags = (*FLAGS, f"--scheduler={cluster.scheduler_address}", f"--out_dir={tmp_path}")
        process = start("exp2_within", *flags, cwd=tables)
        while not any(tmp_path.glob("store/pretraining-*/result.npz")) and process.poll() is None:
            time.sleep(0.01)
        psutil.Process(cluster.workers[0].pid).kill()
        assert process.poll() is None
        assert "GB of memory, with 2 at a time" in process.communicate()[1]
    assert results_in(tmp_path)["rows"] == results_in(finished[0])["rows"]
    assert not list(tmp_path.glob("store/.*"))


def test_a_worker_with_too_little_memory_is_refused_before_training(tables, tmp_path):
    with cluster_of(1, "1GB") as cluster:
        flags = (*FLAGS, f"--scheduler={cluster.scheduler_address}", f"--out_dir={tmp_path}")
        assert "needs about 1.5 GB of memory, and 1.0 GB are free" in refusal("exp2_within", *flags, cwd=tables)


def test_a_diverged_gan_gives_no_table(tables, tmp_path):
    assert "diverged" in refusal(
        "exp2_within", *FLAGS, "--learning_rate=1e5", "--jobs=1", f"--out_dir={tmp_path}", cwd=tables
    )
    assert not list(tmp_path.glob("*/*/results.json"))


@pytest.mark.parametrize(("jobs", "room", "cause"), [("--jobs=1", 2000, ""), ("--jobs=2", 25_000, "the logs")])
def test_a_full_disk_is_named(tables, tmp_path, jobs, room, cause):
    """With more room, stored results fit and the logs' pictures do not."""

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    message = refusal("exp2_within", *FLAGS, jobs, f"--out_dir={tmp_path}", cwd=tables, preexec_fn=small_files)
    assert str(tmp_path) in message and "too large" in message and cause in message


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target=absent.parquet"], "absent.parquet"),
        (["--target=~/absent.parquet"], str(Path.home() / "absent.parquet")),
        ([*NAMED, "--lambda_cls=-1"], "lambda_cls must be at least 0"),
        ([*NAMED, "--lambda_cls=two"], "--lambda_cls must be numbers"),
        ([*NAMED, "--real_dropout=1"], "--real_dropout must be at least 0 and below 1"),
        ([*NAMED, "--emotions=angry,sad"], "target.parquet: no real row is labelled angry, sad"),
        ([*NAMED, "--lamda_cls=2"], "Did you mean: lambda_cls"),
        ([*NAMED, "--generator_hidden=900000,900000"], "GB of memory"),
        ([*NAMED, "--out_dir=source.csv"], "source.csv: cannot write"),
        ([*NAMED, "--report_only"], "results.json"),
        (["--source=source.csv"], "--source needs --target"),
        (["--target=target.parquet"], "name an unlabelled table with --source"),
        (["--target=target.parquet", "--source=renamed.parquet"], "renamed.parquet: its 12 feature names differ"),
        (["--target=test.arff", "--source=source.csv", "--folds=5"], "test.arff: 5 folds need 5 speakers"),
    ],
)
def test_bad_input_is_refused_before_training(tables, tmp_path, flags, message):
    write_table(tables / "renamed.parquet", [replace(made_up.source(), feature_names=("x", *made_up.names()[1:]))])
    assert message in refusal("exp2_within", f"--out_dir={tmp_path}", *flags, cwd=tables)
    assert not (tmp_path / "store").exists()
