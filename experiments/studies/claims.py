"""The fixed rules by which a study judges one of the thesis's claims on this run."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from experiments.reporting.results import Results
from ser_gan.evaluation.conditions import Outcome

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "undecided"
UAR_RULE = "Holds if each paired 95% interval lies above 0; does not hold if one lies below 0."
Claim = dict[str, str]


def featured_lambda(lambdas: Iterable[float]) -> float:
    """Returns the thesis's choice, 2, or else the nearest value that was run."""
    return min(lambdas, key=lambda value: abs(value - 2))


def judged(text: str, holds: bool | np.bool, fails: bool | np.bool, evidence: str, rule: str) -> Claim:
    """Returns a claim as results.json holds it."""
    verdict = HOLDS if holds else FAILS if fails else UNDECIDED
    return {"claim": text, "verdict": verdict, "evidence": evidence, "rule": rule}


def verdicts_on(results: Results, *words: str) -> list[str]:
    """Returns the verdict of each claim whose text has all these words."""
    return [claim["verdict"] for claim in results.run["claims"] if all(each in claim["claim"] for each in words)]


def beats(text: str, outcome: Outcome, rivals: Mapping[str, Outcome]) -> Claim:
    """Judges the claim that an outcome's UAR is above each rival's."""
    gains = {name: outcome.score.gain_over(rival.score) for name, rival in rivals.items()}
    evidence = "; ".join(f"{gain} over {name}" for name, gain in gains.items())
    holds, fails = all(gain.low > 0 for gain in gains.values()), any(gain.high < 0 for gain in gains.values())
    return judged(text, holds, fails, evidence, UAR_RULE)


def mean_gaps(cells: Mapping[str, np.ndarray], names: Iterable[str]) -> str:
    """Lists the named sets' mean Eq. 4.1, as evidence."""
    return ", ".join(f"{name} {cells[name][:, 0].mean():.3g}" for name in names)


def closer(text: str, gaps: Mapping[str, np.ndarray], near: Sequence[str], far: Sequence[str]) -> Claim:
    """Judges the claim that each `near` set lies closer to the target than each `far` one."""
    margins = np.array([gaps[b][:, 0] - gaps[a][:, 0] for a in near for b in far])
    rule = "Holds if mean Eq. 4.1 is lower for every emotion; does not hold if some comparison has it lower for none."
    return judged(text, (margins > 0).all(), (margins <= 0).all(axis=1).any(), mean_gaps(gaps, [*near, *far]), rule)
