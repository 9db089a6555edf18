"""Every augmenter against the best method that uses real rows alone."""

from collections.abc import Generator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from experiments.cli import flags
from experiments.cli.inputs import Setup
from experiments.studies.comparison_report import report
from experiments.studies.conditions import fold_facts, real_arms
from experiments.studies.study import Findings, Study, together
from experiments.studies.verdict import Outcome, verdict
from ser_gan.classifiers import VALIDATION_FOLDS, Svm
from ser_gan.classifiers.metrics import Gain
from ser_gan.errors import InputError
from ser_gan.evaluation import augmenters
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Arm, find_arm
from ser_gan.evaluation.descriptions import Novelty
from ser_gan.tables.folds import FOLDS, Fold, validation_folds, with_fewer_labels

__all__ = ["measure", "report"]

SVM_C_VALUES = (0.3, 1.0, 3.0, 10.0, 30.0)
SHIFT_ACROSS_CORPORA = 1.0
COPY_DISTANCE = 0.1  # as a share of the distance at which an unseen real row lies


def _sizes() -> list[int | None]:
    typed = {size.strip().lower() for size in flags.given("labelled_per_class")}
    if not typed or not all(size == "all" or (size.isdecimal() and int(size) >= 2) for size in typed):
        raise InputError("--labelled_per_class takes whole numbers from 2 up, and `all`.")
    return [*sorted({int(size) for size in typed - {"all"}}), *[None] * ("all" in typed)]


def _methods(setup: Setup, shift: float) -> list[str]:
    known = list(augmenters.factories(setup))
    typed = {name.strip().lower() for name in flags.given("methods", known)}
    if unknown := typed - set(known):
        raise InputError(f"--methods has no {min(unknown)}. Choose from {', '.join(known)}.")
    typed |= {"cyclegan", "self_training", *["mean_shift"] * bool(shift)}  # the closing sentence needs them
    return [name for name in known if name in typed]


def _real_only(setup: Setup, folds: Sequence[Fold], tags: dict[str, Any]) -> list[Arm]:
    real, control, _ = real_arms(setup, setup.test is not None)
    linear = augmenters.real_only(folds, tags)
    measurements = (real.measurement, control.measurement, linear.measurement, Classify("svm", Svm(SVM_C_VALUES)))
    return [replace(linear, measurement=measurement) for measurement in measurements]


def _best_of(arms: Sequence[Arm], validated: Sequence[Sequence[Arm]], repeats: int) -> Arm:
    """On each fold, the method that did best on that fold's validation speakers."""
    linear = [arm.labels["condition"] for arm in arms].index("linear")
    chosen = [int(np.argmax([arm.score().mean for arm in rivals])) if rivals else linear for rivals in validated]
    results = [
        {name: np.resize(arms[n].results[at][name], (repeats, len(fold.test))) for name in ("by_itself", "by_training")}
        | {"facts/chosen": np.array(arms[n].labels["condition"])}
        for at, (n, fold) in enumerate(zip(chosen, arms[0].folds, strict=True))
    ]
    return replace(arms[0], tags=arms[0].tags | {"condition": "best real-only"}, results=results)


def _novelty(arm: Arm) -> dict[str, float]:
    ratios = np.concatenate([result["synthetic"] / np.median(result["test"]) for result in arm.results])
    return {"distance": float(np.median(ratios)), "copies": 100 * float((ratios < COPY_DISTANCE).mean())}


def _folds(setup: Setup, size: int | None) -> list[Fold]:
    """Which rows get a label moves a gain by several points, so a test corpus gets as many draws as folds would."""
    folds = setup.within if setup.test is None else setup.cross
    if size and setup.test is not None:
        folds = [replace(folds[0], name=f"draw{number + 1}") for number in range(FOLDS)]
    return [with_fewer_labels(fold, size, setup.seed) if size else fold for fold in folds]


def _at_size(setup: Setup, size: int | None, methods: list[str], shift: float) -> Generator[list[Arm], None, Findings]:
    folds = _folds(setup, size)
    tags = augmenters.AS_PREDICTED | {"labelled_per_class": size}
    real = _real_only(setup, folds, tags)
    once = copy(setup)
    once.repeats = 1
    inner = (validation_folds(fold, VALIDATION_FOLDS) for fold in folds)
    validated = [_real_only(once, parts, tags) if parts else [] for parts in inner]
    yield [*real, *(arm for arms in validated for arm in arms)]

    best, linear = _best_of(real, validated, setup.repeats), find_arm(real, condition="linear")
    samplers = augmenters.factories(setup)
    shiftable = [name for name in methods if shift and "domain_shift" in samplers[name](folds[0]).get_params()]
    variants = [(name, 0.0) for name in methods] + [(name, shift) for name in shiftable]
    synthetic = [
        augmenters.augmented(
            linear,
            augmenters.factories(setup, moved)[name],
            with_real,
            {
                "sampler": name,
                "domain_shift": moved,
                "lambda_cls": setup.only_gan.lambda_cls if name == "cyclegan" else None,
            },
            setup.gan_seeds,
        )
        for name, moved in variants
        for with_real in (True, False)
    ]
    novelty = [replace(arm, measurement=Novelty(), seeds=1) for arm in synthetic[::2]]
    yield synthetic + novelty

    scored = []
    for scaling in ("by_training", "by_itself"):
        reference, *others = (replace(a, tags=a.tags | {"test_scaling": scaling}) for a in (best, *real, *synthetic))
        for arm in others:
            arm.tags["gain"] = vars(arm.score().gain_over(reference.score()))
            if arm.sampler:
                arm.tags["gain_over_linear"] = vars(arm.score().gain_over(others[real.index(linear)].score()))
        scored += [reference, *others]
    return Findings(scored, {"novelty": [arm.tags | _novelty(arm) for arm in novelty]})


def measure(setup: Setup) -> Study:
    shift = flags.given("domain_shift", 0.0 if setup.test is None or setup.self_label else SHIFT_ACROSS_CORPORA)
    sizes, methods = _sizes(), _methods(setup, shift)
    found = yield from together([_at_size(setup, size, methods, shift) for size in sizes])

    largest = [arm for arm in found[-1].scored if arm.tags.items() >= augmenters.AS_PREDICTED.items()]
    gains = {
        (arm.tags["sampler"], arm.tags["domain_shift"]): arm for arm in largest if arm.labels["condition"] == "real+syn"
    }
    outcomes = {
        key: Outcome(Gain(**arm.tags["gain"]), Gain(**arm.tags["gain_over_linear"])) for key, arm in gains.items()
    }
    without_gan = ("mean_shift", shift) if shift else ("self_training", 0.0) if setup.self_label else None
    gans_share = without_gan and gains["cyclegan", shift].score().gain_over(gains[without_gan].score())
    facts = {
        "split": setup.split if setup.test is None else None,
        "folds": fold_facts(_folds(setup, None)),
        "sizes": sizes,
        "domain_shift": shift,
        "novelty": found[-1].facts["novelty"],
        "verdict": verdict(outcomes, sizes[-1], shift, gans_share),
    }
    return Findings([arm for findings in found for arm in findings.scored], facts)
