"""The thesis's method as a sampler."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ser_gan.presets import preset_named
from ser_gan.runtime.archives import Arrays, under
from ser_gan.runtime.store import work_key
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers.base import Sampler
from ser_gan.samplers.sourced import TransferSampler
from ser_gan.settings import GanSettings
from ser_gan.tables import Table
from ser_gan.tables.recolouring import Recolouring


@dataclass(eq=False, repr=False, kw_only=True)
class CycleGanTraining(Sampler):
    """Is the part of a sampler that trains a CycleGAN. The other part has `source_for`."""

    preset: str | GanSettings = "fast"
    lambda_cls: float | None = None
    has_networks = True

    @property
    def settings(self) -> GanSettings:
        settings = preset_named(self.preset).gan if isinstance(self.preset, str) else self.preset
        return settings if self.lambda_cls is None else replace(settings, lambda_cls=self.lambda_cls)

    def pretraining_keys(self: Any, table: Table, seed: int) -> list[str]:
        """Returns each emotion's key for its pre-training, which all lambdas share."""
        if not self.settings.pretrain_epochs:
            return []
        parts = (self.settings.for_pretraining(), self.source_for(table).fingerprint, table.fingerprint, seed)
        return [work_key("pretraining", *parts, emotion) for emotion in range(len(table.classes))]

    def _trained(self, transfer: Any, table: Table, run: TrainingRun) -> Arrays:
        keys = self.pretraining_keys(table, self.seed_)[: len(transfer.classes)]
        return transfer.train([run.stored(key, partial(transfer.pretrain, n)) for n, key in enumerate(keys)], run)

    def _generator(self, learned: Arrays, label: int) -> Callable[[np.ndarray], np.ndarray]:
        from ser_gan.models.networks import Perceptron

        generator = Perceptron.from_arrays(under(f"generator{label}", learned), self.settings.residual)
        recolouring = Recolouring(**under("recolouring", learned))
        return lambda rows: generator.apply(recolouring.apply(rows))


@dataclass(eq=False, repr=False, kw_only=True)
class CycleGANSampler(CycleGanTraining, TransferSampler):
    """Transfers unlabelled rows to each class with one CycleGAN per class (Bao, 2019).

    `CycleGANSampler(source=S, random_state=0).fit_resample(X, y)` returns X and y with new rows of every class.

    Parameters
    ----------
    preset : "fast", "short", "thesis" or GanSettings, default="fast"
        The networks and their training.
    lambda_cls : float or None, default=None
        The weight of the classification loss. None keeps the preset's.
    source, domain_shift, self_label, sampling_strategy, random_state
        As in `TransferSampler`.
    """

    @property
    def title(self) -> str:
        """The thesis's name for the synthetic set."""
        settings = self.settings
        name = f"syn_{settings.lambda_cls:g}" if settings.lambda_adv else "syn_cls"
        if settings.lambda_mean_std:
            name = f"{name}_mean_std" if settings.lambda_cls else "syn_-1"
        return f"{name}_l1" if settings.cycle_norm == "l1" else name

    def _learn(self, table: Table, run: TrainingRun) -> Arrays:
        from ser_gan.models.transfer import Transfer

        return self._trained(Transfer(self.settings, self.source_, table, self.seed_), table, run)

    def _transfer(self, label: int) -> Callable[[np.ndarray], np.ndarray]:
        return self._generator(self.arrays_, label)
