"""A recipe is one way to train a model that `fit` can save. `fit` follows one, and `compare` ranks them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ser_gan.errors import InputError
from ser_gan.evaluation.augmenters import chosen_c, needs_of, sampler_named
from ser_gan.evaluation.choosing import NO_SAMPLER, FitBest
from ser_gan.evaluation.conditions import Condition, Outcome
from ser_gan.evaluation.experiment import Experiment, check_has_donors, check_has_source
from ser_gan.evaluation.fitting import Fit
from ser_gan.evaluation.trials import Measurement
from ser_gan.samplers import SAMPLERS
from ser_gan.tables.folds import Fold


@dataclass(frozen=True)
class Recipe:
    """Says what a model learns from, beside the user's labelled rows."""

    sampler: str | None = None  # a registered name, "none", or None to choose among those that need no network
    borrows: bool = True
    copies: bool = True
    domain_shift: float = 0.0

    @property
    def has_networks(self) -> bool:
        return self.sampler in SAMPLERS and SAMPLERS[str(self.sampler)].has_networks

    def candidates(self, experiment: Experiment) -> list[str]:
        """Returns the samplers that it chooses among. Borrowed rows are not one, as they need no clear gain."""
        light = (name for name in SAMPLERS if self.sampler is None and not SAMPLERS[name].has_networks)
        return [name for name in light if needs_of(name) <= experiment.offers - {"donors"}]

    def check(self, experiment: Experiment) -> None:
        """Refuses a sampler that is unknown, or needs what the experiment lacks."""
        if self.sampler not in (None, NO_SAMPLER, *SAMPLERS):
            raise InputError(f"There is no sampler {self.sampler!r}. Choose from {', '.join([*SAMPLERS, NO_SAMPLER])}.")
        needs = needs_of(str(self.sampler)) if self.sampler in SAMPLERS else set()
        if "source" in needs:
            check_has_source(experiment.target, experiment.source)
        if "donors" in needs:
            check_has_donors(experiment)
        if needs - experiment.offers:
            raise InputError(f"{self.sampler} needs --self_label, and a --source with the target's emotions.")

    def condition(
        self, experiment: Experiment, folds: Sequence[Fold], name: str, linear: Outcome | None = None
    ) -> Condition:
        """Returns its training on each fold. Given `linear`, it takes that one's C, and need not be fit to save."""
        names = [str(self.sampler)] if self.sampler in SAMPLERS else self.candidates(experiment)
        makers = [sampler_named(each, experiment.settings, self.domain_shift) for each in names]
        forced = makers.pop() if self.sampler in SAMPLERS else None

        def measurement(fold: Fold) -> Measurement:
            c_values = chosen_c(linear, fold) if linear else None
            if linear and not (makers or self.borrows or self.copies):
                return Fit(name, c_values).for_sampler(forced and forced(fold))
            return FitBest([make(fold) for make in makers], name, self.borrows, self.copies, c_values)

        return Condition(folds, measurement, forced, as_predicted=True)


REAL_ROWS = Recipe(NO_SAMPLER, borrows=False, copies=False)
