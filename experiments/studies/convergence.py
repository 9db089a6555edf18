"""How one fold's CycleGAN improves as it trains: Eq. 4.1 and Syn. UAR against its iterations."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from experiments.reporting import plots
from experiments.reporting.cells import count, number
from experiments.reporting.items import Item, Lead, Plot, Sheet
from experiments.reporting.plain_names import CONDITIONS
from experiments.reporting.results import Results
from experiments.studies import uar_tables
from experiments.studies.conducting import StudyResults
from experiments.studies.thesis_conditions import network, real_conditions
from experiments.studies.transfer import by_sampler, gaps_to_target
from ser_gan.errors import InputError
from ser_gan.evaluation import costs
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Condition, Run
from ser_gan.evaluation.descriptions import Describe
from ser_gan.evaluation.experiment import Experiment
from ser_gan.evaluation.trials import Measurement
from ser_gan.presets import THESIS
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers import CycleGANSampler
from ser_gan.tables import Table

TITLE = "How the CycleGAN learns"


@dataclass(eq=False, repr=False, kw_only=True)
class ContinuedSampler(CycleGANSampler):
    """Goes on from the end of a shorter run. That is exact, since no step depends on the number of epochs."""

    start: float = 0.0  # the share of its epochs that the shorter run has

    def _learn(self, table: Table, run: TrainingRun) -> Arrays:
        endless = CycleGANSampler(self.source, preset=replace(self.settings, epochs=1), random_state=self.seed_)
        return super()._learn(table, replace(run, checkpoint=run.store.lasting_checkpoint(endless.key(table))))


@costs.learning_work.register
def _continued_work(sampler: ContinuedSampler, table: Table) -> dict[str, float]:
    work = costs.cyclegan_work(sampler, table)
    work[sampler.key(table)] *= 1 - sampler.start
    return work


def measure(experiment: Experiment, runner: Run, fold_number: int = 1, stage_count: int = 8) -> StudyResults:
    if fold_number > len(experiment.within):
        raise InputError(f"--fold must be from 1 to {len(experiment.within)}.")
    fold, longest = experiment.within[fold_number - 1], experiment.settings.only_gan
    real = [replace(each, folds=[fold]) for each in real_conditions(experiment, False)]
    # Stages lie closer together at the start, where the model changes fastest.
    ends = np.unique(np.ceil(np.linspace(0, 1, stage_count + 1) ** 2 * longest.epochs).astype(int)).tolist()

    def stage(measurement: Measurement, start: int, end: int) -> Condition:
        sampler = ContinuedSampler(fold.source, preset=replace(longest, epochs=end), start=start / end)
        iterations = sampler.settings.steps(fold.train.class_sizes.min())
        tags = {"sampler": sampler.title, "lambda_cls": longest.lambda_cls, "iterations": iterations}
        return Condition([fold], measurement, lambda _: sampler, tags)

    measurements = Describe(), Classify("syn", network(experiment, "syn", False), real=False)
    described, scored = ([stage(each, *span) for span in pairwise(ends)] for each in measurements)
    scored.append(stage(Classify("real+syn", network(experiment, "real_syn", False)), *ends[-2:]))
    outcomes = runner([*described, *scored, *real])
    stages = [
        {"iterations": each.tags["iterations"], "overlap": gaps[:, 0].mean()}
        for each in described
        for gaps in gaps_to_target(by_sampler([outcomes[each]]), fold.train).values()
    ]
    facts = {
        "fold": fold.name,
        "stages": stages,
        "thesis_iterations": THESIS.gan.steps(fold.train.class_sizes.min()),
        "pretraining_steps": sum(map(longest.pretrain_steps, fold.train.class_sizes)),
        "thesis_pretraining_steps": sum(map(THESIS.gan.pretrain_steps, fold.train.class_sizes)),
    }
    return StudyResults([outcomes[each] for each in (*real, *scored)], facts)


def lead(results: Results) -> Lead:
    last = results.facts["convergence"]["stages"][-1]
    synthetic, real = (results.select(condition=name)[-1]["uar_mean"] for name in ("syn", "real"))
    reading = (
        f"After {last['iterations']:,} iterations, mean Eq. 4.1 to the target is {last['overlap']:.3g}, and UAR is "
        f"{synthetic:.2f}% with synthetic rows alone, against {real:.2f}% with real ones."
    )
    return Lead(reading, ["Convergence end", "Convergence curves"])


def report(results: Results) -> list[Item]:
    facts, real = results.facts["convergence"], results.one(condition="real")
    synthetic, steps = results.select(condition="syn"), [stage["iterations"] for stage in facts["stages"]]
    gaps = [stage["overlap"] for stage in facts["stages"]]
    rows = [
        [count(step), number(100 * step / facts["thesis_iterations"], ".1f"), number(gap, ".3g"), uar_tables.cell(row)]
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
    header = ["Iterations", "Share of the thesis's (%)", "Mean Eq. 4.1 to the target", "Syn. UAR (%)"]
    title = f"Training on {facts['fold']} of {results.corpus()}"
    # The last row of each condition. Results of 0.2.0 and earlier have only Real and Syn.
    last = {row["condition"]: uar_tables.cell(row) for row in results.select()}
    names = [name for name in CONDITIONS if name in last]
    return [
        Sheet("Convergence", title, header, rows, note),
        Plot("Convergence curves", title, figure),
        Sheet("Convergence end", "UAR (%) at the end", [CONDITIONS[n] for n in names], [[last[n] for n in names]]),
    ]
