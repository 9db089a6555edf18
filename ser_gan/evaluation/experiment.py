"""The tables and the settings of one experiment, with its folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ser_gan.errors import InputError, some_of
from ser_gan.presets import FAST, Preset
from ser_gan.settings import GanSettings
from ser_gan.tables import Table, folds, splits
from ser_gan.tables.folds import Fold

MOST_NOTED_FOLDS = 5
NO_SOURCE = "the bundled sources have other features (emobase2010 at 16 kHz, and whisper-base)"


@dataclass(frozen=True)
class ExperimentSettings:
    """Says how an experiment trains and tests. Each field has a flag of its name, and None leaves it to the job."""

    preset: Preset = FAST
    lambda_cls: tuple[float, ...] | None = None
    emotions: Sequence[str] | None = None
    repeats: int = 5
    gan_seeds: int = 1
    seed: int = 0
    folds: str | int = "auto"
    self_label: bool | None = None
    domain_shift: float | None = None
    real_only: bool = False  # no flag: no source is read
    as_thesis: bool = False  # no flag: the thesis's four emotions by default, no self-labelling, and means over folds

    @property
    def only_gan(self) -> GanSettings:
        """The GAN's settings, for a job that trains with one lambda."""
        if self.lambda_cls and len(self.lambda_cls) > 1:
            raise InputError("This command takes one value of --lambda_cls.")
        return replace(self.preset.gan, lambda_cls=self.lambda_cls[0]) if self.lambda_cls else self.preset.gan


def check_has_source(target: Table, source: Table) -> None:
    """Refuses work that needs unlabelled rows, where there are none."""
    if not len(source):
        raise InputError(f"{target.name}: {NO_SOURCE}, so name an unlabelled table with --source.")


@dataclass(frozen=True, eq=False)
class Experiment:
    """Holds all that a study or a job works on. `jobs.inputs.read_experiment` makes one from files."""

    target: Table
    source: Table  # with no rows, where there is none
    test: Table | None
    emotions: tuple[str, ...]
    settings: ExperimentSettings = field(default_factory=ExperimentSettings)
    notes: list[str] = field(default_factory=list)  # what the user should know; making folds adds to them
    donors: tuple[Table, ...] = ()  # other corpora's rows of these emotions

    @property
    def offers(self) -> set[str]:
        """What it has for a sampler, beside the target."""
        has = {"source": len(self.source), "donors": len(self.donors), "guesses": self.settings.self_label}
        return {name for name, amount in has.items() if amount}

    @cached_property
    def within(self) -> list[Fold]:
        """The folds of a cross-validation on the target."""
        return self._noted(folds.cross_validation(self.target, self.emotions, self.source, self.settings.folds))

    @cached_property
    def split(self) -> str:
        """Those folds in words."""
        return splits.split(folds.labelled(self.target, self.emotions), self.settings.folds).words

    @cached_property
    def whole(self) -> list[Fold]:
        """One fold that trains on all of the target, and tests on the test corpus if there is one."""
        return self._noted([folds.whole_corpus(self.target, self.emotions, self.source, self.test)])

    @property
    def cross(self) -> list[Fold]:
        """That fold, where it has a test corpus."""
        if self.test is None:
            raise InputError("This command also needs --test, the labelled table of a second corpus.")
        return self.whole

    def _noted(self, made: list[Fold]) -> list[Fold]:
        together = len(made) > 1 and not self.settings.as_thesis
        outcome = "all folds' predictions are scored together" if together else "its UAR is over the other classes"
        lacking = [fold for fold in made if len(fold.test) and fold.untested_classes]
        for fold in lacking[:MOST_NOTED_FOLDS]:
            name = fold.test.name if fold.name == folds.WHOLE_CORPUS else fold.name
            self.notes.append(f"{name} has no test row of {', '.join(fold.untested_classes)}; {outcome}.")
        if more := lacking[MOST_NOTED_FOLDS:]:
            self.notes.append(f"{len(more):,} more folds lack a class.")
        if any(fold.removed_from_source for fold in made):
            counts = some_of((f"{fold.removed_from_source:,}" for fold in made), 10)
            self.notes.append(f"Source rows left out, per fold, for sharing a test row or a speaker's name: {counts}.")
        return [replace(fold, seed=self.settings.seed, donors=self.donors) for fold in made]


def check_has_donors(experiment: Experiment) -> None:
    """Refuses work that needs borrowed rows, where there are none."""
    if not experiment.donors:
        raise InputError(
            f"{experiment.target.name}: there is nothing to borrow. --borrow must name a corpus with its features, two "
            f"of its labels ({some_of(experiment.emotions, 12)}) and other speakers."
        )
