"""Reads the tables of an experiment, and refuses bad input before any training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

import numpy as np

from ser_gan import demo
from ser_gan.column_choices import NO_CHOICES, ColumnChoices
from ser_gan.errors import InputError, some_of
from ser_gan.evaluation.experiment import Experiment, ExperimentSettings, check_has_donors, check_has_source
from ser_gan.jobs.donors import bundled_like, usable_donors
from ser_gan.samplers.self_labelling import is_own_corpus
from ser_gan.table_files import normalise_label, read_tables
from ser_gan.table_files.renaming import Renaming
from ser_gan.tables import THESIS_EMOTIONS, Table, folds
from ser_gan.tables.donors import with_classes
from ser_gan.tables.pooling import pooled

BUNDLED = "bundled"


@dataclass(frozen=True)
class InputFiles:
    """Names an experiment's files, as the flags of the same names do. With no target, it is the demo."""

    target: Sequence[str | Path] = ()
    target_labels: Sequence[str | Path] = ()
    source: str | Path | None = None
    test: str | Path | None = None
    test_labels: str | Path | None = None
    columns: ColumnChoices = NO_CHOICES
    demo_features: str | None = None
    rename: Mapping[str, str] = field(default_factory=dict)
    borrow: Sequence[str | Path] | None = None  # None takes the bundled donors if they fit, and "bundled" insists

    def __post_init__(self) -> None:
        needs = {"source": "target", "test": "target", "target_labels": "target", "test_labels": "test"}
        for name, needed in needs.items():
            if getattr(self, name) and not getattr(self, needed):
                raise InputError(f"--{name} needs --{needed}.")
        if self.columns != NO_CHOICES and not self.target:
            raise InputError("The flags that name columns need --target.")
        if self.demo_features and self.target:
            raise InputError("--demo_features does not go with --target, whose table has its own features.")
        if self.target_labels and len(self.target_labels) != len(self.target):
            counts = len(self.target), len(self.target_labels)
            raise InputError("--target names {} tables, but --target_labels names {} files.".format(*counts))

    @property
    def paths(self) -> list[str | Path]:
        named = (*self.target, *self.target_labels, self.source, self.test, self.test_labels, *self.donors)
        return [path for path in named if path]

    @property
    def donors(self) -> list[str | Path]:
        return [path for path in self.borrow or () if str(path).lower() not in (BUNDLED, "none")]


def read_experiment(files: InputFiles, settings: ExperimentSettings | None = None) -> Experiment:
    """Returns the experiment on these files. Its settings say whether self-labelling is on."""
    settings, notes = settings or ExperimentSettings(), list[str]()
    files = replace(files, source=None, borrow=()) if settings.real_only else files
    (target, source, test, named), has_chosen_columns = _read(files, notes), files.columns != NO_CHOICES
    experiment = experiment_on(target, source, test, settings, has_chosen_columns)
    is_asked = BUNDLED in (str(path).lower() for path in files.borrow or ())
    takes_bundled = is_asked or (files.borrow is None and not settings.as_thesis)
    bundled = bundled_like(target, demo.donors, has_chosen_columns) if takes_bundled else []
    for donor in named:
        if not with_classes(donor, experiment.emotions):
            raise InputError(
                f"{donor.name}: a donor needs two of the labels {some_of(experiment.emotions, 12)}, and it has "
                f"{some_of(donor.classes, 12) or 'none'}. --rename maps labels."
            )
    offered, own = [*named, *map(Renaming(files.rename).applied_to, bundled)], [each for each in (target, test) if each]
    experiment = replace(experiment, donors=usable_donors(offered, own, experiment.emotions, experiment.notes))
    if is_asked:
        check_has_donors(experiment)
    if files.target and experiment.source and not files.source:
        notes.append("No --source was named, so the bundled LibriSpeech rows are the source.")
    if not (settings.as_thesis or settings.real_only or files.source) and (blank := np.sum(target.labels == "")):
        notes.append(f"{blank:,} rows of the target have no label. To learn from them too, also name it as --source.")
    return replace(experiment, notes=notes + experiment.notes)


def experiment_on(
    target: Table,
    source: Table | None = None,
    test: Table | None = None,
    settings: ExperimentSettings | None = None,
    has_chosen_columns: bool = False,
) -> Experiment:
    """Returns the experiment on tables in memory. With no source, it takes the bundled one if that fits."""
    settings, notes = settings or ExperimentSettings(), list[str]()
    emotions = THESIS_EMOTIONS if settings.as_thesis and set(THESIS_EMOTIONS) <= set(target.classes) else target.classes
    if settings.emotions is not None:
        emotions = tuple(sorted({normalise_label(emotion) for emotion in settings.emotions} - {""}))
    if (kept := len(folds.labelled(target, emotions))) < len(target):
        notes.append(f"Using {kept:,} of the target's {len(target):,} rows: the real ones with these labels.")
    if settings.real_only:
        return Experiment(target, target.take(np.arange(0)), test, emotions, replace(settings, self_label=False), notes)
    if source is None:
        bundled = bundled_like(target, lambda kind: [demo.load("librispeech", kind)], has_chosen_columns)
        source = bundled[0] if bundled else target.take(np.arange(0))
    source = source.matched_to(target)
    if settings.as_thesis or settings.self_label or settings.domain_shift:
        check_has_source(target, source)
    self_label = (
        bool(source) and not settings.as_thesis and _wants_self_labels(target, source, settings.self_label, notes)
    )
    if self_label:
        source = _without_other_labels(source, emotions, notes)
    return Experiment(target, source, test, emotions, replace(settings, self_label=self_label), notes)


def _read(files: InputFiles, notes: list[str]) -> tuple[Table, Table | None, Table | None, list[Table]]:
    """Returns the target, and the source, the test table and the donors where they are named."""
    count, renamed = len(files.target) or 1, Renaming(files.rename)
    is_target = files.source and [Path(files.source).resolve()] == [Path(path).resolve() for path in files.target]
    others = {"source": (None if is_target else files.source, None), "test": (files.test, files.test_labels)}
    named = {role: (path, labels) for role, (path, labels) in others.items() if path}
    wanted = [
        *zip_longest(files.target, files.target_labels),
        *named.values(),
        *((path, None) for path in files.donors),
    ]
    tables, lines = read_tables(wanted, files.columns)
    tables = tables if files.target else [demo.load("crema_d", files.demo_features), *tables]
    notes += lines + renamed.notes_on(tables[0].name, (label for table in tables for label in table.classes))
    tables = [renamed.applied_to(table) for table in tables]
    target = pooled(tables[:count])
    rest = [table.matched_to(target) for table in tables[count:]]
    read = dict(zip(named, rest, strict=False))
    source = target if is_target else read.get("source")  # the target may have joined speakers
    return target, source, read.get("test"), rest[len(named) :]


def _wants_self_labels(target: Table, source: Table, asked: bool | None, notes: list[str]) -> bool:
    own = target.origins is None and is_own_corpus(target, source)
    if wanted := own if asked is None else asked:
        kind = "is the target's own corpus" if own else "is taken to hold the target's emotions"
        notes.append(
            f"Self-labelling is on: the source {kind}. Its surest rows join the target under guessed labels, for "
            "the samplers that use a source, unless they seem to be mostly of one emotion."
        )
        if unnamed := (source.speaker_names == "").sum():
            notes.append(
                f"{unnamed:,} source rows name no speaker. Their guesses are worse, and any by a test speaker flatter "
                "the scores."
            )
    return wanted


def _without_other_labels(source: Table, emotions: tuple[str, ...], notes: list[str]) -> Table:
    """Leaves out the rows that are not worth a guess: those known to be of another emotion, and those made."""
    kept = ~source.is_made
    if source.labels is not None:
        kept &= np.isin(source.labels, ["", *emotions])
    if not kept.any():
        raise InputError(f"{source.name}: all its rows are generated or have other labels, so none can be guessed.")
    if not kept.all():
        notes.append(f"{(~kept).sum():,} source rows are left out, as they are generated or have other labels.")
    return source.take(kept)
