"""Trains the model that `fit` saves, and scores it through the code that `predict` runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ser_gan.classifiers import confidence
from ser_gan.classifiers.base import TrainingSet
from ser_gan.classifiers.corpus_model import CorpusModel
from ser_gan.classifiers.linear import Linear, logits
from ser_gan.classifiers.predictor import Predictor
from ser_gan.evaluation.borrowing import donors_prior, elsewhere_weights, foreign_weights, prior_of
from ser_gan.evaluation.classifying import log_outcome
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.archives import Arrays, prefixed, under
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers.base import Sampler
from ser_gan.tables import Table
from ser_gan.tables.folds import Fold
from ser_gan.tables.pooling import distinct_corpora
from ser_gan.tables.scaling import Scaler, self_scaled

GATE_C = 0.01
SHIFTED_WEIGHT = 0.3
LARGEST_WEIGHT = 3.0  # of all synthetic rows against all real ones


@dataclass(frozen=True)
class Fit:
    """Trains logistic regression for each corpus of a trial. All other training rows join at a low weight."""

    name: str
    c_values: tuple[float, ...] | None = None  # one for each corpus; None tunes them on validation speakers
    synthetic_weight: float = Linear.synthetic_weight
    calibrated: bool = False  # which takes time, and changes a label only through the weights for unfamiliar rows
    labels_only: bool = False  # so calibrate no further than that
    # With None, the donors or the copies are not used. With 0, only the weights for unfamiliar rows use them.
    borrowing: float | None = None  # the factor on the donors' weights, as a prior
    copy_weight: float | None = None

    def for_sampler(self, sampler: Sampler | None) -> Fit:
        """Returns this measurement with the weight that suits the sampler's rows."""
        return replace(self, synthetic_weight=SHIFTED_WEIGHT) if getattr(sampler, "domain_shift", 0) else self

    def measure(self, trial: Trial, run: TrainingRun) -> Arrays:
        """Returns the model, and its predictions for the test rows as `Classify` gives them."""
        fold = trial.fold
        train, test = fold.as_given
        corpora = distinct_corpora(train)
        models, c_values = self._models(trial, corpora, run)
        result = prefixed("model", Predictor.arrays_of(models, _gate(train, corpora)))
        result["facts/C"] = np.squeeze(c_values)
        if len(test):
            predictor = predictor_from(fold, result)
            result["probabilities"] = predictor.predict(test).probabilities
            result["by_training"] = result["probabilities"].argmax(axis=1)[None]
            if predictor.knows_speakers and (test.speaker_names != "").any():
                result["adapted"] = predictor.predict(test, adapt_scaling=True).probabilities.argmax(axis=1)[None]
            result["by_itself"] = logits(models[0].weights, self_scaled(fold.test.features)).argmax(axis=1)[None]
            if trial.sampler:
                log_outcome(run.monitor, trial, self, result["by_training"])
        return result

    def _models(self, trial: Trial, corpora: np.ndarray, run: TrainingRun) -> tuple[list[CorpusModel], list[float]]:
        train = trial.fold.as_given[0]
        (sampled, prior), copies = self._sampled_and_prior(trial, run), self._copies(trial)
        # Synthetic rows weigh as much as the self-labelled rows that they were learned from.
        guessed = getattr(trial.sampler and trial.fitted_sampler, "self_labelled_rows_", 0) / len(train)
        weight = min(max(guessed, self.synthetic_weight), LARGEST_WEIGHT)
        tables = [train.take(corpora == corpus) for corpus in range(corpora.max() + 1)]
        scalers = [Scaler.fit(table.features) for table in tables]
        sets = [
            TrainingSet(scaler.scale(table.features), table.class_numbers(train.classes), table.groups, sampled.classes)
            for scaler, table in zip(scalers, tables, strict=True)
        ]
        models, c_values = [], []
        for at, (table, scaler, own) in enumerate(zip(tables, scalers, sets, strict=True)):
            others = _joined([sampled.first(0), *sets[:at], *sets[at + 1 :], sampled])
            used = copies if self.copy_weight else copies.first(0)
            data = replace(_joined([own, others, used]), copy_count=len(used.rows))
            data = replace(data, prior=self.borrowing * prior) if self.borrowing and prior is not None else data
            choices = (self.c_values[min(at, len(self.c_values) - 1)],) if self.c_values else Linear.c_values
            learned = Linear(choices, weight, cautious=True, copy_weight=self.copy_weight or 0).fit(data)
            c_values.append(float(learned["facts/C"]))
            model = CorpusModel(scaler.as_array(), learned["weights"])
            if self.calibrated:
                model = model.calibrated(table, train.classes, None if self.labels_only else c_values[-1], data.prior)
            if self.calibrated and (prior is not None or len(copies.rows)):
                parts = [(own, 1.0), (copies, 1.0), (others, weight)]
                model = replace(model, foreign_weights=foreign_weights(parts, scaler, trial.fold, prior))
                elsewhere = [trial.fold.source, *trial.fold.donors * (prior is not None)]
                model = replace(model, elsewhere=elsewhere_weights(own, scaler, elsewhere))
            models.append(model)
        return models, c_values

    def _sampled_and_prior(self, trial: Trial, run: TrainingRun) -> tuple[TrainingSet, np.ndarray | None]:
        """Returns the sampler's scaled rows, and the donors' weights. Borrowed rows give those, and are not added."""
        sampled, fold = trial.training_set.synthetic_only(), trial.fold
        if self.borrowing is None:
            return sampled, None
        if not hasattr(trial.sampler, "donors"):
            return sampled, donors_prior(fold, run)
        rows = np.isin(np.array(fold.train.classes)[sampled.labels], np.concatenate([d.classes for d in fold.donors]))
        return sampled.first(0), prior_of(sampled.rows[rows], sampled.labels[rows], sampled.classes)

    def _copies(self, trial: Trial) -> TrainingSet:
        copies, nothing = trial.fold.copies, trial.training_set.first(0)
        if copies is None or self.copy_weight is None or not (self.copy_weight or self.calibrated):
            return nothing
        labels = copies.class_numbers(trial.fold.train.classes)
        return replace(nothing, rows=trial.real_scaler.scale(copies.features), labels=labels)


def _joined(sets: Sequence[TrainingSet]) -> TrainingSet:
    """Returns the first set, followed by the others' rows as synthetic ones."""
    rows, labels = (np.concatenate([getattr(each, name) for each in sets]) for name in ("rows", "labels"))
    return replace(sets[0], rows=rows, labels=labels)


def _gate(train: Table, corpora: np.ndarray) -> CorpusModel | None:
    """Tells which corpus a row is from."""
    if not corpora.any():
        return None
    scaler = Scaler.fit(train.features)
    data = TrainingSet(scaler.scale(train.features), corpora, train.groups, corpora.max() + 1)
    return CorpusModel(scaler.as_array(), Linear((GATE_C,)).fit(data)["weights"])


def predictor_from(fold: Fold, result: Arrays) -> Predictor:
    """The model in a result of `Fit`."""
    train = fold.train
    return Predictor(
        list(train.classes), list(train.feature_names), under("model", result), train.feature_set, train.sample_rate
    )


def recalibrated(final: Predictor, folds: Sequence[Fold], results: Sequence[Arrays]) -> Predictor:
    """Corrects the model's confidence by that of its folds' models on their test speakers.

    Those models had the synthetic rows too, which the validation inside each of them cannot have.
    """
    parts = [predictor_from(*pair).logits_and_ranks(pair[0].as_given[1]) for pair in zip(folds, results, strict=True)]
    scores, ranks = map(np.concatenate, zip(*parts, strict=True))
    truth = np.concatenate([fold.test.class_numbers(final.classes) for fold in folds])
    return final.sharpened(confidence.sharpness_for(scores, confidence.trust_at(ranks), truth))
