"""The shape of a study, and how several are run together.

A study module has two functions. `measure(setup)` is a generator: it yields lists of arms, finds their
results filled in when it is resumed, and returns `Findings`. `report(results)` turns what was saved into
sheets and figures.
"""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from experiments.reporting.results import Results, Row
from experiments.studies import claims
from ser_gan.evaluation.conditions import Arm
from ser_gan.evaluation.runner import Runner
from ser_gan.runtime.archives import Arrays, prefixed, under


@dataclass
class Findings:
    scored: list[Arm] = field(default_factory=list)  # each becomes a row of results.json
    facts: dict[str, Any] = field(default_factory=dict)
    arrays: Arrays = field(default_factory=dict)


Study = Generator[list[Arm], None, Findings]


def row(study: str, arm: Arm) -> Row:
    score = arm.score()
    repeats, facts = score.repeats, [under("facts", result) for result in arm.results]
    return {
        "study": study,
        **arm.labels,
        "uar_mean": repeats.mean(),
        "uar_std": repeats.std(),
        "uar_repeats": repeats,
        "uar_folds": score.uars,
        "confusion": score.confusion,
        **{name: [fold[name] for fold in facts] for name in facts[0]},
    }


def together(studies: Sequence[Study]) -> Generator[list[Arm], None, list[Findings]]:
    """Yields what all the studies are waiting for as one batch, until each has returned."""
    found: dict[int, Findings] = {}
    while len(found) < len(studies):
        waiting = []
        for number, study in enumerate(studies):
            try:
                waiting += [] if number in found else next(study)
            except StopIteration as finished:
                found[number] = finished.value
        if waiting:
            yield waiting
    return [found[number] for number in range(len(studies))]


def conduct(run: dict[str, Any], studies: Mapping[str, Study], runner: Runner, start: Callable[[], None]) -> Results:
    """`start` is called once every study has accepted the tables, before any training."""
    batches = together(list(studies.values()))
    arms = next(batches)
    start()
    try:
        while True:
            runner.run(arms)
            arms = next(batches)
    except StopIteration as finished:
        found: dict[str, Findings] = dict(zip(studies, finished.value, strict=True))
    facts = {name: found[name].facts for name in studies}
    arrays = {key: array for name in studies for key, array in prefixed(name, found[name].arrays).items()}
    scored = {name: found[name].scored for name in studies}
    rows = [row(name, arm) for name, arms in scored.items() for arm in arms]
    return Results(run | {"claims": claims.judge(scored, facts)}, rows, facts, arrays)
