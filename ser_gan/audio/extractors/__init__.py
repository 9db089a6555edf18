"""One module for each kind of feature, with a subclass of `Extractor` that `ser_gan.audio.EXTRACTORS` lists."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np

from ser_gan.audio import FeatureSettings
from ser_gan.audio.spans import UnusableAudio


class Extractor(ABC):
    """Turns clips into rows of features. Each process of a job builds its own, first the one that began the job."""

    feature_names: tuple[str, ...]
    facts: dict[str, str]  # all else that decides the values, such as a library's version or the weights' checksum
    batch_size = 1  # the most clips that `measure` is given at once
    clips_per_worker = 4  # fewer do not repay the start of a process
    worker_bytes = 2e8  # the memory of a process that has built it
    bytes_per_sample = 320  # the peak of memory for a long clip; this is openSMILE's, with emobase2010

    def __init__(self, settings: FeatureSettings) -> None:
        self.settings = settings

    @abstractmethod
    def measure(self, clips: Sequence[np.ndarray]) -> Iterable[np.ndarray | UnusableAudio]:
        """Gives each clip's row, or why it has none. Clips are mono int16 at the settings' rate, shortest first."""
