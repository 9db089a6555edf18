"""The sheets and the figures of `compare`."""

import re
from collections import Counter
from math import inf
from typing import Any

from experiments.reporting import plain_names, plots
from experiments.reporting.cells import NO_NUMBER, Cell, Named, number, with_another, with_interval
from experiments.reporting.items import Item, Lead, Plot, Sheet
from experiments.reporting.results import Results, Row
from experiments.studies import uar_tables
from experiments.studies.verdict import amount

TITLE, BEST, DEFAULT = "What helps", "best real-only", "default of fit"
METHOD = (
    "UAR is the mean of the classes' recalls, and gains are in its points, with paired 95% intervals from a bootstrap "
    "over test speakers. Each fold or draw chooses the best classifier on its validation speakers ({chosen}). All "
    "added rows feed logistic regression, so the gain over that is what they add. The last column is their UAR "
    "without real rows, with its share of the best. Test rows are scaled by the training rows, as a saved model "
    "scales them, or where marked *, by their own statistics."
)


def _name(row: Row) -> Named:
    key = row["sampler"] or row["condition"]
    name, shifted = plain_names.method(key), plain_names.shifted(row.get("domain_shift"))
    added = plain_names.capitalised(name) if key == DEFAULT else f"With {name}"
    mark, remark = ("*", "; test set scaled by itself") if row["test_scaling"] == "by_itself" else ("", "")
    return Named((added if row["sampler"] else f"Real rows: {name}") + shifted + mark, key + shifted + remark)


def _gain(row: Row, name: str = "gain") -> tuple[float, float, float]:
    """JSON holds an unbounded end as null."""
    points, low, high = (row[name][end] for end in ("points", "low", "high"))
    return points or 0.0, -inf if low is None else low, inf if high is None else high


def _cells(row: Row) -> list[Cell]:
    names = ("gain", "gain_over_linear")
    gains = (with_interval(*_gain(row, name), "+.2f") if name in row else NO_NUMBER for name in names)
    return [number(row["uar_mean"]), *gains]


def _rows(results: Results, size: int | None, scaling: str = "by_training", **tags: Any) -> list[Row]:
    return results.select(labelled_per_class=size, test_scaling=scaling, **tags)


def _ranked(rows: list[Row]) -> list[Row]:
    """Puts the methods that add rows after the real-only ones, the best first."""
    return sorted(rows, key=lambda row: (1, -row["uar_mean"]) if row["sampler"] else (0, 0))


def _sheet(results: Results, size: int | None, where: str) -> Sheet:
    rows, (best,) = _ranked(_rows(results, size)), _rows(results, size, condition=BEST)
    alone = {
        _name(row): with_another(row["uar_mean"], row["uar_mean"] / (best["uar_mean"] or 1), "share of the best")
        for row in rows
        if row["condition"] == "syn"
    }
    self_scaled = [row for row in _rows(results, size, "by_itself") if row["condition"] != "syn"]
    cells = [[_name(row), *_cells(row), alone.get(_name(row), NO_NUMBER)] for row in rows if row["condition"] != "syn"]
    for key in (BEST, "cyclegan"):
        for row in [row for row in self_scaled if (row["sampler"] or row["condition"]) == key][-1:]:
            cells.append([_name(row), *_cells(row), NO_NUMBER])
    choices: list[str] = best["chosen"]
    chosen = ", ".join(f"{plain_names.method(name)} in {count}" for name, count in Counter(choices).most_common())
    draws = (
        f", over {len(choices)} draws of them"
        if size and len(choices) > len(results.facts["comparison"]["folds"])
        else ""
    )
    header = ["Method", "UAR (%)", "Gain over the best classifier", "Gain over logistic regression", "Added rows alone"]
    return Sheet(
        f"Comparison {size or 'all'}",
        f"Each method {where}, with {amount(size)}{draws}",
        header,
        cells,
        METHOD.format(chosen=chosen),
    )


def lead(results: Results) -> Lead:
    facts = results.facts["comparison"]
    advice = facts.get("recommendation", {})  # results of 0.2.0 and earlier have only the verdict
    first, *others = filter(None, [advice.get("text"), facts["verdict"]])
    reading, *rest = re.split(r"(?<=\.) (?=[A-Z])", first, maxsplit=1)
    numbers = [f"Comparison {facts['sizes'][-1] or 'all'}", "Forest plot"]
    return Lead(reading, numbers, [*others, *rest], advice.get("command"))


def report(results: Results) -> list[Item]:
    facts, target = results.facts["comparison"], results.corpus()
    where = f"within {target}, {facts['split']}" if facts["split"] else uar_tables.across(results)
    sizes = facts["sizes"]
    gains = {
        amount(size): {
            str(_name(row)): _gain(row)
            for row in _rows(results, size, condition="linear") + _ranked(_rows(results, size, condition="real+syn"))
        }
        for size in sizes
    }
    items: list[Item] = [_sheet(results, size, where) for size in sizes]
    items.append(
        Plot(
            "Forest plot",
            "What each method gains, with 95% intervals",
            plots.forest(gains, "UAR points over the best classifier on real rows"),
        )
    )
    if len(sizes) > 1:
        ours = {"sampler": "cyclegan", "domain_shift": facts["domain_shift"]}
        lines: dict[str, Any] = {
            "Real rows: best classifier": {"condition": BEST},
            "With CycleGAN": {"condition": "real+syn", **ours},
            "CycleGAN's rows alone": {"condition": "syn", **ours},
            "Real rows: logistic regression": {"condition": "linear"},
        }
        curves: dict[str, Any] = {
            name: (
                [str(size or "all") for size in sizes],
                [_rows(results, size, **tags)[0]["uar_mean"] for size in sizes],
            )
            for name, tags in lines.items()
            if results.select(**tags)
        }
        figure = plots.curves({"": curves}, "Labelled rows per class", "UAR (%)")
        items.append(Plot("Learning curve", "UAR against the number of labels", figure))
    novelty: list[list[Cell]] = [
        [_name(row), number(row["distance"]), number(row["copies"], ".1f")] for row in facts["novelty"]
    ]
    note = (
        "The median distance from a synthetic row to its nearest training row, where unseen real rows lie at 1. "
        "A copy lies nearer than 0.1."
    )
    return [
        *items,
        Sheet("Copies", "How new the synthetic rows are", ["Method", "Distance", "Copies (%)"], novelty, note),
    ]
