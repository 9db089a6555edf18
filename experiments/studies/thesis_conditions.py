"""The conditions and the claims that the thesis's experiments share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from experiments.studies.claims import Claim, beats, featured_lambda
from experiments.studies.conducting import StudyResults
from ser_gan.classifiers.linear import Linear
from ser_gan.classifiers.network import NeuralNet
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Condition, find
from ser_gan.evaluation.experiment import Experiment
from ser_gan.evaluation.trials import Measurement
from ser_gan.samplers import CycleGANSampler
from ser_gan.settings import GanSettings
from ser_gan.tables.folds import Fold

ALL_LAMBDAS = (0.0, 1.0, 2.0, 3.0)


def gan(experiment: Experiment, lambda_cls: float, **changes: Any) -> GanSettings:
    """Returns the GAN's settings at one lambda."""
    return replace(experiment.settings.preset.gan, lambda_cls=lambda_cls, **changes)


def with_gan(folds: Sequence[Fold], measurement: Measurement, settings: GanSettings, seeds: int = 1) -> Condition:
    """Returns the condition that measures a CycleGAN's rows."""
    tags = {"sampler": CycleGANSampler(preset=settings).title, "lambda_cls": settings.lambda_cls}
    return Condition(folds, measurement, lambda fold: CycleGANSampler(fold.source, preset=settings), tags, seeds)


def network(experiment: Experiment, part: str, cross: bool, repeats: int | None = None) -> NeuralNet:
    """Returns the classifier of a column of Table 4.2 or 4.4."""
    settings = experiment.settings
    return NeuralNet(getattr(settings.preset, f"cross_{part}" if cross else part), repeats or settings.repeats)


def real_conditions(experiment: Experiment, cross: bool, repeats: int | None = None) -> list[Condition]:
    """Returns Real, and the two real-only rivals that Real + Syn. has to beat."""
    folds, augmented = experiment.cross if cross else experiment.within, network(experiment, "real_syn", cross, repeats)

    def control(fold: Fold) -> Classify:
        return Classify("control", augmented.as_control(len(fold.train), len(experiment.emotions) * len(fold.source)))

    return [
        Condition(folds, Classify("real", network(experiment, "real", cross, repeats))),
        Condition(folds, control),
        Condition(folds, Classify("linear", Linear())),
    ]


def synthetic_conditions(experiment: Experiment, cross: bool, settings: GanSettings) -> list[Condition]:
    """Returns Syn. and Real + Syn."""
    measurements = [
        Classify("syn", network(experiment, "syn", cross), real=False),
        Classify("real+syn", network(experiment, "real_syn", cross)),
    ]
    folds = experiment.cross if cross else experiment.within
    return [with_gan(folds, measurement, settings, experiment.settings.gan_seeds) for measurement in measurements]


def uar_conditions(experiment: Experiment, cross: bool, lambdas: Sequence[float]) -> list[Condition]:
    """Returns every cell of Table 4.3 or 4.5."""
    synthetic = [each for value in lambdas for each in synthetic_conditions(experiment, cross, gan(experiment, value))]
    return real_conditions(experiment, cross) + synthetic


def augmentation_claims(scope: str, studies: Mapping[str, StudyResults]) -> Iterator[Claim]:
    """Judges what the thesis claims of Table 4.3, where `scope` is "within", or of Table 4.5, where it is "cross"."""
    scored = studies[scope].scored
    chosen = featured_lambda(sorted({each.condition.labels["lambda_cls"] for each in scored} - {None}))
    where = f"{'within the corpus' if scope == 'within' else 'across corpora'} (lambda_cls {chosen:g})"
    syn, both = (find(scored, condition=name, lambda_cls=chosen) for name in ("syn", "real+syn"))
    if "baselines" in studies:
        sahu = find(studies["baselines"].scored, scope=scope, condition="syn")
        yield beats(f"Syn. beats Sahu's synthetic data {where}", syn, {"the conditional GAN": sahu})
    yield beats(f"Real + Syn. beats Real {where}", both, {"Real": find(scored, condition="real")})
    rivals = {"the same network": find(scored, condition="control"), "the regression": find(scored, condition="linear")}
    yield beats(f"Real + Syn. beats the same network and logistic regression on real rows, {where}", both, rivals)


def fold_facts(folds: Sequence[Fold]) -> list[dict[str, Any]]:
    """Describes the folds for results.json."""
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
