"""Measures clips on all cores, and returns them in order.

Workers are fresh interpreters on plain pipes. A fork can hang once TensorFlow has run, and the usual process
pools print tracebacks on Ctrl-C or outlive a killed parent.
"""

import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from queue import SimpleQueue

import joblib

from data_prep.audio import MAX_CLIP_SECONDS, TOO_LONG, ClipReader
from data_prep.features import Extractor
from data_prep.measurement import Measurement, measure
from data_prep.utterances import Skipped, Utterance
from ser_gan.errors import InputError
from ser_gan.runtime.memory import FreeMemory

_CLIPS_PER_WORKER = 4  # fewer do not repay the start of a process
_CLIPS_AHEAD = 32  # for each worker, so that one slow clip does not idle the others
_LONG_CLIP_SECONDS = 60
_BYTES_PER_SAMPLE = 320  # openSMILE's peak, measured with emobase2010


def measure_all(
    extractor: Extractor, utterances: Sequence[Utterance], workers: int | None
) -> Generator[Measurement | Skipped, None, None]:
    """One outcome for each utterance. `workers=None` uses every core."""
    count = min(workers or joblib.cpu_count(), len(utterances) // _CLIPS_PER_WORKER)
    if count <= 1:
        with closing(ClipReader()) as reader:
            yield from (measure(reader, extractor, utterance) for utterance in utterances)
        return

    longest_clip_bytes = MAX_CLIP_SECONDS * extractor.recipe.sample_rate * _BYTES_PER_SAMPLE
    room_for_long_clips = threading.Semaphore(max(1, int(FreeMemory.now().shared // longest_clip_bytes)))
    processes = [_Worker() for _ in range(count)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for process in processes:
        idle.put(process)

    def dispatch(utterance: Utterance) -> Measurement | Skipped:
        worker = idle.get()
        try:
            # Only decoding shows a clip's length. The second request goes on from where the first stopped.
            outcome = worker.measure(extractor, utterance, _LONG_CLIP_SECONDS)
            if isinstance(outcome, Skipped) and outcome.reason.startswith(TOO_LONG):
                with room_for_long_clips:
                    return worker.measure(extractor, utterance, MAX_CLIP_SECONDS)
            return outcome
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    pending: deque[Future[Measurement | Skipped]] = deque()
    try:
        for utterance in utterances:
            pending.append(threads.submit(dispatch, utterance))
            if len(pending) > count * _CLIPS_AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for process in processes:
            process.stop()
        threads.shutdown()


class _Worker:
    def __init__(self) -> None:
        program = "import sys; sys.path[:] = sys.argv[1:]; from data_prep.measurement import serve; serve()"
        self._process = subprocess.Popen(
            [sys.executable, "-c", program, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,  # Ctrl-C reaches only the parent, which then stops its workers
        )

    def measure(self, extractor: Extractor, utterance: Utterance, max_seconds: float) -> Measurement | Skipped:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump((extractor, utterance, max_seconds), self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError) as error:
            raise InputError(
                f"{utterance}: its worker died, perhaps for lack of memory. Try fewer --workers."
            ) from error

    def stop(self) -> None:
        with suppress(BrokenPipeError), self._process:  # leaving the block closes the pipes and waits
            self._process.kill()
