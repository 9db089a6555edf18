"""The whole benchmark: each side in a fresh process, then the ratios between them."""

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import joblib

from experiments.benchmarking import around, fitting, whisper
from experiments.benchmarking.workloads import SIZES, THESIS_SOURCE_ROWS, Size
from experiments.cli.settings import has_bfloat16
from experiments.cli.tensorflow_start import load_tensorflow
from experiments.reporting.items import Sheet
from ser_gan.runtime.quiet import import_tensorflow

Times = dict[str, dict[str, float]]  # by what was timed: "ours", and "plain", "limit" and "gflop" where they apply

# Name -> the target, and whether it is a least or a most.
TARGETS = {
    "iteration_vs_plain": (1.2, min),
    "iteration_of_limit": (0.85, min),
    "bfloat16_vs_plain": (2.0, min),
    "pretrain_vs_plain": (1.2, min),
    "classifier_vs_fit": (3.0, min),
    "extraction_of_limit": (0.9, min),
    "iteration_10x_source": (1.1, max),
    "generation_10x_per_row": (1.1, max),
    "help_seconds": (1.0, max),
    "fold_peak_gb": (6.0, max),
    **{f"{name}_memory_misjudged": (1.5, max) for name in ("thesis", "compare", "fit")},
    "exp2_within_seconds": (120.0, max),
    "tables_seconds": (600.0, max),
    **{
        f"whisper_{clips}_{ratio}": (target, min)
        for ratio, target in (("vs_padded", 10.0), ("vs_torch", 1.2), ("of_limit", 0.7))
        for clips in whisper.CLIPS
    },
    "whisper_extract_to_emobase": (3.0, max),
    "whisper_predict_seconds": (5.0, max),
    **{f"fit_{rows}_vs_script": (2.0, min) for rows in fitting.SIZES},
    **{f"fit_{rows}_uar_over_script": (0.0, min) for rows in fitting.SIZES},
}


def _call(side: str, function: str, *arguments: Any) -> Any:
    if side == "ours":
        load_tensorflow(joblib.cpu_count())
    else:
        import_tensorflow()
    return getattr(import_module(f"experiments.benchmarking.{side}"), function)(*arguments)


def _apart(side: str, function: str, *arguments: Any) -> Any:
    """TensorFlow's threads are set once per process, and the two sides set them differently."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_call, side, function, *arguments).result()


def _steps(size: Size, budget: float) -> Times:
    ours, plain = (_apart(side, "time_steps", size, budget) for side in ("ours", "plain"))
    return {name: times | {"plain": plain[name]} for name, times in ours.items()}


def measure(parts: Sequence[str], quick: bool, folder: Path, say: Any) -> dict[str, Any]:
    """Returns the times, their ratios, and the figures of whole commands."""
    found = [
        {"training": _training, "whisper": whisper.measure, "fitting": fitting.measure}[part](quick, folder, say)
        for part in parts
    ]
    joined = {kind: {name: value for part in found for name, value in part[kind].items()} for kind in found[0]}
    return {"cores": joblib.cpu_count(), **joined}


def _training(quick: bool, folder: Path, say: Any) -> dict[str, dict[str, Any]]:
    budget, thesis = 0.7 if quick else 3.0, SIZES["thesis"]
    times: Times = {}
    for name, size in SIZES.items():
        if not quick or name != "other":
            say(f"Timing the steps at the {name} size")
            times |= {f"{name}/{step}": measured for step, measured in _steps(size, budget).items()}
    if has_bfloat16():
        halved = _apart("ours", "time_iteration", thesis, budget, "bfloat16")
        times["thesis/iteration_bfloat16"] = halved | {"plain": times["thesis/iteration"]["plain"]}
    say("Timing whole classifiers, loading and extraction")
    real = replace(thesis.preset.real, epochs=10) if quick else thesis.preset.real
    times["thesis/real_classifier_5_fits"] = {
        side: _apart(side, "time_fits", thesis, real) for side in ("ours", "plain")
    }
    times["table_loading"] = around.time_loading(folder, THESIS_SOURCE_ROWS // (10 if quick else 1))
    times["extraction"] = around.time_extraction(folder, 200 if quick else 1000)

    def ratio(name: str, reference: str) -> float:
        return times[name][reference] / times[name]["ours"]

    ratios = {
        "iteration_vs_plain": ratio("thesis/iteration", "plain"),
        "iteration_of_limit": ratio("thesis/iteration", "limit"),
        "pretrain_vs_plain": ratio("thesis/pretrain", "plain"),
        "classifier_vs_fit": ratio("thesis/real_classifier_5_fits", "plain"),
        "extraction_of_limit": ratio("extraction", "limit"),
    }
    if "thesis/iteration_bfloat16" in times:
        ratios["bfloat16_vs_plain"] = ratio("thesis/iteration_bfloat16", "plain")
    whole = {"help_seconds": around.slowest_help()}
    if not quick:
        say("Measuring growth, memory and the demo commands")
        ratios |= _apart("ours", "time_growth", SIZES["fast"], budget)
        commands = {"exp2_within": ["--lambda_cls=2"], "tables": [], "compare": []}
        commands["fit"] = [f"--output={folder}/m.npz", "--keep=augmented"]
        used = {"thesis": around.thesis_fold(folder)}
        for command, flags in commands.items():
            used[command] = around.run(f"experiments.{command}", *flags, f"--out_dir={folder / command}")
            whole[f"{command}_seconds"] = used[command].seconds
        whole["fold_peak_gb"] = used["thesis"].peak_gb
        for name in ("thesis", "compare", "fit"):
            share = used[name].estimated_gb / used[name].peak_gb
            ratios[f"{name}_memory_misjudged"] = max(share, 1 / share)
    return {"seconds": times, "ratios": ratios, "commands": whole}


def sheets(results: dict[str, Any]) -> list[Sheet]:
    rows = []
    for name, times in results["seconds"].items():
        durations = [f"{1000 * times[side]:,.1f}" if side in times else "-" for side in ("ours", "plain", "limit")]
        share = f"{times['limit'] / times['ours']:.0%}" if "limit" in times else "-"
        rate = f"{times['gflop'] / times['limit']:.0f}" if "gflop" in times else "-"
        speed = f"{times['plain'] / times['ours']:.2f}" if "plain" in times else "-"
        rows.append([name, *durations, speed, share, rate])
    header = ["", "Ours (ms)", "Plain (ms)", "Limit (ms)", "× plain", "Of limit", "Limit's GFLOP/s"]
    measured, verdicts = results["ratios"] | results["commands"], []
    for name, (target, kind) in TARGETS.items():
        if name in measured:
            met = kind(measured[name], target) == target
            bound = "at least" if kind is min else "at most"
            verdicts.append([name, f"{measured[name]:.2f}", f"{bound} {target:g}", "met" if met else "MISSED"])
    return [
        Sheet("Times", f"on {results['cores']} cores", header, rows),
        Sheet("Targets", "from this run", ["", "Measured", "Target", ""], verdicts),
    ]
