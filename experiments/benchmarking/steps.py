"""Times each training step against the baseline at its best settings. The sides take turns, round after round."""

import multiprocessing
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pkgutil import resolve_name
from typing import Any

import joblib
import numpy as np

from experiments.benchmarking.workloads import STEPS, Action, Size, seconds_each
from experiments.cli.tensorflow_start import load_tensorflow
from ser_gan.runtime.quiet import import_tensorflow

ROUNDS = 5
OUR_THREADS, DEFAULT_THREADS = "our threads", "default threads"
Timer = Callable[[float], float]  # from a budget to the seconds of one step
_actions: dict[tuple[Size, str], dict[str, Action]] = {}


def _call(place: str, *arguments: Any) -> Any:
    return resolve_name(f"{__package__}.{place}")(*arguments)


def _start(side: str, threads: str) -> None:
    if threads == DEFAULT_THREADS:
        import_tensorflow()
    else:
        load_tensorflow(joblib.cpu_count())
    if side == "plain":  # the graph optimiser has nothing to improve in our steps, but it has in these
        import_tensorflow().config.optimizer.set_experimental_options({"disable_meta_optimizer": False})


@contextmanager
def process(side: str, threads: str = OUR_THREADS) -> Iterator[Callable[..., Any]]:
    """Yields a caller of "module:function" in a new process, since TensorFlow's threads are set once in each."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start, (side, threads)) as pool:
        yield lambda place, *arguments: pool.submit(_call, place, *arguments).result()


def timed(side: str, size: Size, step: str, variant: str, budget: float) -> float:
    """Returns a step's seconds. Its process keeps the models of one step between rounds."""
    if (size, step) not in _actions:
        _actions.clear()
    if is_new := variant not in (kept := _actions.setdefault((size, step), {})):
        kept[variant] = _call(f"{side}:action", size, step, variant)
    return seconds_each(kept[variant], budget, 2 if is_new else 0)


def in_turns(timers: Mapping[str, Timer], budget: float) -> dict[str, Any]:
    """Returns each side's median seconds, and the least and the most that it was of ours in one round."""
    rounds = np.array([[timer(budget / ROUNDS) for timer in timers.values()] for _ in range(ROUNDS)])
    seconds = dict(zip(timers, rounds.T, strict=True))
    spreads = {side: [min(each / seconds["ours"]), max(each / seconds["ours"])] for side, each in seconds.items()}
    return {side: float(np.median(each)) for side, each in seconds.items()} | {"spreads": spreads}


def measure(size: Size, budget: float, with_bfloat16: bool = False) -> dict[str, dict[str, Any]]:
    """Returns each step's times. "plain" is the best of four settings, and "tape" the best with our threads."""
    times = {}
    with process("ours") as ours, process("plain") as alike, process("plain", DEFAULT_THREADS) as default:
        for step in STEPS:
            tried = {
                (threads, variant): partial(call, "steps:timed", "plain", size, step, variant)
                for threads, call in ((OUR_THREADS, alike), (DEFAULT_THREADS, default))
                for variant in ("XLA", "no XLA")
            }
            probes = {settings: timer(budget / 4) for settings, timer in tried.items()}
            ranked = sorted(probes, key=probes.__getitem__)
            variants = {"ours": "float32"} | ({} if step == "generation" else {"limit": "limit"})
            variants |= {"bfloat16": "bfloat16"} if with_bfloat16 and step == "iteration" else {}
            timers = {name: partial(ours, "steps:timed", "ours", size, step, each) for name, each in variants.items()}
            timers |= {"plain": tried[ranked[0]], "tape": tried[next(key for key in ranked if OUR_THREADS in key)]}
            times[step] = in_turns(timers, budget) | {"best_settings": ", ".join(ranked[0])}
    return times
