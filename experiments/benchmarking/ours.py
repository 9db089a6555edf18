"""Our side of each timing."""

from dataclasses import replace

import numpy as np

from experiments.benchmarking.limit import products_alone
from experiments.benchmarking.workloads import (
    GENERATED_ROWS,
    REPEATS,
    TRAINING_ROWS,
    Action,
    Size,
    seconds_each,
    seconds_once,
)
from ser_gan.classifiers.base import TrainingSet
from ser_gan.classifiers.network import NeuralNet
from ser_gan.models.classifier import EmotionClassifiers
from ser_gan.models.cyclegan import Pretraining
from ser_gan.models.sahu import AutoEncoder, ConditionalGan
from ser_gan.models.training import Trainable
from ser_gan.models.transfer import Transfer
from ser_gan.runtime.kept_models import keeping_models
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers import CycleGANSampler
from ser_gan.settings import ClassifierSettings


def _transfer(size: Size, precision: str = "float32") -> Transfer:
    settings = replace(size.preset.gan, precision=precision)
    return Transfer(settings, size.table(size.source_rows), size.table(TRAINING_ROWS, 1), 0)


def _generation(size: Size, rows: int = GENERATED_ROWS) -> Action:
    settings = replace(size.preset.gan, epochs=1, steps_per_epoch=1, pretrain_epochs=0, recoloured_components=0)
    sampler = CycleGANSampler(size.table(rows), preset=settings, random_state=0).learn(size.table(TRAINING_ROWS, 1))
    return lambda _: sum(len(labels) for _, labels in sampler.sample())


def action(size: Size, step: str, variant: str = "float32") -> Action:
    """Returns the step in a precision, or its matrix products alone where `variant` is "limit"."""
    preset, random, inputs_at = size.preset, np.random.default_rng(0), size.batches(step)
    model: Trainable
    match step:
        case "generation":
            return _generation(size)
        case "iteration":
            transfer = _transfer(size, variant.replace("limit", "float32"))
            model, inputs_at = transfer.initial_model(), transfer.inputs()
        case "pretrain":
            model = Pretraining(preset.gan, size.width)
            model.generators.initialise(random, np.zeros(size.width, np.float32))
        case "autoencoder":
            model = AutoEncoder(preset.aae, size.width, 2, size.classes)
        case "conditional_gan":
            model = ConditionalGan(preset.cgan, size.decoder, size.classes)
        case _:
            settings, drawn = getattr(preset, step), inputs_at
            model = EmotionClassifiers((size.width, *settings.hidden, size.classes), settings.dropout, REPEATS)
            inputs_at = lambda number: (np.array(settings.learning_rate, np.float32), *drawn(number))  # noqa: E731
    model.initialise(random)
    if variant == "limit":
        return products_alone(model, inputs_at(0))[0]
    return lambda number: model.run_step(number, *inputs_at(number))


def time_fits(size: Size, settings: ClassifierSettings) -> float:
    table = size.table(TRAINING_ROWS)
    data = TrainingSet(table.features, table.class_numbers(table.classes), table.groups, size.classes)
    with keeping_models({}):  # as in a worker, which frees no model between fits
        return seconds_once(lambda: NeuralNet(settings, REPEATS).train(data, 0, TrainingRun(), lambda predict: {}))


def time_growth(size: Size, budget: float) -> dict[str, float]:
    """What ten times the source rows do to an iteration, and to the time per generated row."""
    small, large = (replace(size, source_rows=rows) for rows in (size.source_rows, 10 * size.source_rows))
    iterations = [seconds_each(action(part, "iteration"), budget) for part in (small, large)]
    per_row = [seconds_each(_generation(size, rows), 0) / rows for rows in (GENERATED_ROWS, 10 * GENERATED_ROWS)]
    return {"iteration_10x_source": iterations[1] / iterations[0], "generation_10x_per_row": per_row[1] / per_row[0]}
