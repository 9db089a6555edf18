"""The benchmark of Whisper's embeddings: the encoder against its peers and its limit, and the whole commands."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import joblib
import numpy as np

from experiments.benchmarking import around
from experiments.benchmarking.workloads import WHISPER

CLIPS = {"words": (32, 0.8), "sentences": (32, 3.0), "long": (4, 20.0)}  # how many, and their mean seconds


def _on_one_thread(place: str, *arguments: Any) -> float:
    os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1")
    return resolve_name(f"{__name__}_{place}")(*arguments)


def _on_every_core(place: str, *arguments: Any) -> float:
    """Returns the seconds that the work takes when a process on each core does it too, which suits every side best."""
    cores = joblib.cpu_count()
    with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn")) as pool:
        runs = [pool.submit(_on_one_thread, place, *arguments) for _ in range(cores)]
    return float(np.mean([run.result() for run in runs])) / cores


def measure(quick: bool, folder: Path, say: Any) -> dict[str, dict[str, Any]]:
    """Returns times, ratios and commands as `suite.measure` does."""
    sides = {"ours": "ours:time_ours", "limit": "ours:time_limit"}
    if find_spec("torch") and find_spec("transformers"):
        sides |= {"plain": "peers:time_plain", "padded": "peers:time_padded"}
    else:
        say('To time Whisper against torch and transformers too: pip install ".[peers]"')
    random, times = np.random.default_rng(0), {}
    for name, (count, seconds) in [("sentences", CLIPS["sentences"])] if quick else CLIPS.items():
        say(f"Timing Whisper on {name}")
        sizes = np.sort(random.integers(6 * (tenth := int(seconds * around.SAMPLE_RATE / 10)), 14 * tenth, count))
        clips = [random.normal(0, 3000, size).astype(np.int16) for size in sizes]
        times[f"whisper/{name}"] = {side: _on_every_core(sides[side], clips, 1 if quick else 4) for side in sides}
        times[f"whisper/{name}"]["audio"] = sizes.sum() / around.SAMPLE_RATE
    ratios = {
        f"{name.replace('/', '_')}_{ratio}": found[side] / found["ours"]
        for name, found in times.items()
        for side, ratio in (("limit", "of_limit"), ("plain", "vs_torch"), ("padded", "vs_padded"))
        if side in found
    }

    say("Timing Whisper's commands")
    for count in (10,) if quick else (10, 2000):
        files = around.made_up_recordings(folder / f"whisper{count}", count)
        times[f"whisper/extract_{count}"] = {
            side: around.extract(files[0].parent, feature_set)
            for side, feature_set in (("ours", WHISPER), ("plain", "emobase2010"))
        }
    if not quick:
        ours, plain = times["whisper/extract_2000"].values()
        ratios["whisper_extract_to_emobase"] = ours / plain
    model, briefly = f"{folder}/whisper.npz", ("--keep=real-only", f"--out_dir={folder}")
    around.run("experiments.fit", f"--demo_features={WHISPER}", f"--output={model}", *briefly)
    predicting = around.run("experiments.predict", f"--model={model}", f"--input={files[0]}")
    return {"seconds": times, "ratios": ratios, "commands": {"whisper_predict_seconds": predicting.seconds}}
