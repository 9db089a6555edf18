"""Writes what happens during training for TensorBoard."""

import errno
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from tensorboard.plugins import projector
from tensorboard.plugins.hparams import api as hparams

from experiments.flags import shown
from experiments.reporting import plots
from ser_gan.files import write_text
from ser_gan.workspace import Monitor

SECONDS_BETWEEN_PICTURES = 60
PROJECTED_DIMENSIONS = 32
HISTOGRAM_ROWS = 32


def tag(name: str) -> str:
    """A label may hold any character; only the first slash of a tag makes a group."""
    group, slash, label = name.partition("/")
    return group + slash + re.sub(r"[^\w.+-]", lambda match: f"%{ord(match[0]):02X}", label)


class Board(Monitor):
    """One TensorBoard run for each piece of work. Parts share the progress callback and the open writers."""

    def __init__(
        self, folder: Path, advance: Callable[[float, bool], None], writers: dict[Path, Any] | None = None
    ) -> None:
        self._folder, self._advance = folder, advance
        self._writers = {} if writers is None else writers
        self._last_step, self._next_picture = 0, 0.0

    def within(self, name: str) -> "Board":
        return Board(self._folder / name, self._advance, self._writers)

    def close(self) -> None:
        for writer in self._writers.values():
            with suppress(tf.errors.OpError):  # all was flushed, or has already failed
                writer.close()

    @contextmanager
    def _at(self, step: int) -> Iterator[None]:
        self._last_step = step
        try:
            if self._folder not in self._writers:
                self._folder.mkdir(parents=True, exist_ok=True)
                self._writers[self._folder] = tf.summary.create_file_writer(str(self._folder))
            with self._writers[self._folder].as_default(step):
                yield
                tf.summary.flush()
        except tf.errors.OpError as error:
            cause = error.message.rpartition("; ")[2].partition("\n")[0].partition(" [Op")[0]
            raise OSError(errno.EIO, f"cannot write the logs ({cause})", str(self._folder)) from None

    def advance(self, work: float, reused: bool = False) -> None:
        self._advance(work, reused)

    def scalars(self, step: int, values: Mapping[str, float]) -> None:
        with self._at(step):
            for name, value in values.items():
                tf.summary.scalar(tag(name), value)

    def samples(
        self, step: int, last: bool, classes: Sequence[str], real: list[np.ndarray], fake: list[np.ndarray]
    ) -> None:
        if not last and time.monotonic() < self._next_picture:
            return
        self._next_picture = time.monotonic() + SECONDS_BETWEEN_PICTURES
        kinds = {"real": real, "synthetic": fake}
        labels = {kind: np.repeat(np.arange(len(classes)), [len(rows) for rows in kinds[kind]]) for kind in kinds}
        pca = plots.fit_pca(np.concatenate(real), PROJECTED_DIMENSIONS if last else 2)
        points = {kind: pca.transform(np.concatenate(kinds[kind])) for kind in kinds}
        with self._at(step):
            for kind, rows_by_class in kinds.items():
                for name, rows in zip(classes, rows_by_class, strict=True):
                    tf.summary.histogram(tag(f"scaled_features/{name}.{kind}"), rows[:HISTOGRAM_ROWS])
            panels = {kind: (points[kind], labels[kind]) for kind in kinds}
            _picture("pca", plots.scatters(panels, classes, "Principal component"))
        if last:
            self._project(classes, points, labels)

    def _project(self, classes: Sequence[str], points: dict[str, np.ndarray], labels: dict[str, np.ndarray]) -> None:
        vectors = ("\t".join(f"{value:.4g}" for value in row) for rows in points.values() for row in rows.tolist())
        names = (f"{' '.join(classes[label].split())}\t{kind}" for kind in points for label in labels[kind])
        write_text(self._folder / "vectors.tsv", "\n".join(vectors))
        write_text(self._folder / "metadata.tsv", "\n".join(["emotion\tkind", *names]))
        config = projector.ProjectorConfig()
        config.embeddings.add(tensor_name="real and synthetic", tensor_path="vectors.tsv", metadata_path="metadata.tsv")
        write_text(self._folder / "projector_config.pbtxt", str(config))

    def outcome(self, settings: Mapping[str, Any], uar: float, classes: Sequence[str], confusion: np.ndarray) -> None:
        with self._at(self._last_step):
            plain = {
                name: value if isinstance(value, int | float) else shown(value) for name, value in settings.items()
            }
            hparams.hparams(plain, trial_id="/".join(self._folder.parts[-3:]))
            tf.summary.scalar("uar", uar)
            _picture("confusion", plots.confusions({f"UAR {uar:.1f}": confusion}, classes))


def _picture(name: str, figure: Figure) -> None:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    tf.summary.image(name, np.asarray(canvas.buffer_rgba())[None])
