"""The cheapest rival to a CycleGAN that also uses a source."""

from collections.abc import Callable

import numpy as np

from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers.sourced import TransferSampler
from ser_gan.tables import Table
from ser_gan.tables.scaling import Scaler, class_moments


class MeanShiftSampler(TransferSampler):
    """Adds each class's mean to the z-scored source rows.

    Parameters
    ----------
    source, domain_shift, self_label, sampling_strategy, random_state
        As in `TransferSampler`.
    """

    def _learn(self, table: Table, run: TrainingRun) -> Arrays:
        scaler, source_scaler = Scaler.fit(table.features), Scaler.fit(self.source_.features)
        means = class_moments(scaler.scale(table.features), table.class_numbers(table.classes))[:, 0]
        return {
            "means": means.astype(np.float32),
            "scaler": scaler.as_array(),
            "source_scaler": source_scaler.as_array(),
        }

    def _transfer(self, label: int) -> Callable[[np.ndarray], np.ndarray]:
        return lambda rows: rows + self.arrays_["means"][label]
