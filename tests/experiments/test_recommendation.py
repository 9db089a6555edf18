"""The recipe that `compare` ends with."""

import re
import shlex
from dataclasses import replace

import numpy as np
import pytest

from experiments.studies.recommendation import recommend
from ser_gan.evaluation.conditions import Condition, Outcome
from ser_gan.evaluation.fitting import Fit
from ser_gan.evaluation.recipes import REAL_ROWS, Recipe
from ser_gan.runtime.randomness import generator_for
from ser_gan.table_files import write_table
from ser_gan.tables import folds
from tests import made_up
from tests.experiments.conftest import TINY_GAN, results_in, run, tiny_classifiers

RECIPES = [*(Recipe(f"method{number}") for number in range(9)), REAL_ROWS]
TARGET, TEST = made_up.target(), made_up.target(prefix="t", seed=1)


def simulated(seed, across, edge=0.0):
    """Every method gets 60% of rows right, each by its own luck. The fourth gets `edge` more."""

    def condition(recipe, parts):
        return Condition(parts, Fit(str(recipe.sampler)), as_predicted=True)

    def answers(name, fold):
        truth = fold.test.class_numbers(fold.train.classes)
        is_right = generator_for(seed, name, fold.name).random(len(truth)) < 0.6 + edge * (name == "method3")
        return {"by_training": np.where(is_right, truth, (truth + 1) % 4)[None]}

    def runner(conditions, later=()):
        return {each: Outcome(each, [answers(each.measurement.name, f) for f in each.folds]) for each in conditions}

    tables = (TARGET, TARGET.classes, made_up.source())
    parts = [folds.whole_corpus(*tables, TEST)] if across else folds.cross_validation(*tables)
    tested = dict(zip(RECIPES, runner([condition(each, parts) for each in RECIPES]).values(), strict=True))
    advice = recommend(tested, None if across else condition, runner)
    best = max(each.score.mean for each in tested.values())
    return advice.facts(tested, {each: str(each.sampler) for each in RECIPES}, None), best


@pytest.mark.parametrize("across", [False, True])
def test_luck_is_not_reported_as_a_gain_and_a_true_gain_is_found(across):
    facts, best = zip(*(simulated(seed, across) for seed in range(100 if across else 20)), strict=True)
    assert np.mean(best) > 65 and np.mean([each["uar"] for each in facts]) == pytest.approx(60, abs=3)
    assert np.mean([each["is_clear"] for each in facts]) <= 0.05
    found, _ = simulated(0, across, edge=0.35)
    assert (found["method"], found["is_clear"], set(found["chosen"])) == ("method3", True, {"method3"})


def test_the_printed_command_trains_the_model_that_was_recommended(tmp_path):
    write_table(tmp_path / "my corpus.csv", [made_up.target(("x", "b"), 10, 1, 200, gap=2.5)])
    donor = made_up.target(("a", "b"), 100, 1, 200, seed=1, gap=2.5)
    write_table(tmp_path / "don'or.parquet", [replace(donor, features=donor.features * 2)])
    flags = ("--target=my corpus.csv", "--borrow=don'or.parquet", "--rename=x:a", "--folds=4", "--seed=3")
    small = (*TINY_GAN, *tiny_classifiers("real", "real_syn"), "--methods=noise", "--repeats=1", "--jobs=1")
    printed = run("compare", *flags, *small, cwd=tmp_path)
    results = results_in(tmp_path / "runs")
    advice = results["facts"]["comparison"]["recommendation"]
    assert advice["method"] == "default of fit" and advice["gain"]["points"] > 10
    (command,) = re.findall(r"^ *python -m experiments.fit (.*)", printed, re.MULTILINE)
    fitted = run("fit", *shlex.split(command), cwd=tmp_path)
    row = next(row for row in results["rows"] if row["sampler"] == advice["method"])
    assert re.search(rf"best +{row['uar_mean']:.2f} ", fitted) and "don'or.parquet (under its own licence)" in fitted
