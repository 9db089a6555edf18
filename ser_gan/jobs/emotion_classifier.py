"""The model that `fit` saves and `predict` runs, as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from ser_gan import demo
from ser_gan.audio import FeatureSettings
from ser_gan.audio.finding import printable
from ser_gan.audio.measuring import measure_files
from ser_gan.audio.spans import SILENT, Utterance
from ser_gan.classifiers.predictor import Predictor
from ser_gan.errors import InputError, some_of
from ser_gan.evaluation.experiment import ExperimentSettings
from ser_gan.jobs.donors import bundled_like, usable_donors
from ser_gan.jobs.fit import recipe_for, trained_on_all
from ser_gan.jobs.inputs import experiment_on
from ser_gan.jobs.predict import Labeller, declared
from ser_gan.samplers.base import column_names, matched_rows, speaker_names
from ser_gan.tables import Table


class EmotionClassifier(ClassifierMixin, BaseEstimator):
    """Learns emotions with logistic regression, tuned and calibrated on held-out speakers.

    `X` is audio paths, a data frame, an array or a `Table`, and `groups` names each row's speaker.

    Parameters
    ----------
    keep : "best", "real-only" or "augmented", default="best"
        As the flag of `fit`. "best" learns from donors, from a `Table`'s copies, and from synthetic rows that need no
        GAN where they clearly help. "augmented" trains the CycleGAN.
    borrow : list of Table or None, default=None
        Labelled corpora to learn from. None takes the bundled ones, if they have the features of X. One that shares
        a clip with X is left out whole, since the rows that the model is tested on may be in it too.
    source : Table or None, default=None
        Unlabelled rows. None takes the bundled ones, if they have the features of X.
    feature_set : str or None, default=None
        How audio is measured, by default with "emobase2010". For rows that do not record it, this says how they
        were measured, so that the model can label audio.
    sample_rate : int, default=16000
        The rate in Hz that goes with `feature_set`.
    weights : path or None, default=None
        The folder with Whisper's weights, if they are not in Hugging Face's cache.
    random_state : int, numpy.random.RandomState or None, default=0
        As `--seed`. It matters only to synthetic rows.

    Attributes
    ----------
    classes_ : array
        The labels, in the order of the columns of `predict_proba`.
    predictor_ : Predictor
        The weights. Its `about` says how it was trained and, for a model from `fit`, what it scored.
    """

    # Under metadata routing, it gets the groups that the splitter gets.
    __metadata_request__fit = {"groups": True}  # noqa: RUF012

    def __init__(
        self,
        keep: str = "best",
        *,
        borrow: Sequence[Table] | None = None,
        source: Table | None = None,
        feature_set: str | None = None,
        sample_rate: int = 16_000,
        weights: str | Path | None = None,
        random_state: Any = 0,
    ) -> None:
        self.keep, self.borrow, self.source, self.random_state = keep, borrow, source, random_state
        self.feature_set, self.sample_rate, self.weights = feature_set, sample_rate, weights

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Learns from the rows whose label is not "". A `Table` brings its own labels and speakers."""
        given = FeatureSettings(self.feature_set, self.sample_rate) if self.feature_set else None
        if paths := _as_paths(X):
            X = _measured(paths, replace(given or FeatureSettings(sample_rate=self.sample_rate), weights=self.weights))
        table = X if isinstance(X, Table) else None
        rows, y = validate_data(
            self, table.features if table else X, table.labels if table and y is None else y, dtype=np.float32
        )
        check_classification_targets(y)
        check_consistent_length(rows, groups)
        table = table or Table("X", np.arange(len(rows)), rows, column_names(X, rows))
        labels = np.where(np.char.strip(y.astype(str)) == "", "", y.astype(str))
        table = replace(table, labels=labels, speakers=table.speakers if groups is None else speaker_names(groups))
        if features := declared(table.name, table, given):
            table = replace(table, feature_set=features.feature_set, sample_rate=features.sample_rate)
        fixed = isinstance(self.random_state, int | np.integer)
        seed = int(self.random_state if fixed else check_random_state(self.random_state).randint(2**31))
        settings = ExperimentSettings(seed=seed, real_only=self.keep == "real-only")
        experiment = experiment_on(table, self.source, settings=settings)
        if not settings.real_only:
            offered = bundled_like(table, demo.donors, False) if self.borrow is None else self.borrow
            donors = usable_donors(
                [matched_rows(each, table) for each in offered], [table], table.classes, [], whole=True
            )
            experiment = replace(experiment, donors=donors)
        with threadpool_limits(1):  # as in the command's workers, so that both give the same digits
            self.predictor_ = trained_on_all(experiment, recipe_for(experiment, self.keep))
        self.classes_ = np.unique(y[np.isin(labels, self.predictor_.classes)])
        return self

    def predict_proba(self, X: Any, groups: Any = None, adapt_scaling: bool = False) -> np.ndarray:
        """Returns each class's probability for each row or path. Those of a long recording are its segments' mean.

        A recording without speech gets NaN. With `adapt_scaling`, a row's answer depends on its speaker's other rows.
        """
        check_is_fitted(self)
        labeller = Labeller(self.predictor_, adapt_scaling=adapt_scaling, weights=self.weights)
        if paths := _as_paths(X):
            check_consistent_length(paths, groups)
            speakers = [""] * len(paths) if groups is None else speaker_names(groups).tolist()
            found = labeller.recordings(
                [replace(clip, speaker=s) for clip, s in zip(_clips(paths), speakers, strict=True)]
            )
            if failed := [clip for clip in found.skipped if clip.reason != SILENT]:
                raise InputError(f"{some_of(failed)}.")
            probabilities = found.probabilities.reindex(range(len(paths))).to_numpy()
        else:
            table = X if isinstance(X, Table) else self._as_table(X)
            check_consistent_length(table.features, groups)
            table = table if groups is None else replace(table, speakers=speaker_names(groups))
            probabilities = self.predictor_.predict(table, adapt_scaling).probabilities
        return probabilities[:, np.searchsorted(self.predictor_.classes, self.classes_.astype(str))]

    def predict(self, X: Any, groups: Any = None, adapt_scaling: bool = False) -> np.ndarray:
        """Returns the most probable label of each row or path, and "" for a recording without speech."""
        probabilities = self.predict_proba(X, groups, adapt_scaling)
        labels, silent = self.classes_[probabilities.argmax(axis=1)], np.isnan(probabilities[:, 0])
        return np.where(silent, "", labels.astype(object)) if silent.any() else labels

    def timeline(self, paths: Any, segment_seconds: float = 4.0) -> pd.DataFrame:
        """Returns what `predict --segment_seconds` writes for audio files and folders: a row for each segment."""
        check_is_fitted(self)
        found = Labeller(self.predictor_, segment_seconds=segment_seconds, weights=self.weights).files(_as_paths(paths))
        if found.skipped:
            raise InputError(f"{some_of(found.skipped)}.")
        return found.frame.reset_index(drop=True)

    def save(self, path: str | Path) -> None:
        """Writes the file that `predict` and `load_model` read. It holds no training row, and no pickle."""
        check_is_fitted(self)
        labels = {} if self.classes_.dtype.kind in "OU" else {"labels_as_given": self.classes_.tolist()}
        replace(self.predictor_, about=self.predictor_.about | labels).save(path)

    def _as_table(self, X: Any) -> Table:
        """A data frame's columns are found by the model's names, and an array's are taken in their order."""
        names = self.predictor_.feature_names
        if isinstance(X, pd.DataFrame) and any(names):
            if missing := sorted(set(names) - set(map(str, X.columns))):
                raise InputError(
                    f"X lacks {len(missing):,} of the model's {len(names):,} features: {some_of(missing)}."
                )
            X = X.rename(columns=str)[names]
        if (rows := check_array(X, dtype=np.float32, estimator=self)).shape[1] != len(names):
            raise InputError(
                f"X has {rows.shape[1]} features, but EmotionClassifier is expecting {len(names)} features as input."
            )
        return Table("X", np.arange(len(rows)), rows, tuple(names))


def load_model(path: str | Path, weights: str | Path | None = None) -> EmotionClassifier:
    """Reads a model that `fit` or `EmotionClassifier.save` wrote, with any release."""
    predictor = Predictor.load(path)
    model = EmotionClassifier(
        feature_set=predictor.feature_set, sample_rate=predictor.sample_rate or 16_000, weights=weights
    )
    model.predictor_, model.n_features_in_ = predictor, len(predictor.feature_names)
    model.classes_ = np.array(predictor.about.get("labels_as_given", predictor.classes))
    return model


def _as_paths(X: Any) -> list[Path]:
    """Returns the paths that X is or lists, and none where it holds rows."""
    is_listing = isinstance(X, list | tuple) or (isinstance(X, np.ndarray | pd.Series | pd.Index) and X.ndim == 1)
    items = list(X) if is_listing else [X]
    return [Path(item) for item in items] if all(isinstance(item, str | PathLike) for item in items) else []


def _clips(paths: Sequence[Path]) -> list[Utterance]:
    if folder := next((path for path in paths if path.is_dir()), None):
        raise InputError(f"{folder}: is a folder, and each path gets one answer. List its files, or use `timeline`.")
    return [Utterance(printable(str(path)), path) for path in paths]


def _measured(paths: Sequence[Path], features: FeatureSettings) -> Table:
    """Returns a row for each path, even one that is listed twice."""
    ids = [clip.id for clip in _clips(paths)]
    table, report = measure_files(paths, features)
    if report.skipped:
        raise InputError(f"{some_of(report.skipped)}.")
    return table.take(pd.Index(table.ids).get_indexer(ids))
