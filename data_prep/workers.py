"""Measures clips on all cores, and returns them in order."""

import hashlib
import os
import signal
import threading
import time
import warnings
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import joblib
import numpy as np
from joblib.externals.loky.process_executor import TerminatedWorkerError

from data_prep.audio import UnusableAudio, read_clip
from data_prep.features import Extractor
from data_prep.utterances import Skipped, Utterance
from ser_gan.errors import InputError

DIGEST_BYTES = 16
_CLIPS_PER_WORKER = 8  # fewer do not repay the start of a process


@dataclass(frozen=True)
class Measurement:
    features: np.ndarray
    audio_digest: bytes


def measure_all(
    extractor: Extractor, utterances: Sequence[Utterance], workers: int | None
) -> Generator[Measurement | Skipped, None, None]:
    """One outcome for each utterance. `workers=None` uses every core."""
    workers = max(1, min(workers or joblib.cpu_count(), len(utterances) // _CLIPS_PER_WORKER))
    # loky starts fresh interpreters. A fork of a process that has used TensorFlow can hang.
    parallel = joblib.Parallel(workers, backend="loky", return_as="generator", pre_dispatch="4*n_jobs")
    parent, folder = os.getpid(), Path.cwd()
    outcomes = parallel(joblib.delayed(_measure)(extractor, each, folder, parent) for each in utterances)
    try:
        for outcome in outcomes:  # noqa: UP028, as `yield from` would close it before the filter below
            yield outcome
    except TerminatedWorkerError as error:
        raise InputError("A worker was killed, perhaps for lack of memory. Try fewer --workers.") from error
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of cancelled work
            outcomes.close()


def _measure(extractor: Extractor, utterance: Utterance, folder: Path, parent: int) -> Measurement | Skipped:
    if os.getpid() != parent:
        _follow(parent)
    try:
        # Workers are reused, and may have started in another folder.
        file = folder / utterance.file
        samples = read_clip(file, utterance.start, utterance.end, extractor.recipe.sample_rate)
        digest = hashlib.sha256(samples.data).digest()[:DIGEST_BYTES]
        return Measurement(extractor.measure(samples), digest)
    except UnusableAudio as problem:
        is_whole_file = utterance.start is None and utterance.end is None
        return Skipped(
            str(utterance.file) if is_whole_file else f"{utterance.file} ({utterance.id})", str(problem)
        )


@cache
def _follow(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends this worker if the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
