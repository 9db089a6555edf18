"""The thesis's method as a sampler."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ser_gan.presets import preset_named
from ser_gan.runtime import flops
from ser_gan.runtime.archives import Arrays, under
from ser_gan.runtime.store import Slot, work_key
from ser_gan.runtime.workspace import Workspace
from ser_gan.samplers.sourced import SourcedSampler
from ser_gan.settings import GanSettings
from ser_gan.tables import Table
from ser_gan.tables.recolouring import Recolouring


class CycleGANSampler(SourcedSampler):
    """Transfers unlabelled rows to each class with one CycleGAN per class (Bao, 2019).

    source
        Unlabelled rows with the same features as X, shaped (rows, features).
    preset
        "fast", "thesis" or a `GanSettings`.
    lambda_cls
        The weight of the classification loss. None keeps the preset's.

    `SourcedSampler` describes `domain_shift` and `self_label`, and `Sampler` the other parameters.
    `CycleGANSampler(source=S, random_state=0).fit_resample(X, y)` returns X and y with new rows of every class.
    """

    def __init__(
        self,
        source: Any = None,
        *,
        preset: str | GanSettings = "fast",
        lambda_cls: float | None = None,
        domain_shift: float = 0.0,
        self_label: bool = False,
        sampling_strategy: Any = "double",
        random_state: Any = None,
    ) -> None:
        self.source = source
        self.preset = preset
        self.lambda_cls = lambda_cls
        self.domain_shift = domain_shift
        self.self_label = self_label
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    @property
    def settings(self) -> GanSettings:
        settings = preset_named(self.preset).gan if isinstance(self.preset, str) else self.preset
        return settings if self.lambda_cls is None else replace(settings, lambda_cls=self.lambda_cls)

    @property
    def title(self) -> str:
        """The thesis's name for the synthetic set."""
        settings = self.settings
        name = f"syn_{settings.lambda_cls:g}"
        if settings.lambda_mean_std:
            name = f"{name}_mean_std" if settings.lambda_cls else "syn_-1"
        return f"{name}_l1" if settings.cycle_norm == "l1" else name

    def _recipe(self, table: Table) -> Any:
        return self.settings, super()._recipe(table)

    def _pretraining_keys(self, table: Table, seed: int) -> list[str]:
        if not self.settings.pretrain_epochs:
            return []
        parts = (self.settings.for_pretraining(), self.source_for(table).fingerprint, table.fingerprint, seed)
        return [work_key("pretraining", *parts, emotion) for emotion in range(len(table.classes))]

    def plan(self, table: Table) -> dict[str, float]:
        settings, width = self.settings, len(table.feature_names)
        sizes = table.class_sizes + self.self_labelled_count(table) // len(table.classes)
        pretraining = {
            key: settings.pretrain_steps(size) * flops.pretrain_step(settings, width)
            for key, size in zip(self._pretraining_keys(table, self.random_state), sizes, strict=False)
        }
        iterations = settings.steps(sizes.min()) * flops.gan_iteration(settings, width, len(sizes))
        return pretraining | {self.key(table): iterations}

    def weight_count(self, table: Table) -> int:
        return flops.gan_weights(self.settings, len(table.feature_names), len(table.classes))

    def _learn(self, table: Table, workspace: Workspace, checkpoint: Slot) -> Arrays:
        from ser_gan.models.transfer import Transfer

        transfer = Transfer(self.settings, self.source_, table, self.seed_)
        pretrained = [
            workspace.get_or_make(key, partial(transfer.pretrain, emotion))
            for emotion, key in enumerate(self._pretraining_keys(table, self.seed_))
        ]
        return transfer.run(pretrained, workspace, checkpoint)

    def _transfer(self, label: int) -> Callable[[np.ndarray], np.ndarray]:
        from ser_gan.models.networks import Perceptron

        generator = Perceptron.from_arrays(under(f"generator{label}", self.arrays_), self.settings.residual)
        recolouring = Recolouring(**under("recolouring", self.arrays_))
        return lambda rows: generator.apply(recolouring.apply(rows))
