"""Chapter 5: similarity against discriminability, overfitting, and the norm of the cycle loss."""

from dataclasses import replace

import numpy as np

from experiments.cli.inputs import Setup
from experiments.reporting import plots
from experiments.reporting.items import Item, Plot, Sheet
from experiments.reporting.results import Results
from experiments.studies import published, uar_tables
from experiments.studies.claims import featured_lambda
from experiments.studies.conditions import ALL_LAMBDAS, gan, real_arms, synthetic_arms, with_gan
from experiments.studies.study import Findings, Study
from experiments.studies.transfer import gaps_to_target, overlap_items
from ser_gan.evaluation.descriptions import Describe, JointMap
from ser_gan.runtime.archives import Arrays, prefixed, under


def measure(setup: Setup) -> Study:
    folds, lambdas = setup.cross, setup.lambdas or ALL_LAMBDAS
    similar = gan(setup, 0.0, lambda_mean_std=setup.preset.gan.lambda_mean_std or 1.0)
    setup = replace(setup, preset=replace(setup.preset, gan=gan(setup, 0.0, lambda_mean_std=0.0)), notes=[])
    norms = [gan(setup, featured_lambda(lambdas), cycle_norm=norm) for norm in ("l2", "l1")]
    compared = [gan(setup, value) for value in sorted({0.0, *lambdas})]
    described = [with_gan(folds, Describe(), settings) for settings in (similar, *compared, *norms)]
    maps = [with_gan(folds, JointMap(), gan(setup, value)) for value in lambdas]
    synthetic = [arm for settings in (similar, *norms) for arm in synthetic_arms(setup, True, settings)]
    scored = real_arms(setup, True) + synthetic
    yield described + maps + scored

    arrays: Arrays = {}
    for arm in maps:
        arrays |= prefixed(f"map/{arm.tags['sampler']}", arm.results[0])
    for arm in synthetic:
        curves = under("history", arm.results[0])
        arrays |= prefixed(f"losses/{arm.tags['sampler']}/{arm.labels['condition']}", curves)
    names = [arm.tags["sampler"] for arm in described]
    facts = {
        "to_target": gaps_to_target(described, folds[0].train),
        "similar": names[0],
        "compared": names[1:-2],
        "norms": dict(zip(("L2", "L1"), names[-2:], strict=True)),
        "maps": [arm.tags["sampler"] for arm in maps],
    }
    return Findings(scored, facts, arrays)


def _loss_curves(results: Results, number: str, sampler: str) -> Plot:
    panels = {}
    for condition in ("syn", "real+syn"):
        losses = under(f"losses/{sampler}/{condition}", results.arrays_of("balance"))
        lines = {part: (losses["step"], losses[f"{part}_loss"]) for part in ("training", "test")}
        panels[uar_tables.TITLES[condition]] = lines
    note = "Means over the repeats. The training loss is taken with dropout on. Nothing is chosen by the test loss."
    title = f"Classifier losses with {sampler}, {uar_tables.across(results)}"
    return Plot(number, title, plots.curves(panels, "Updates", "Cross-entropy"), note)


def report(results: Results) -> list[Item]:
    facts, arrays = results.facts["balance"], results.arrays_of("balance")
    similar, gaps, across = facts["similar"], facts["to_target"], uar_tables.across(results)

    def cells(sampler: str | None, *conditions: str) -> list[str]:
        return [uar_tables.cell(results.one(study="balance", sampler=sampler, condition=name)) for name in conditions]

    maps = {name: (arrays[f"map/{name}/points"], arrays[f"map/{name}/labels"]) for name in facts["maps"]}
    rivals = cells(None, "control", "linear")
    norms = [
        [norm, f"{np.array(gaps[name])[:, 0].mean():.3g}", *cells(name, "syn", "real+syn"), *rivals]
        for norm, name in facts["norms"].items()
    ]
    columns = ["Syn.", "Real + Syn.", "control", "linear"]
    table = Sheet(
        "Table 5.1",
        f"UAR (%) with the mean-std loss, {across}",
        ["", *columns],
        [[similar, *cells(similar, "syn", "real+syn"), *rivals]],
        uar_tables.method_note(results),
    )
    shown = {name: gaps[name] for name in (similar, facts["compared"][0])}
    return [
        *overlap_items(results, "Figure 5.1", "Distance to the target with the mean-std loss", shown, results.classes),
        table,
        *published.beside(results, "Table 5.1", table),
        Plot(
            "Figure 5.2",
            "Joint distribution of emotional and non-emotional features",
            plots.joint_maps(maps, results.classes),
            "f_emo: the 30 features furthest from the target by Eq. 4.1. f_non_emo: the 30 nearest.",
        ),
        _loss_curves(results, "Section 5.1.1 losses", similar),
        _loss_curves(results, "Section 5.2 losses", facts["norms"]["L2"]),
        Sheet(
            "Section 3.2.1 cycle norm",
            f"L2 against L1 cycle loss for {facts['norms']['L2']}: UAR (%) {across}",
            ["Cycle loss", "Mean Eq. 4.1 to the target", *columns],
            norms,
        ),
    ]
