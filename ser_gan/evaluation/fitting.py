"""Trains the model that `fit` saves, and scores it through the code that `predict` runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ser_gan.classifiers import confidence
from ser_gan.classifiers.base import TrainingSet
from ser_gan.classifiers.corpus_model import CorpusModel
from ser_gan.classifiers.linear import Linear, logits
from ser_gan.classifiers.predictor import Predictor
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
    cautious: bool = False  # in tuning C, as `fit` is; `compare` tunes as it does the thesis's rival
    calibrated: bool = False  # which takes time and changes no label, so only a model that may be saved needs it

    def for_sampler(self, sampler: Sampler | None) -> "Fit":
        """Returns this measurement with the weight that suits the sampler's rows."""
        return replace(self, synthetic_weight=SHIFTED_WEIGHT) if getattr(sampler, "domain_shift", 0) else self

    def measure(self, trial: Trial, run: TrainingRun) -> Arrays:
        """Returns the model, and its predictions for the test rows as `Classify` gives them."""
        fold = trial.fold
        train, test = fold.as_given
        corpora = distinct_corpora(train)
        # Synthetic rows weigh as much as the self-labelled rows that they were learned from.
        guessed = getattr(trial.sampler and trial.fitted_sampler, "self_labelled_rows_", 0) / len(train)
        weight = min(max(guessed, self.synthetic_weight), LARGEST_WEIGHT)
        models, c_values = self._models(train, corpora, _made_rows(trial), weight)
        result = prefixed("model", Predictor.arrays_of(models, _gate(train, corpora)))
        result["facts/C"] = np.squeeze(c_values)
        if len(test):
            predictor = predictor_from(fold, result)
            result["probabilities"] = predictor.predict(test).probabilities
            result["by_training"] = result["probabilities"].argmax(axis=1)[None]
            if predictor.knows_speakers and (test.speaker_names != "").any():
                result["adapted"] = predictor.predict(test, adapt_scaling=True).probabilities.argmax(axis=1)[None]
            result["by_itself"] = logits(models[0].weights, self_scaled(fold.test.features)).argmax(axis=1)[None]
            log_outcome(run.monitor, trial, self.name, vars(self), result["by_training"])
        return result

    def _models(
        self, train: Table, corpora: np.ndarray, synthetic: TrainingSet, weight: float
    ) -> tuple[list[CorpusModel], list[float]]:
        tables = [train.take(corpora == corpus) for corpus in range(corpora.max() + 1)]
        scalers = [Scaler.fit(table.features) for table in tables]
        scores = [scaler.scale(table.features) for scaler, table in zip(scalers, tables, strict=True)]
        labels = [table.class_numbers(train.classes) for table in tables]
        models, c_values = [], []
        for own, table in enumerate(tables):
            order = sorted(range(len(tables)), key=lambda corpus: corpus != own)
            data = TrainingSet(
                np.concatenate([*(scores[corpus] for corpus in order), synthetic.rows]),
                np.concatenate([*(labels[corpus] for corpus in order), synthetic.labels]),
                table.groups,
                len(train.classes),
            )
            choices = (self.c_values[min(own, len(self.c_values) - 1)],) if self.c_values else Linear.c_values
            learned = Linear(choices, weight, self.cautious).fit(data)
            c_values.append(float(learned["facts/C"]))
            model = CorpusModel(scalers[own].as_array(), learned["weights"])
            models.append(model.calibrated(table, train.classes, c_values[-1]) if self.calibrated else model)
        return models, c_values


def _made_rows(trial: Trial) -> TrainingSet:
    """Returns the scaled rows that are trained on and never validated on: the sampler's, and the fold's copies."""
    made, copies = trial.training_set.synthetic_only(), trial.fold.copies
    if copies is None:
        return made
    rows = np.concatenate([made.rows, trial.real_scaler.scale(copies.features)])
    return replace(made, rows=rows, labels=np.r_[made.labels, copies.class_numbers(trial.fold.train.classes)])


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
