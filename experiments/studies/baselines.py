"""Sahu's baselines: the poster's auto-encoder, and the conditional and the vanilla GAN (section 2.2)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from experiments.reporting import plots
from experiments.reporting.cells import Cell, number
from experiments.reporting.items import Item, Lead, Plot, Sheet
from experiments.reporting.results import Results
from experiments.studies import published, uar_tables
from experiments.studies.conducting import StudyResults
from ser_gan.classifiers.svm import SAHUS_SVM
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Condition, Run, SamplerFactory
from ser_gan.evaluation.descriptions import Compressed, History
from ser_gan.evaluation.experiment import Experiment
from ser_gan.runtime.archives import Arrays, prefixed, under
from ser_gan.samplers import AutoEncoderSampler, ConditionalGANSampler
from ser_gan.samplers.prior import nearest_component
from ser_gan.samplers.sahu import PlainAutoEncoder, VanillaGAN
from ser_gan.tables.folds import Fold

TITLE = "Sahu's baselines"
COMPRESSIONS = {
    "Raw features": {"condition": "real"},
    "Code vectors (2-D)": {"condition": "code", "sampler": "aae"},
    "Auto-encoder (100-D)": {"condition": "code", "sampler": "autoencoder"},
    "LDA (2-D)": {"condition": "lda"},
    "PCA (2-D)": {"condition": "pca"},
}
POSTER_TABLE_1 = published.Published(
    "Poster table 1",
    published.POSTER,
    """
            | Raw features | Code vectors (2-D) | Auto-encoder (100-D) | LDA (2-D) | PCA (2-D)
    UAR (%) | 57.88        | 56.38              | 53.92                | 48.7      | 43.12
    """,
)
POSTER_TABLE_2 = published.Published(
    "Poster table 2",
    published.POSTER,
    """
            | Chance | Syn.  | Real  | Real + Syn.
    UAR (%) | 25     | 33.75 | 57.88 | 58.38
    """,
)


def _poster_folds(experiment: Experiment) -> list[Fold]:
    """The poster leaves out IEMOCAP's "excited", which the thesis merges into "happy"."""
    original = experiment.target.original_labels
    if original is None or not {"excited", "happy"} <= set(original[experiment.target.labels == "happy"]):
        return experiment.within
    experiment.notes.append('The poster\'s tables leave out the rows that were labelled "excited".')
    return replace(experiment, target=experiment.target.take(original != "excited"), notes=[]).within


def measure(experiment: Experiment, runner: Run) -> StudyResults:
    preset, poster = experiment.settings.preset, _poster_folds(experiment)
    makers: dict[str, SamplerFactory] = {
        "aae": lambda fold: AutoEncoderSampler(preset=preset.aae),
        "autoencoder": lambda fold: PlainAutoEncoder(preset=preset.aae),
        "cgan": lambda fold: ConditionalGANSampler(preset=preset.cgan, autoencoder=preset.aae),
        "vanilla": lambda fold: VanillaGAN(preset=preset.cgan, autoencoder=preset.aae),
    }

    def condition(
        scope: str, folds: Sequence[Fold], measurement: Classify | Compressed, sampler: str | None = None
    ) -> Condition:
        tags, seeds = {"scope": scope, "sampler": sampler}, experiment.settings.gan_seeds if sampler else 1
        return Condition(folds, measurement, makers.get(sampler or ""), tags, seeds)

    def svm_conditions(scope: str, folds: Sequence[Fold], sampler: str) -> list[Condition]:
        return [
            condition(scope, folds, Classify("real", SAHUS_SVM)),
            condition(scope, folds, Classify("syn", SAHUS_SVM, real=False), sampler),
            condition(scope, folds, Classify("real+syn", SAHUS_SVM), sampler),
        ]

    coded = condition("poster", poster, Compressed("code"), "aae")
    scored = [
        coded,
        condition("poster", poster, Compressed("code"), "autoencoder"),
        *(condition("poster", poster, Compressed(name)) for name in ("lda", "pca")),
        *svm_conditions("poster", poster, "aae"),
        *svm_conditions("within", experiment.within, "cgan"),
        *(svm_conditions("cross", experiment.cross, "cgan") if experiment.test else []),
    ]
    histories = {name: Condition(experiment.whole, History(), makers[name]) for name in ("vanilla", "cgan")}
    outcomes = runner([*scored, *histories.values()])

    arrays: Arrays = {}
    on_component = {}
    for part in ("train", "test"):
        codes = [result[f"codes/{part}"] for result in outcomes[coded].results[: len(poster)]]
        labels = [getattr(fold, part).class_numbers(experiment.emotions) for fold in poster]
        arrays |= {f"{part}/codes": codes[0], f"{part}/labels": labels[0]}
        nearest = nearest_component(np.concatenate(codes), len(experiment.emotions))
        on_component[part] = 100 * (nearest == np.concatenate(labels)).mean()
    for name, history in histories.items():
        arrays |= prefixed(name, outcomes[history].results[0])
    facts = {"split": experiment.split, "on_own_component": on_component}
    return StudyResults([outcomes[each] for each in scored], facts, arrays)


def lead(results: Results) -> Lead:
    real, synthetic, both = uar_tables.sahu_cells(results, "within")
    reading = (
        f"Within {results.corpus()}, the SVM's UAR is {real}% on real rows, {synthetic}% on the conditional GAN's, "
        f"and {both}% on both."
    )
    return Lead(reading, ["Section 2.2.2 conditional GAN", "Poster codes"])


def report(results: Results) -> list[Item]:
    facts, arrays = results.facts["baselines"], results.arrays_of("baselines")
    where = f"within {results.corpus()}, {facts['split']}"

    def cell(**tags: str) -> Cell:
        return uar_tables.cell(results.one(study="baselines", scope="poster", **tags))

    compression = Sheet(
        "Poster table 1",
        f"SVM on compressed features, {where}",
        ["", *COMPRESSIONS],
        [["UAR (%)", *(cell(**tags) for tags in COMPRESSIONS.values())]],
        "LDA has no shrinkage, so it overfits where rows are few against features. With two classes it has one axis.",
    )
    synthetic = Sheet(
        "Poster table 2",
        f"SVM with rows decoded from the prior, {where}",
        ["", "Chance", "Syn.", "Real", "Real + Syn."],
        [["UAR (%)", number(100 / len(results.classes)), *(cell(condition=c) for c in ("syn", "real", "real+syn"))]],
    )
    parts = {"Training rows": "train", "Test rows": "test"}
    codes = {title: (arrays[f"{part}/codes"], arrays[f"{part}/labels"]) for title, part in parts.items()}
    shares = facts["on_own_component"]
    panels = {}
    for title, name in (("Vanilla GAN", "vanilla"), ("Conditional GAN", "cgan")):
        losses = under(name, arrays)
        panels[title] = {role: (losses["step"], losses[f"{role}_loss"]) for role in ("generator", "discriminator")}
    scopes = {"within": where} | ({"cross": uar_tables.across(results)} if "test" in results.run["tables"] else {})
    return [
        compression,
        *POSTER_TABLE_1.beside(results, compression),
        synthetic,
        *POSTER_TABLE_2.beside(results, synthetic),
        Plot(
            "Poster codes",
            "Code vectors of the adversarial auto-encoder, first fold",
            plots.scatters(codes, results.classes, "Code"),
            f"Over all folds, {shares['train']:.1f}% of training codes and {shares['test']:.1f}% of test codes lie "
            "nearest to their own class's component of the prior.",
        ),
        Sheet(
            "Section 2.2.2 conditional GAN",
            "UAR (%) of the SVM with the conditional GAN",
            ["", "Real", "Syn.", "Real + Syn."],
            [[title, *uar_tables.sahu_cells(results, scope)] for scope, title in scopes.items()],
            'These are the "Sahu et al." rows of Tables 4.3 and 4.5.',
        ),
        Plot(
            "Section 2.2.2 losses",
            "Losses of the two GANs on the whole target",
            plots.curves(panels, "Iterations", "Loss"),
        ),
    ]
