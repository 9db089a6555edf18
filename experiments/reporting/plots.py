"""Every kind of figure. Each function takes arrays and returns a Matplotlib figure."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any, BinaryIO

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter
from sklearn.decomposition import PCA

STYLE: dict[Any, Any] = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}
_drawing = threading.RLock()  # Matplotlib's settings are shared by all threads

# Okabe and Ito's palette, then Paul Tol's muted one: both are safe for colour-blind readers.
EMOTION_COLOURS = {
    "angry": "#D55E00",
    "happy": "#E69F00",
    "neutral": "#009E73",
    "sad": "#0072B2",
    "fearful": "#CC79A7",
    "disgusted": "#000000",
    "bored": "#56B4E9",
    "surprised": "#F0E442",
}
OTHER_COLOURS = (
    "#332288",
    "#88CCEE",
    "#117733",
    "#DDCC77",
    "#882255",
    "#44AA99",
    "#999933",
    "#AA4499",
    "#777777",
)
SERIES_STYLES = (("#000000", "-"), ("#AA4499", "--"), ("#44AA99", ":"), ("#332288", "-."))

Points = tuple[np.ndarray, np.ndarray]  # coordinates and class numbers
Curve = tuple[Sequence[float] | np.ndarray, Sequence[float] | np.ndarray]


@contextmanager
def _styled() -> Iterator[None]:
    with _drawing, matplotlib.rc_context(STYLE):
        yield


@_styled()
def save(figure: Figure, file: str | Path | BinaryIO, **options: Any) -> None:
    """Draws a figure into a file. Ticks are made only now, so this needs the style too."""
    figure.savefig(file, **options)


def colours(classes: Sequence[str]) -> list[str]:
    unused = (colour for name, colour in EMOTION_COLOURS.items() if name not in classes)
    spare = cycle([*OTHER_COLOURS, *unused])
    return [EMOTION_COLOURS.get(name) or next(spare) for name in classes]


def fit_pca(rows: np.ndarray, dimensions: int = 2) -> PCA:
    return PCA(min(dimensions, *rows.shape), svd_solver="randomized", iterated_power=4, random_state=0).fit(rows)


def _grid(titles: Sequence[str], size: tuple[float, float], columns: int, **sharing: Any) -> tuple[Figure, list[Axes]]:
    columns = min(columns, len(titles))
    rows = -(-len(titles) // columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False, **sharing).ravel().tolist()
    for panel, title in zip(axes, titles, strict=False):
        panel.set_title(title)
        panel.tick_params(labelbottom=True)  # a shared axis would show its numbers only in the last row
    for panel in axes[len(titles) :]:
        panel.remove()
    return figure, axes[: len(titles)]


def _class_legend(figure: Figure, classes: Sequence[str]) -> None:
    handles = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in colours(classes)]
    figure.legend(handles, classes, loc="outside lower center", ncols=min(len(classes), 4), frameon=False)


def _scatter(panel: Axes, points: Points, classes: Sequence[str]) -> None:
    coordinates, labels = points
    order = np.random.default_rng(0).permutation(len(labels))  # so that no class hides the others
    shade = np.array(colours(classes))[labels[order]]
    second = coordinates[order, min(1, coordinates.shape[1] - 1)]
    panel.scatter(coordinates[order, 0], second, c=shade, s=7, alpha=0.7, linewidths=0, rasterized=True)


@_styled()
def scatters(panels: Mapping[str, Points], classes: Sequence[str], axis: str) -> Figure:
    figure, axes = _grid(list(panels), (3.6, 3.6) if len(panels) > 1 else (5.6, 4.6), 3, sharex=True, sharey=True)
    for panel, points in zip(axes, panels.values(), strict=True):
        _scatter(panel, points, classes)
        panel.set_xlabel(f"{axis} 1")
    axes[0].set_ylabel(f"{axis} 2")
    _class_legend(figure, classes)
    return figure


@_styled()
def joint_maps(panels: Mapping[str, Points], classes: Sequence[str]) -> Figure:
    """Scatter plots with each class's marginal distributions above and to the right."""
    figure, axes = _grid([""] * len(panels), (4.2, 4.2), 2)
    for panel, (title, (points, labels)) in zip(axes, panels.items(), strict=True):
        _scatter(panel, (points, labels), classes)
        panel.set(xlabel="f_emo (t-SNE)", ylabel="f_non_emo (t-SNE)")
        top = panel.inset_axes((0, 1.02, 1, 0.2), sharex=panel)
        side = panel.inset_axes((1.02, 0, 0.2, 1), sharey=panel)
        top.set_title(title)
        for column, margin in enumerate((top, side)):
            edges = np.histogram_bin_edges(points[:, column], 24)
            for label, colour in enumerate(colours(classes)):
                counts, _ = np.histogram(points[labels == label, column], edges)
                margin.stairs(counts, edges, color=colour, orientation="horizontal" if column else "vertical")
            margin.set_axis_off()
    _class_legend(figure, classes)
    return figure


def _annotated(
    panel: Axes, values: np.ndarray, texts: Any, norm: Normalize, rows: Sequence[str], columns: Sequence[str]
) -> Any:
    image = panel.imshow(values, cmap="Blues", norm=norm, aspect="auto")
    slanted: dict[str, Any] = {"rotation": 35, "ha": "right"} if sum(map(len, columns)) > 30 else {}
    panel.set_xticks(range(len(columns)), columns, **slanted)
    panel.set_yticks(range(len(rows)), rows)
    panel.spines[:].set_visible(False)
    for (row, column), value in np.ndenumerate(values):
        if np.isfinite(value):
            shade = "white" if norm(value) > 0.6 else "black"
            panel.text(
                column,
                row,
                texts[row][column],
                ha="center",
                va="center",
                color=shade,
                size=8,
                in_layout=False,
            )
    return image


@_styled()
def confusions(panels: Mapping[str, np.ndarray], classes: Sequence[str]) -> Figure:
    side = 1.4 + 0.42 * len(classes)
    figure, axes = _grid(list(panels), (side + 0.2, side), 3 if len(classes) < 8 else 2)
    for panel, matrix in zip(axes, panels.values(), strict=True):
        _annotated(panel, matrix, np.char.mod("%.1f", matrix), Normalize(0, 100), classes, classes)
        panel.set(xlabel="Predicted", ylabel="True")
    return figure


@_styled()
def overlap_map(cells: np.ndarray, rows: Sequence[str], columns: Sequence[str]) -> Figure:
    """`cells` holds each mean and maximum of Eq. 4.1. All such maps share one logarithmic colour scale."""
    figure, (panel,) = _grid([""], (2.4 + 0.85 * len(columns), 1.4 + 0.55 * len(rows)), 1)
    texts = [[f"{mean:.3g}\n({most:.3g})" for mean, most in row] for row in cells]
    image = _annotated(panel, cells[..., 0].clip(1e-3, 10), texts, LogNorm(1e-3, 10), rows, columns)
    bar = figure.colorbar(image, label="Eq. 4.1, mean over features", format=FuncFormatter(lambda x, _: f"{x:g}"))
    bar.ax.yaxis.set_minor_formatter(NullFormatter())
    return figure


@_styled()
def curves(panels: Mapping[str, Mapping[str, Curve]], x_label: str, y_label: str, columns: int = 2) -> Figure:
    figure, axes = _grid(list(panels), (4.6, 3.1), columns)
    for panel, lines in zip(axes, panels.values(), strict=True):
        handles = [
            panel.plot(x, y, color=colour, linestyle=dashes, marker="o" if len(x) < 15 else "", markersize=3)[0]
            for (x, y), (colour, dashes) in zip(lines.values(), cycle(SERIES_STYLES), strict=False)
        ]
        panel.set(xlabel=x_label, ylabel=y_label)
        panel.grid(alpha=0.25)
        panel.legend(handles, list(lines), frameon=False)
    return figure


@_styled()
def distributions(panels: Mapping[str, Mapping[str, np.ndarray]], columns: int) -> Figure:
    """Histograms of several sets of values in each panel, without the outer 1% at each end."""
    figure, axes = _grid(list(panels), (3.3, 2.2), columns)
    for panel, sets in zip(axes, panels.values(), strict=True):
        limits = np.array([np.percentile(values.astype(np.float64), [1, 99]) for values in sets.values()])
        edges = np.histogram_bin_edges(limits, 25)
        handles = [
            panel.stairs(np.histogram(values, edges)[0] / len(values), edges, color=colour, linestyle=dashes, lw=1.3)
            for values, (colour, dashes) in zip(sets.values(), cycle(SERIES_STYLES), strict=False)
        ]
        panel.title.set_fontsize(8)
        panel.set_ylabel("Share of rows")
    figure.legend(handles, list(sets), loc="outside lower center", ncols=len(sets), frameon=False)
    return figure


@_styled()
def forest(panels: Mapping[str, Mapping[str, Sequence[float]]], x_label: str) -> Figure:
    """Each entry is a gain with the ends of its interval."""
    height = 1.1 + 0.24 * max(map(len, panels.values()))
    figure, axes = _grid(list(panels), (5.8, height), 2, sharex=True)
    for panel, gains in zip(axes, panels.values(), strict=True):
        points, low, high = np.array(list(gains.values()), float).T
        panel.axvline(0, color="#999999", lw=1)
        panel.hlines(range(len(gains)), low, high, color="#332288")
        panel.plot(points, range(len(gains)), "o", color="#332288", markersize=4)
        panel.set_yticks(range(len(gains)), list(gains))
        panel.set_xlabel(x_label)
        panel.invert_yaxis()
    return figure


@_styled()
def timelines(panels: Sequence[tuple[str, np.ndarray, np.ndarray]], classes: Sequence[str]) -> Figure:
    """Each panel has a title, its segments' edges in seconds, and their probabilities, which are NaN without speech."""
    figure, axes = _grid([title for title, _, _ in panels], (9, 1.9 if len(panels) > 1 else 2.6), 1)
    for panel, (_, edges, probabilities) in zip(axes, panels, strict=True):
        unit, size = ("Minutes", 60) if edges[-1] > 300 else ("Seconds", 1)
        tops, spoken = np.nan_to_num(probabilities).cumsum(axis=1).T, ~np.isnan(probabilities[:, 0])
        for number, colour in enumerate(colours(classes)):
            panel.stairs(
                tops[number], edges / size, baseline=tops[number - 1] if number else 0, fill=True, color=colour
            )
            is_label = spoken & (probabilities.argmax(axis=1) == number)
            panel.stairs(1.08 + 0.14 * is_label, edges / size, baseline=1.08, fill=True, color=colour)
        panel.set(xlabel=unit, xlim=edges[[0, -1]] / size, ylim=(0, 1.22))
        panel.set_yticks([0, 0.5, 1, 1.15], ["0", "0.5", "1", "label"])
        panel.set_ylabel("Probability")
    _class_legend(figure, classes)
    return figure
