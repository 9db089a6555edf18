"""The one evaluation routine: train a classifier on a trial's rows, and score it on the test rows."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

import numpy as np

from ser_gan.classifiers.base import Classifier
from ser_gan.evaluation.scores import Score
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.archives import Arrays, prefixed, under
from ser_gan.runtime.randomness import derive_seed
from ser_gan.runtime.training_run import Monitor, TrainingRun
from ser_gan.tables.scaling import self_scaled

WATCHED_TEST_ROWS = 1024


@dataclass(frozen=True)
class Classify:
    """Trains on the trial's real rows, its synthetic rows (if it has a sampler), or both."""

    name: str
    classifier: Classifier
    real: bool = True
    columns: tuple[int, ...] | None = None

    def _selected(self, rows: np.ndarray) -> np.ndarray:
        return rows if self.columns is None else rows.take(self.columns, axis=1)

    def measure(self, trial: Trial, run: TrainingRun) -> Arrays:
        """Predicts the test rows, scaled "by_itself" as in the thesis, and "by_training" as `predict` does."""
        if self.columns is not None:  # there are dozens of those for each model
            run = replace(run, monitor=run.monitor.unlogged())
        data = trial.training_set if self.real else trial.training_set.synthetic_only()
        test, classes = trial.fold.test, trial.fold.train.classes
        views = {
            "by_itself": self._selected(self_scaled(test.features)),
            "by_training": self._selected(trial.real_scaler.scale(test.features)),
        }
        truth = test.class_numbers(classes)
        watched = np.unique(np.linspace(0, len(test) - 1, WATCHED_TEST_ROWS).astype(int))
        watched_rows = views["by_itself"][watched]

        def test_loss(predict: Callable[[np.ndarray], np.ndarray]) -> dict[str, float]:
            """For the logs and the overfitting curves only: training never stops or chooses by it."""
            right = predict(watched_rows)[:, np.arange(len(watched)), truth[watched]]
            return {"test_loss": float(-np.log(right.clip(1e-30)).mean())}

        seed = derive_seed(trial.seed, "classifier")
        learned = self.classifier.train(replace(data, rows=self._selected(data.rows)), seed, run, test_loss)
        predicted = self.classifier.probabilities(learned, np.concatenate(list(views.values()))).argmax(axis=-1)
        result = dict(zip(views, np.split(predicted.astype(np.int8), len(views), axis=1), strict=True))
        for kept in ("facts", "history"):
            result |= prefixed(kept, under(kept, learned))
        log_outcome(run.monitor, trial, self.classifier, result["by_itself"])
        return result


def log_outcome(monitor: Monitor, trial: Trial, classifier: object, predicted: np.ndarray) -> None:
    """Tells the monitor a classifier's score on the trial's test rows."""
    sampler, score = getattr(trial.sampler, "settings", None), Score([trial.fold], [predicted])
    settings = {"fold": trial.fold.name, "sampler": trial.sampler.title if trial.sampler else "none"}
    settings |= asdict(sampler) if sampler else {}
    monitor.outcome(settings, type(classifier).__name__, score.mean, trial.fold.train.classes, score.confusion)
