"""The work and the size of training, known before any model is built. A part that is not listed here counts as quick.

Work is counted in floating-point operations of matrix products, plus a flat allowance for each step. It drives the
progress bar and the estimates of time and memory.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import singledispatch
from itertools import pairwise

from ser_gan.classifiers.linear import Linear
from ser_gan.classifiers.network import NeuralNet
from ser_gan.classifiers.svm import Svm
from ser_gan.evaluation.choosing import FitBest
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.fitting import Fit
from ser_gan.evaluation.trials import Measurement, Trial
from ser_gan.presets import compressed
from ser_gan.samplers.base import Sampler
from ser_gan.samplers.cyclegan import CycleGanTraining
from ser_gan.samplers.sahu import AutoEncoderSampler, ConditionalGANSampler
from ser_gan.samplers.self_labelling import KEPT_SHARE, MOST_ROWS
from ser_gan.samplers.sourced import SourcedSampler
from ser_gan.settings import GanSettings, Schedule
from ser_gan.tables import Table

STEP_ALLOWANCE = 5e7


def _weights(inputs: int, hidden: Sequence[int], outputs: int) -> int:
    return sum(a * b for a, b in pairwise([inputs, *hidden, outputs]))


def _update(rows: int, inputs: int, hidden: Sequence[int], outputs: int) -> float:
    """Counts a forward and a backward pass of one network, with the gradients of its weights."""
    return 6.0 * rows * _weights(inputs, hidden, outputs) + STEP_ALLOWANCE


def pretrain_step(settings: GanSettings, width: int) -> float:
    """Counts one step of pre-training."""
    return 4 * _update(settings.batch_size, width, settings.generator_hidden, width)


def weight_count(trial: Trial) -> int:
    """Returns the size of the trial's model, where it is large enough to matter for memory and disk."""
    if not isinstance(trial.sampler, CycleGanTraining):
        return 0
    settings, width = trial.sampler.settings, len(trial.fold.train.feature_names)
    pair = _weights(width, settings.generator_hidden, width) + _weights(width, settings.discriminator_hidden, 1)
    return 2 * len(trial.fold.train.classes) * pair


@singledispatch
def learning_work(sampler: Sampler, table: Table) -> dict[str, float]:
    """Returns the work that learning takes, by the key of each stored step."""
    return {}


@learning_work.register
def cyclegan_work(sampler: CycleGanTraining, table: Table) -> dict[str, float]:
    settings, width, sizes = sampler.settings, len(table.feature_names), table.class_sizes
    if isinstance(sampler, SourcedSampler) and sampler.self_label:
        sizes = sizes + int(KEPT_SHARE * min(len(sampler.source), MOST_ROWS) / len(sizes))
    cycling = pretrain_step(settings, width)
    judging = _update(settings.batch_size, width, settings.discriminator_hidden, 1)
    iteration = len(sizes) * (4 * judging + settings.generator_updates * (cycling + judging))
    keys = sampler.pretraining_keys(table, sampler.random_state)
    pretraining = {key: settings.pretrain_steps(size) * cycling for key, size in zip(keys, sizes, strict=False)}
    return pretraining | {sampler.key(table): settings.steps(sizes.min()) * iteration}


@learning_work.register
def _autoencoder_work(sampler: AutoEncoderSampler, table: Table) -> dict[str, float]:
    settings = sampler.settings
    coding = _update(settings.batch_size, len(table.feature_names), settings.hidden, 2)
    judging = _update(settings.batch_size, 2, settings.discriminator_hidden, 1)
    step = 2 * coding + sampler.adversarial * (1 + settings.encoder_updates) * (coding + judging - STEP_ALLOWANCE)
    return {sampler.key(table): settings.steps(len(table)) * step}


@learning_work.register
def _conditional_gan_work(sampler: ConditionalGANSampler, table: Table) -> dict[str, float]:
    settings, start, width = sampler.settings, sampler.start(sampler.random_state), len(table.feature_names)
    generating = _update(settings.batch_size, width, start.settings.hidden, 2)
    judging = _update(settings.batch_size, width, settings.discriminator_hidden, 1)
    step = (1 + settings.generator_updates) * (generating + judging)
    own = {sampler.key(table): settings.steps(len(table)) * step}
    return learning_work(start, table) | own if sampler.conditional else own


def _measuring_work(measurement: Measurement, trial: Trial) -> float:
    real, synthetic, width = len(trial.fold.train), trial.synthetic_count, len(trial.fold.train.feature_names)
    classifier = Linear(measurement.c_values or Linear.c_values) if isinstance(measurement, Fit) else None
    if isinstance(measurement, Classify):
        real, width = real * measurement.real, len(measurement.columns or range(width))
    match measurement.classifier if isinstance(measurement, Classify) else classifier:
        case NeuralNet(settings, repeats) as network:
            return repeats * network.updates(real, synthetic) * _update(settings.batch_size, width, settings.hidden, 1)
        case Linear(c_values):
            return 6.5e3 * (real + synthetic) * width * len(c_values)
        case Svm(c_values):
            return 3.0 * (real + synthetic) ** 2 * (width + 1000) * len(c_values)
    return 1.2e5 * (real + 300) * width if isinstance(measurement, FitBest) else 0.0


def plans(trials: Iterable[Trial], is_done: Callable[[str], bool]) -> dict[Trial, dict[str, float]]:
    """Returns each trial's remaining work, by the key of each step. What several share counts for the first."""
    planned: set[str] = set()
    made = {}
    for trial in trials:
        work = {key: _measuring_work(each, trial) for key, each in zip(trial.keys, trial.measurements, strict=True)}
        if trial.sampler is not None and not is_done(trial.sampler.key(trial.fold.train)):
            work |= learning_work(trial.sampler, trial.fold.train)
        made[trial] = {key: amount for key, amount in work.items() if key not in planned and not is_done(key)}
        planned.update(work)
    return made


def total_work(planned: Iterable[Mapping[str, float]]) -> float:
    return sum(sum(plan.values()) for plan in planned)


def work_when_short(trials: Iterable[Trial]) -> float:
    """Returns all the work of these trials with their schedules compressed, as the preset `short` has them."""

    def measurement(each: Measurement) -> Measurement:
        if isinstance(each, Classify) and isinstance(each.classifier, NeuralNet):
            return replace(each, classifier=replace(each.classifier, settings=compressed(each.classifier.settings)))
        return each

    def sampler(each: Sampler) -> Sampler:
        parts = {name: compressed(part) for name, part in each.get_params().items() if isinstance(part, Schedule)}
        return copy(each).set_params(**parts)

    shorter = (
        replace(
            each, sampler=each.sampler and sampler(each.sampler), measurements=[*map(measurement, each.measurements)]
        )
        for each in trials
    )
    return total_work(plans(shorter, lambda key: False).values())
