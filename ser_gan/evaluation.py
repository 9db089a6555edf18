"""The one evaluation routine: train a classifier on a trial's rows, and score it on the test rows."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ser_gan import metrics
from ser_gan.archives import Arrays, prefixed, under
from ser_gan.classifiers import Classifier, TrainingSet
from ser_gan.folds import Fold
from ser_gan.randomness import derive_seed
from ser_gan.scaling import self_scaled
from ser_gan.store import Slot
from ser_gan.trials import Prepared, Trial
from ser_gan.workspace import Workspace

WATCHED_TEST_ROWS = 1024


@dataclass(frozen=True)
class Classify:
    """Trains on the trial's real rows, its synthetic rows (if it has a sampler), or both."""

    name: str
    classifier: Classifier
    real: bool = True
    columns: tuple[int, ...] | None = None

    def work(self, trial: Trial) -> float:
        width = len(self.columns or trial.fold.train.feature_names)
        return self.classifier.work(len(trial.fold.train) * self.real, trial.synthetic_count, width)

    def _selected(self, rows: np.ndarray) -> np.ndarray:
        return rows if self.columns is None else rows.take(self.columns, axis=1)

    def training_set(self, prepared: Prepared) -> TrainingSet:
        data = prepared.training_set if self.real else prepared.training_set.synthetic_only()
        return replace(data, rows=self._selected(data.rows))

    def measure(self, prepared: Prepared, workspace: Workspace, checkpoint: Slot) -> Arrays:
        """Predictions for the test rows, scaled "by_itself" as in the thesis, and "by_training" as `predict` does."""
        trial, monitor = prepared.trial, workspace.monitor
        test, classes = trial.fold.test, trial.fold.train.classes
        views = {
            "by_itself": self._selected(self_scaled(test.features)),
            "by_training": self._selected(prepared.real_scaler.scale(test.features)),
        }
        truth = test.class_numbers(classes)
        watched = np.unique(np.linspace(0, len(test) - 1, WATCHED_TEST_ROWS).astype(int))

        def test_loss(predict: Callable[[np.ndarray], np.ndarray]) -> dict[str, float]:
            """For the logs and the overfitting curves only: training never stops or chooses by it."""
            right = predict(views["by_itself"][watched])[:, np.arange(len(watched)), truth[watched]]
            return {"test_loss": float(-np.log(right.clip(1e-30)).mean())}

        seed = derive_seed(trial.seed, "classifier")
        learned = self.classifier.train(self.training_set(prepared), seed, checkpoint, monitor, test_loss)
        predicted = self.classifier.probabilities(learned, np.concatenate(list(views.values()))).argmax(axis=-1)
        result = dict(zip(views, np.split(predicted.astype(np.int8), len(views), axis=1), strict=True))
        for kept in ("facts", "history"):
            result |= prefixed(kept, under(kept, learned))
        score = Score([trial.fold], [result["by_itself"]])
        monitor.outcome(self._settings(trial), score.mean, classes, score.confusion)
        return result

    def _settings(self, trial: Trial) -> dict[str, Any]:
        classifier = vars(getattr(self.classifier, "settings", self.classifier))
        sampler = getattr(trial.sampler, "settings", None)
        return {
            "condition": self.name,
            "fold": trial.fold.name,
            "sampler": trial.sampler.title if trial.sampler else "none",
            **(asdict(sampler) if sampler else {}),
            **{f"classifier_{name}": value for name, value in classifier.items()},
        }


@dataclass(frozen=True)
class Score:
    """One method's predictions on each fold, shaped (repeats, test rows)."""

    folds: Sequence[Fold]
    predictions: Sequence[np.ndarray]

    def _with_truth(self) -> list[tuple[np.ndarray, np.ndarray]]:
        truths = (fold.test.class_numbers(fold.train.classes) for fold in self.folds)
        return list(zip(truths, self.predictions, strict=True))

    @property
    def uars(self) -> np.ndarray:
        """Shaped (repeats, folds)."""
        return np.array([[metrics.uar(truth, repeat) for repeat in fold] for truth, fold in self._with_truth()]).T

    @property
    def mean(self) -> float:
        return float(self.uars.mean())

    @property
    def confusion(self) -> np.ndarray:
        """Each class's row, averaged over the repeats and over the folds that test it."""
        classes = len(self.folds[0].train.classes)
        matrices = [metrics.confusion(truth, fold, classes) for truth, fold in self._with_truth()]
        return np.ma.masked_invalid(matrices).mean(axis=0).filled(np.nan)

    @property
    def _right(self) -> np.ndarray:
        return np.concatenate([(fold == truth).mean(axis=0) for truth, fold in self._with_truth()])

    def gain_over(self, other: "Score") -> metrics.Gain:
        """Both must have been scored on the same test rows."""
        truth = np.concatenate([truth for truth, _ in self._with_truth()])
        folds = np.repeat(np.arange(len(self.folds)), [len(fold.test) for fold in self.folds])
        groups = [fold.test.groups for fold in self.folds]
        if any(names.dtype.kind == "i" for names in groups):  # no speakers: a row is one unit, however often tested
            groups = [fold.test.row_hashes for fold in self.folds]
        return metrics.paired_gain(self._right - other._right, truth, folds, np.concatenate(groups))
