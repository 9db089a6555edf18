"""The whole benchmark: each side in a fresh process, then the ratios between them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib

from experiments.benchmarking import around, fitting, steps, whisper
from experiments.benchmarking.workloads import SIZES, THESIS_SOURCE_ROWS
from experiments.cli.settings import has_bfloat16
from experiments.reporting.items import Sheet

# Name -> the target, and whether it is a least or a most.
TARGETS = {
    "iteration_vs_plain": (1.2, min),
    "iteration_vs_tape": (1.15, min),  # or `models/updates.py` is not worth its raw operations
    "iteration_of_limit": (0.85, min),
    "bfloat16_vs_plain": (2.0, min),
    "pretrain_vs_plain": (1.2, min),
    "autoencoder_vs_plain": (1.3, min),
    "conditional_gan_vs_plain": (1.3, min),
    "classifier_vs_fit": (3.0, min),
    "loading_vs_pandas": (0.9, min),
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
    **{f"fit_{rows}_best_to_real_only": (3.0, max) for rows in fitting.SIZES},
    **{f"fit_{rows}_uar_over_script": (0.0, min) for rows in fitting.SIZES},
}


def _apart(side: str, function: str, *arguments: Any, threads: str = steps.OUR_THREADS) -> Any:
    with steps.process(side, threads) as call:
        return call(f"{side}:{function}", *arguments)


def measure(parts: Sequence[str], quick: bool, folder: Path, say: Any) -> dict[str, Any]:
    """Returns the times, their ratios, and the figures of whole commands."""
    measures = {"steps": _steps, "training": _training, "whisper": whisper.measure, "fitting": fitting.measure}
    found = [measures[part](quick, folder, say) for part in parts]
    joined = {kind: {name: value for part in found for name, value in part[kind].items()} for kind in found[0]}
    return {"cores": joblib.cpu_count(), **joined}


def _ratio(times: dict[str, Any], reference: str, side: str = "ours") -> float:
    return times[reference] / times[side]


def _steps(quick: bool, folder: Path, say: Any) -> dict[str, dict[str, Any]]:
    times: dict[str, Any] = {}
    for name, size in SIZES.items():
        if not quick or name != "other":
            say(f"Timing the steps at the {name} size")
            measured = steps.measure(size, 0.7 if quick else 2.0, name == "thesis" and has_bfloat16())
            times |= {f"{name}/{step}": each for step, each in measured.items()}
    compared = ("iteration", "pretrain", "autoencoder", "conditional_gan")
    ratios = {f"{step}_vs_plain": _ratio(times[f"thesis/{step}"], "plain") for step in compared}
    iteration = times["thesis/iteration"]
    ratios |= {"iteration_vs_tape": _ratio(iteration, "tape"), "iteration_of_limit": _ratio(iteration, "limit")}
    if "bfloat16" in iteration:
        ratios["bfloat16_vs_plain"] = _ratio(iteration, "plain", "bfloat16")
    return {"seconds": times, "ratios": ratios, "commands": {}}


def _training(quick: bool, folder: Path, say: Any) -> dict[str, dict[str, Any]]:
    say("Timing whole classifiers, loading and extraction")
    budget, thesis = 0.7 if quick else 3.0, SIZES["thesis"]
    real = replace(thesis.preset.real, epochs=10) if quick else thesis.preset.real
    plain = (_apart("plain", "time_fits", thesis, real, threads=n) for n in (steps.OUR_THREADS, steps.DEFAULT_THREADS))
    times = {
        "thesis/real_classifier_5_fits": {"ours": _apart("ours", "time_fits", thesis, real), "plain": min(plain)},
        "table_loading": around.time_loading(folder, THESIS_SOURCE_ROWS // (10 if quick else 1)),
        "extraction": around.time_extraction(folder, 200 if quick else 1000),
    }
    ratios = {
        "classifier_vs_fit": _ratio(times["thesis/real_classifier_5_fits"], "plain"),
        "loading_vs_pandas": _ratio(times["table_loading"], "plain"),
        "extraction_of_limit": _ratio(times["extraction"], "limit"),
    }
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


def _with_spread(times: dict[str, Any], side: str) -> str:
    spread = " ({:.2f} to {:.2f})".format(*times["spreads"][side]) if "spreads" in times else ""
    return f"{_ratio(times, side):.2f}{spread}"


def sheets(results: dict[str, Any]) -> list[Sheet]:
    rows = []
    for name, times in results["seconds"].items():
        durations = [f"{1000 * times[side]:,.1f}" if side in times else "-" for side in ("ours", "plain", "limit")]
        ratios = [_with_spread(times, side) if side in times else "-" for side in ("plain", "tape", "limit")]
        rows.append([name, *durations, *ratios, times.get("best_settings", "-")])
    header = ["", "Ours (ms)", "Plain (ms)", "Limit (ms)", "× plain", "× tape", "Of limit", "Plain's best settings"]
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
