"""Tells which method helps on your corpus.

Sets each against real rows alone, within --target or on --test, and ends with
the one to use:
  ser-gan compare --target=labelled.parquet --labelled_per_class=25,all
"""

from absl.flags import DEFINE_list

from data_prep.cli.console import run_command
from experiments.cli import command, flags
from ser_gan.classifiers import CLASSIFIERS
from ser_gan.errors import InputError
from ser_gan.samplers import SAMPLERS


def main() -> None:
    typed = {size.strip().lower() for size in flags.given("labelled_per_class")}
    if not typed or not all(size == "all" or (size.isdecimal() and int(size) >= 2) for size in typed):
        raise InputError("--labelled_per_class takes whole numbers from 2 up, and `all`.")
    sizes = [*sorted({int(size) for size in typed - {"all"}}), *[None] * ("all" in typed)]
    methods = {name.strip().lower() for name in flags.given("methods", SAMPLERS)}
    if unknown := methods - set(SAMPLERS):
        raise InputError(f"--methods has no {min(unknown)}. Choose from {', '.join(SAMPLERS)}.")
    from experiments.cli.fit_command import fit_command

    options = {"sizes": sizes, "methods": methods, "fit_command": fit_command}
    command.run_studies("compare", {"comparison": options}, as_thesis=False)


if __name__ == "__main__":
    DEFINE_list("labelled_per_class", "all", "Sizes of the labelled set, such as 25,50,100,all.")
    DEFINE_list(
        "methods",
        None,
        f"Samplers to set against {', '.join(CLASSIFIERS)} on real rows. Default: {','.join(SAMPLERS)}.",
    )
    command.define_job_flags(
        *(*flags.TEST, *flags.REPEATS, "folds", *flags.WORKERS, *flags.REDRAWING),
        parts=["gan", "real", "real_syn", "cross_real", "cross_real_syn", *flags.SAHU],
        domain_shift="1 with --test and no self-labelling, and otherwise 0",
    )
    run_command(
        main,
        (
            "target",
            "labelled_per_class",
            "methods",
            "test",
            "source",
            "borrow",
            "emotions",
            "rename",
            "folds",
            "seed",
            "jobs",
            "out_dir",
            "report_only",
        ),
    )
