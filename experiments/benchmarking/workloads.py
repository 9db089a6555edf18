"""The sizes that are timed, their made-up rows, and the stopwatch."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ser_gan.presets import FAST, THESIS, Preset
from ser_gan.tables import Table

THESIS_SOURCE_ROWS = 92_973
TRAINING_ROWS = 4425  # four fifths of IEMOCAP
GENERATED_ROWS = 4096  # per class
CLASSIFIERS = ("real", "syn", "real_syn")
STEPS = ("iteration", "pretrain", "generation", "autoencoder", "conditional_gan", *CLASSIFIERS)
REPEATS = 5
WHISPER = "whisper-base"

Action = Callable[[int], object]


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

    def batches(self, step: str) -> Callable[[int], tuple[np.ndarray, ...]]:
        """Returns the drawing of a step's inputs, which is the same for both sides."""
        preset, random = self.preset, np.random.default_rng(0)
        source, target = self.table(self.source_rows).features, self.table(TRAINING_ROWS, 1).features

        def drawn(rows: np.ndarray, *shape: int) -> tuple[np.ndarray, np.ndarray]:
            numbers = random.integers(len(rows), size=shape, dtype=np.int32)
            return rows[numbers], numbers % self.classes

        def inputs(_: int) -> tuple[np.ndarray, ...]:
            if step in CLASSIFIERS:
                return drawn(target, REPEATS, getattr(preset, step).batch_size)
            if step in ("iteration", "pretrain"):
                corpora = (source, target) * (self.classes if step == "iteration" else 1)
                return tuple(drawn(rows, preset.gan.batch_size)[0] for rows in corpora)
            rows, labels = drawn(target, (preset.aae if step == "autoencoder" else preset.cgan).batch_size)
            return rows, np.eye(self.classes, dtype=np.float32)[labels], random.random((len(rows), 2), np.float32)

        return inputs

    @property
    def decoder(self) -> tuple[int, ...]:
        return (2, *self.preset.aae.hidden[::-1], self.width)


SIZES = {
    "thesis": Size(THESIS),
    "fast": Size(replace(FAST, gan=replace(FAST.gan, lambda_mean_std=0)), source_rows=10_000),
    "other": Size(THESIS, width=384, classes=7, source_rows=10_000),
}


def seconds_each(action: Action, budget: float, warming: int = 2) -> float:
    """The mean time of `action(n)` over about `budget` seconds, after some calls that trace and warm up."""
    for call in range(warming):
        action(call)
    start, calls = time.perf_counter(), 0
    while calls < 2 or time.perf_counter() - start < budget:
        action(2 + calls)
        calls += 1
    return (time.perf_counter() - start) / calls


def seconds_once(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start
