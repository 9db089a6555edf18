"""What decides a clip's feature values. Light enough for a command to import before it parses flags."""

from dataclasses import dataclass

from ser_gan.errors import InputError

# emobase2010 is ours. The others are names in opensmile.FeatureSet.
FEATURE_SETS = (
    *("emobase2010", "eGeMAPSv02", "eGeMAPSv01b", "eGeMAPSv01a", "GeMAPSv01b", "GeMAPSv01a"),
    *("ComParE_2016", "emobase", "IS09", "IS10", "IS11", "IS12", "IS13"),
)
_SHORT_NAMES = {"egemaps": "eGeMAPSv02", "gemaps": "GeMAPSv01b", "compare": "ComParE_2016"}
MIN_SAMPLE_RATE, MAX_SAMPLE_RATE = 8_000, 48_000


@dataclass(frozen=True)
class Recipe:
    feature_set: str = "emobase2010"
    sample_rate: int = 16_000

    def __post_init__(self) -> None:
        known = {name.lower(): name for name in FEATURE_SETS} | _SHORT_NAMES
        if self.feature_set.lower() not in known:
            raise InputError(f"Unknown feature set {self.feature_set!r}. Choose from {', '.join(FEATURE_SETS)}.")
        object.__setattr__(self, "feature_set", known[self.feature_set.lower()])
        if not MIN_SAMPLE_RATE <= self.sample_rate <= MAX_SAMPLE_RATE:
            raise InputError(
                f"The sample rate {self.sample_rate} is not from {MIN_SAMPLE_RATE} to {MAX_SAMPLE_RATE} Hz."
            )
