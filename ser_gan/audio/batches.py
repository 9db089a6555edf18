"""Decodes and measures spans in batches, on all cores."""

import hashlib
import uuid
import weakref
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import joblib
import numpy as np

from ser_gan.audio import FeatureSettings
from ser_gan.audio.extractors import Extractor
from ser_gan.audio.spans import MAX_CLIP_SECONDS, Flaws, Span, TooLong, UnusableAudio
from ser_gan.errors import InputError
from ser_gan.runtime.memory import FreeMemory
from ser_gan.runtime.workers import worker_pool

_LONG_CLIP_SECONDS = 60
_IDLE_SECONDS = 5  # after which a worker ends, and frees its extractor and its open file


class Row(NamedTuple):
    """Holds one clip's features, with a hash of its samples and its flaws."""

    features: np.ndarray
    audio_digest: bytes
    flaws: Flaws


def measure_in_batches(
    spans: Sequence[Span], to_do: Sequence[int], extractor: Extractor, workers: int | None
) -> Generator[tuple[int, Row | UnusableAudio]]:
    """Yields each position in `to_do` with its span's outcome, in any order. `workers=None` uses every core."""
    # In this order each worker passes through a file once, however its spans are listed.
    file_numbers = {file: number for number, file in enumerate(dict.fromkeys(span.file for span in spans))}
    to_do = sorted(to_do, key=lambda at: (file_numbers[spans[at].file], spans[at].start or 0))
    batches = [to_do[at : at + extractor.batch_size] for at in range(0, len(to_do), extractor.batch_size)]
    free = FreeMemory.now().shared
    cores = min(joblib.cpu_count(), int(free // extractor.worker_bytes))
    jobs = max(1, min(workers or cores, len(to_do) // extractor.clips_per_worker))
    longest_clip_bytes = MAX_CLIP_SECONDS * extractor.settings.sample_rate * extractor.bytes_per_sample
    room = max(1, int(free // longest_clip_bytes))

    # Only decoding shows a clip's length. Long ones get a second pass, each alone and as many as fit in memory.
    long_clips: list[Sequence[int]] = []
    measurer = _Measurer(extractor)
    for queue, seconds, at_once in ((batches, _LONG_CLIP_SECONDS, 2 * jobs), (long_clips, MAX_CLIP_SECONDS, room)):
        pool = worker_pool(jobs if queue else 1, pre_dispatch=min(at_once, 2 * jobs), idle_worker_timeout=_IDLE_SECONDS)
        # A worker may have been started in another directory.
        sent = ([replace(spans[at], file=spans[at].file.absolute()) for at in batch] for batch in queue)
        tasks = (joblib.delayed(measurer)(batch, seconds) for batch in sent)
        with closing(measurer.reader), closing(pool.results(tasks)) as results:
            for batch in queue:
                try:
                    outcomes = next(results)
                except BrokenExecutor as error:
                    raise InputError(
                        f"{spans[batch[0]]}: its worker died, or that of a clip soon after it, perhaps for lack of "
                        "memory. Try fewer --workers."
                    ) from error
                for at, outcome in zip(batch, outcomes, strict=True):
                    if isinstance(outcome, TooLong) and queue is batches:
                        long_clips.append([at])
                    else:
                        yield at, outcome
            next(results, None)  # joblib kills its workers if it is not read to the end


class _Measurer:
    """Measures a job's batches. Each worker keeps one, with its extractor and its place in a file, for the job."""

    def __init__(self, extractor: Extractor) -> None:
        from ser_gan.audio.decoding.clips import ClipReader

        self.reader, self._extractor, self._job = ClipReader(), extractor, uuid.uuid4().hex
        weakref.finalize(self, self.reader.close)  # in a worker too, and before Python clears its modules at exit

    def __reduce__(self) -> tuple[Callable[..., _Measurer], tuple[object, ...]]:
        return _this_workers_measurer, (type(self._extractor), self._extractor.settings, self._job)

    def __call__(self, spans: Sequence[Span], max_seconds: float) -> list[Row | UnusableAudio]:
        outcomes: dict[int, Row | UnusableAudio] = {}
        clips = {}
        for at, span in enumerate(spans):
            try:
                clips[at] = self._clip(span, max_seconds)
            except UnusableAudio as problem:
                outcomes[at] = type(problem)(str(problem))  # its traceback would keep the decoded sound
        order = sorted(clips, key=lambda at: len(clips[at].samples))
        rows = self._extractor.measure([clips[at].samples for at in order]) if order else ()
        for at, row in zip(order, rows, strict=True):
            if isinstance(row, UnusableAudio):
                outcomes[at] = row
            elif np.isfinite(features := row.astype(np.float32)).all():
                outcomes[at] = Row(features, hashlib.sha256(clips[at].samples.data).digest(), clips[at].flaws)
            else:
                outcomes[at] = UnusableAudio("gives features that are not finite")
        return [outcomes[at] for at in range(len(spans))]

    def _clip(self, span: Span, max_seconds: float) -> Any:
        rate = self._extractor.settings.sample_rate
        clip = self.reader.read(span.file, span.start, span.end, rate, max_seconds)
        if not span.copy:
            return clip
        from ser_gan.audio.perturbing import perturbed

        return clip._replace(samples=perturbed(clip.samples, rate, span.copy.seed, span.copy.number))


@lru_cache(maxsize=1)
def _this_workers_measurer(kind: type[Extractor], settings: FeatureSettings, job: str) -> _Measurer:
    return _Measurer(kind(settings))
