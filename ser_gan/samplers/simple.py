"""The cheap rivals that a GAN has to beat."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.store import Slot
from ser_gan.runtime.workspace import Workspace
from ser_gan.samplers.base import Sampler
from ser_gan.samplers.sourced import SourcedSampler
from ser_gan.tables import Table
from ser_gan.tables.scaling import Scaler, class_moments


class _Perturbing(Sampler):
    """Makes each new row from the training rows, so a saved one holds them."""

    def _learn(self, table: Table, workspace: Workspace, checkpoint: Slot) -> Arrays:
        scaler = Scaler.fit(table.features)
        labels = table.class_numbers(table.classes)
        return {"rows": scaler.scale(table.features), "labels": labels, "scaler": scaler.as_array()}

    def _perturb(self, members: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
        raise NotImplementedError

    def _generate(self, label: int, sizes: Sequence[int], random: np.random.Generator) -> Iterator[np.ndarray]:
        members = self.arrays_["rows"][self.arrays_["labels"] == label]
        for size in sizes:
            yield Scaler(*self.arrays_["scaler"]).unscale(self._perturb(members, size, random))


class SMOTESampler(_Perturbing):
    """imbalanced-learn's SMOTE, with neighbours found on z-scores."""

    title = "smote"

    def __init__(self, *, k_neighbors: int = 5, sampling_strategy: Any = "double", random_state: Any = None) -> None:
        self.k_neighbors = k_neighbors
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    def _perturb(self, members: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
        from imblearn.over_sampling import SMOTE

        if len(members) == 1:
            return members.repeat(size, axis=0)
        smote = SMOTE(
            sampling_strategy={0: len(members) + size},
            k_neighbors=min(self.k_neighbors, len(members) - 1),
            random_state=int(random.integers(2**31)),
        )
        # SMOTE insists on a second class, which it then leaves alone.
        rows, _ = smote.fit_resample(np.vstack([members, members[:1]]), [0] * len(members) + [1])
        return rows[-size:]


class MixupSampler(_Perturbing):
    """Mixup with hard labels: a row of the class, mixed with any row at a weight from Beta(alpha + 1, alpha).

    Under cross-entropy this has the same expected loss as mixing rows and labels at Beta(alpha, alpha).
    """

    title = "mixup"

    def __init__(self, *, alpha: float = 0.4, sampling_strategy: Any = "double", random_state: Any = None) -> None:
        self.alpha = alpha
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    def _perturb(self, members: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
        weight = random.beta(self.alpha + 1, self.alpha, (size, 1)).astype(np.float32)
        return weight * random.choice(members, size) + (1 - weight) * random.choice(self.arrays_["rows"], size)


class NoiseSampler(_Perturbing):
    """A row of the class plus Gaussian noise of `scale` standard deviations."""

    title = "noise"

    def __init__(self, *, scale: float = 0.5, sampling_strategy: Any = "double", random_state: Any = None) -> None:
        self.scale = scale
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    def _perturb(self, members: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
        return random.choice(members, size) + self.scale * random.standard_normal((size, members.shape[1]), np.float32)


class MeanShiftSampler(SourcedSampler):
    """Z-scored source rows plus each class's mean: the cheapest rival to a CycleGAN."""

    title = "mean_shift"

    def __init__(
        self,
        source: Any = None,
        *,
        domain_shift: float = 0.0,
        self_label: bool = False,
        sampling_strategy: Any = "double",
        random_state: Any = None,
    ) -> None:
        self.source = source
        self.domain_shift = domain_shift
        self.self_label = self_label
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    def _learn(self, table: Table, workspace: Workspace, checkpoint: Slot) -> Arrays:
        scaler = Scaler.fit(table.features)
        means = class_moments(scaler.scale(table.features), table.class_numbers(table.classes))[:, 0]
        source_scaler = Scaler.fit(self.source_.features).as_array()
        return {
            "means": means.astype(np.float32),
            "scaler": scaler.as_array(),
            "source_scaler": source_scaler,
        }

    def _transfer(self, label: int) -> Callable[[np.ndarray], np.ndarray]:
        return lambda rows: rows + self.arrays_["means"][label]


class SelfTrainingSampler(_Perturbing, SourcedSampler):
    """Draws the labelled and the self-labelled rows as they are: what self-labelling gives with no generator."""

    title = "self_training"
    domain_shift, self_label = 0.0, True

    def __init__(self, source: Any = None, *, sampling_strategy: Any = "double", random_state: Any = None) -> None:
        self.source = source
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    def _perturb(self, members: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
        return members[np.resize(random.permutation(len(members)), size)]
