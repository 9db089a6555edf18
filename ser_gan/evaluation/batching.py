"""Lets several plain functions share each batch of training, so that no worker idles between them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any

from ser_gan.evaluation.conditions import Condition, Outcome, Run


def side_by_side[Result](tasks: Sequence[Callable[[Run], Result]], runner: Run) -> list[Result]:
    """Calls each task with a runner that waits until every other task has asked too, or has returned.

    So all tasks check their input before any training. Only one thread moves at a time, and this one trains.
    """
    paused: SimpleQueue[BaseException | None] = SimpleQueue()
    requests: list[tuple[list[Condition], Future[Any]]] = []
    foreseen: list[Condition] = []
    results: dict[int, Result] = {}

    def ask(conditions: Iterable[Condition], later: Iterable[Condition] = ()) -> Mapping[Condition, Outcome]:
        foreseen.extend(later)
        requests.append((list(conditions), answer := Future[Mapping[Condition, Outcome]]()))
        paused.put(None)
        return answer.result()

    def call(number: int) -> None:
        try:
            results[number] = tasks[number](ask)
            paused.put(None)
        except BaseException as error:
            paused.put(error)

    def wait_for_task() -> None:
        if error := paused.get():
            raise error

    for number in range(len(tasks)):
        Thread(target=call, args=(number,), daemon=True).start()
        wait_for_task()
    while requests:
        batch, requests[:] = list(requests), []
        outcomes = runner([condition for conditions, _ in batch for condition in conditions], foreseen)
        foreseen = []
        for conditions, answer in batch:
            answer.set_result({condition: outcomes[condition] for condition in conditions})
            wait_for_task()
    return [results[number] for number in range(len(tasks))]
