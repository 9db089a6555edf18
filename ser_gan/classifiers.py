"""The classifiers that judge a training set. Each learns plain arrays, and sees no test label."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from ser_gan import costs
from ser_gan.archives import Arrays, prefixed, under
from ser_gan.folds import deal
from ser_gan.metrics import uar
from ser_gan.randomness import Shuffled, derive_seed, generator_for
from ser_gan.scaling import Scaler
from ser_gan.settings import ClassifierSettings
from ser_gan.store import Slot
from ser_gan.workspace import Monitor

VALIDATION_FOLDS = 3
MOST_KERNEL_ROWS = 15_000  # beyond this, the SVM computes its kernel as it goes

Watch = Callable[[Callable[[np.ndarray], np.ndarray]], Mapping[str, float]]


@dataclass(frozen=True)
class TrainingSet:
    """Scaled rows: first the real ones, one for each entry of `groups`, then the synthetic ones."""

    rows: np.ndarray
    labels: np.ndarray
    groups: np.ndarray  # the speaker of each real row
    classes: int

    @property
    def real_count(self) -> int:
        return len(self.groups)

    def synthetic_only(self) -> "TrainingSet":
        start = self.real_count
        return replace(self, rows=self.rows[start:], labels=self.labels[start:], groups=self.groups[:0])

    def validation_splits(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
        """Real rows and labels, then those of held-out speakers, scaled by that training part."""
        real, real_labels = self.rows[: self.real_count], self.labels[: self.real_count]
        parts = deal(self.groups, VALIDATION_FOLDS)
        for held_out in (parts == part for part in np.unique(parts)):
            rows, labels = real[~held_out], real_labels[~held_out]
            if len(np.unique(labels)) > 1:
                scaler = Scaler.fit(rows)
                yield scaler.scale(rows, out=rows), labels, scaler.scale(real[held_out]), real_labels[held_out]


class Classifier(Protocol):
    def work(self, real: int, synthetic: int, width: int) -> float: ...

    def train(self, data: TrainingSet, seed: int, checkpoint: Slot, monitor: Monitor, watch: Watch) -> Arrays:
        """What `probabilities` needs, and facts under "facts/". `watch` turns a predictor into logged values."""

    def probabilities(self, learned: Arrays, rows: np.ndarray) -> np.ndarray:
        """Shaped (repeats, rows, classes)."""


@dataclass(frozen=True)
class NeuralNet:
    """The thesis's feed-forward classifier, trained `repeats` times from different seeds."""

    settings: ClassifierSettings
    repeats: int

    def _draws(self, synthetic: int) -> int:
        return max(synthetic, self.settings.synthetic_draws) if synthetic else 0

    def updates(self, real: int, synthetic: int) -> int:
        return self.settings.steps(real + self._draws(synthetic))

    def as_control(self, real: int, synthetic: int) -> "NeuralNet":
        """This classifier, making as many updates on real rows alone as it would with the synthetic ones."""
        steps = self.updates(real, synthetic) // self.settings.epochs
        return replace(self, settings=replace(self.settings, steps_per_epoch=steps))

    def work(self, real: int, synthetic: int, width: int) -> float:
        return self.repeats * self.updates(real, synthetic) * costs.classifier_step(self.settings, width)

    def pool(self, data: TrainingSet, seed: int) -> np.ndarray:
        """The row numbers of one pass, each as often as it is to be drawn."""

        def stretched(rows: np.ndarray, count: int) -> np.ndarray:
            return Shuffled(rows, seed, "pool").span(0, count)

        real, synthetic = np.split(np.arange(len(data.rows), dtype=np.int32), [data.real_count])
        if self.settings.balanced and len(real):
            members = [real[data.labels[real] == label] for label in range(data.classes)]
            real = np.concatenate([stretched(rows, max(map(len, members))) for rows in members])
        real_draws, draws, share = len(real), self._draws(len(synthetic)), self.settings.real_share
        if share and real_draws and draws:
            total = max(real_draws / share, draws / (1 - share))
            real_draws, draws = round(total * share), round(total * (1 - share))
        return np.concatenate([stretched(real, real_draws), stretched(synthetic, draws)])

    def train(self, data: TrainingSet, seed: int, checkpoint: Slot, monitor: Monitor, watch: Watch) -> Arrays:
        from ser_gan.models.classifier import EmotionClassifiers
        from ser_gan.models.training import train

        settings, width, pool = self.settings, data.rows.shape[1], self.pool(data, seed)
        model = EmotionClassifiers.reused((width, *settings.hidden, data.classes), settings.dropout, self.repeats)
        for repeat, network in enumerate(model.networks):
            network.initialise(generator_for(seed, repeat, "weights"))
        orders = [Shuffled(pool, seed, repeat, "batches") for repeat in range(self.repeats)]

        def inputs_at(step: int) -> tuple[Any, ...]:
            batches = np.stack([order.batch(step, settings.batch_size) for order in orders])
            return np.float32(settings.learning_rate), data.rows[batches], data.labels[batches]

        updates = self.updates(data.real_count, len(data.rows) - data.real_count)
        step_work = self.repeats * costs.classifier_step(settings, width)
        history = train(
            model,
            updates,
            inputs_at,
            derive_seed(seed, "classifier"),
            step_work,
            checkpoint,
            monitor,
            observe=lambda step: watch(lambda rows: _network_probabilities(model.networks, rows)),
        )
        learned = prefixed("facts", {"updates": np.array(updates)}) | prefixed("history", history)
        for repeat, network in enumerate(model.networks):
            learned |= prefixed(f"network{repeat}", network.to_arrays())
        return learned

    def probabilities(self, learned: Arrays, rows: np.ndarray) -> np.ndarray:
        from ser_gan.models.networks import Perceptron

        networks = [Perceptron.from_arrays(under(f"network{n}", learned)) for n in range(self.repeats)]
        return _network_probabilities(networks, rows)


def _network_probabilities(networks: list[Any], rows: np.ndarray) -> np.ndarray:
    return softmax(np.stack([network.apply(rows) for network in networks]), axis=-1)


def _best_on_validation(
    data: TrainingSet, choices: tuple[float, ...], predict_each: Callable[..., Iterator[np.ndarray]]
) -> float:
    """The choice with the best UAR on held-out speakers; the middle one where none can be held out."""
    splits = data.validation_splits() if len(choices) > 1 else ()
    runs = [(truth, np.stack(list(predict_each(rows, labels, unseen)))) for rows, labels, unseen, truth in splits]
    if not runs:
        return choices[len(choices) // 2]
    truth, predictions = (np.concatenate(parts, axis=-1) for parts in zip(*runs, strict=True))
    return choices[int(np.argmax([uar(truth, predicted) for predicted in predictions]))]


def _balance(labels: np.ndarray) -> np.ndarray:
    """Row weights with a mean of 1, under which every class weighs the same."""
    _, members, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return len(labels) / (len(sizes) * sizes[members])


@dataclass(frozen=True)
class Linear:
    """Logistic regression with balanced classes. Among several values, C is tuned on validation speakers."""

    c_values: tuple[float, ...] = (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 1.0)
    synthetic_weight: float = 0.1  # of all synthetic rows together, against all real ones

    def work(self, real: int, synthetic: int, width: int) -> float:
        return 3e3 * (real + synthetic) * width * len(self.c_values)

    def train(self, data: TrainingSet, seed: int, checkpoint: Slot, monitor: Monitor, watch: Watch) -> Arrays:
        def regression() -> LogisticRegression:
            return LogisticRegression(warm_start=True, tol=1e-3, max_iter=2000)

        def predict_each(rows: np.ndarray, labels: np.ndarray, unseen: np.ndarray) -> Iterator[np.ndarray]:
            model, balance = regression(), _balance(labels)
            return (model.set_params(C=c).fit(rows, labels, balance).predict(unseen) for c in self.c_values)

        c = _best_on_validation(data, self.c_values, predict_each)
        real, synthetic = map(_balance, np.split(data.labels, [data.real_count]))
        if len(real) and len(synthetic):
            synthetic *= self.synthetic_weight * len(real) / len(synthetic)
        model = regression().set_params(C=c).fit(data.rows, data.labels, np.concatenate([real, synthetic]))
        monitor.advance(self.work(len(data.rows), 0, data.rows.shape[1]))
        weights = np.column_stack([model.coef_, model.intercept_])
        if data.classes == 2:  # scikit-learn keeps only the second class's logit
            weights = np.vstack([np.zeros_like(weights), weights])
        return {"weights": weights, "facts/C": np.array(c)}

    def probabilities(self, learned: Arrays, rows: np.ndarray) -> np.ndarray:
        weights = learned["weights"].astype(np.float64)
        return softmax(rows @ weights[:, :-1].T + weights[:, -1], axis=-1)[None]


@dataclass(frozen=True)
class Svm:
    """An RBF SVM with balanced class weights. Sahu's has C = 10; several values are tuned like `Linear`'s."""

    c_values: tuple[float, ...] = (10.0,)

    def work(self, real: int, synthetic: int, width: int) -> float:
        return 4.0 * (real + synthetic) ** 2 * (width + 1000) * len(self.c_values)

    def train(self, data: TrainingSet, seed: int, checkpoint: Slot, monitor: Monitor, watch: Watch) -> Arrays:
        c = _best_on_validation(data, self.c_values, lambda *split: _svm_predictions(self.c_values, *split))
        monitor.advance(self.work(len(data.rows), 0, data.rows.shape[1]))
        # An SVM is its training rows, so it is solved when asked to predict.
        return {"rows": data.rows, "labels": data.labels, "facts/C": np.array(c)}

    def probabilities(self, learned: Arrays, rows: np.ndarray) -> np.ndarray:
        (predicted,) = _svm_predictions((float(learned["facts/C"]),), learned["rows"], learned["labels"], rows)
        return np.eye(learned["labels"].max() + 1)[predicted][None]


def _svm_predictions(
    c_values: tuple[float, ...], rows: np.ndarray, labels: np.ndarray, unseen: np.ndarray
) -> Iterator[np.ndarray]:
    gamma, kernel = 1 / rows.shape[1], "rbf"
    if len(rows) <= MOST_KERNEL_ROWS:  # one matrix product is far faster than libsvm's own loop
        rows, unseen, kernel = (
            rbf_kernel(rows, gamma=gamma),
            rbf_kernel(unseen, rows, gamma=gamma),
            "precomputed",
        )
    for c in c_values:
        yield SVC(C=c, kernel=kernel, gamma=gamma, class_weight="balanced").fit(rows, labels).predict(unseen)
