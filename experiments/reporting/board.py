"""Writes what happens during training for TensorBoard."""

import io
import re
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins import projector
from tensorboard.plugins.histogram.summary_v2 import histogram_pb
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.plugins.image.metadata import create_summary_metadata as image_metadata
from tensorboard.plugins.scalar.summary_v2 import scalar_pb
from tensorboard.summary.writer.record_writer import RecordWriter
from tensorboard.util.tensor_util import make_tensor_proto

from experiments.reporting import plots
from ser_gan.runtime.files import write_text
from ser_gan.runtime.training_run import Monitor
from ser_gan.settings import shown

SECONDS_BETWEEN_PICTURES = 60
PROJECTED_DIMENSIONS = 32
HISTOGRAM_ROWS = 32


def tag(name: str) -> str:
    """A label may hold any character; only the first slash of a tag makes a group."""
    group, slash, label = name.partition("/")
    return group + slash + re.sub(r"[^\w.+-]", lambda match: f"%{ord(match[0]):02X}", label)


class Board(Monitor):
    """One TensorBoard run for each piece of work. Parts share the progress callback."""

    keeps_logs = True

    def __init__(self, folder: str | Path, advance: Callable[[str, float, bool], None]) -> None:
        self._folder, self._advance = Path(folder), advance
        self._events = self._folder / f"events.out.tfevents.{int(time.time())}.{uuid.uuid4().hex[:8]}"
        self._last_step, self._next_picture = 0, 0.0

    def within(self, name: str) -> Board:
        return Board(self._folder / name, self._advance)

    def _write(self, step: int, summaries: Sequence[Summary]) -> None:
        """Appends to the log. TensorFlow's own writer would report a full disk from C++, in many lines."""
        self._last_step = step
        self._folder.mkdir(parents=True, exist_ok=True)
        events = [] if self._events.exists() else [Event(wall_time=time.time(), file_version="brain.Event:2")]
        events += [Event(wall_time=time.time(), step=step, summary=summary) for summary in summaries]
        try:
            with self._events.open("ab") as file:
                for event in events:
                    RecordWriter(file).write(event.SerializeToString())
        except OSError as error:
            raise OSError(error.errno, f"cannot write the logs ({error.strerror})", str(self._folder)) from None

    def advance(self, share: float, reused: bool = False) -> None:
        self._advance(self._folder.name.rpartition("-")[0], share, reused)

    def scalars(self, step: int, values: Mapping[str, float]) -> None:
        self._write(step, [scalar_pb(tag(name), np.float32(value)) for name, value in values.items()])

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
        histograms = [
            histogram_pb(tag(f"scaled_features/{name}.{kind}"), rows[:HISTOGRAM_ROWS])
            for kind, rows_by_class in kinds.items()
            for name, rows in zip(classes, rows_by_class, strict=True)
        ]
        panels = {kind: (points[kind], labels[kind]) for kind in kinds}
        self._write(step, [*histograms, _picture("pca", plots.scatters(panels, classes, "Principal component"))])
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
        plain = {name: value if isinstance(value, int | float) else shown(value) for name, value in settings.items()}
        summaries = [
            hparams_pb(plain, trial_id="/".join(self._folder.parts[-3:])),
            scalar_pb("uar", np.float32(uar)),
            _picture("confusion", plots.confusions({f"UAR {uar:.1f}": confusion}, classes)),
        ]
        self._write(self._last_step, summaries)


def _picture(name: str, figure: Figure) -> Summary:
    plots.save(figure, png := io.BytesIO(), format="png")
    width, height = (str(side).encode() for side in figure.canvas.get_width_height())
    image = make_tensor_proto([width, height, png.getvalue()])
    return Summary(value=[Summary.Value(tag=name, metadata=image_metadata(name, ""), tensor=image)])
