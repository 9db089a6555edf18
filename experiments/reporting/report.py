"""Writes a run's report: one self-contained page, and each sheet and figure as files of its own."""

import base64
import io
from contextlib import nullcontext
from dataclasses import fields
from importlib import import_module
from pathlib import Path

import jinja2

from experiments.cli.flags import shown
from experiments.reporting import console, formats, plots
from experiments.reporting.items import Item, Plot, Sheet
from experiments.reporting.results import Results
from ser_gan.runtime.archives import AnyPath, as_damage
from ser_gan.runtime.files import atomic_path
from ser_gan.settings import GanSettings

DPI = 130
WRITERS = {"md": formats.as_markdown, "csv": formats.as_csv, "tex": formats.as_latex}


def items_of(results: Results) -> list[Item]:
    settings, thesis = results.run["settings"], results.run["thesis_settings"]
    items: list[Item] = []
    if rows := [[spec.name, shown(settings[spec.name])] for spec in fields(GanSettings) if spec.name in settings]:
        note = "Adam and leaky ReLU throughout. Networks are as wide as the features at their inputs."
        title = "Pre-training and GAN settings of this run"
        items.append(Sheet("Table 4.1", title, ["Setting", "Value"], rows, note, settings=True))
    for study in results.facts:
        items += import_module(f"experiments.studies.{study}").report(results)
    if rows := [[name, shown(settings[name]), shown(value)] for name, value in thesis.items()]:
        title = "Where this run's settings differ from the thesis's"
        items.append(Sheet("Settings", title, ["Setting", "This run", "Thesis"], rows, settings=True))
    if claims := results.run["claims"]:
        note = (
            "Gains are in UAR points, with 95% intervals from a bootstrap over test speakers. The intervals do not "
            "cover the GAN's seed, which matters most across corpora; --gan_seeds averages over it."
        )
        header, rows = [name.capitalize() for name in claims[0]], [list(claim.values()) for claim in claims]
        items.append(Sheet("Claims", "The thesis's claims on this run", header, rows, note))
    return items


def write(results: Results, folder: AnyPath) -> list[Item]:
    """Draws everything and then writes it, so that damaged results leave an earlier report as it was."""
    with as_damage(results.unverified) if results.unverified else nullcontext():
        items = items_of(results)
        files = _files(results, items)
    for name, content in files.items():
        with atomic_path(Path(folder, name)) as path:
            path.write_bytes(content)
    return items


def _files(results: Results, items: list[Item]) -> dict[str, bytes]:
    files, pictures = {}, {}
    for item in items:
        if isinstance(item, Sheet):
            for ending, as_format in WRITERS.items():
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
        items=items,
        pictures=pictures,
        verdicts=results.verdicts,
    )
    return files | {"report.html": page.encode()}
