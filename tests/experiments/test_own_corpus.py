"""compare, augment, fit and predict, from the command line."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ser_gan import demo
from ser_gan.table_files import read_table, write_table
from tests import made_up
from tests.data_prep.made_up_audio import save
from tests.experiments.conftest import (
    NAMED,
    ODD_LABELS,
    ROOT,
    TINY_GAN,
    TINY_SAHU,
    predictions,
    refusal,
    results_in,
    run,
    run_folder,
    start,
    tiny_classifiers,
)


def test_compare_pairs_every_method_with_the_best_real_only_one(tables, tmp_path):
    flags = (
        *NAMED,
        *TINY_GAN,
        *TINY_SAHU,
        *tiny_classifiers("cross_real", "cross_real_syn"),
        "--repeats=1",
        "--jobs=1",
    )
    printed = run(
        "compare", *flags, "--test=test.arff", "--labelled_per_class=8,all", f"--out_dir={tmp_path}", cwd=tables
    )
    assert printed.split("\n\n")[-4].startswith("We cannot tell whether CycleGAN augmentation (with the domain shift)")
    rows = results_in(tmp_path)["rows"]
    assert {row["sampler"] for row in rows} == {
        None,
        "default of fit",
        "smote",
        "mixup",
        "noise",
        "aae",
        "cgan",
        "mean_shift",
        "cyclegan",
    }
    best = {(row["labelled_per_class"], row["test_scaling"]): row["uar_mean"] for row in rows if "gain" not in row}
    assert len(best) == 4
    assert {(row["labelled_per_class"], len(row["uar_folds"][0])) for row in rows} == {(8, 5), (None, 1)}
    assert "8 labelled rows per class, over 5 draws" in " ".join(printed.split())
    assert "With conditional GAN" in printed and not re.search(r"\b(aae|cgan|linear|control)\b", printed)
    assert printed.split("\n\n")[-1].startswith("With all labelled rows, use ")
    for row in filter(lambda row: "gain" in row, rows):
        assert row["gain"]["points"] == pytest.approx(
            row["uar_mean"] - best[row["labelled_per_class"], row["test_scaling"]]
        )
    assert {path.stem for path in run_folder(tmp_path).glob("figures/*")} == {"forest_plot", "learning_curve"}


def test_across_corpora_the_gain_is_credited_to_the_domain_shift(tmp_path):
    tables = (f"--target={demo.FOLDER}/emodb.parquet", f"--test={demo.FOLDER}/crema_d.parquet")
    flags = (*TINY_GAN, *tiny_classifiers("cross_real", "cross_real_syn"), "--methods=noise", "--repeats=1", "--jobs=1")
    assert run("compare", *tables, *flags, cwd=tmp_path).split("\n\n")[-4].startswith("The domain shift helps")


def test_a_partly_labelled_corpus_is_self_labelled_without_its_test_speakers(tmp_path):
    corpus = made_up.target(("a", "b", "other"), per_speaker=8)
    labels = np.where((np.arange(240) % 24 < 6) | (corpus.labels == "other"), corpus.labels, "")
    write_table(tmp_path / "part.csv", [replace(corpus, labels=labels)])
    flags = ("--target=part.csv", "--source=part.csv", "--emotions=a,b", *TINY_GAN)
    printed = run(
        "compare",
        *flags,
        "--jobs=1",
        "--methods=noise",
        "--labelled_per_class=6,9",
        "--folds=2",
        "--repeats=1",
        *tiny_classifiers("real", "real_syn"),
        cwd=tmp_path,
    )
    printed, results = " ".join(printed.split()), results_in(tmp_path / "runs")
    assert "the source is the target's own corpus" in printed and "with no GAN, give" in printed
    assert "80 source rows are left out" in printed
    assert [fold["source_rows"] for fold in results["facts"]["comparison"]["folds"]] == [5 * 16] * 2
    assert {row["sampler"] for row in results["rows"]} == {None, "default of fit", "noise", "self_training", "cyclegan"}
    assert "Self-labelling" not in run("augment", *flags, "--noself_label", "--output=rows.csv", cwd=tmp_path)


def test_the_source_gets_the_speakers_that_were_joined_to_the_same_file(tmp_path):
    corpus = made_up.target(("a", "b"))
    write_table(tmp_path / "features.csv", [replace(corpus, labels=None, speakers=None)])
    rows = zip(corpus.ids, np.where(np.arange(60) % 6 < 2, corpus.labels, ""), corpus.speakers, strict=True)
    (tmp_path / "labels.csv").write_text("\n".join(map(",".join, [("id", "label", "speaker"), *rows])))
    flags = ("--target=features.csv", "--target_labels=labels.csv", "--source=./features.csv", *TINY_GAN)
    printed = run("augment", *flags, "--output=rows.csv", cwd=tmp_path)
    assert "Self-labelling is on" in printed and "no speaker" not in printed


def test_augment_writes_marked_rows_in_the_original_units(tables, tmp_path):
    flags = (*NAMED, *TINY_GAN, f"--out_dir={tmp_path}")
    run("augment", *flags, f"--output={tmp_path}/synthetic.csv", cwd=tables)
    synthetic, target = read_table(tmp_path / "synthetic.csv"), read_table(tables / "target.parquet")
    assert (synthetic.classes, synthetic.class_sizes.tolist(), synthetic.synthetic.all()) == (
        ODD_LABELS,
        [60] * 3,
        True,
    )
    for label in ODD_LABELS:
        made, real = (table.features[table.labels == label].mean(axis=0) for table in (synthetic, target))
        np.testing.assert_allclose(made, real, atol=2)
    assert "--overwrite" in refusal("augment", *flags, f"--output={tmp_path}/synthetic.csv", cwd=tables)
    assert "also an input" in refusal("augment", *flags, "--output=source.csv", "--overwrite", cwd=tables)


@pytest.fixture(scope="module")
def model(tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    printed = run(
        "fit",
        *NAMED,
        *TINY_GAN,
        "--keep=augmented",
        "--jobs=1",
        f"--out_dir={folder}",
        f"--output={folder}/m.npz",
        cwd=tables,
    )
    assert "Synthetic rows bring no clear gain" in printed and "the augmented model" in printed
    return folder / "m.npz"


def uar_of(name, printed):
    return float(re.search(rf"{name} +([\d.]+) +\[", printed)[1])


def fit(table, folder, *flags):
    write_table(folder / "target.parquet", [table])
    write_table(folder / "source.parquet", [made_up.source()])
    tables = ("--target=target.parquet", "--source=source.parquet")
    return run("fit", *tables, *TINY_GAN, "--jobs=1", "--output=model.npz", *flags, cwd=folder)


def test_fit_keeps_the_simpler_model_and_says_when_it_is_no_better_than_chance(tmp_path):
    printed = fit(made_up.target(gap=0, seed=1), tmp_path, "--keep=augmented")
    assert "bring no clear gain" in printed
    printed = fit(made_up.target(gap=0, seed=1), tmp_path, "--overwrite")
    assert "no better than chance (25.00)" in printed and "the real-only model" in printed


def test_fit_scores_all_folds_together_where_speakers_have_only_some_emotions(tmp_path):
    """Class c is told apart, and a and b are the same rows, so one of each pair is right."""
    table = made_up.target(("a", "b", "c"), speakers=6, gap=0)
    table.features[1::3] = table.features[::3]
    table.features[2::3] += 500
    printed = fit(table.take((table.labels == "c") == (table.speakers >= "s04")), tmp_path, "--keep=real-only")
    assert uar_of("real-only", printed) == 66.67 and "no better than chance" not in printed


def test_a_pooled_model_is_scored_on_each_table_and_serves_the_second(tmp_path):
    def far(table):
        return replace(table, features=table.features[:, ::-1] * 3 + 400)

    write_table(tmp_path / "other.parquet", [far(made_up.target(prefix="t", seed=1, gap=5))])
    write_table(tmp_path / "new.parquet", [far(made_up.target(prefix="u", seed=2, gap=5))])
    printed = fit(made_up.target(gap=1), tmp_path, "--target=other.parquet")
    scores = {name: float(uar) for name, uar in re.findall(r"model on (\w+).parquet: ([\d.]+)\.", printed)}
    assert scores["target"] < 70 and scores["other"] > 95
    labels = [row["label"] for row in predictions(tmp_path / "model.npz", "new.parquet")]
    assert np.mean(labels == made_up.target().labels) > 0.95


def test_without_a_source_fit_and_compare_work_and_say_what_needs_one(tables, tmp_path):
    flags = ("--target=target.parquet", "--jobs=1")
    printed = " ".join(
        run("fit", *flags, f"--out_dir={tmp_path}/fit", f"--output={tmp_path}/m.npz", cwd=tables).split()
    )
    assert "mean_shift, cyclegan. They need --source" in printed and uar_of("real-only", printed) > 85
    small = (f"--out_dir={tmp_path}", "--methods=noise,cyclegan", "--repeats=1", *tiny_classifiers("real", "real_syn"))
    printed = " ".join(run("compare", *flags, *small, "--labelled_per_class=5,all", cwd=tables).split())
    assert "Left out self_training, mean_shift, cyclegan: they need --source" in printed
    assert {row["sampler"] for row in results_in(tmp_path)["rows"]} == {None, "default of fit", "noise"}


@pytest.mark.parametrize(
    "command",
    ["fit --keep=augmented", "fit --domain_shift=1", "fit --self_label", "augment", "compare --methods=cyclegan"],
)
def test_what_needs_a_source_is_refused_without_one(command, tables, tmp_path):
    output = {"fit": [f"--output={tmp_path}/m.npz"], "augment": [f"--output={tmp_path}/t.csv"]}.get(
        command.split()[0], []
    )
    flags = ("--target=target.parquet", f"--out_dir={tmp_path}", *output)
    assert "name an unlabelled table with --source" in refusal(*command.split(), *flags, cwd=tables)


def test_named_columns_are_used_and_reported(tmp_path):
    table = made_up.target(("+", "-"), gap=6)
    frame = pd.DataFrame(table.features, columns=table.feature_names).assign(mood=table.labels, who=table.speakers)
    frame.assign(score=(table.labels == "+") + np.linspace(0, 0.1, 60)).to_csv(tmp_path / "t.csv", index=False)
    flags = ("--target=t.csv", "--source=t.csv", *TINY_GAN, "--jobs=1", "--output=m.npz")
    assert re.search("--label_column.* mood, who", refusal("fit", *flags, cwd=tmp_path))
    assert re.search("--speaker_column.* mood, who", refusal("fit", *flags, "--label_column=mood", cwd=tmp_path))
    printed = " ".join(run("fit", *flags, "--label_column=mood", "--speaker_column=who", cwd=tmp_path).split())
    assert "label = mood, speaker = who, 12 features" in printed and "left out score" in printed
    assert [row["label"] for row in predictions(tmp_path / "m.npz", "t.csv")] == ["'+", "'-"] * 30


def test_the_labels_are_written_in_the_format_of_their_name(model, tables, tmp_path):
    flags = (f"--model={model}", f"--input={tables / 'test.arff'}")
    for name in ("labels.parquet", "labels.tsv"):
        run("predict", *flags, f"--output={name}", cwd=tmp_path)
    stored, text = pd.read_parquet(tmp_path / "labels.parquet"), pd.read_csv(tmp_path / "labels.tsv", sep="\t")
    assert (
        list(stored)
        == list(text)
        == ["id", "label", *(f"p_{label}" for label in ODD_LABELS), "unfamiliar", "speaker", "true_label"]
    )
    np.testing.assert_allclose(stored.iloc[:, 2:6].astype(float), text.iloc[:, 2:6].astype(float), atol=1e-6)
    assert stored.unfamiliar.sum() <= 3
    assert ".csv, .tsv or .parquet" in refusal("predict", *flags, "--output=labels.xlsx", cwd=tmp_path)


@pytest.mark.parametrize("output", ["clips/a.wav", "linked.csv"])
def test_predict_never_replaces_a_recording(output, tmp_path):
    recording = save(tmp_path / "clips/a.wav").read_bytes()
    (tmp_path / "linked.csv").write_bytes(recording)
    (tmp_path / "clips/b.wav").symlink_to(tmp_path / "linked.csv")
    flags = (f"--model={ROOT}/tests/fixtures/fitted_model_v1/model.npz", "--input=clips", "--overwrite")
    assert output in refusal("predict", *flags, f"--output={output}", cwd=tmp_path)
    assert (tmp_path / output).read_bytes() == recording


def test_of_two_fits_with_one_output_one_is_refused(tables, tmp_path):
    flags = (*NAMED, *TINY_GAN, "--keep=augmented", "--jobs=1", f"--out_dir={tmp_path}", f"--output={tmp_path}/m.npz")
    processes = [start("fit", *flags, f"--seed={seed}", cwd=tables) for seed in (0, 1)]
    errors = "".join(process.communicate()[1] for process in processes)
    assert sorted(process.returncode for process in processes) == [0, 1]
    assert "m.npz: another command is writing it" in errors


def test_augment_writes_possible_rows(tmp_path):
    flags = (f"--target={demo.FOLDER}/emodb.parquet", *TINY_GAN, "--rows_per_class=50", "--output=rows.parquet")
    run("augment", *flags, cwd=tmp_path)
    real, made = (pd.read_parquet(path) for path in (demo.FOLDER / "emodb.parquet", tmp_path / "rows.parquet"))
    never_negative = [name for name in real.select_dtypes("float") if real[name].min() >= 0]
    assert len(never_negative) > 1000 and (made[never_negative] >= 0).all(axis=None)
    assert (made.filter(like="upleveltime") <= 1).all(axis=None)
    assert (np.diff([made.filter(like=f"quartile{number}") for number in (1, 2, 3)], axis=0) >= 0).all()


def test_a_row_gets_the_same_answer_alone_and_in_any_column_order(model, tables, tmp_path):
    test = read_table(tables / "test.arff")
    together = predictions(model, tables / "test.arff")
    assert np.mean([row["label"].lstrip("'") for row in together] == test.labels) > 0.85
    assert sum(float(together[0][f"p_{label}"]) for label in ODD_LABELS) == pytest.approx(1, abs=1e-5)
    write_table(tmp_path / "one.csv", [one := test.take(np.array([5])).with_features(test.feature_names[::-1])])
    assert predictions(model, tmp_path / "one.csv") == [together[5]]
    write_table(tmp_path / "one.csv", [replace(one, speakers=None)])
    assert "at least 40 rows" in refusal(
        "predict", f"--model={model}", "--input=one.csv", "--adapt_scaling", cwd=tmp_path
    )


def test_a_model_of_unknown_origin_refuses_audio(model, tmp_path):
    assert "--feature_set and --sample_rate" in refusal("predict", f"--model={model}", "--input=a.wav", cwd=tmp_path)


def test_from_audio_to_labels_for_an_unseen_speaker(shared_data, tmp_path):
    (tmp_path / "unseen").mkdir()
    for file in (shared_data / "audio" / "emodb").rglob("16*[WT]?.wav"):
        shutil.copy(file, tmp_path / "unseen")
    emodb = read_table(shared_data / "features" / "emodb.parquet")
    write_table(tmp_path / "emodb.parquet", [emodb.take(emodb.speakers != "16")])
    recipe = ("--feature_set=emobase2010", "--sample_rate=16000")
    run("fit", "--target=emodb.parquet", "--emotions=Angry, SAD", *TINY_GAN, *recipe, "--output=m.npz", cwd=tmp_path)
    rows = predictions(tmp_path / "m.npz", tmp_path / "unseen")
    assert len(rows) > 20
    assert [row["label"] for row in rows] == [{"W": "angry", "T": "sad"}[row["id"][-6]] for row in rows]
    assert predictions(tmp_path / "m.npz", rows[3]["id"]) == [rows[3]]
