"""The two presets: `thesis`, exactly as published, and `fast`, the same model in minutes."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from ser_gan.errors import InputError
from ser_gan.settings import AutoEncoderSettings, ClassifierSettings, ConditionalGanSettings, GanSettings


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
        epochs=300,
        steps_per_epoch=1,
        learning_rate=1e-3,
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

PRESETS = {"thesis": THESIS, "fast": FAST}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f"preset must be one of {', '.join(PRESETS)}, not {name}.")
    return PRESETS[name]
