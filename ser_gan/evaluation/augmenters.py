"""The samplers that `compare` and `fit` try, and the one way in which all of them are judged."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args, get_type_hints

from ser_gan import demo
from ser_gan.classifiers.linear import Linear
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import ROWS_PER_CLASS, Condition, Outcome, SamplerFactory
from ser_gan.evaluation.experiment import Experiment, ExperimentSettings
from ser_gan.evaluation.fitting import Fit
from ser_gan.samplers import SAMPLERS
from ser_gan.samplers.base import Sampler
from ser_gan.tables.folds import VALIDATION_MARK, Fold


def sampler_named(name: str, settings: ExperimentSettings, domain_shift: float | None = None) -> SamplerFactory:
    """Returns a maker of the registered sampler, which gets whichever of the settings it has parameters for.

    A parameter whose type is that of a part of the preset gets that part.
    """
    kind, parts = SAMPLERS[name], (settings.only_gan, settings.preset.aae, settings.preset.cgan)
    hints = get_type_hints(kind.__init__)
    offered: dict[str, Any] = {"domain_shift": domain_shift or 0.0, "self_label": bool(settings.self_label)}
    offered |= {key: part for key, hint in hints.items() for part in parts if type(part) in (hint, *get_args(hint))}

    def made(fold: Fold) -> Sampler:
        tables = {"source": fold.source, "donors": fold.donors}
        return kind(**{key: value for key, value in (offered | tables).items() if key in hints})

    return made


def needs_of(name: str) -> set[str]:
    """Returns what a registered sampler needs of `Experiment.offers`."""
    sampler = SAMPLERS[name]()
    return sampler.get_params().keys() & {"source", "donors"} | set(["guesses"] * getattr(sampler, "self_label", False))


def cyclegan_for(experiment: Experiment) -> str:
    """Returns the name of the CycleGAN that maps donors, unless there are none or the user asked for a source."""
    settings = experiment.settings
    wants_source = settings.domain_shift or settings.self_label or not demo.holds(experiment.source)
    return "borrowed_cyclegan" if experiment.donors and not (experiment.source and wants_source) else "cyclegan"


def real_only(folds: Sequence[Fold], tags: Mapping[str, Any] | None = None) -> Condition:
    """Returns the condition of the model that `fit` saves, on real rows alone."""
    return Condition(folds, Fit("linear"), tags=tags or {}, as_predicted=True)


def chosen_c(linear: Outcome, fold: Fold) -> tuple[float, ...]:
    """Returns the C that real rows chose in a fold or in the one around it, so that no method gets more tuning."""
    names = [each.name for each in linear.condition.folds]
    return tuple(linear.results[names.index(fold.name.partition(VALIDATION_MARK)[0])]["facts/C"].ravel().tolist())


def synthetic_alone(linear: Outcome, sampler: SamplerFactory) -> Condition:
    """Returns the condition in which a sampler's rows replace the real ones, and weigh as much in all."""

    def measurement(fold: Fold) -> Classify:
        weight = len(fold.train) / (ROWS_PER_CLASS * len(fold.train.classes))
        return Classify("syn", Linear((chosen_c(linear, fold)[0] * weight,)), real=False)

    return replace(linear.condition, measurement=measurement, sampler=sampler)
