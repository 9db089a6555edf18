"""How one fold's CycleGAN improves as it trains: Eq. 4.1 and Syn. UAR against its iterations."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from experiments.cli import flags
from experiments.cli.inputs import Setup
from experiments.reporting import plots
from experiments.reporting.items import Item, Plot, Sheet
from experiments.reporting.results import Results
from experiments.studies import uar_tables
from experiments.studies.conditions import network, with_gan
from experiments.studies.study import Findings, Study
from experiments.studies.transfer import gaps_to_target
from ser_gan.errors import InputError
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Arm
from ser_gan.evaluation.descriptions import Describe
from ser_gan.evaluation.trials import Measurement
from ser_gan.presets import THESIS
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.store import Slot
from ser_gan.runtime.workspace import Workspace
from ser_gan.samplers import CycleGANSampler
from ser_gan.tables import Table


class ContinuedSampler(CycleGANSampler):
    """Goes on from the end of a shorter run. That is exact, since no step depends on the number of epochs."""

    def __init__(self, source: Table, *, preset: Any, start: int, random_state: Any = None) -> None:
        super().__init__(source, preset=preset, random_state=random_state)
        self.start = start  # the epoch at which the shorter run ends

    def plan(self, table: Table) -> dict[str, float]:
        plan = super().plan(table)
        plan[self.key(table)] *= 1 - self.start / self.settings.epochs
        return plan

    def _learn(self, table: Table, workspace: Workspace, checkpoint: Slot) -> Arrays:
        endless = CycleGANSampler(self.source, preset=replace(self.settings, epochs=1), random_state=self.seed_)
        return super()._learn(table, workspace, workspace.store.lasting_slot(endless.key(table)))


def measure(setup: Setup) -> Study:
    number, longest = flags.given("fold"), setup.only_gan
    if number > len(setup.within):
        raise InputError(f"--fold must be from 1 to {len(setup.within)}.")
    fold = setup.within[number - 1]
    real = Arm([fold], Classify("real", network(setup, "real", False)))
    # Stages lie closer together at the start, where the model changes fastest.
    shares = np.linspace(0, 1, flags.given("stages") + 1) ** 2
    ends = np.unique(np.ceil(shares * longest.epochs).astype(int)).tolist()

    def arms(measurement: Measurement) -> list[Arm]:
        def stage(start: int, end: int) -> Arm:
            settings = replace(longest, epochs=end)
            arm = with_gan([fold], measurement, settings)
            arm.sampler = lambda fold: ContinuedSampler(fold.source, preset=settings, start=start)
            arm.tags["iterations"] = settings.steps(fold.train.class_sizes.min())
            return arm

        return [stage(start, end) for start, end in pairwise(ends)]

    described, judged = arms(Describe()), arms(Classify("syn", network(setup, "syn", False), real=False))
    yield [real, *described, *judged]
    stages = [
        {"iterations": arm.tags["iterations"], "overlap": gaps[:, 0].mean()}
        for arm in described
        for gaps in gaps_to_target([arm], fold.train).values()
    ]
    facts = {
        "fold": fold.name,
        "stages": stages,
        "thesis_iterations": THESIS.gan.steps(fold.train.class_sizes.min()),
        "pretraining_steps": sum(map(longest.pretrain_steps, fold.train.class_sizes)),
        "thesis_pretraining_steps": sum(map(THESIS.gan.pretrain_steps, fold.train.class_sizes)),
    }
    return Findings([real, *judged], facts)


def report(results: Results) -> list[Item]:
    facts, real = results.facts["convergence"], results.one(condition="real")
    synthetic, steps = results.select(condition="syn"), [stage["iterations"] for stage in facts["stages"]]
    gaps = [stage["overlap"] for stage in facts["stages"]]
    rows = [
        [f"{step:,}", f"{step / facts['thesis_iterations']:.1%}", f"{gap:.3g}", uar_tables.cell(row)]
        for step, gap, row in zip(steps, gaps, synthetic, strict=True)
    ]
    note = (
        f"Real scores {uar_tables.cell(real)}. Pre-training made {facts['pretraining_steps']:,} of the thesis's "
        f"{facts['thesis_pretraining_steps']:,} steps."
    )
    uars = {
        "Syn.": (steps, [row["uar_mean"] for row in synthetic]),
        "Real": (steps, [real["uar_mean"]] * len(steps)),
    }
    figure = plots.curves({"UAR (%)": uars, "Mean Eq. 4.1 to the target": {"Syn.": (steps, gaps)}}, "Iterations", "")
    header = ["Iterations", "Share of the thesis's", "Mean Eq. 4.1 to the target", "Syn. UAR (%)"]
    title = f"Training on {facts['fold']} of {results.run['tables']['target']['name']}"
    return [Sheet("Convergence", title, header, rows, note), Plot("Convergence curves", title, figure)]
