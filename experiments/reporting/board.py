"""Writes what happens during training for TensorBoard."""

import io
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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

from experiments.reporting import plain_names, plots, tags
from experiments.reporting.tally import Tally
from ser_gan.runtime.files import write_text
from ser_gan.settings import shown

SECONDS_BETWEEN_PICTURES = 60
PROJECTED_DIMENSIONS = 32
HISTOGRAM_ROWS = 32


class Log:
    """Holds one trial's file of events, in the folder of a run."""

    def __init__(self, folder: str | Path) -> None:
        self.folder, self.next_picture = Path(folder), 0.0
        self._events = self.folder / f"events.out.tfevents.{int(time.time())}.{uuid.uuid4().hex[:8]}"

    def write(self, step: int, summaries: Sequence[Summary]) -> None:
        """Appends to the log. TensorFlow's own writer would report a full disk from C++, in many lines."""
        self.folder.mkdir(parents=True, exist_ok=True)
        events = [] if self._events.exists() else [Event(wall_time=time.time(), file_version="brain.Event:2")]
        events += [Event(wall_time=time.time(), step=step, summary=summary) for summary in summaries]
        try:
            with self._events.open("ab") as file:
                for event in events:
                    RecordWriter(file).write(event.SerializeToString())
        except OSError as error:
            raise OSError(error.errno, f"cannot write the logs ({error.strerror})", str(self.folder)) from None


@dataclass(frozen=True, kw_only=True)
class Board(Tally):
    """Logs a generative model and the classifiers that learn from it as one run."""

    log: Log
    tested_on: str = ""  # where one run has several test sets
    keeps_logs = True

    def _described(self, name: str, kind: str = "") -> tuple[str, str]:
        """A measure that no emotion has is told by its model."""
        if tags.MEASURES.get(name, [None])[0] in (tags.SCORES, tags.CONFUSIONS):
            owner = plain_names.CONDITIONS.get(self.title, self.title) + kind
            return tags.described(name, owner + f" on {self.tested_on}" * bool(self.tested_on))
        return tags.described(name, plain_names.METHODS.get(self.title, ""))

    def _scalar(self, name: str, value: float, kind: str = "") -> Summary:
        tag, description = self._described(name, kind)
        return scalar_pb(tag, np.float32(value), description)

    def scalars(self, step: int, values: Mapping[str, float]) -> None:
        self.log.write(step, [self._scalar(*pair) for pair in values.items()])

    def samples(
        self, step: int, last: bool, classes: Sequence[str], real: list[np.ndarray], fake: list[np.ndarray]
    ) -> None:
        if not last and time.monotonic() < self.log.next_picture:
            return
        self.log.next_picture = time.monotonic() + SECONDS_BETWEEN_PICTURES
        kinds = {"real": real, "synthetic": fake}
        labels = {kind: np.repeat(np.arange(len(classes)), [len(rows) for rows in kinds[kind]]) for kind in kinds}
        pca = plots.fit_pca(np.concatenate(real), PROJECTED_DIMENSIONS if last else 2)
        points = {kind: pca.transform(np.concatenate(kinds[kind])) for kind in kinds}
        histograms = [
            histogram_pb(tag, rows[:HISTOGRAM_ROWS], description=description)
            for kind, rows_by_class in kinds.items()
            for name, rows in zip(classes, rows_by_class, strict=True)
            for tag, description in [self._described(f"scaled_features/{name}.{kind}")]
        ]
        panels = {kind: (points[kind], labels[kind]) for kind in kinds}
        figure = plots.scatters(panels, classes, "Principal component")
        self.log.write(step, [*histograms, _picture(*self._described("pca"), figure)])
        if last:
            self._project(classes, points, labels)

    def _project(self, classes: Sequence[str], points: dict[str, np.ndarray], labels: dict[str, np.ndarray]) -> None:
        vectors = ("\t".join(f"{value:.4g}" for value in row) for rows in points.values() for row in rows.tolist())
        names = (f"{' '.join(classes[label].split())}\t{kind}" for kind in points for label in labels[kind])
        write_text(self.log.folder / "vectors.tsv", "\n".join(vectors))
        write_text(self.log.folder / "metadata.tsv", "\n".join(["emotion\tkind", *names]))
        config = projector.ProjectorConfig()
        config.embeddings.add(tensor_name="real and synthetic", tensor_path="vectors.tsv", metadata_path="metadata.tsv")
        write_text(self.log.folder / "projector_config.pbtxt", str(config))

    def outcome(
        self, settings: Mapping[str, Any], kind: str, uar: float, classes: Sequence[str], confusion: np.ndarray
    ) -> None:
        plain = {name: value if isinstance(value, int | float) else shown(value) for name, value in settings.items()}
        kind = " (SVM)" * (kind == "Svm" and self.title != "svm")  # Sahu's stands beside networks of the same names
        summaries = [
            hparams_pb(plain, trial_id="/".join(self.log.folder.parts[-3:])),
            self._scalar("uar", uar, kind),
            _picture(*self._described("confusion", kind), plots.confusions({f"UAR {uar:.1f}": confusion}, classes)),
        ]
        self.log.write(0, summaries)


def _picture(tag: str, description: str, figure: Figure) -> Summary:
    plots.save(figure, png := io.BytesIO(), format="png")
    width, height = (str(side).encode() for side in figure.canvas.get_width_height())
    image = make_tensor_proto([width, height, png.getvalue()])
    return Summary(value=[Summary.Value(tag=tag, metadata=image_metadata("", description), tensor=image)])
