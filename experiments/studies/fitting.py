"""The report of `fit`: the saved model's scores on held-out rows, and each of those rows' prediction."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from experiments.reporting import plain_names, plots, scores
from experiments.reporting.cells import Cell, Numbers, Part
from experiments.reporting.items import Item, Lead, Plot, Sheet
from experiments.reporting.results import Results
from experiments.studies.conducting import StudyResults
from experiments.studies.thesis_conditions import fold_facts
from ser_gan.evaluation.experiment import Experiment
from ser_gan.jobs.fit import ADAPTED, AUGMENTED, REAL_ONLY, FittedModel

TITLE = "Emotion classifier"
SHOWN_PREDICTIONS = 20


def found(experiment: Experiment, fitted: FittedModel) -> StudyResults:
    """Returns what results.json records of a fit."""
    folds, tested = experiment.within, fitted.tested
    arrays = {
        "id": np.concatenate([fold.test.ids for fold in folds]).astype(str),
        "speaker": np.concatenate([fold.test.speaker_names for fold in folds]),
        "fold": np.repeat([fold.name for fold in folds], [len(fold.test) for fold in folds]),
        "true_label": np.concatenate([fold.test.class_numbers(experiment.emotions) for fold in folds]),
        "probabilities": np.concatenate([result["probabilities"] for result in tested.results]),
    }
    if ADAPTED in fitted.scores:
        arrays["adapted_label"] = np.concatenate(fitted.scores[ADAPTED].predictions, axis=1)[0]
    facts = {
        "split": experiment.split,
        "folds": fold_facts(folds),
        "scores": {name: score.summary for name, score in fitted.scores.items()},
        "kept": fitted.kept,
        "verdict": " ".join([f"UAR is {fitted.score.mean:.2f} over {experiment.split}.", *_remarks(fitted)]),
    }
    return StudyResults([tested], facts, arrays)


def _remarks(fitted: FittedModel) -> list[str]:
    """Returns the sentences that the scores need beside them."""
    score, plain, lines = fitted.score, fitted.scores[REAL_ONLY], []
    results, about = fitted.tested.results, fitted.predictor.about
    if fitted.kept != REAL_ONLY:
        gain, helps, hurts = score.gain_over(plain), score.clearly_beats(plain), plain.clearly_beats(score)
        effect = "clearly help" if helps else "clearly hurt" if hurts else "bring no clear gain"
        doubt = ", from too few rows to be sure" if gain.low > 0 and not helps else ""
        subject = "Synthetic rows" if fitted.kept == AUGMENTED else f"The added rows ({fitted.kept})"
        lines.append(f"{subject} {effect} in this corpus: {gain} points, with the 95% interval{doubt}.")
    if about["donors"]:
        used = sum(bool(result["facts/borrowing"]) for result in results)
        lines.append(
            f"It borrows from {' and '.join(about['donors'])}. Validation kept their weights as a prior in {used} of "
            f"{len(results)} folds. Rows from another corpus are always labelled with their help."
        )
    if fitted.tried and any(result["facts/could_choose"] for result in results):
        chosen = Counter(str(result["facts/sampled"]) for result in results).most_common()
        lines.append(
            f"Each fold tried {', '.join(map(plain_names.method, fitted.tried))} on its training speakers, and needed "
            f"a clear gain. They chose {', '.join(f'{plain_names.method(name)} in {count}' for name, count in chosen)}."
        )
    if ADAPTED in fitted.scores:
        gain = fitted.scores[ADAPTED].gain_over(score)
        lines.append(f"Adapting to each speaker's rows, with `predict --adapt_scaling`, gives {gain} points.")
    if (over_chance := score.gain_over_chance).low < 1e-6:
        lines.append(f"The model is no better than chance ({score.chance:.2f}) on these folds: {over_chance} points.")
    return lines


def lead(results: Results) -> Lead:
    facts = results.facts["fitting"]
    score, remarks = next(iter(facts["scores"].values())), facts["verdict"].partition(f"{facts['split']}. ")[2]
    reading = f"The model scores {score['uar']:.2f}% UAR over {facts['split']}, where chance is {score['chance']:.2f}%."
    return Lead(reading, ["Scores", "Confusion matrix"], [remarks] * bool(remarks))


def report(results: Results) -> list[Item]:
    facts, arrays, classes = results.facts["fitting"], results.arrays_of("fitting"), np.array(results.classes)
    columns = {name: arrays[name] for name in ("id", "speaker", "fold")} | {"true_label": classes[arrays["true_label"]]}
    columns["label"] = classes[arrays["probabilities"].argmax(axis=1)]
    columns |= {f"p_{name}": np.char.mod("%.4f", p) for name, p in zip(classes, arrays["probabilities"].T, strict=True)}
    if "adapted_label" in arrays:
        columns["adapted_label"] = classes[arrays["adapted_label"]]
    rows: list[Sequence[Cell]] = list(zip(*(column.tolist() for column in columns.values()), strict=True))
    rows[:SHOWN_PREDICTIONS] = [  # whose probabilities are aligned
        [
            Numbers((Part(str(cell)),)) if name.startswith("p_") else cell
            for name, cell in zip(columns, row, strict=True)
        ]
        for row in rows[:SHOWN_PREDICTIONS]
    ]
    figure = plots.confusions({"": np.array(results.one(study="fitting")["confusion"], float)}, results.classes)
    note = "Where all folds test the same classes, UAR and recalls are means over folds. All else is over all rows."
    return [
        *scores.sheets(facts["scores"], results.classes, f"over {facts['split']}"),
        Plot("Confusion matrix", "Percent of each true label", figure, note),
        Sheet(
            "Predictions",
            "Each row, by the fold that held it out",
            [*columns],
            rows,
            shown_rows=SHOWN_PREDICTIONS,
            for_print=False,
        ),
    ]
