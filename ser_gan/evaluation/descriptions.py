"""Measurements that describe a synthetic set or an auto-encoder's codes."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import TSNE

from ser_gan.classifiers.svm import SAHUS_SVM
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.archives import Arrays, prefixed, under
from ser_gan.runtime.randomness import generator_for
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.tables import Table
from ser_gan.tables.overlap import overlap, ranking
from ser_gan.tables.scaling import class_moments, moments, self_scaled, without_tails

EXAMPLE_ROWS = 800
JOINT_FEATURES = 30
SEARCHED_ROWS = 256  # at a time


def examples(count: int) -> np.ndarray:
    """The numbers of the rows that plots show."""
    return np.sort(generator_for("examples").permutation(count)[:EXAMPLE_ROWS])


@dataclass(frozen=True)
class Describe:
    """Gives the moments of the synthetic set and of each class, and some of its rows, in the target's units."""

    name: str = "description"

    def measure(self, trial: Trial, run: TrainingRun) -> Arrays:
        data, scaler = trial.training_set.synthetic_only(), trial.synthetic_scaler
        offset, shown = np.stack([scaler.offset, 0 * scaler.offset]), examples(len(data.rows))
        return {
            "moments": moments(data.rows) * scaler.spread + offset,
            "class_moments": class_moments(data.rows, data.labels) * scaler.spread + offset,
            "rows": scaler.unscale(data.rows[shown]),
            "labels": data.labels[shown],
        }


@dataclass(frozen=True)
class JointMap:
    """Maps the features furthest from the target, and the nearest, to one t-SNE dimension each (section 5.1.2)."""

    name: str = "joint_map"

    def measure(self, trial: Trial, run: TrainingRun) -> Arrays:
        described = Describe().measure(trial, run)
        order = ranking(overlap(described["moments"], moments(trial.fold.train.features)))
        order = order[described["moments"][1, order] > 0]
        rows = self_scaled(described["rows"])
        tsne = TSNE(1, perplexity=min(30, len(rows) / 4), max_iter=500, random_state=0)
        axes = [tsne.fit_transform(rows[:, part]) for part in (order[:JOINT_FEATURES], order[-JOINT_FEATURES:])]
        return {"points": np.hstack(axes), "labels": described["labels"]}


@dataclass(frozen=True)
class History:
    """Gives the sampler's training curves."""

    name: str = "history"

    def measure(self, trial: Trial, run: TrainingRun) -> Arrays:
        return under("history", trial.fitted_sampler.arrays_)


@dataclass(frozen=True)
class Novelty:
    """Measures how far synthetic rows and real test rows lie from their nearest training row, on clipped z-scores."""

    name: str = "novelty"

    def measure(self, trial: Trial, run: TrainingRun) -> Arrays:
        data, test = trial.training_set, trial.fold.test.features
        synthetic = data.synthetic_only().rows
        queries = {
            "synthetic": trial.synthetic_scaler.unscale(synthetic[examples(len(synthetic))]),
            "test": test[examples(len(test))],
        }

        known = without_tails(data.rows[: data.real_count])
        halves = np.einsum("ij,ij->i", known, known) / 2

        def nearest(rows: np.ndarray) -> np.ndarray:
            """scikit-learn would search in float64, which takes twice as long."""
            scores = without_tails(trial.real_scaler.scale(rows))
            found = [
                (block @ known.T - halves).argmax(axis=1)
                for block in np.split(scores, range(SEARCHED_ROWS, len(scores), SEARCHED_ROWS))
            ]
            return np.linalg.norm(scores - known[np.concatenate(found)], axis=1)

        return {name: nearest(rows) for name, rows in queries.items()}


@dataclass(frozen=True)
class Compressed:
    """Trains the poster's SVM on compressed real rows: "pca", "lda", or the "code" of the trial's auto-encoder."""

    name: str

    def measure(self, trial: Trial, run: TrainingRun) -> Arrays:
        fold = trial.fold
        if self.name == "code":
            codes = [trial.fitted_sampler.encode(table.features) for table in (fold.train, fold.test)]
        else:
            rows, labels = trial.training_set.rows, trial.training_set.labels
            size = min(2, rows.shape[1], len(fold.train.classes) - 1 if self.name == "lda" else 2)
            projection = (
                LinearDiscriminantAnalysis(n_components=size) if self.name == "lda" else PCA(size, random_state=0)
            ).fit(rows, labels)
            codes = [projection.transform(part) for part in (rows, trial.real_scaler.scale(fold.test.features))]

        def coded(table: Table, rows: np.ndarray) -> Table:
            return replace(table, features=rows.astype(np.float32), feature_names=("code",) * rows.shape[1])

        compressed = replace(fold, train=coded(fold.train, codes[0]), test=coded(fold.test, codes[1]))
        result = Classify(self.name, SAHUS_SVM).measure(Trial(compressed, None, [], trial.seed), run)
        return result | prefixed("codes", {"train": codes[0], "test": codes[1]})
