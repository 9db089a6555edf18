"""A trained emotion classifier with all that it needs to label new rows, in one versioned file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ser_gan.archives import Arrays, read_versioned, write_versioned
from ser_gan.classifiers import Linear
from ser_gan.errors import InputError
from ser_gan.scaling import Scaler
from ser_gan.store import Slot
from ser_gan.tables import Table
from ser_gan.trials import Prepared, Trial
from ser_gan.workspace import Workspace

FORMAT, FORMAT_VERSION = "ser-gan model", 1
LEAST_ROWS_TO_ADAPT = 40
BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Train:
    """The measurement whose result is a predictor's arrays."""

    classifier: Linear
    name: str = "model"

    def work(self, trial: Trial) -> float:
        return self.classifier.work(len(trial.fold.train), trial.synthetic_count, len(trial.fold.train.feature_names))

    def measure(self, prepared: Prepared, workspace: Workspace, checkpoint: Slot) -> Arrays:
        learned = self.classifier.train(prepared.training_set, 0, checkpoint, workspace.monitor, lambda predict: {})
        return learned | {"scaler": prepared.real_scaler.as_array()}


@dataclass(frozen=True)
class Predictor:
    classes: list[str]
    feature_names: list[str]
    feature_set: str | None
    sample_rate: int | None
    about: dict[str, Any]  # how it was trained, and what it scored
    arrays: Arrays

    def probabilities(self, table: Table, adapt_scaling: bool = False) -> np.ndarray:
        """Shaped (rows, classes). A row's answer depends on the other rows only with `adapt_scaling`."""
        names = tuple(self.feature_names)
        known = Table(
            "the model", np.empty(0), np.empty(0), names, feature_set=self.feature_set, sample_rate=self.sample_rate
        )
        rows = table.matched_to(known).features
        if adapt_scaling and len(rows) < LEAST_ROWS_TO_ADAPT:
            raise InputError(
                f"{table.name}: adapting the scaling needs at least {LEAST_ROWS_TO_ADAPT} rows, and it has {len(rows)}."
            )
        scaler = Scaler.fit(rows) if adapt_scaling else Scaler(*self.arrays["scaler"])
        blocks = np.split(rows, range(BLOCK_ROWS, len(rows), BLOCK_ROWS))
        return np.concatenate([Linear().probabilities(self.arrays, scaler.scale(block))[0] for block in blocks])

    def save(self, path: Path) -> None:
        header = {name: value for name, value in vars(self).items() if name != "arrays"}
        write_versioned(path, FORMAT, FORMAT_VERSION, header, self.arrays)

    @classmethod
    def load(cls, path: Path) -> "Predictor":
        header, arrays = read_versioned(path, FORMAT, FORMAT_VERSION)
        return cls(**{name: value for name, value in header.items() if not name.startswith("format")}, arrays=arrays)
