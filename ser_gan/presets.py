"""The presets: `thesis` as published, `short` with its schedules compressed, and `fast`, a small model."""

from dataclasses import asdict, dataclass, replace
from math import ceil
from typing import Any

from ser_gan.errors import InputError
from ser_gan.settings import AutoEncoderSettings, ClassifierSettings, ConditionalGanSettings, GanSettings, Schedule

# What `short` divides each schedule by.
FEWER_EPOCHS, FEWER_PRETRAINING_EPOCHS, FEWER_DECAY_EPOCHS = 10, 100, 5


@dataclass(frozen=True)
class Preset:
    gan: GanSettings
    real: ClassifierSettings  # within a corpus: Table 4.2
    syn: ClassifierSettings
    real_syn: ClassifierSettings
    cross_real: ClassifierSettings  # across corpora: Table 4.4
    cross_syn: ClassifierSettings
    cross_real_syn: ClassifierSettings
    aae: AutoEncoderSettings
    cgan: ConditionalGanSettings

    def flat(self) -> dict[str, Any]:
        """Every setting under the name of its flag."""
        parts = asdict(self).items()
        return {flag_name(part, name): value for part, values in parts for name, value in values.items()}


def flag_name(part: str, name: str) -> str:
    return name if part == "gan" else f"{part}_{name}"


_REAL = ClassifierSettings(epochs=70, batch_size=64, learning_rate=1e-5, hidden=(100, 100), dropout=0.2)
_SYN = ClassifierSettings(epochs=5, batch_size=256, learning_rate=1e-5, hidden=(200, 200), dropout=0.5)
_BOTH = ClassifierSettings(epochs=30, batch_size=256, learning_rate=5e-6, hidden=(1000, 1000), dropout=0.5)

THESIS = Preset(
    gan=GanSettings(),
    real=_REAL,
    syn=_SYN,
    real_syn=_BOTH,
    cross_real=replace(_REAL, hidden=(50, 50)),
    cross_syn=_SYN,
    cross_real_syn=replace(_BOTH, hidden=(200, 200)),
    aae=AutoEncoderSettings(),
    cgan=ConditionalGanSettings(),
)


def compressed[Part: Schedule](settings: Part) -> Part:
    """Returns the same networks and losses on a shorter schedule."""
    changes: dict[str, Any] = {"epochs": ceil(settings.epochs / FEWER_EPOCHS)}
    if isinstance(settings, GanSettings):
        changes["pretrain_epochs"] = ceil(settings.pretrain_epochs / FEWER_PRETRAINING_EPOCHS)
        changes["decay_epochs"] = ceil(settings.decay_epochs / FEWER_DECAY_EPOCHS)
    if isinstance(settings, ClassifierSettings):  # whose rates are so low that only their product with the steps counts
        changes["learning_rate"] = round(settings.learning_rate * settings.epochs / changes["epochs"], 12)
    return replace(settings, **changes)


SHORT = Preset(**{name: compressed(part) for name, part in vars(THESIS).items()})

_SMALL = ClassifierSettings(
    epochs=20,
    steps_per_epoch=15,
    batch_size=64,
    learning_rate=3e-4,
    hidden=(100, 100),
    dropout=0.5,
    synthetic_draws=0,
    balanced=True,
)
_SMALL_BOTH = replace(_SMALL, batch_size=128, real_share=0.5)

FAST = Preset(
    gan=GanSettings(
        epochs=100,
        steps_per_epoch=1,
        batch_size=32,
        learning_rate=2e-3,
        decay_epochs=8,
        generator_updates=1,
        pretrain_epochs=0,
        generator_hidden=(64, 32, 64),
        discriminator_hidden=(64, 64),
        scaling="zscore",
        residual=True,
        recoloured_components=100,
        lambda_mean_std=10,
    ),
    real=_SMALL,
    syn=_SMALL,
    real_syn=_SMALL_BOTH,
    cross_real=_SMALL,
    cross_syn=_SMALL,
    cross_real_syn=_SMALL_BOTH,
    aae=AutoEncoderSettings(
        epochs=40,
        steps_per_epoch=10,
        learning_rate=1e-3,
        hidden=(64, 64),
        discriminator_hidden=(64, 64),
        scaling="zscore",
    ),
    cgan=ConditionalGanSettings(
        epochs=20,
        steps_per_epoch=10,
        generator_learning_rate=1e-4,
        discriminator_learning_rate=1e-3,
        discriminator_hidden=(64, 64),
    ),
)

PRESETS = {"thesis": THESIS, "short": SHORT, "fast": FAST}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f"preset must be one of {', '.join(PRESETS)}, not {name}.")
    return PRESETS[name]
