"""The sizes that are timed, their made-up rows, and the stopwatch."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ser_gan.presets import FAST, THESIS, Preset
from ser_gan.tables import Table

THESIS_SOURCE_ROWS = 92_973
TRAINING_ROWS = 4425  # four fifths of IEMOCAP
GENERATED_ROWS = 4096  # per class
CLASSIFIERS = ("real", "syn", "real_syn")
REPEATS = 5
WHISPER = "whisper-base"


@dataclass(frozen=True)
class Size:
    preset: Preset
    width: int = 1582
    classes: int = 4
    source_rows: int = THESIS_SOURCE_ROWS

    def table(self, rows: int, seed: int = 0) -> Table:
        """Random rows: no step's time depends on their values."""
        features = np.random.default_rng(seed).random((rows, self.width), np.float32)
        numbers = np.arange(rows)
        return Table(
            "random rows",
            np.char.add(f"table{seed}_", numbers.astype(str)),
            features,
            tuple(f"feature{number}" for number in range(self.width)),
            labels=(numbers % self.classes).astype(str),
            speakers=np.char.add(f"speaker{seed}_", (numbers // self.classes % 10).astype(str)),
        )


SIZES = {
    "thesis": Size(THESIS),
    "fast": Size(FAST, source_rows=10_000),
    "other": Size(THESIS, width=384, classes=7, source_rows=10_000),
}


def seconds_each(action: Callable[[int], object], budget: float) -> float:
    """The mean time of `action(n)` over about `budget` seconds, after two calls that trace and warm up."""
    action(0), action(1)
    start, calls = time.perf_counter(), 0
    while calls < 2 or time.perf_counter() - start < budget:
        action(2 + calls)
        calls += 1
    return (time.perf_counter() - start) / calls


def seconds_once(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start
