"""Labels recordings or a table with a saved model, and scores the labels where the truth is known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ser_gan import demo
from ser_gan.audio import FeatureSettings
from ser_gan.audio.finding import FileSearch, printable
from ser_gan.audio.measuring import Advance
from ser_gan.audio.spans import Skipped, Utterance
from ser_gan.classifiers.predictor import Predictor
from ser_gan.column_choices import NO_CHOICES, ColumnChoices
from ser_gan.errors import InputError, some_of
from ser_gan.evaluation.scores import Score
from ser_gan.jobs.donors import bundled_like
from ser_gan.jobs.recordings import measure_recordings
from ser_gan.names import name_mark
from ser_gan.table_files import TABLE_ENDINGS, normalise_label, read_features
from ser_gan.table_files.renaming import Renaming
from ser_gan.tables import Table
from ser_gan.tables.donors import heard_in
from ser_gan.tables.folds import Fold


@dataclass(frozen=True)
class Predictions:
    """Holds a model's answers. `frame` is what `predict` writes: a row for each input, or for each of its segments.

    Its index is the position of the input. A row without speech has the label "" and no probabilities.
    """

    classes: list[str]
    frame: pd.DataFrame
    notes: list[str]  # what the user should know about the input
    skipped: list[Skipped] = field(default_factory=list)  # the clips that gave no features
    unscored: Sequence[int] = ()  # the positions of the inputs that were made from others, or that the model borrowed

    @property
    def probabilities(self) -> pd.DataFrame:
        """Each input's mean over its segments that have speech."""
        return self.frame[[f"p_{label}" for label in self.classes]].groupby(level=0).mean()

    def scored(self) -> tuple[Score | None, dict[str, int]]:
        """Returns the score of the inputs whose true label is a class of the model, and how often each other occurs."""
        if "true_label" not in self.frame:
            return None, {}
        probabilities = self.probabilities.dropna().drop(self.unscored, errors="ignore")
        inputs = self.frame.groupby(level=0).first().loc[probabilities.index]
        numbers = inputs.true_label.map({normalise_label(label): at for at, label in enumerate(self.classes)})
        others = inputs.true_label[numbers.isna() & (inputs.true_label != "")].value_counts().sort_index().to_dict()
        if not (known := numbers.notna().to_numpy()).any():
            return None, others
        classes, rows = np.array(self.classes), probabilities.to_numpy(np.float32)[known]
        speakers = inputs.speaker.to_numpy(str)[known] if "speaker" in inputs else None
        test = Table("input", inputs.index.to_numpy()[known], rows, (), classes[numbers[known].astype(int)], speakers)
        fold = Fold("input", replace(test, labels=classes), test, test)
        return Score([fold], [probabilities.to_numpy()[known].argmax(axis=1)[None]]), others


def declared(name: object, recorded: Table | Predictor, given: FeatureSettings | None) -> FeatureSettings | None:
    """Returns how features were measured: as recorded, or as the user says. None where that is unknown."""
    if not (recorded.feature_set and recorded.sample_rate):
        return given
    known = FeatureSettings(recorded.feature_set, recorded.sample_rate)
    if given and given != known:
        raise InputError(
            f"{name}: it records {known.feature_set} at {known.sample_rate} Hz, which the flags contradict."
        )
    return known


@dataclass(frozen=True)
class Labeller:
    """Labels inputs with one model. Its fields are the flags of `predict`, and `name` is the model's, for messages."""

    predictor: Predictor
    name: str = "The model"
    adapt_scaling: bool = False
    segment_seconds: float | None = None
    features: FeatureSettings | None = None
    weights: str | Path | None = None
    rename: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", declared(self.name, self.predictor, self.features))

    def files(
        self,
        inputs: Sequence[str | Path],
        columns: ColumnChoices = NO_CHOICES,
        advance: Advance = lambda done, total: None,
        before_measuring: Callable[[list[Path]], None] = lambda files: None,
    ) -> Predictions:
        """Labels one table of features, or audio files and all audio below folders, with each path as its id."""
        if tables := [path for path in inputs if Path(path).suffix.lower() in TABLE_ENDINGS]:
            if len(inputs) > 1:
                raise InputError(f"{tables[0]}: a table must be the only --input.")
            if self.segment_seconds:
                raise InputError(f"{tables[0]}: is a table of features, and --segment_seconds needs recordings.")
            return self.table(*read_features(tables[0], self.predictor.feature_names, columns))
        self._measuring()
        search = FileSearch()
        before_measuring(files := list(dict.fromkeys(file for path in inputs for file in search.audio_files(path))))
        clips = [Utterance(printable(str(file)), file) for file in files]
        return self.recordings(clips, advance, search.left_out_lines())

    def table(self, table: Table, notes: Sequence[str] = ()) -> Predictions:
        """Labels each row."""
        facts = {
            "id": table.ids,
            "speaker": table.speaker_names,
            "true_label": "" if table.labels is None else table.labels,
        }
        described, notes = self._described(table.name, pd.DataFrame(facts), list(notes))
        return self._answered(described, table, np.ones(len(table), bool), notes)

    def recordings(
        self, clips: Sequence[Utterance], advance: Advance = lambda done, total: None, notes: Sequence[str] = ()
    ) -> Predictions:
        """Labels each clip, or each of its segments."""
        facts = [(clip.id, clip.speaker, normalise_label(clip.label)) for clip in clips]
        described = pd.DataFrame(facts, columns=["id", "speaker", "true_label"])
        described, notes = self._described(some_of(clip.id for clip in clips), described, list(notes))
        measured = measure_recordings(clips, self._measuring(), self.segment_seconds, advance)
        parts = described.iloc[measured.owners]
        if measured.times is not None:
            parts = parts.assign(start=measured.times[:, 0], end=measured.times[:, 1])
        table = replace(measured.table, speakers=parts.speaker.to_numpy(str)[measured.has_speech])
        answered = self._answered(parts, table, measured.has_speech, notes + measured.report.lines)
        return replace(answered, skipped=measured.report.skipped)

    def _measuring(self) -> FeatureSettings:
        if self.features is None:
            raise InputError(
                f"{self.name}: its training table did not record how its features were measured. To label audio, "
                "declare that with --feature_set and --sample_rate."
            )
        return replace(self.features, weights=self.weights, feature_names=tuple(self.predictor.feature_names))

    def _described(self, name: str, facts: pd.DataFrame, notes: list[str]) -> tuple[pd.DataFrame, list[str]]:
        renamed = Renaming(self.rename)
        notes += renamed.notes_on(name, facts.true_label.unique())
        marks = set(self.predictor.about.get("speakers", ()))
        if known := [
            name for name in facts.speaker[facts.true_label != ""].unique() if name and name_mark(name) in marks
        ]:
            notes.append(
                f"The model was trained on speakers named {some_of(known)}. If they are these, the scores flatter it."
            )
        return facts.assign(true_label=facts.true_label.map(renamed)), notes

    def _answered(self, facts: pd.DataFrame, table: Table, has_row: np.ndarray, notes: list[str]) -> Predictions:
        classes, answers = self.predictor.classes, self.predictor.predict(table, self.adapt_scaling and bool(table))
        if self.adapt_scaling and not answers.adapted:
            notes.append("Nothing was adapted: the batch is like the model's own corpus, or mostly one emotion.")
        frame = pd.DataFrame(answers.probabilities, np.flatnonzero(has_row), [f"p_{label}" for label in classes])
        frame.insert(0, "label", np.array(classes)[answers.probabilities.argmax(axis=1)])
        frame = frame.assign(unfamiliar=answers.unfamiliar).astype({"unfamiliar": "boolean"}).reindex(range(len(facts)))
        frame = frame.fillna({"label": ""}).set_axis(facts.index)
        frame.insert(0, "id", facts.id.to_numpy())
        given = {name: facts[name].to_numpy() for name in facts.columns[1:] if (facts[name] != "").any()}
        unscored = self._unscored(table, notes) if "true_label" in given else np.zeros(len(table), bool)
        return Predictions(classes, frame.assign(**given), notes, unscored=facts.index[has_row][unscored].tolist())

    def _unscored(self, table: Table, notes: list[str]) -> np.ndarray:
        """A mask of the rows that would flatter a score: those made from others, and those by a borrowed speaker."""
        unscored, borrowed = table.is_made, self.predictor.about.get("bundled_donors", {})
        if unscored.any():
            notes.append(f"Not scored, as they were generated or are copies: {unscored.sum():,} rows.")
        for donor in bundled_like(table, demo.donors, True) if borrowed else ():
            heard = heard_in(table, donor.take(np.isin(donor.speaker_names, borrowed.get(donor.corpus, []))))
            if heard.any():
                notes.append(
                    f"Not scored, as the model borrowed their speakers from {donor.name}: {heard.sum():,} rows. "
                    "To score them, fit with --borrow=none."
                )
            unscored = unscored | heard
        return unscored
