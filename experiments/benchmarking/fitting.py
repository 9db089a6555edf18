"""The benchmark of `fit` and `predict` against a scikit-learn script, as whole commands with their start-up."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from experiments.benchmarking.around import run
from ser_gan import demo
from ser_gan.classifiers.predictor import Predictor
from ser_gan.table_files import write_table
from ser_gan.tables import Table

SIZES = {300: 1582, 3000: 1582, 30_000: 384}  # rows, and features
SCRIPT = "experiments.benchmarking.grid_search"


def speech_like(rows: int, width: int) -> Table:
    """Returns the demo's rows. Further speakers are its own again, with other voices and noise."""
    table, random = demo.load("crema_d"), np.random.default_rng(0)
    table = table.with_features([table.feature_names[n] for n in np.linspace(0, 1581, width).astype(int)])
    rounds, numbers = np.divmod(np.arange(rows), len(table))
    made = table.take(random.permutation(len(table))[:rows] if rows < len(table) else numbers)
    names, voices = np.unique(
        np.char.add(np.char.add(made.speaker_names, "_"), rounds.astype(str)), return_inverse=True
    )
    noise = random.normal(0, 0.3, (len(names), width))[voices] + random.normal(0, 0.5, (rows, width))
    features = made.features + (rounds[:, None] > 0) * noise * table.features.std(axis=0)
    return replace(made, ids=np.arange(rows).astype(str), features=features.astype(np.float32), speakers=names[voices])


def measure(quick: bool, folder: Path, say: Any) -> dict[str, dict[str, Any]]:
    """Returns times, ratios and commands as `suite.measure` does."""
    times, ratios, commands = {}, {}, {}
    for rows in list(SIZES)[: 1 if quick else None]:
        say(f"Timing fit and predict on {rows:,} rows")
        table, ours, theirs = (f"{folder}/{rows}.{ending}" for ending in ("parquet", "npz", "joblib"))
        write_table(table, [speech_like(rows, SIZES[rows])])
        plain = run(SCRIPT, "fit", table, theirs).seconds
        for keep in ("best", "real-only"):
            flags = (f"--target={table}", f"--output={ours}", "--overwrite", f"--out_dir={folder}/{rows}{keep}")
            times[f"fit_{keep}/{rows}"] = {
                "ours": run("experiments.fit", *flags, f"--keep={keep}").seconds,
                "plain": plain,
            }
        times[f"predict/{rows}"] = {
            "ours": run("experiments.predict", f"--model={ours}", f"--input={table}", f"--output={ours}.csv").seconds,
            "plain": run(SCRIPT, "predict", table, theirs, f"{theirs}.csv").seconds,
        }
        ratios[f"fit_{rows}_vs_script"] = plain / times[f"fit_real-only/{rows}"]["ours"]
        best, real_only = (times[f"fit_{keep}/{rows}"]["ours"] for keep in ("best", "real-only"))
        ratios[f"fit_{rows}_best_to_real_only"] = best / real_only
        commands[f"fit_{rows}_uar_over_script"] = (
            Predictor.load(ours).about["uar"]["real-only"] - joblib.load(theirs)[1]
        )
    return {"seconds": times, "ratios": ratios, "commands": commands}
