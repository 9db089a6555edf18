"""The sheets and the figures of `compare`."""

from collections import Counter
from typing import Any

from experiments.reporting import plots
from experiments.reporting.items import Item, Plot, Sheet
from experiments.reporting.results import Results, Row
from experiments.studies import uar_tables
from experiments.studies.verdict import amount
from ser_gan.evaluation.intervals import Gain

BEST = "best real-only"
METHOD = (
    "Test rows are scaled by the training rows, as `predict` does. Gains are paired against the best real-only "
    "method, which each fold or draw chooses on its validation speakers ({chosen}), with 95% intervals from a "
    "bootstrap over test speakers. Every augmenter feeds linear, so the gain over linear is what its rows add."
)


def _name(row: Row) -> str:
    shifted = f", domain shift {row['domain_shift']:g}" if row.get("domain_shift") else ""
    return (row["sampler"] or row["condition"]) + shifted


def _gain(row: Row, name: str = "gain") -> list[float]:
    """JSON holds an unbounded end as null."""
    ends = {"points": 0.0, "low": float("-inf"), "high": float("inf")}
    return [default if row[name][end] is None else row[name][end] for end, default in ends.items()]


def _cells(row: Row) -> list[str]:
    gains = (str(Gain(*_gain(row, name))) if name in row else "-" for name in ("gain", "gain_over_linear"))
    return [f"{row['uar_mean']:.2f}", *gains]


def _rows(results: Results, size: int | None, scaling: str = "by_training", **tags: Any) -> list[Row]:
    return results.select(labelled_per_class=size, test_scaling=scaling, **tags)


def _ranked(rows: list[Row]) -> list[Row]:
    """Puts the methods that add rows after the real-only ones, the best first."""
    return sorted(rows, key=lambda row: (1, -row["uar_mean"]) if row["sampler"] else (0, 0))


def _sheet(results: Results, size: int | None, where: str) -> Sheet:
    rows, (best,) = _ranked(_rows(results, size)), _rows(results, size, condition=BEST)
    alone = {
        _name(row): f"{row['uar_mean']:.2f} ({row['uar_mean'] / (best['uar_mean'] or 1):.2f})"
        for row in rows
        if row["condition"] == "syn"
    }
    self_scaled = {_name(row): row for row in _rows(results, size, "by_itself") if row["condition"] != "syn"}
    cells = [[_name(row), *_cells(row), alone.get(_name(row), "-")] for row in rows if row["condition"] != "syn"]
    for row in (self_scaled[BEST], *[row for row in self_scaled.values() if row["sampler"] == "cyclegan"][-1:]):
        cells.append([f"{_name(row)}; test set scaled by itself", *_cells(row), "-"])
    choices: list[str] = best["chosen"]
    chosen = ", ".join(f"{name} in {count}" for name, count in Counter(choices).most_common())
    draws = (
        f", over {len(choices)} draws of them"
        if size and len(choices) > len(results.facts["comparison"]["folds"])
        else ""
    )
    header = ["Method", "UAR (%)", "Gain over the best", "Gain over linear", "Syn. alone (share of best)"]
    return Sheet(
        f"Comparison {size or 'all'}",
        f"{where}, with {amount(size)}{draws}",
        header,
        cells,
        METHOD.format(chosen=chosen),
    )


def report(results: Results) -> list[Item]:
    facts, target = results.facts["comparison"], results.run["tables"]["target"]["name"]
    where = f"Within {target}, {facts['split']}" if facts["split"] else f"Training {uar_tables.across(results)}"
    sizes = facts["sizes"]
    gains = {
        amount(size): {"linear, real rows alone": _gain(_rows(results, size, condition="linear")[0])}
        | {_name(row): _gain(row) for row in _ranked(_rows(results, size, condition="real+syn"))}
        for size in sizes
    }
    items: list[Item] = [_sheet(results, size, where) for size in sizes]
    items.append(
        Plot(
            "Forest plot",
            "Gain of Real + Syn., with 95% intervals",
            plots.forest(gains, "UAR points over the best real-only method"),
        )
    )
    if len(sizes) > 1:
        ours = {"sampler": "cyclegan", "domain_shift": facts["domain_shift"]}
        lines: dict[str, Any] = {
            BEST: {"condition": BEST},
            "Real + Syn.": {"condition": "real+syn", **ours},
            "Syn.": {"condition": "syn", **ours},
            "linear": {"condition": "linear"},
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
    novelty = [[_name(row), f"{row['distance']:.2f}", f"{row['copies']:.1f}"] for row in facts["novelty"]]
    note = (
        "The median distance from a synthetic row to its nearest training row, where unseen real rows lie at 1. "
        "A copy lies nearer than 0.1."
    )
    return [*items, Sheet("Copies", "Are synthetic rows new?", ["Method", "Distance", "Copies (%)"], novelty, note)]
