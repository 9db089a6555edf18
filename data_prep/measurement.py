"""One clip to one outcome, in this process or as a worker for another."""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from data_prep.audio import UnusableAudio, read_clip
from data_prep.features import Extractor
from data_prep.utterances import Skipped, Utterance

DIGEST_BYTES = 16


@dataclass(frozen=True)
class Measurement:
    features: np.ndarray
    audio_digest: bytes


def measure(extractor: Extractor, utterance: Utterance) -> Measurement | Skipped:
    try:
        samples = read_clip(utterance.file, utterance.start, utterance.end, extractor.recipe.sample_rate)
        return Measurement(extractor.measure(samples), hashlib.sha256(samples.data).digest()[:DIGEST_BYTES])
    except UnusableAudio as problem:
        return Skipped(str(utterance), str(problem))


def serve() -> None:
    """Answers the parent's requests until its pipe closes, which a kill of the parent does too."""
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt), os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # whatever a native library prints must stay out of the answers
        while True:
            pickle.dump(measure(*pickle.load(sys.stdin.buffer)), answers)
            answers.flush()
