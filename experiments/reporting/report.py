"""Writes a run's report: one self-contained page, and each sheet and figure as files of its own."""

import base64
import html
import io
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import jinja2

from experiments.reporting import console, formats, latex, plots
from experiments.reporting.cells import Spelling
from experiments.reporting.items import Plot, Report, Sheet
from experiments.reporting.results import Results
from ser_gan.runtime.archives import AnyPath, as_damage
from ser_gan.runtime.files import atomic_path

DPI = 130
WRITERS = {"md": formats.as_markdown, "csv": formats.as_csv, "tex": latex.as_latex}


def _signed(part: str) -> str:
    return html.escape(part).replace("-", "&minus;")


HTML = Spelling(
    html.escape, lambda part: f"<span>{_signed(part)}</span>", lambda part: f'<i data-blank="{_signed(part)}"></i>'
)


def write(results: Results, folder: AnyPath, report_of: Callable[[Results], Report]) -> Report:
    """Draws everything and then writes it, so that damaged results leave an earlier report as it was."""
    with as_damage(results.unverified) if results.unverified else nullcontext():
        report = report_of(results)
        files = _files(results, report)
    for name, content in files.items():
        with atomic_path(Path(folder, name)) as path:
            path.write_bytes(content)
    return report


def _files(results: Results, report: Report) -> dict[str, bytes]:
    files, pictures = {}, {}
    for item in report.items:
        if isinstance(item, Sheet):
            for ending, as_format in WRITERS.items():
                if item.for_print or ending == "csv":
                    files[f"tables/{item.file_name}.{ending}"] = as_format(item).encode()
        elif isinstance(item, Plot):
            for ending in ("png", "pdf"):
                plots.save(item.figure, drawn := io.BytesIO(), format=ending, dpi=DPI)
                files[f"figures/{item.file_name}.{ending}"] = drawn.getvalue()
                item.figure.set_layout_engine("none")  # laying out is the slow part, and once is enough
            pictures[item.number] = base64.b64encode(files[f"figures/{item.file_name}.png"]).decode()
    template = jinja2.Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"), autoescape=True)
    run = results.run
    page = template.render(
        run=run,
        about=console.about(run),
        demo=console.demo_notice(run),
        report=report,
        pictures=pictures,
        spelling=HTML,
    )
    return files | {"report.html": page.encode()}
