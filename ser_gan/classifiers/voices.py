"""Takes a speaker's voice out of their rows, as far as those rows hold a mix of emotions.

Z-scoring each speaker's rows removes the voice, and also the emotion if the speaker shows only one. So a small model of
the classifiers' answers first tells how likely the rows are an even mix of all classes, and not mostly one or two.
"""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.linalg import block_diag, eigh, helmert
from scipy.special import logsumexp, softmax

from ser_gan.classifiers.base import TrainingSet
from ser_gan.classifiers.linear import Linear, logits
from ser_gan.tables.scaling import class_moments, less_speaker_means, speaker_sums, without_tails

PRIOR_ROWS = 10  # a speaker's spread is drawn toward the usual one as if by this many rows
HALF_TRUSTED_ROWS = 4
MAJORITY = 0.9  # of the rows, in a mix of mostly one or two classes
EVIDENT_ROWS = 10  # more rows give no surer a verdict: one speaker's are not independent
MOST_JUDGED_ROWS, MOST_PAIRED_CLASSES, LARGEST_SCORE = 500, 12, 4


def voiceless(scores: np.ndarray, speakers: np.ndarray, usual_variance: np.ndarray) -> np.ndarray:
    """Returns the rows z-scored by their speaker's own, with few rows counting for less."""
    centred = less_speaker_means(scores, speakers)
    squares, sizes, members = speaker_sums(centred**2, speakers)
    spreads = np.sqrt((squares + PRIOR_ROWS * usual_variance) / (sizes + PRIOR_ROWS)).astype(np.float32)
    return without_tails(centred / spreads[members])


def fit_voiceless(data: TrainingSet, c: float) -> tuple[np.ndarray, np.ndarray]:
    """Returns the weights of a regression on `voiceless` rows, and each feature's variance within a speaker."""
    variance = less_speaker_means(data.rows, data.groups).var(axis=0) + 1e-6
    rows = voiceless(data.rows, data.groups, variance)
    return Linear((c,)).fit(replace(data, rows=rows))["weights"], variance


def both_answers(scores: np.ndarray, plain: np.ndarray, weights: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Returns the logits of the plain and the voiceless regression for rows that still have their voice."""
    return np.hstack([plain, logits(weights, scores.clip(-LARGEST_SCORE, LARGEST_SCORE) / np.sqrt(variance))])


@dataclass(frozen=True)
class VoiceModel:
    """Holds the voiceless regression, and a model of `both_answers` as class mean + speaker's offset + noise."""

    weights: np.ndarray
    variance: np.ndarray
    axes: np.ndarray  # on which the noise has variance 1, and the offsets are uncorrelated
    class_means: np.ndarray
    offset_variances: np.ndarray

    @classmethod
    def fit(cls, data: TrainingSet, c: float, held_out: TrainingSet) -> VoiceModel:
        """The rows of `held_out` are `both_answers` from regressions that did not see their speaker."""
        contrasts = block_diag(*[helmert(data.classes).T] * 2)  # a softmax ignores what all its logits share
        answers = deviations = held_out.rows @ contrasts
        for _ in range(8):
            means = class_moments(deviations, held_out.labels)[:, 0]
            noise = less_speaker_means(answers - means[held_out.labels], held_out.groups)
            deviations = noise + means[held_out.labels]
        offsets = (answers - deviations)[np.unique(held_out.groups, return_index=True)[1]]
        within = np.cov(noise.T)
        within += (0.01 * within.diagonal().mean() + 1e-12) * np.eye(len(within))
        variances, axes = eigh(offsets.T @ offsets / len(offsets) + 0.03 * within, within)
        return cls(*fit_voiceless(data, c), contrasts @ axes, means @ axes, variances)

    def adapted(self, scores: np.ndarray, plain: np.ndarray) -> tuple[np.ndarray, float]:
        """Returns the voiceless regression's logits for one speaker's z-scored rows, and how far to trust them."""
        judged = slice(None, None, 1 + len(scores) // MOST_JUDGED_ROWS)
        answers = both_answers(scores[judged], plain[judged], self.weights, self.variance) @ self.axes
        share = self._chance_of_even_mix(answers) * (len(scores) - 1) / (len(scores) - 1 + HALF_TRUSTED_ROWS - 1)
        return logits(self.weights, voiceless(scores, np.zeros(len(scores)), self.variance)), share

    def _chance_of_even_mix(self, answers: np.ndarray) -> float:
        """Finds the likeliest offset under each mix by EM, and compares how well they then explain the rows."""
        means, count, single = self.class_means, len(answers), np.eye(len(self.class_means))
        pairs = combinations(single, 2) if 2 < len(means) <= MOST_PAIRED_CLASSES else ()
        few = MAJORITY * np.vstack([single, *(sum(pair) / 2 for pair in pairs)]) + (1 - MAJORITY) / len(means)
        mixes = np.vstack([np.full((2, len(means)), 1 / len(means)), few])
        gain = self.offset_variances / (1 + count * self.offset_variances)
        offsets = (answers.mean(axis=0) - mixes @ means) * count * gain
        offsets[0] = 0  # the even mix gets a second start
        for _ in range(8):
            tried, rows = offsets, answers - offsets[:, None]
            fits = rows @ means.T - (means**2).sum(axis=1) / 2 + np.log(mixes)[:, None]
            offsets = (answers - softmax(fits, axis=2) @ means).sum(axis=1) * gain
        misfits = (rows**2).sum(axis=(1, 2)) + (tried**2 / self.offset_variances).sum(axis=1)
        evidence = (logsumexp(fits, axis=2).sum(axis=1) - misfits / 2) * min(1, EVIDENT_ROWS / count)
        return float(softmax(evidence - np.log(np.r_[2, 2, np.full(len(few), len(few))]))[:2].sum())
