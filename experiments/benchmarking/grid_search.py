"""The scikit-learn script that `fit` and `predict` replace, which the benchmark runs as a program."""

import sys

import joblib
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def fit(table: str, model: str) -> None:
    """Tunes C in three folds of speakers, within each of five folds and once on all rows."""
    frame = pd.read_parquet(table)
    rows, labels, speakers = (
        frame.select_dtypes("number").to_numpy(),
        frame.label.to_numpy(str),
        frame.speaker.to_numpy(str),
    )

    def searched(used: np.ndarray) -> GridSearchCV:
        pipeline = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=2000))
        grid = {"logisticregression__C": [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 1.0]}
        search = GridSearchCV(pipeline, grid, scoring="balanced_accuracy", cv=GroupKFold(3), n_jobs=joblib.cpu_count())
        return search.fit(rows[used], labels[used], groups=speakers[used])

    folds = np.unique(speakers, return_inverse=True)[1] % 5
    uars = [
        balanced_accuracy_score(labels[folds == n], searched(folds != n).predict(rows[folds == n])) for n in range(5)
    ]
    joblib.dump((searched(folds >= 0), 100 * np.mean(uars)), model)


def predict(table: str, model: str, output: str) -> None:
    """Writes each row's probabilities with the model that `fit` above has just saved."""
    frame, (search, _) = pd.read_parquet(table), joblib.load(model)
    probabilities = search.predict_proba(frame.select_dtypes("number").to_numpy())
    pd.DataFrame(probabilities, frame.id, search.classes_).to_csv(output, float_format="%.6f")


if __name__ == "__main__":
    {"fit": fit, "predict": predict}[sys.argv[1]](*sys.argv[2:])  # type: ignore[operator]
