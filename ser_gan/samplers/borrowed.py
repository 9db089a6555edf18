"""Rows of other labelled corpora, moved into the target's recording conditions."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ser_gan.errors import InputError, some_of
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers.base import matched_rows
from ser_gan.samplers.cyclegan import CycleGanTraining
from ser_gan.samplers.perturbing import PerturbingSampler
from ser_gan.tables import Table
from ser_gan.tables.donors import heard_in, recentred, with_classes
from ser_gan.tables.scaling import Scaler, class_moments

MOST_ROWS_PER_CLASS = 5000  # of one donor


@dataclass(eq=False, repr=False)
class BorrowedSampler(PerturbingSampler):
    """Moves each donor to the target's mean and spread, and draws its rows.

    A class that no donor has gets its own mean, plus the donors' deviations from theirs.

    Parameters
    ----------
    donors : list of Table
        Labelled corpora with the features of X, such as `ser_gan.demo.donors()`. Labels match by name. A donor that
        shares a clip with X is left out, since the rows that X is tested on may be in it too.
    sampling_strategy, random_state
        As in `Sampler`.
    """

    donors: Any = None

    def source_for(self, table: Table) -> Table:
        """Returns the donors' rows in the units of `table`, about the mean of the classes that they share with it."""
        if not self.donors or isinstance(self.donors, Table) or not all(map(_is_labelled, self.donors)):
            raise InputError(f"{type(self).__name__} needs donors=, a list of labelled tables.")
        matched = (matched_rows(donor, table) for donor in self.donors)
        donors = [with_classes(donor, table.classes) for donor in matched if not heard_in(donor, table).any()]
        if not any(donors):
            wanted = some_of(map(str.strip, table.classes), 12)
            raise InputError(f"A donor needs two of the labels {wanted}, and no clip of {table.name}.")
        rows, labels = recentred([donor for donor in donors if donor], table.classes, MOST_ROWS_PER_CLASS)
        scaler = Scaler.fit(table.features)
        rows += _class_means(table, scaler)[np.unique(labels)].mean(axis=0)
        names = np.array(table.classes)[labels]
        return Table("donors", np.arange(len(rows)), scaler.unscale(rows), table.feature_names, names)

    def _mapped(self, borrowed: Table, table: Table, run: TrainingRun) -> np.ndarray:
        """Returns the recentred rows as they are to be drawn."""
        return borrowed.features

    def _learn(self, table: Table, run: TrainingRun) -> Arrays:
        borrowed, scaler = self.source_for(table), Scaler.fit(table.features)
        rows, labels = scaler.scale(self._mapped(borrowed, table, run)), borrowed.class_numbers(table.classes)
        members = borrowed.class_numbers(borrowed.classes)
        deviations = (rows - class_moments(rows, members)[members, 0].astype(np.float32))[:: len(borrowed.classes)]
        lacking = np.setdiff1d(range(len(table.classes)), labels)
        return {
            "rows": np.concatenate([rows, *(mean + deviations for mean in _class_means(table, scaler)[lacking])]),
            "labels": np.r_[labels, lacking.repeat(len(deviations))],
            "scaler": scaler.as_array(),
        }


@dataclass(eq=False, repr=False, kw_only=True)
class BorrowedCycleGANSampler(CycleGanTraining, BorrowedSampler):
    """Maps each class of the recentred donors to that class of the target, with the thesis's CycleGAN.

    Parameters
    ----------
    preset, lambda_cls
        As in `CycleGANSampler`.
    donors, sampling_strategy, random_state
        As in `BorrowedSampler`.
    """

    @property
    def title(self) -> str:
        return "borrowed_cyclegan"

    def _mapped(self, borrowed: Table, table: Table, run: TrainingRun) -> np.ndarray:
        from ser_gan.models.transfer import Transfer

        shared = table.take(np.isin(table.class_numbers(table.classes), borrowed.class_numbers(table.classes)))
        # Both would replace what the donors know by the few rows of the target.
        settings = replace(self.settings, recoloured_components=0, lambda_mean_std=0)
        learned = self._trained(Transfer(settings, borrowed, shared, self.seed_, by_class=True), table, run)
        scaler, mapped = Scaler(*learned["scaler"]), np.empty_like(borrowed.features)
        for number, label in enumerate(borrowed.classes):
            rows = borrowed.labels == label
            mapped[rows] = scaler.unscale(self._generator(learned, number)(scaler.scale(borrowed.features[rows])))
        return mapped


def _is_labelled(donor: object) -> bool:
    return isinstance(donor, Table) and donor.labels is not None


def _class_means(table: Table, scaler: Scaler) -> np.ndarray:
    return class_moments(scaler.scale(table.features), table.class_numbers(table.classes))[:, 0].astype(np.float32)
