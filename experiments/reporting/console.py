"""What a study command prints."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from experiments.reporting.formats import as_text, wrapped
from experiments.reporting.items import Report, Sheet
from experiments.reporting.results import Results

DEMO = "This is the demo on open data, not the thesis's IEMOCAP result."
BEYOND_THE_DEMO = (
    "For that, extract the thesis's corpora (docs/reproducing.md) and add --target=iemocap.parquet "
    "--source=tedlium.parquet"
)


def demo_notice(run: Mapping[str, Any]) -> list[str]:
    """Returns what the demo is not and how to get that, or nothing for a run on other data."""
    return [DEMO, BEYOND_THE_DEMO + " --test=msp_improv.parquet" * ("test" in run["tables"])] if run["demo"] else []


def about(run: Mapping[str, Any]) -> dict[str, str]:
    facts = {
        role.capitalize(): f"{table['name']} ({table['rows']:,} rows, {table['features']:,} features)"
        for role, table in run["tables"].items()
    }
    changed = len(run["thesis_settings"])
    differs = "1 setting differs" if changed == 1 else f"{changed} settings differ"
    preset = f"{run['preset']} ({differs} from the thesis's)" if changed else f"{run['preset']} (as published)"
    return facts | {"Emotions": ", ".join(run["emotions"])} | ({"Preset": preset} if run["settings"] else {})


def opening(run: Mapping[str, Any]) -> str:
    lines = [wrapped(" ".join(demo_notice(run))), *(f"{name + ':':10}{value}" for name, value in about(run).items())]
    return "\n".join(filter(None, [*lines, *map(wrapped, run["notes"])]))


def closing(results: Results, report: Report, folder: Path, *written: str) -> str:
    """Returns the measured sheets, the claims and the remarks, and last the result and where the files are."""
    sheets = [item for item in report.items if isinstance(item, Sheet) and item.for_print and not item.settings]
    blocks = [as_text(sheet) for sheet in sheets if sheet.number != "Claims" and not (sheet.published and sheet.note)]
    claims = [
        wrapped(f"{claim['claim']}: {claim['verdict']}") + "\n" + wrapped(claim["evidence"], "  ")
        for claim in results.run["claims"]
    ]
    lead = report.lead
    command = lead.command and f"To train the recommended model:\n{lead.command}"
    reading = wrapped(" ".join([lead.reading, *demo_notice(results.run)[:1]]))
    last = "\n".join([reading, *written, f"Report: {folder / 'report.html'}"])
    return "\n" + "\n\n".join(filter(None, [*blocks, "\n".join(claims), *map(wrapped, lead.remarks), command, last]))
