"""The arms that the thesis's experiments share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from experiments.cli.inputs import Setup
from ser_gan.classifiers import Linear, NeuralNet
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Arm
from ser_gan.evaluation.trials import Measurement
from ser_gan.samplers import CycleGANSampler
from ser_gan.settings import GanSettings
from ser_gan.tables.folds import Fold

ALL_LAMBDAS = (0.0, 1.0, 2.0, 3.0)


def gan(setup: Setup, lambda_cls: float, **changes: Any) -> GanSettings:
    return replace(setup.preset.gan, lambda_cls=lambda_cls, **changes)


def with_gan(folds: Sequence[Fold], measurement: Measurement, settings: GanSettings, seeds: int = 1) -> Arm:
    tags = {"sampler": CycleGANSampler(preset=settings).title, "lambda_cls": settings.lambda_cls}
    return Arm(folds, measurement, lambda fold: CycleGANSampler(fold.source, preset=settings), tags, seeds)


def network(setup: Setup, part: str, cross: bool) -> NeuralNet:
    return NeuralNet(getattr(setup.preset, f"cross_{part}" if cross else part), setup.repeats)


def real_arms(setup: Setup, cross: bool) -> list[Arm]:
    """Real, and the two real-only rivals that Real + Syn. has to beat."""
    folds, augmented = setup.cross if cross else setup.within, network(setup, "real_syn", cross)

    def control(fold: Fold) -> Classify:
        return Classify("control", augmented.as_control(len(fold.train), len(setup.emotions) * len(fold.source)))

    return [
        Arm(folds, Classify("real", network(setup, "real", cross))),
        Arm(folds, control),
        Arm(folds, Classify("linear", Linear())),
    ]


def synthetic_arms(setup: Setup, cross: bool, settings: GanSettings) -> list[Arm]:
    """Syn. and Real + Syn."""
    measurements = [
        Classify("syn", network(setup, "syn", cross), real=False),
        Classify("real+syn", network(setup, "real_syn", cross)),
    ]
    folds = setup.cross if cross else setup.within
    return [with_gan(folds, measurement, settings, setup.gan_seeds) for measurement in measurements]


def uar_arms(setup: Setup, cross: bool, lambdas: Sequence[float]) -> list[Arm]:
    """Every cell of Table 4.3 or 4.5."""
    synthetic = [arm for value in lambdas for arm in synthetic_arms(setup, cross, gan(setup, value))]
    return real_arms(setup, cross) + synthetic


def fold_facts(folds: Sequence[Fold]) -> list[dict[str, Any]]:
    return [
        {
            "name": fold.name,
            "training_rows": len(fold.train),
            "test_rows": len(fold.test),
            "source_rows": len(fold.source),
            "test_speakers": None if fold.test.speakers is None else sorted(set(fold.test.speakers.tolist())),
            "untested_classes": fold.untested_classes,
        }
        for fold in folds
    ]
