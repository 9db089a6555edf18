"""Chapter 5: similarity against discriminability, overfitting, and the norm of the cycle loss."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from experiments.reporting import plain_names, plots
from experiments.reporting.cells import Cell, Named, number
from experiments.reporting.items import Item, Lead, Plot, Sheet
from experiments.reporting.results import Results
from experiments.studies import published, uar_tables
from experiments.studies.claims import Claim, beats, closer, featured_lambda
from experiments.studies.conducting import StudyResults
from experiments.studies.thesis_conditions import ALL_LAMBDAS, gan, real_conditions, synthetic_conditions, with_gan
from experiments.studies.transfer import by_sampler, gaps_to_target, overlap_items
from ser_gan.evaluation.conditions import Run, find
from ser_gan.evaluation.descriptions import Describe, JointMap
from ser_gan.evaluation.experiment import Experiment
from ser_gan.runtime.archives import Arrays, prefixed, under

TITLE = "Similarity against discriminability"
ON_TARGET = "syn on the target"
# No other loss, and no start that already knows the target.
CLASSIFICATION_ALONE = {
    "lambda_adv": 0,
    "lambda_cyc": 0,
    "pretrain_epochs": 0,
    "residual": False,
    "recoloured_components": 0,
}
TABLE_5_1 = published.Published(
    "Table 5.1",
    published.ACROSS,
    """
           | Syn.         | Real + Syn.
    syn_-1 | 42.82 ± 0.43 | 41.22 ± 0.46
    """,
)


def measure(experiment: Experiment, runner: Run) -> StudyResults:
    folds, lambdas = experiment.cross, experiment.settings.lambda_cls or ALL_LAMBDAS
    plain = partial(gan, experiment, lambda_mean_std=0.0)
    similar = gan(experiment, 0.0, lambda_mean_std=experiment.settings.preset.gan.lambda_mean_std or 1.0)
    norms = [plain(featured_lambda(lambdas), cycle_norm=norm) for norm in ("l2", "l1")]
    compared = [plain(value) for value in sorted({0.0, *lambdas})]
    described = [with_gan(folds, Describe(), settings) for settings in (similar, *compared, *norms)]
    maps = [with_gan(folds, JointMap(), plain(value)) for value in lambdas]
    synthetic = [each for settings in (similar, *norms) for each in synthetic_conditions(experiment, True, settings)]
    alone = plain(featured_lambda(lambdas) or 2.0, **CLASSIFICATION_ALONE)
    on_test = [synthetic_conditions(experiment, True, settings)[0] for settings in (norms[0], alone)]
    # A classifier that underfits fails even on the real rows that its synthetic ones stand for.
    own_rows = [replace(folds[0], test=folds[0].train)]
    on_target = [replace(each, folds=own_rows, tags={**each.tags, "condition": ON_TARGET}) for each in on_test]
    scored = [*real_conditions(experiment, True), *synthetic, on_test[1], *on_target]
    outcomes = runner(described + maps + scored)

    arrays: Arrays = {}
    for each in maps:
        arrays |= prefixed(f"map/{each.tags['sampler']}", outcomes[each].results[0])
    for each in synthetic:
        curves = under("history", outcomes[each].results[0])
        arrays |= prefixed(f"losses/{each.tags['sampler']}/{each.labels['condition']}", curves)
    names = [each.tags["sampler"] for each in described]
    facts = {
        "to_target": gaps_to_target(by_sampler(outcomes[each] for each in described), folds[0].train),
        "similar": names[0],
        "compared": names[1:-2],
        "norms": dict(zip(("L2", "L1"), names[-2:], strict=True)),
        "underfitting": [each.tags["sampler"] for each in on_test],
        "maps": [each.tags["sampler"] for each in maps],
    }
    return StudyResults([outcomes[each] for each in scored], facts, arrays)


def claims(studies: Mapping[str, StudyResults]) -> Iterator[Claim]:
    similar, gaps, compared = (studies["balance"].facts[name] for name in ("similar", "to_target", "compared"))
    yield closer(f"With the mean-std loss, as {similar}, rows come closest to the target", gaps, [similar], compared)
    names, scored = studies["balance"].facts["underfitting"], studies["balance"].scored
    full, alone = (find(scored, condition=ON_TARGET, sampler=name) for name in names)
    text = "Rows made with the classification loss alone underfit: with all losses, they fit the target's rows better"
    yield beats(text, full, {"that loss alone": alone})


def _loss_curves(results: Results, number: str, sampler: str) -> Plot:
    panels = {}
    for condition in ("syn", "real+syn"):
        losses = under(f"losses/{sampler}/{condition}", results.arrays_of("balance"))
        lines = {part: (losses["step"], losses[f"{part}_loss"]) for part in ("training", "test")}
        panels[plain_names.CONDITIONS[condition]] = lines
    note = "Means over the repeats. The training loss is taken with dropout on. Nothing is chosen by the test loss."
    title = f"Classifier losses with {plain_names.method(sampler)}, {uar_tables.across(results)}"
    return Plot(number, title, plots.curves(panels, "Updates", "Cross-entropy"), note)


def lead(results: Results) -> Lead:
    facts = results.facts["balance"]
    close, plain = (
        np.array(facts["to_target"][name])[:, 0].mean() for name in (facts["similar"], facts["compared"][0])
    )
    both, real = (
        results.one(study="balance", sampler=sampler, condition=name)["uar_mean"]
        for sampler, name in ((facts["similar"], "real+syn"), (None, "real"))
    )
    reading = (
        f"The mean-std loss takes mean Eq. 4.1 to the target from {plain:.3g} to {close:.3g}, and UAR "
        f"{uar_tables.across(results)} is {both:.2f}% with its rows and {real:.2f}% without."
    )
    return Lead(reading, ["Table 5.1", "Figure 5.1"])


def report(results: Results) -> list[Item]:
    facts, arrays = results.facts["balance"], results.arrays_of("balance")
    similar, gaps, across = facts["similar"], facts["to_target"], uar_tables.across(results)

    def cells(sampler: str | None, *conditions: str) -> list[Cell]:
        return [uar_tables.cell(results.one(study="balance", sampler=sampler, condition=name)) for name in conditions]

    maps = {
        plain_names.method(name): (arrays[f"map/{name}/points"], arrays[f"map/{name}/labels"]) for name in facts["maps"]
    }
    rivals = cells(None, "control", "linear")
    norms: list[list[Cell]] = [
        [norm, number(np.array(gaps[name])[:, 0].mean(), ".3g"), *cells(name, "syn", "real+syn"), *rivals]
        for norm, name in facts["norms"].items()
    ]
    columns = [*plain_names.CONDITIONS.values()][1:]
    table = Sheet(
        "Table 5.1",
        f"UAR (%) with the mean-std loss, {across}",
        ["", *columns],
        [[similar, *cells(similar, "syn", "real+syn"), *rivals]],
        uar_tables.method_note(results),
    )
    underfitting = Sheet(
        "Section 5.1.3 underfitting",
        "UAR (%) of Syn., with all losses and with the classification loss alone",
        ["", "On the target's own rows", "On the test corpus"],
        [
            [Named(plain_names.method(name), name), *cells(name, ON_TARGET, "syn")]
            for name in facts.get("underfitting", ())
        ],
        "With that loss alone, no generator sees its emotion, so only chance ties a class to it.",
    )
    shown = {name: gaps[name] for name in (similar, facts["compared"][0])}
    return [
        *overlap_items("Figure 5.1", "Distance to the target with the mean-std loss", shown, results.classes),
        table,
        *TABLE_5_1.beside(results, table),
        Plot(
            "Figure 5.2",
            "Joint distribution of emotional and non-emotional features",
            plots.joint_maps(maps, results.classes),
            "f_emo: the 30 features furthest from the target by Eq. 4.1. f_non_emo: the 30 nearest.",
        ),
        _loss_curves(results, "Section 5.1.1 losses", similar),
        *[underfitting] * bool(underfitting.rows),  # results of 0.2.0 and earlier lack that run
        _loss_curves(results, "Section 5.2 losses", facts["norms"]["L2"]),
        Sheet(
            "Section 3.2.1 cycle norm",
            f"L2 against L1 cycle loss: UAR (%) {across}",
            ["Cycle loss", "Mean Eq. 4.1 to the target", *columns],
            norms,
            f"The rows are those of {plain_names.method(facts['norms']['L2'])}.",
        ),
    ]
