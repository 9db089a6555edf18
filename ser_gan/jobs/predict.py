"""Labels audio files, folders of audio or a table with a saved model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ser_gan.audio import FeatureSettings
from ser_gan.audio.measuring import Advance, measure_files
from ser_gan.audio.spans import Skipped
from ser_gan.classifiers.predictor import Predictor
from ser_gan.column_choices import NO_CHOICES, ColumnChoices
from ser_gan.errors import InputError
from ser_gan.table_files import TABLE_ENDINGS, read_features
from ser_gan.tables import Table


@dataclass(frozen=True)
class Predictions:
    """Holds a row of `frame` for each input: its id, label, probabilities, and whether it is unfamiliar."""

    frame: pd.DataFrame
    notes: list[str]  # what the user should know about the input
    skipped: list[Skipped]  # the clips that gave no features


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


def label_files(
    model: str | Path,
    inputs: Sequence[str | Path],
    adapt_scaling: bool = False,
    features: FeatureSettings | None = None,
    columns: ColumnChoices = NO_CHOICES,
    weights: str | Path | None = None,
    advance: Advance = lambda done, total: None,
    before_measuring: Callable[[list[Path]], None] = lambda files: None,
) -> Predictions:
    """Labels the inputs with the model in a file. The last two arguments are those of `measure_files`."""
    predictor, skipped = Predictor.load(model), list[Skipped]()
    features = declared(model, predictor, features)
    if tables := [path for path in inputs if Path(path).suffix.lower() in TABLE_ENDINGS]:
        if len(inputs) > 1:
            raise InputError(f"{tables[0]}: a table must be the only --input.")
        table, notes = read_features(tables[0], predictor.feature_names, columns)
    elif features is None:
        raise InputError(
            f"{model}: its training table did not record how its features were measured. To label audio, "
            "declare that with --feature_set and --sample_rate."
        )
    else:
        features = replace(features, weights=weights, feature_names=tuple(predictor.feature_names))
        table, report = measure_files(inputs, features, None, advance, before_measuring)
        notes, skipped = report.lines, report.skipped

    probabilities, unfamiliar, adapted = predictor.predict(table, adapt_scaling)
    if adapt_scaling and not adapted:
        notes.append("The scaling was not adapted: the batch is like the model's own corpus, or mostly one emotion.")
    frame = pd.DataFrame(probabilities, columns=[f"p_{label}" for label in predictor.classes])
    frame.insert(0, "id", table.ids)
    frame.insert(1, "label", np.array(predictor.classes)[probabilities.argmax(axis=1)])
    return Predictions(frame.assign(unfamiliar=unfamiliar).astype({"unfamiliar": "boolean"}), notes, skipped)
