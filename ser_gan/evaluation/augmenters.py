"""The samplers that `compare` and `fit` try, and the one way in which all of them are judged."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args, get_type_hints

from ser_gan.classifiers.linear import Linear
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import ROWS_PER_CLASS, Condition, Outcome, SamplerFactory
from ser_gan.evaluation.experiment import ExperimentSettings
from ser_gan.evaluation.fitting import Fit
from ser_gan.samplers import SAMPLERS
from ser_gan.samplers.base import Sampler
from ser_gan.tables.folds import Fold


def sampler_named(name: str, settings: ExperimentSettings, domain_shift: float | None = None) -> SamplerFactory:
    """Returns a maker of the registered sampler, which gets whichever of the settings it has parameters for.

    A parameter whose type is that of a part of the preset gets that part.
    """
    kind, parts = SAMPLERS[name], (settings.only_gan, settings.preset.aae, settings.preset.cgan)
    hints = get_type_hints(kind.__init__)
    offered: dict[str, Any] = {"domain_shift": domain_shift or 0.0, "self_label": bool(settings.self_label)}
    offered |= {key: part for key, hint in hints.items() for part in parts if type(part) in (hint, *get_args(hint))}

    def made(fold: Fold) -> Sampler:
        return kind(**{key: value for key, value in (offered | {"source": fold.source}).items() if key in hints})

    return made


def real_only(folds: Sequence[Fold], tags: Mapping[str, Any] | None = None) -> Condition:
    """Returns the condition of the model that `fit` saves, on real rows alone."""
    return Condition(folds, Fit("linear"), tags=tags or {}, as_predicted=True)


def augmented(linear: Outcome, sampler: SamplerFactory, real: bool = True, calibrated: bool = False) -> Condition:
    """Adds a sampler to `real_only`, with the C that real rows chose, so that none gets more tuning than another."""
    folds = linear.condition.folds
    chosen = {fold.name: result["facts/C"].ravel() for fold, result in zip(folds, linear.results, strict=True)}

    def measurement(fold: Fold) -> Fit | Classify:
        c_values = tuple(chosen[fold.name].tolist())
        if real:
            return Fit("real+syn", c_values, calibrated=calibrated).for_sampler(sampler(fold))
        # Synthetic rows alone weigh as much in all as the real ones did.
        weight = len(fold.train) / (ROWS_PER_CLASS * len(fold.train.classes))
        return Classify("syn", Linear((c_values[0] * weight,)), real=False)

    return replace(linear.condition, measurement=measurement, sampler=sampler)
