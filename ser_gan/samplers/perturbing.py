"""The cheap rivals that a GAN has to beat, which make each new row from the training rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers.base import Sampler
from ser_gan.tables import Table
from ser_gan.tables.scaling import Scaler


class PerturbingSampler(Sampler):
    """Perturbs the z-scored training rows, so a saved one holds them."""

    def _learn(self, table: Table, run: TrainingRun) -> Arrays:
        scaler = Scaler.fit(table.features)
        labels = table.class_numbers(table.classes)
        return {"rows": scaler.scale(table.features), "labels": labels, "scaler": scaler.as_array()}

    def _perturb(self, members: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
        """Returns new rows from those of one class. This default draws them as they are, each once before any twice."""
        return members[np.resize(random.permutation(len(members)), size)]

    def _generate(self, label: int, sizes: Sequence[int], random: np.random.Generator) -> Iterator[np.ndarray]:
        members = self.arrays_["rows"][self.arrays_["labels"] == label]
        for size in sizes:
            yield Scaler(*self.arrays_["scaler"]).unscale(self._perturb(members, size, random))


@dataclass(eq=False, repr=False, kw_only=True)
class SMOTESampler(PerturbingSampler):
    """Applies imbalanced-learn's SMOTE, with neighbours found on z-scores.

    Parameters
    ----------
    k_neighbors : int, default=5
        How many of its nearest rows a row may be mixed with.
    sampling_strategy, random_state
        As in `Sampler`.
    """

    k_neighbors: int = 5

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


@dataclass(eq=False, repr=False, kw_only=True)
class MixupSampler(PerturbingSampler):
    """Mixup with hard labels: a row of the class, mixed with any row at a weight from Beta(alpha + 1, alpha).

    Under cross-entropy this has the same expected loss as mixing rows and labels at Beta(alpha, alpha).

    Parameters
    ----------
    alpha : float, default=0.4
        The smaller it is, the nearer a new row lies to one of the two.
    sampling_strategy, random_state
        As in `Sampler`.
    """

    alpha: float = 0.4

    def _perturb(self, members: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
        weight = random.beta(self.alpha + 1, self.alpha, (size, 1)).astype(np.float32)
        return weight * random.choice(members, size) + (1 - weight) * random.choice(self.arrays_["rows"], size)


@dataclass(eq=False, repr=False, kw_only=True)
class NoiseSampler(PerturbingSampler):
    """Adds Gaussian noise to a row of the class.

    Parameters
    ----------
    scale : float, default=0.5
        The noise, in each feature's standard deviations.
    sampling_strategy, random_state
        As in `Sampler`.
    """

    scale: float = 0.5

    def _perturb(self, members: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
        return random.choice(members, size) + self.scale * random.standard_normal((size, members.shape[1]), np.float32)
