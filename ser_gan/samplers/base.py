"""The sampler interface. A subclass holds only its algorithm: `_learn` and `_generate`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from imblearn.utils import check_sampling_strategy
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ser_gan.errors import DivergedError, InputError
from ser_gan.presets import PRESETS
from ser_gan.runtime.archives import Arrays, prefixed, under
from ser_gan.runtime.kept_models import keeping_models
from ser_gan.runtime.randomness import generator_for
from ser_gan.runtime.store import work_key
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers import SAMPLERS, saving
from ser_gan.samplers.feasible import FeasibleRows
from ser_gan.tables import Table
from ser_gan.tables.table import check_class_count

BATCH_ROWS = 4096
SAMPLING_PARAMETERS = ("sampling_strategy", "domain_shift")  # which change nothing that is learned


def column_names(given: Any, rows: np.ndarray) -> tuple[str, ...]:
    """A data frame's column names as text. The columns of an array have none."""
    return tuple(map(str, given.columns)) if isinstance(given, pd.DataFrame) else ("",) * rows.shape[1]


def matched_rows(given: Any, table: Table) -> Table:
    """Returns an array, a data frame or a table as a table whose columns match those of `table`."""
    if not isinstance(given, Table):
        rows = check_array(given, dtype=np.float32, input_name="source")
        given = Table("source", np.arange(len(rows)), rows, column_names(given, rows))
    width = len(table.feature_names)
    if len(given.feature_names) != width:
        raise InputError(f"{given.name} has {len(given.feature_names)} features, but {table.name} has {width}.")
    mine, theirs, positions = given.feature_names, table.feature_names, tuple(map(str, range(width)))
    if not any(mine) or not any(theirs) or (positions in (mine, theirs) and set(mine) != set(theirs)):
        return given  # one side has no names, or only pandas' numbers against names
    return given.matched_to(table)


def _in_order(classes: np.ndarray) -> np.ndarray:
    return np.array([" " * (len(classes) - place) + str(label) for place, label in enumerate(classes.tolist())])


def speaker_names(groups: Any) -> np.ndarray:
    """Returns scikit-learn's groups as text, with "" for a missing one."""
    return pd.Series(np.ravel(groups), dtype=object).fillna("").to_numpy(str)


@dataclass(eq=False, repr=False, kw_only=True)
class Sampler(OneToOneFeatureMixin, BaseEstimator):
    """Learns from labelled rows, and makes more of them. A subclass's fields are its parameters.

    Parameters
    ----------
    sampling_strategy : str, float, dict or callable, default="double"
        How many rows `fit_resample` ends with. "double" grows every class to twice the size of the largest.
        All else means what it does for imbalanced-learn's over-samplers.
    random_state : int, numpy.random.RandomState or None, default=None
        Decides the training and the sampled rows.
    """

    sampling_strategy: Any = "double"
    random_state: Any = None
    _estimator_type = "sampler"
    has_networks = False  # one that has takes minutes and TensorFlow, so `fit` tries it only when asked
    # Under metadata routing, a sampler gets the groups that the splitter gets.
    __metadata_request__fit = __metadata_request__fit_resample = {"groups": True}  # noqa: RUF012

    def _learn(self, table: Table, run: TrainingRun) -> Arrays:
        """Returns all that `_generate` needs, which it finds in `self.arrays_`."""
        raise NotImplementedError

    def _generate(self, label: int, sizes: Sequence[int], random: np.random.Generator) -> Iterator[np.ndarray]:
        """Yields batches of the given sizes for one class number, in the training rows' units."""
        raise NotImplementedError

    def natural_counts(self, class_sizes: np.ndarray) -> np.ndarray:
        """Returns the size of each class in the synthetic set that the method's paper uses."""
        return class_sizes

    @property
    def title(self) -> str:
        """The name of its logs and its stored work."""
        return SAMPLERS.class_names.get(type(self).__name__, type(self).__name__)

    def key(self, table: Table) -> str:
        """Returns the name under which a store keeps what this sampler learns from `table`."""
        parameters = {name: value for name, value in self.get_params().items() if name not in SAMPLING_PARAMETERS}
        presets = {name: PRESETS.get(value, value) for name, value in parameters.items() if isinstance(value, str)}
        return work_key(self.title, parameters | presets, table)  # a preset's values can change under its name

    @keeping_models()
    def learn(self, table: Table, run: TrainingRun | None = None) -> Self:
        """Does what `fit` does, for a labelled `Table`. With a `run`, `random_state` must be an integer."""
        check_class_count(table.name, table.classes)
        fixed = isinstance(self.random_state, int | np.integer)
        self.seed_ = int(self.random_state if fixed else check_random_state(self.random_state).randint(2**31))
        self.classes_, self.class_sizes_ = np.array(table.classes), table.class_sizes
        self.n_features_in_ = len(table.feature_names)
        if run is None:
            self.arrays_ = self._learn(table, TrainingRun())
        else:
            self.arrays_ = run.stored(self.key(table), partial(self._learn, table))
        return self

    def keep_feasible(self, *tables: np.ndarray) -> Self:
        """From now on, sampled rows keep the ranges and the orderings of features that these real rows keep."""
        self.arrays_ |= prefixed("feasible", vars(FeasibleRows.fit(tables)))
        return self

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learns from rows (an array or a data frame) and their labels (text or whole numbers).

        Rows labelled "" have no label, and are not learned from. `groups` names each row's speaker, which only
        self-labelling uses.
        """
        rows, labels = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(labels)
        check_consistent_length(rows, groups)
        known = np.char.strip(labels.astype(str)) != ""
        classes, numbers = np.unique(labels[known], return_inverse=True)
        check_class_count("y", classes.tolist())
        self.sampling_strategy_ = self._rows_to_add(labels[known])
        speakers = None if groups is None else speaker_names(groups)
        table = Table("X", np.arange(len(rows)), rows, column_names(X, rows), speakers=speakers).take(known)
        # Spaces make numbers sort as text, and donors' labels still match them.
        names = classes.astype(str) if classes.dtype.kind in "OU" else _in_order(classes)
        self.learn(replace(table, labels=names[numbers]))
        self.classes_ = classes
        return self.keep_feasible(table.features)

    def _rows_to_add(self, labels: np.ndarray) -> dict[Any, int]:
        if self.sampling_strategy == "double":
            classes, sizes = np.unique(labels, return_counts=True)
            return dict(zip(classes.tolist(), (2 * sizes.max() - sizes).tolist(), strict=True))
        return dict(check_sampling_strategy(self.sampling_strategy, labels, "over-sampling"))

    def sample(self, counts: int | dict[Any, int] | None = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yields synthetic (rows, labels) in batches: `counts` rows per class, or else the natural set."""
        check_is_fitted(self, "arrays_")
        classes = self.classes_.tolist()
        if counts is None:
            counts = dict(zip(classes, self.natural_counts(self.class_sizes_).tolist(), strict=True))
        elif not isinstance(counts, dict):
            counts = dict.fromkeys(classes, counts)
        if set(counts) - set(classes) or min(counts.values(), default=0) < 0:
            raise InputError(f"counts must give 0 or more rows to classes among {classes}, not {counts}.")
        feasible = FeasibleRows(**bounds).nearest if (bounds := under("feasible", self.arrays_)) else np.asarray
        for number, label in enumerate(classes):
            count = counts.get(label, 0)
            sizes = [min(BATCH_ROWS, count - start) for start in range(0, count, BATCH_ROWS)]
            for rows in self._generate(number, sizes, generator_for(self.seed_, "sample", number)):
                if not np.isfinite(rows).all():
                    raise DivergedError(f"{self.title} diverged: its rows are not finite. Lower the learning rate.")
                yield feasible(rows.astype(np.float32, copy=False)), self.classes_[np.full(len(rows), number)]

    def fit_resample(self, X: Any, y: Any, groups: Any = None) -> tuple[Any, Any]:
        """The given rows, unchanged, followed by synthetic ones. Data frames and series stay what they are."""
        batches = list(self.fit(X, y, groups).sample(self.sampling_strategy_))
        given = np.asarray(X)
        dtype = given.dtype if given.dtype.kind == "f" else np.float64
        rows = np.concatenate([given.astype(dtype, copy=False), *(rows for rows, _ in batches)], dtype=dtype)
        labels = np.concatenate([np.asarray(y).ravel(), *(labels for _, labels in batches)])
        if isinstance(y, pd.DataFrame):
            labels = pd.DataFrame(labels, columns=y.columns).astype(y.dtypes)
        elif isinstance(y, pd.Series):
            labels = pd.Series(labels, name=y.name, dtype=y.dtype)
        return pd.DataFrame(rows, columns=X.columns) if isinstance(X, pd.DataFrame) else rows, labels

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the fitted sampler, with its source rows, to one file without pickle."""
        check_is_fitted(self, "arrays_")
        saving.save(self, Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return saving.load(cls, Path(path))
