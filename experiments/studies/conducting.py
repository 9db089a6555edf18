"""Runs studies by name, and turns what they found into results and into a report."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

from experiments.reporting.items import Item, Report, Sheet
from experiments.reporting.results import Results, Row
from ser_gan.evaluation.batching import side_by_side
from ser_gan.evaluation.conditions import Outcome, Run
from ser_gan.evaluation.experiment import Experiment
from ser_gan.runtime.archives import Arrays, prefixed, under
from ser_gan.settings import GanSettings, shown

MAIN_STUDY = "within"  # which leads a report of several


@dataclass(frozen=True)
class StudyResults:
    """Holds what one study found. Each scored outcome becomes a row of results.json."""

    scored: list[Outcome] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    arrays: Arrays = field(default_factory=dict)


def _study(name: str) -> ModuleType:
    return import_module(f"{__package__}.{name}")


def _row(study: str, outcome: Outcome) -> Row:
    score, facts = outcome.score, [under("facts", result) for result in outcome.results]
    return {
        "study": study,
        **outcome.condition.labels,
        **({"test_scaling": outcome.test_scaling} if outcome.test_scaling else {}),
        **{name: vars(gain) for name, gain in outcome.gains.items()},
        "uar_mean": score.mean,
        "uar_std": score.repeats.std(),
        "uar_repeats": score.repeats,
        "uar_folds": score.uars,
        "confusion": score.confusion,
        **{name: [fold[name] for fold in facts] for name in facts[0]},
    }


def conduct(
    experiment: Experiment, runner: Run, studies: Mapping[str, Mapping[str, Any]], run: dict[str, Any]
) -> Results:
    """Runs the named studies, each with its options. `run` describes the data and the settings."""
    tasks = [partial(_study(name).measure, experiment, **options) for name, options in studies.items()]
    return results_of(dict(zip(studies, side_by_side(tasks, runner), strict=True)), run)


def results_of(found: Mapping[str, StudyResults], run: dict[str, Any]) -> Results:
    """Joins what the named studies found, and judges their claims."""
    claims = [claim for name in found if hasattr(_study(name), "claims") for claim in _study(name).claims(found)]
    return Results(
        run | {"claims": claims},
        [_row(name, outcome) for name in found for outcome in found[name].scored],
        {name: found[name].facts for name in found},
        {key: array for name in found for key, array in prefixed(name, found[name].arrays).items()},
    )


def report_of(results: Results) -> Report:
    """Returns the sheets and figures of each study of a run, with its claims and its settings."""
    settings, thesis = results.run["settings"], results.run["thesis_settings"]
    items: list[Item] = []
    if rows := [[spec.name, shown(settings[spec.name])] for spec in fields(GanSettings) if spec.name in settings]:
        note = "Adam and leaky ReLU throughout. Networks are as wide as the features at their inputs."
        title = "Pre-training and GAN settings of this run"
        items.append(Sheet("Table 4.1", title, ["Setting", "Value"], rows, note, settings=True))
    for study in results.facts:
        items += _study(study).report(results)
    if rows := [[name, shown(settings[name]), shown(value)] for name, value in thesis.items()]:
        title = "Where this run's settings differ from the thesis's"
        items.append(Sheet("Settings", title, ["Setting", "This run", "Thesis"], rows, settings=True))
    if claims := results.run["claims"]:
        note = (
            "Gains are in UAR points, with 95% intervals from a bootstrap over test speakers. The intervals do not "
            "cover the GAN's seed, which matters most across corpora; --gan_seeds averages over it."
        )
        header, rows = [name.capitalize() for name in claims[0]], [list(claim.values()) for claim in claims]
        items.insert(0, Sheet("Claims", "The thesis's claims on this run", header, rows, note))
    first, *others = results.facts
    main = _study(MAIN_STUDY if others else first)
    title = "The thesis's experiments" if others else main.TITLE
    return Report(f"{title}: {results.corpus()}", main.lead(results), items)
