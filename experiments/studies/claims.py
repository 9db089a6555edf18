"""The thesis's claims, each judged on this run by a fixed rule."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ser_gan.evaluation.conditions import Arm, find_arm

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "undecided"
UAR_RULE = "Holds if each paired 95% interval lies above 0; does not hold if one lies below 0."
Claim = dict[str, str]


def featured_lambda(lambdas: Iterable[float]) -> float:
    """The thesis's choice, 2, or else the nearest value that was run."""
    return min(lambdas, key=lambda value: abs(value - 2))


def _claim(text: str, holds: bool | np.bool, fails: bool | np.bool, evidence: str, rule: str) -> Claim:
    verdict = HOLDS if holds else FAILS if fails else UNDECIDED
    return {"claim": text, "verdict": verdict, "evidence": evidence, "rule": rule}


def beats(text: str, arm: Arm, rivals: Mapping[str, Arm]) -> Claim:
    gains = {name: arm.score().gain_over(rival.score()) for name, rival in rivals.items()}
    evidence = "; ".join(f"{gain} over {name}" for name, gain in gains.items())
    holds, fails = all(gain.low > 0 for gain in gains.values()), any(gain.high < 0 for gain in gains.values())
    return _claim(text, holds, fails, evidence, UAR_RULE)


def _means(cells: Mapping[str, np.ndarray], names: Iterable[str]) -> str:
    return ", ".join(f"{name} {cells[name][:, 0].mean():.3g}" for name in names)


def _closer(text: str, gaps: Mapping[str, np.ndarray], near: Sequence[str], far: Sequence[str]) -> Claim:
    margins = np.array([gaps[b][:, 0] - gaps[a][:, 0] for a in near for b in far])
    rule = "Holds if mean Eq. 4.1 is lower for every emotion; does not hold if some comparison has it lower for none."
    return _claim(text, (margins > 0).all(), (margins <= 0).all(axis=1).any(), _means(gaps, [*near, *far]), rule)


def _transfer(facts: Mapping[str, Any]) -> Iterator[Claim]:
    source, *synthetic = facts["to_target"]
    yield _closer("Transfer narrows the gap to the target", facts["to_target"], synthetic, [source])
    if len(synthetic) > 1:
        means = np.array([facts["between_emotions"][name][:, 0].mean() for name in synthetic])
        yield _claim(
            "Separability grows with lambda_cls",
            (np.diff(means) > 0).all(),
            means[-1] <= means[0],
            _means(facts["between_emotions"], synthetic),
            "Holds if mean Eq. 4.1 between emotions rises at each step; does not hold if it ends no higher.",
        )


def _augmentation(scope: str, arms: Sequence[Arm], baselines: Sequence[Arm]) -> Iterator[Claim]:
    lambdas = sorted({arm.labels["lambda_cls"] for arm in arms} - {None})
    chosen = featured_lambda(lambdas)
    where = f"{'within the corpus' if scope == 'within' else 'across corpora'} (lambda_cls {chosen:g})"
    syn, both = (find_arm(arms, condition=name, lambda_cls=chosen) for name in ("syn", "real+syn"))
    if baselines:
        sahu = find_arm(baselines, scope=scope, condition="syn")
        yield beats(f"Syn. beats Sahu's synthetic data {where}", syn, {"the conditional GAN": sahu})
    yield beats(f"Real + Syn. beats Real {where}", both, {"Real": find_arm(arms, condition="real")})
    rivals = {name: find_arm(arms, condition=name) for name in ("control", "linear")}
    yield beats(f"Real + Syn. beats control and linear {where}", both, rivals)
    if scope == "cross" and len(lambdas) > 1 and chosen == 2:
        rivals = {f"lambda_cls {v:g}": find_arm(arms, condition="real+syn", lambda_cls=v) for v in lambdas if v != 2}
        yield beats("lambda_cls 2 is best across corpora", both, rivals)


def _selection(arms: Sequence[Arm], facts: Mapping[str, Any]) -> Iterator[Claim]:
    chosen = featured_lambda(arm.labels["lambda_cls"] for arm in arms)
    few, every = facts["named_count"], facts["counts"][-1]
    selected, whole = (
        find_arm(arms, condition="real+syn", lambda_cls=chosen, ranking="overlap", features=n) for n in (few, every)
    )
    text = f"Selection helps Real + Syn. (n = {few}, fixed beforehand from the thesis's best)"
    yield beats(text, selected, {"all features": whole})


def judge(scored: Mapping[str, Sequence[Arm]], facts: Mapping[str, Any]) -> list[Claim]:
    """The claims that the studies of this run bear on."""
    claims: list[Claim] = []
    if "transfer" in facts:
        claims += _transfer(facts["transfer"])
    for scope in ("within", "cross"):
        if scope in scored:
            claims += _augmentation(scope, scored[scope], scored.get("baselines", ()))
    if "selection" in scored:
        claims += _selection(scored["selection"], facts["selection"])
    if balance := facts.get("balance"):
        similar = balance["similar"]
        claims.append(
            _closer(f"{similar} is closest to the target", balance["to_target"], [similar], balance["compared"])
        )
    return claims
