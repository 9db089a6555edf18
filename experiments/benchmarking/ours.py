"""Times our steps, with the thread settings that the commands use."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from experiments.benchmarking.limit import products_alone
from experiments.benchmarking.workloads import (
    CLASSIFIERS,
    GENERATED_ROWS,
    REPEATS,
    TRAINING_ROWS,
    Size,
    seconds_each,
    seconds_once,
)
from experiments.reporting.board import Board
from ser_gan.classifiers.base import TrainingSet
from ser_gan.classifiers.network import NeuralNet
from ser_gan.models.classifier import EmotionClassifiers
from ser_gan.models.cyclegan import Pretraining
from ser_gan.models.sahu import AutoEncoder, ConditionalGan
from ser_gan.models.training import Trainable, steps_per_log
from ser_gan.models.transfer import Transfer
from ser_gan.runtime.kept_models import keeping_models
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers import CycleGANSampler
from ser_gan.settings import ClassifierSettings


def _transfer(size: Size, **changes: Any) -> Transfer:
    return Transfer(replace(size.preset.gan, **changes), size.table(size.source_rows), size.table(TRAINING_ROWS, 1), 0)


def time_iteration(size: Size, budget: float, precision: str = "float32") -> dict[str, float]:
    """With the shuffled batches, and each iteration's share of the TensorBoard logs."""
    transfer = _transfer(size, precision=precision)
    model, inputs_at = transfer.initial_model(), transfer.inputs()
    stepping = seconds_each(lambda step: model.run_step(step, *inputs_at(step)), budget)
    metrics = model.run_step(0, *inputs_at(0))
    with TemporaryDirectory() as folder:
        board = Board(Path(folder), lambda *progress: None)
        logging = seconds_each(lambda step: board.scalars(step, metrics | transfer.observe(model, board, step)), 0)
    limit, work = products_alone(model, inputs_at(0), budget)
    return {"ours": stepping + logging / steps_per_log(transfer.steps), "limit": limit, "gflop": work}


def time_generation(size: Size, budget: float, rows: int = GENERATED_ROWS) -> float:
    settings = replace(size.preset.gan, epochs=1, steps_per_epoch=1, pretrain_epochs=0)
    sampler = CycleGANSampler(size.table(rows), preset=settings, random_state=0).learn(size.table(TRAINING_ROWS, 1))
    return seconds_each(lambda _: sum(len(labels) for _, labels in sampler.sample()), budget)


def time_steps(size: Size, budget: float) -> dict[str, dict[str, float]]:
    preset, random, transfer = size.preset, np.random.default_rng(0), _transfer(size)

    def timed(model: Trainable, inputs_at: Any) -> dict[str, float]:
        model.initialise(random)
        ours = seconds_each(lambda step: model.run_step(step, *inputs_at(step)), budget)
        limit, work = products_alone(model, inputs_at(0), budget / 2)
        return {"ours": ours, "limit": limit, "gflop": work}

    def drawn(*shape: int) -> tuple[np.ndarray, np.ndarray]:
        numbers = random.integers(TRAINING_ROWS, size=shape, dtype=np.int32)
        return transfer.target[numbers], numbers % size.classes

    def labelled(count: int) -> tuple[np.ndarray, ...]:
        rows, labels = drawn(count)
        return rows, np.eye(size.classes, dtype=np.float32)[labels], random.random((count, 2), np.float32)

    def classifier(settings: ClassifierSettings) -> dict[str, float]:
        model = EmotionClassifiers((size.width, *settings.hidden, size.classes), settings.dropout, REPEATS)
        return timed(model, lambda _: (np.float32(settings.learning_rate), *drawn(REPEATS, settings.batch_size)))

    pretraining = Pretraining(preset.gan, size.width)
    pretraining.generators.initialise(random, transfer.shifts[0])
    cgan = ConditionalGan(preset.cgan, (2, *preset.aae.hidden[::-1], size.width), size.classes)
    return {
        "iteration": time_iteration(size, budget),
        "pretrain": timed(pretraining, transfer.batches("pretraining", 0)),
        "generation": {"ours": time_generation(size, budget)},
        "autoencoder": timed(
            AutoEncoder(preset.aae, size.width, 2, size.classes), lambda _: labelled(preset.aae.batch_size)
        ),
        "conditional_gan": timed(cgan, lambda _: labelled(preset.cgan.batch_size)),
        **{f"{name}_classifier": classifier(getattr(preset, name)) for name in CLASSIFIERS},
    }


def time_fits(size: Size, settings: ClassifierSettings) -> float:
    table = size.table(TRAINING_ROWS)
    data = TrainingSet(table.features, table.class_numbers(table.classes), table.groups, size.classes)
    with keeping_models({}):  # as in a worker, which frees no model between fits
        return seconds_once(lambda: NeuralNet(settings, REPEATS).train(data, 0, TrainingRun(), lambda predict: {}))


def time_growth(size: Size, budget: float) -> dict[str, float]:
    """What ten times the source rows do to an iteration, and to the time per generated row."""
    small, large = (replace(size, source_rows=rows) for rows in (size.source_rows, 10 * size.source_rows))
    iterations = [time_iteration(part, budget)["ours"] for part in (small, large)]
    per_row = [time_generation(size, 0, rows) / rows for rows in (GENERATED_ROWS, 10 * GENERATED_ROWS)]
    return {"iteration_10x_source": iterations[1] / iterations[0], "generation_10x_per_row": per_row[1] / per_row[0]}
