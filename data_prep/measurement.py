"""One clip to one outcome, in this process or as a worker for another."""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from data_prep.audio import MAX_CLIP_SECONDS, ClipReader
from data_prep.features import Extractor
from data_prep.utterances import Flaws, Skipped, UnusableAudio, Utterance

DIGEST_BYTES = 16


@dataclass(frozen=True)
class Measurement:
    features: np.ndarray
    audio_digest: bytes
    flaws: Flaws


def measure(
    reader: ClipReader, extractor: Extractor, utterance: Utterance, max_seconds: float = MAX_CLIP_SECONDS
) -> Measurement | Skipped:
    """Returns the clip's features, or why it has none."""
    try:
        rate = extractor.recipe.sample_rate
        samples, flaws = reader.read(utterance.file, utterance.start, utterance.end, rate, max_seconds)
        return Measurement(extractor.measure(samples), hashlib.sha256(samples.data).digest()[:DIGEST_BYTES], flaws)
    except UnusableAudio as problem:
        return Skipped(str(utterance), str(problem))


def serve() -> None:
    """Answers the parent's requests until its pipe closes, which a kill of the parent does too."""
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt), os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # whatever a native library prints must stay out of the answers
        reader = ClipReader()
        while True:
            pickle.dump(measure(reader, *pickle.load(sys.stdin.buffer)), answers)
            answers.flush()
