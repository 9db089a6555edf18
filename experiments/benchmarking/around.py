"""Times what surrounds training: loading, extraction, start-up and whole commands, with their memory."""

import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import joblib
import numpy as np
import pandas as pd
import psutil
from scipy.io import wavfile

from experiments import COMMANDS
from experiments.benchmarking.workloads import SIZES, seconds_each, seconds_once
from ser_gan.errors import InputError
from ser_gan.table_files import read_table, write_table

SAMPLE_RATE, CLIP_SECONDS = 16_000, 4
IEMOCAP_ROWS = 5531


class Usage(NamedTuple):
    seconds: float
    peak_gb: float  # of the command and its workers
    estimated_gb: float  # the most that it said it would need


def run(module: str, *flags: str) -> Usage:
    """Runs a command, and measures what it takes."""
    start, peak = time.perf_counter(), 0
    with TemporaryFile("w+") as errors:
        command = psutil.Popen([sys.executable, "-m", module, *flags], stdout=subprocess.DEVNULL, stderr=errors)
        while command.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(process.memory_info().rss for process in (command, *command.children(True))))
            with suppress(psutil.TimeoutExpired):
                command.wait(0.2)
        errors.seek(0)
        estimates = re.findall(r"about ([\d.]+) GB of memory", errors.read())
    if command.returncode:
        raise InputError(f"The timed command failed: python -m {module} {' '.join(flags)}")
    return Usage(time.perf_counter() - start, peak / 1e9, max(map(float, estimates), default=0))


def slowest_help() -> float:
    return max(run(module, "--help").seconds for module in COMMANDS.values())


def time_loading(folder: Path, rows: int) -> dict[str, float]:
    path = folder / "source.parquet"
    write_table(path, [SIZES["thesis"].table(rows)])
    return {
        "ours": seconds_each(lambda _: read_table(path), 0),
        "plain": seconds_each(lambda _: pd.read_parquet(path).select_dtypes("number").to_numpy(), 0),
    }


def made_up_recordings(folder: Path, clips: int) -> list[Path]:
    """Writes voice-like clips to a new folder."""
    random, moments = np.random.default_rng(0), np.arange(SAMPLE_RATE * CLIP_SECONDS) / SAMPLE_RATE
    files = [folder / f"{number}.wav" for number in range(clips)]
    folder.mkdir()
    for file in files:
        voice = np.sin(2 * np.pi * random.uniform(90, 250) * moments) ** 9 * np.sin(3 * moments)
        samples = 0.3 * voice + random.normal(0, 0.01, len(voice))
        wavfile.write(file, SAMPLE_RATE, (32_767 * samples).astype(np.int16))
    return files


def extract(folder: Path, feature_set: str) -> float:
    """Returns the seconds of the whole command, start-up included."""
    flags = (f"--input={folder}", f"--feature_set={feature_set}", f"--output={folder}-{feature_set}.parquet")
    return run("data_prep.extract", "--corpus=folder", *flags).seconds


def _bare_loop(files: list[Path]) -> float:
    """Returns the seconds of one clip, without start-up."""
    import opensmile

    smile = opensmile.Smile(opensmile.FeatureSet.IS10)
    return seconds_once(lambda: [smile.process_file(str(file)) for file in files]) / len(files)


def time_extraction(folder: Path, clips: int) -> dict[str, float]:
    """Sets the command against a bare loop over the same 1,582-feature workload: one, and one on each core at once."""
    some, cores = made_up_recordings(folder / "audio", clips)[: clips // 5], joblib.cpu_count()
    together = np.mean(joblib.Parallel(cores)(joblib.delayed(_bare_loop)(some) for _ in range(cores)))
    ours = extract(folder / "audio", "emobase2010")
    return {"ours": ours, "plain": clips * _bare_loop(some), "limit": clips * float(together) / cores}


def thesis_fold(folder: Path) -> Usage:
    """Runs one fold at the thesis's sizes, with all 371,892 synthetic rows and few updates."""
    size = SIZES["thesis"]
    tables = {"source": size.source_rows, "target": IEMOCAP_ROWS, "test": IEMOCAP_ROWS // 5}
    for seed, (role, rows) in enumerate(tables.items()):
        write_table(folder / f"{role}.parquet", [size.table(rows, seed)])
    brief = [
        f"--{part}{flag}"
        for part in ("", "cross_real_", "cross_syn_", "cross_real_syn_")
        for flag in ("epochs=1", "steps_per_epoch=4")
    ]
    named = [f"--{role}={folder / role}.parquet" for role in tables]
    largest = ("--cross_real_syn_hidden=1000,1000", "--pretrain_epochs=1", "--lambda_cls=2", "--jobs=1")
    return run("experiments.exp3_cross", *named, *brief, *largest, f"--out_dir={folder / 'memory'}")
