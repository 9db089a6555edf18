"""The augmenters that `compare` and `fit` try, and the one way in which all of them are judged."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from experiments.cli.inputs import Setup
from ser_gan import samplers
from ser_gan.classifiers import Linear
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Arm, SamplerFactory
from ser_gan.evaluation.fitting import Fit
from ser_gan.tables.folds import Fold

ROWS_PER_CLASS = 1000
SHIFTED_WEIGHT = 0.3  # of all synthetic rows against all real ones
AS_PREDICTED = {"test_scaling": "by_training"}
TRIAL_OPTIONS: dict[str, Any] = {"rows_per_class": ROWS_PER_CLASS, "scale_apart": False}


def factories(setup: Setup, domain_shift: float = 0.0) -> dict[str, SamplerFactory]:
    """To add a sampler to the comparison, add it here."""
    preset, gan = setup.preset, setup.only_gan
    source_use: dict[str, Any] = {"domain_shift": domain_shift, "self_label": setup.self_label}
    return {
        "smote": lambda fold: samplers.SMOTESampler(),
        "mixup": lambda fold: samplers.MixupSampler(),
        "noise": lambda fold: samplers.NoiseSampler(),
        "aae": lambda fold: samplers.AutoEncoderSampler(preset=preset.aae),
        "cgan": lambda fold: samplers.ConditionalGANSampler(preset=preset.cgan, autoencoder=preset.aae),
        **({"self_training": lambda fold: samplers.SelfTrainingSampler(fold.source)} if setup.self_label else {}),
        "mean_shift": lambda fold: samplers.MeanShiftSampler(fold.source, **source_use),
        "cyclegan": lambda fold: samplers.CycleGANSampler(fold.source, preset=gan, **source_use),
    }


def real_only(folds: Sequence[Fold], tags: Mapping[str, Any], calibrated: bool = False) -> Arm:
    """The model that `fit` saves, on real rows alone."""
    return Arm(folds, Fit("linear", calibrated=calibrated), tags=AS_PREDICTED | dict(tags), may_pool=True)


def augmented(linear: Arm, sampler: SamplerFactory, real: bool, tags: Mapping[str, Any], seeds: int = 1) -> Arm:
    """Logistic regression with the C that real rows alone chose, so that no sampler gets more tuning than another."""
    chosen = {fold.name: result["facts/C"].ravel() for fold, result in zip(linear.folds, linear.results, strict=True)}
    plain = linear.measurement
    assert isinstance(plain, Fit)

    def measurement(fold: Fold) -> Fit | Classify:
        c_values = tuple(chosen[fold.name].tolist())
        if real:
            weight = SHIFTED_WEIGHT if sampler(fold).get_params().get("domain_shift") else plain.synthetic_weight
            return replace(plain, name="real+syn", c_values=c_values, synthetic_weight=weight)
        # Synthetic rows alone weigh as much in all as the real ones did.
        weight = len(fold.train) / (ROWS_PER_CLASS * len(fold.train.classes))
        return Classify("syn", Linear((c_values[0] * weight,)), real=False)

    tags = linear.tags | dict(tags)
    return replace(
        linear, measurement=measurement, sampler=sampler, tags=tags, seeds=seeds, trial_options=TRIAL_OPTIONS
    )
