"""What can be set, with its valid range. The defaults are the thesis's; each field is also a flag."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from ser_gan.errors import InputError

SCALINGS = ("minmax", "zscore")
THESIS_SYNTHETIC_ROWS = 371_892  # four emotions of each of TED-LIUM's 92,973 segments


def setting(
    default: Any, meaning: str, least: float = 0, below: float = math.inf, choices: tuple[str, ...] = ()
) -> Any:
    return field(default=default, metadata={"meaning": meaning, "least": least, "below": below, "choices": choices})


@dataclass(frozen=True)
class Settings:
    """Checks every value on construction."""

    def __post_init__(self) -> None:
        for spec in fields(self):
            value, rule = getattr(self, spec.name), spec.metadata
            if rule["choices"]:
                if value not in rule["choices"]:
                    raise InputError(f"{spec.name} must be one of {', '.join(rule['choices'])}, not {value}.")
                continue
            numbers = tuple(value) if isinstance(spec.default, tuple) else (value,)
            for number in numbers:
                if not rule["least"] <= number < rule["below"]:
                    upper = f" and below {rule['below']:g}" if math.isfinite(rule["below"]) else ""
                    raise InputError(f"{spec.name} must be at least {rule['least']:g}{upper}, not {number:g}.")
                if isinstance(spec.default, int | tuple) and number != int(number):
                    raise InputError(f"{spec.name} must be a whole number, not {number:g}.")
            # One type per field, so that 2 and 2.0 name the same stored work.
            kind: Any = type(spec.default)
            object.__setattr__(self, spec.name, kind(value))


@dataclass(frozen=True)
class Schedule(Settings):
    epochs: int = setting(1, "Number of epochs", least=1)
    steps_per_epoch: int = setting(0, "Steps in an epoch; 0 means one pass over the rows")
    batch_size: int = setting(64, "Rows in a batch", least=1)

    def epoch_steps(self, rows: int) -> int:
        return self.steps_per_epoch or max(1, rows // self.batch_size)

    def steps(self, rows: int) -> int:
        return self.epochs * self.epoch_steps(rows)


@dataclass(frozen=True)
class GanSettings(Schedule):
    """The CycleGAN: Table 4.1 and section 4.2. An epoch passes over the smallest emotion."""

    epochs: int = setting(2000, "Number of epochs", least=1)
    learning_rate: float = setting(2e-4, "Initial learning rate")
    decay: float = setting(0.8, "Factor on the learning rate at each decay")
    decay_epochs: int = setting(50, "Epochs between decays", least=1)
    pretrain_epochs: int = setting(10_000, "Epochs of pre-training on the cycle loss")
    pretrain_learning_rate: float = setting(2e-4, "Learning rate of pre-training")
    generator_hidden: tuple[int, ...] = setting((1000, 500, 1000), "Hidden layers of a generator", least=1)
    discriminator_hidden: tuple[int, ...] = setting((1000, 1000), "Hidden layers of a discriminator", least=1)
    domain_hidden: tuple[int, ...] = setting((100, 100), "Hidden layers of the domain classifier", least=1)
    generator_dropout: float = setting(0.2, "Dropout of the generators", below=1)
    discriminator_dropout: float = setting(0.2, "Dropout of the discriminators", below=1)
    domain_dropout: float = setting(0.5, "Dropout of the domain classifier", below=1)
    generator_updates: int = setting(2, "Generator updates per discriminator update", least=1)
    label_smoothing: float = setting(0.1, "Real rows are labelled 1 minus this; fake rows 0", below=1)
    lambda_adv: float = setting(1.0, "Weight of the adversarial loss")
    lambda_cyc: float = setting(5.0, "Weight of the cycle loss")
    lambda_cls: float = setting(2.0, "Weight of the classification loss")
    lambda_mean_std: float = setting(0.0, "Weight of the mean-std loss")
    cycle_norm: str = setting("l2", "Norm of the cycle loss", choices=("l2", "l1"))
    scaling: str = setting("minmax", "Scaling of each corpus for generation", choices=SCALINGS)
    residual: bool = setting(False, "Generators add to their input, starting at the shift between the means")
    recoloured_components: int = setting(0, "Principal components of the source that are replaced by the target's")
    discriminator_moves_generator: bool = setting(
        False, "The discriminator update also moves G_i, as in the authors' released program"
    )
    precision: str = setting("float32", "Type of the matrix products", choices=("float32", "bfloat16"))

    def learning_rate_at(self, epoch: int) -> float:
        return self.learning_rate * self.decay ** (epoch // self.decay_epochs)

    def pretrain_steps(self, rows: int) -> int:
        return self.pretrain_epochs * self.epoch_steps(rows)

    def for_pretraining(self) -> GanSettings:
        """Only the settings that affect pre-training. No lambda does, so all lambdas share it."""
        names = (
            *("batch_size", "steps_per_epoch", "pretrain_epochs", "pretrain_learning_rate", "precision"),
            *("generator_hidden", "generator_dropout", "cycle_norm", "scaling", "residual", "recoloured_components"),
        )
        return GanSettings(**{name: getattr(self, name) for name in names})


@dataclass(frozen=True)
class ClassifierSettings(Schedule):
    """An emotion classifier: a column of Table 4.2 or 4.4."""

    learning_rate: float = setting(1e-5, "Learning rate")
    hidden: tuple[int, ...] = setting((100, 100), "Hidden layers", least=1)
    dropout: float = setting(0.2, "Dropout", below=1)
    synthetic_draws: int = setting(THESIS_SYNTHETIC_ROWS, "Least draws in a pass over the synthetic rows")
    real_share: float = setting(0.0, "Share of real rows beside synthetic ones; 0 just appends them", below=1)
    balanced: bool = setting(False, "Draw every class of real rows equally often")


@dataclass(frozen=True)
class AutoEncoderSettings(Schedule):
    """Sahu's adversarial auto-encoder: section 2.2.1 and the poster."""

    epochs: int = setting(500, "Number of epochs", least=1)
    batch_size: int = setting(128, "Rows in a batch", least=1)
    learning_rate: float = setting(1e-4, "Learning rate")
    hidden: tuple[int, ...] = setting((1000, 1000), "Hidden layers of the encoder", least=1)
    discriminator_hidden: tuple[int, ...] = setting((1000, 1000), "Hidden layers of the discriminator", least=1)
    reconstruction_dropout: float = setting(0.5, "Dropout in the reconstruction update", below=1)
    dropout: float = setting(0.2, "Dropout in the adversarial updates", below=1)
    encoder_updates: int = setting(10, "Updates of the encoder alone per batch", least=1)
    rows_per_class: int = setting(100, "Synthetic rows per class", least=1)
    scaling: str = setting("minmax", "Scaling of the features", choices=SCALINGS)


@dataclass(frozen=True)
class ConditionalGanSettings(Schedule):
    """Sahu's conditional GAN: section 2.2.2. Its generator has the shape of the auto-encoder's decoder."""

    epochs: int = setting(100, "Number of epochs", least=1)
    batch_size: int = setting(128, "Rows in a batch", least=1)
    generator_learning_rate: float = setting(1e-3, "Learning rate of the generator")
    discriminator_learning_rate: float = setting(1e-4, "Learning rate of the discriminator")
    discriminator_hidden: tuple[int, ...] = setting((1000, 1000), "Hidden layers of the discriminator", least=1)
    dropout: float = setting(0.2, "Dropout", below=1)
    generator_updates: int = setting(5, "Generator updates per discriminator update", least=1)


def shown(value: Any) -> str:
    """Returns a setting as it is typed on the command line."""
    if isinstance(value, tuple | list):
        return ",".join(map(shown, value))
    return f"{value:g}" if isinstance(value, float) else str(value).lower() if isinstance(value, bool) else str(value)
