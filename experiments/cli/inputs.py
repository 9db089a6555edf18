"""Turns flags into tables and settings, refusing bad input before any training."""

import shutil
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from data_prep.cli import column_flags
from data_prep.recipe import Recipe
from experiments.cli import flags, sources
from ser_gan import demo
from ser_gan.column_choices import NO_CHOICES
from ser_gan.errors import InputError
from ser_gan.presets import Preset, preset_named
from ser_gan.settings import GanSettings
from ser_gan.table_files import normalise_label, read_tables
from ser_gan.tables import THESIS_EMOTIONS, Table, folds
from ser_gan.tables.folds import Fold
from ser_gan.tables.pooling import pooled


@dataclass
class Setup:
    """All that a study needs to know."""

    target: Table
    source: Table
    test: Table | None
    emotions: tuple[str, ...]
    preset_name: str
    preset: Preset
    lambdas: tuple[float, ...] | None = None  # None leaves the choice to each study
    repeats: int = 5
    gan_seeds: int = 1
    seed: int = 0
    split_by: str = "auto"
    self_label: bool = False
    is_demo: bool = False
    may_pool: bool = False  # as in `Score`; the thesis's commands always take the mean over folds
    notes: list[str] = field(default_factory=list)  # what the user should know about this run

    @cached_property
    def within(self) -> list[Fold]:
        return self._noted(folds.cross_validation(self.target, self.emotions, self.source, self.split_by))

    @cached_property
    def split(self) -> str:
        kind = folds.split_kind(folds.labelled(self.target, self.emotions), self.split_by)
        return {
            "sessions": f"leave one session out ({len(self.within)} folds)",
            "speakers": f"{len(self.within)} folds of whole speakers",
            "rows": f"{len(self.within)} row-wise folds, which are NOT speaker-independent",
        }[kind]

    @cached_property
    def whole(self) -> list[Fold]:
        """All of the target, with the test corpus if there is one."""
        return self._noted([folds.whole_corpus(self.target, self.emotions, self.source, self.test)])

    @property
    def cross(self) -> list[Fold]:
        if self.test is None:
            raise InputError("This command also needs --test, the labelled table of a second corpus.")
        return self.whole

    @property
    def only_gan(self) -> GanSettings:
        """The GAN's settings, for a command that trains with one lambda."""
        if self.lambdas and len(self.lambdas) > 1:
            raise InputError("This command takes one value of --lambda_cls.")
        return replace(self.preset.gan, lambda_cls=self.lambdas[0]) if self.lambdas else self.preset.gan

    def _noted(self, made: list[Fold]) -> list[Fold]:
        together = self.may_pool and len(made) > 1
        for fold in made:
            name = fold.test.name if fold.name == folds.WHOLE_CORPUS else fold.name
            if len(fold.test) and fold.untested_classes:
                missing = ", ".join(fold.untested_classes)
                outcome = (
                    "all folds' predictions are scored together" if together else "its UAR is over the other classes"
                )
                self.notes.append(f"{name} has no test row of {missing}; {outcome}.")
        if any(fold.removed_from_source for fold in made):
            counts = ", ".join(f"{fold.removed_from_source:,}" for fold in made)
            self.notes.append(f"Source rows left out, per fold, for sharing a test row or a speaker's name: {counts}.")
        return made


def read_setup(thesis_command: bool, wants_test: bool = False) -> Setup:
    """The thesis's commands default to its four emotions, and to its settings on named tables."""
    targets = paths_of("target")
    preset_name = flags.given("preset", "thesis" if thesis_command and targets else "fast")
    notes: list[str] = []
    preset = preset_named(preset_name)
    if thesis_command:  # the thesis defines syn_0 to syn_3 by Eq. 3.4 alone
        preset = replace(preset, gan=replace(preset.gan, lambda_mean_std=0))
    preset = _for_this_hardware(flags.with_overrides(preset), notes)
    lambdas = _lambdas(preset)
    for flag, needed in {
        "source": "target",
        "test": "target",
        "target_labels": "target",
        "test_labels": "test",
    }.items():
        if flags.given(flag) is not None and not flags.given(needed):
            raise InputError(f"--{flag} needs --{needed}.")

    target, named_source, test = _read_tables(notes)
    if wants_test and not targets:
        test = demo.load("emodb")
    emotions = _emotions(target, thesis_command)
    kept = folds.labelled(target, emotions)
    if len(kept) < len(target):
        notes.append(f"Using {len(kept):,} of the target's {len(target):,} rows: the real ones with these labels.")
    source = named_source or sources.bundled_source(target, notes if targets else [])
    self_label = not thesis_command and sources.wants_self_labels(target, source, notes)
    return Setup(
        target=target,
        source=sources.without_other_labels(source, emotions, notes) if self_label else source,
        test=test,
        emotions=emotions,
        preset_name=preset_name,
        preset=preset,
        lambdas=lambdas,
        repeats=flags.given("repeats", 1),
        gan_seeds=flags.given("gan_seeds", 1),
        seed=flags.given("seed"),
        split_by=flags.given("folds", "auto"),
        self_label=self_label,
        is_demo=not targets,
        may_pool=not thesis_command,
        notes=notes,
    )


def declared_recipe(name: str, feature_set: str | None, sample_rate: int | None) -> Recipe | None:
    """How features were measured: as recorded, or as declared by flags. None where that is unknown."""
    recorded = Recipe(feature_set, sample_rate) if feature_set and sample_rate else None
    typed = flags.given("feature_set"), flags.given("sample_rate")
    if typed == (None, None):
        return recorded
    if None in typed:
        raise InputError("--feature_set and --sample_rate go together.")
    if recorded and recorded != Recipe(*typed):
        raise InputError(f"{name}: it records {feature_set} at {sample_rate} Hz, which the flags contradict.")
    return Recipe(*typed)


def input_paths() -> list[Path]:
    return [path for flag in ("target", "target_labels", "source") for path in paths_of(flag)]


def paths_of(flag: str) -> list[Path]:
    """A flag may be repeated or hold a list. A file with a comma in its name is taken whole."""
    values = flags.given(flag, [])
    values = [values] if isinstance(values, str) else values
    names = (name for value in values for name in ([value] if Path(value).expanduser().exists() else value.split(",")))
    return [Path(name).expanduser() for name in names]


def _read_tables(notes: list[str]) -> tuple[Table, Table | None, Table | None]:
    """The target, and the source and the test table where they are named."""
    targets, labels_files, choices = paths_of("target"), paths_of("target_labels"), column_flags.choices()
    if not targets:
        if choices != NO_CHOICES:
            raise InputError("The flags that name columns need --target.")
        return demo.load("crema_d"), None, None
    if labels_files and len(labels_files) != len(targets):
        raise InputError(f"--target names {len(targets)} tables, but --target_labels names {len(labels_files)} files.")
    source, test = flags.path("source"), flags.path("test")
    is_target = source is not None and [source.resolve()] == [path.resolve() for path in targets]
    others = {"source": (None if is_target else source, None), "test": (test, flags.path("test_labels"))}
    named = {role: (path, labels) for role, (path, labels) in others.items() if path}
    tables, lines = read_tables([*zip_longest(targets, labels_files), *named.values()], choices)
    notes += lines
    target = pooled(tables[: len(targets)])
    read = {role: table.matched_to(target) for role, table in zip(named, tables[len(targets) :], strict=True)}
    return target, target if is_target else read.get("source"), read.get("test")  # the target may have joined speakers


def _emotions(target: Table, thesis_command: bool) -> tuple[str, ...]:
    if (typed := flags.given("emotions")) is not None:
        return tuple(sorted({normalise_label(emotion) for emotion in typed} - {""}))
    return THESIS_EMOTIONS if thesis_command and set(THESIS_EMOTIONS) <= set(target.classes) else target.classes


def _lambdas(preset: Preset) -> tuple[float, ...] | None:
    values = flags.numbers("lambda_cls", float)
    return values and tuple(sorted({replace(preset.gan, lambda_cls=value).lambda_cls for value in values}))


def has_bfloat16() -> bool:
    processor = Path("/proc/cpuinfo")
    return bool(shutil.which("nvidia-smi")) or (processor.exists() and "bf16" in processor.read_text())


def _for_this_hardware(preset: Preset, notes: list[str]) -> Preset:
    if preset.gan.precision == "float32" or has_bfloat16():
        return preset
    notes.append("This processor has no bfloat16 instructions, so the run is in float32, which is faster on it.")
    return replace(preset, gan=replace(preset.gan, precision="float32"))
