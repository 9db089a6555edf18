"""From audio to rows of features. This module is light enough for a command to import before it parses flags."""

from dataclasses import dataclass, field
from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.runtime.registry import Registry

# emobase2010 is ours. The others are names in opensmile.FeatureSet.
_SMILE_SETS = (
    *("emobase2010", "eGeMAPSv02", "eGeMAPSv01b", "eGeMAPSv01a", "GeMAPSv01b", "GeMAPSv01a"),
    *("ComParE_2016", "emobase", "IS09", "IS10", "IS11", "IS12", "IS13"),
)
WHISPER_SETS = ("whisper-tiny", "whisper-base", "whisper-small")
EXTRACTORS = Registry(
    "ser_gan.audio.extractors",
    dict.fromkeys(_SMILE_SETS, "smile:SmileExtractor") | dict.fromkeys(WHISPER_SETS, "whisper:WhisperExtractor"),
)
_SHORT_NAMES = {"egemaps": "eGeMAPSv02", "gemaps": "GeMAPSv01b", "compare": "ComParE_2016"}
_LOWEST_RATE, _HIGHEST_RATE = 8_000, 48_000


@dataclass(frozen=True)
class FeatureSettings:
    """Names a feature set, in any letter case, and the rate in Hz that audio is resampled to for it."""

    feature_set: str = "emobase2010"
    sample_rate: int = 16_000
    # Where a speech model's weights are, if not in Hugging Face's cache, and the features that a saved model needs.
    weights: str | Path | None = field(default=None, compare=False, repr=False)
    feature_names: tuple[str, ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        known = {name.lower(): name for name in EXTRACTORS} | _SHORT_NAMES
        if self.feature_set.lower() not in known:
            raise InputError(f"Unknown feature set {self.feature_set!r}. Choose from {', '.join(EXTRACTORS)}.")
        object.__setattr__(self, "feature_set", known[self.feature_set.lower()])
        if self.feature_set in WHISPER_SETS and self.sample_rate != FeatureSettings.sample_rate:
            raise InputError(f"{self.feature_set} takes audio at 16,000 Hz only. Leave out --sample_rate.")
        if self.weights is not None:
            if self.feature_set not in WHISPER_SETS:
                raise InputError(f"--weights goes only with Whisper, and the feature set is {self.feature_set}.")
            object.__setattr__(self, "weights", Path(self.weights).expanduser().absolute())  # as workers must find it
        if not _LOWEST_RATE <= self.sample_rate <= _HIGHEST_RATE:
            raise InputError(f"The sample rate {self.sample_rate} is not from {_LOWEST_RATE} to {_HIGHEST_RATE} Hz.")
