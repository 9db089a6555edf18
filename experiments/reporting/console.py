"""What a study command prints."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from experiments.reporting.formats import as_text, wrapped
from experiments.reporting.items import Item, Sheet
from experiments.reporting.results import Results

DEMO_NOTICE = (
    "This is the demo on open data, not the thesis's IEMOCAP result. For that, extract the thesis's corpora "
    "(docs/reproducing.md) and add --target=iemocap.parquet --source=tedlium.parquet"
)


def demo_notice(run: Mapping[str, Any]) -> str:
    return DEMO_NOTICE + (" --test=msp_improv.parquet" if "test" in run["tables"] else "") if run["demo"] else ""


def about(run: Mapping[str, Any]) -> dict[str, str]:
    facts = {
        role.capitalize(): f"{table['name']} ({table['rows']:,} rows, {table['features']:,} features)"
        for role, table in run["tables"].items()
    }
    changed = len(run["thesis_settings"])
    differs = f"{changed} settings differ from the thesis's" if changed else "as published"
    facts["Emotions"] = ", ".join(run["emotions"])
    return facts | {"Preset": f"{run['preset']} ({differs})"} if run["settings"] else facts


def opening(run: Mapping[str, Any]) -> str:
    lines = [wrapped(demo_notice(run)), *(f"{name + ':':10}{value}" for name, value in about(run).items())]
    return "\n".join(filter(None, [*lines, *map(wrapped, run["notes"])]))


def closing(results: Results, items: Sequence[Item], folder: Path) -> str:
    """The measured sheets, the claims, where the files are, and any verdicts."""
    sheets = [item for item in items if isinstance(item, Sheet) and not item.settings and item.number != "Claims"]
    blocks = [as_text(sheet) for sheet in sheets if not sheet.published or not sheet.note]
    claims = [f"{claim['claim']}: {claim['verdict']}\n  {claim['evidence']}" for claim in results.run["claims"]]
    files = f"Results: {folder / 'results.json'}\nReport:  {folder / 'report.html'}"
    demo = "These figures are from the demo data, not from IEMOCAP." if results.run["demo"] else ""
    verdicts = map(wrapped, results.verdicts)
    return "\n" + "\n\n".join(filter(None, [*blocks, "\n".join(claims), demo, files, *verdicts, *results.commands]))
