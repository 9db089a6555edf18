"""Tells whether augmentation helps on a corpus: every sampler against real rows alone, with intervals.

Within --target by default; across corpora with --test.
"""

from absl.flags import DEFINE_list

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    DEFINE_list("labelled_per_class", "all", "Sizes of the labelled set, such as 25,50,100,all.")
    DEFINE_list("methods", None, "Rivals of cyclegan to run. Default: smote,mixup,noise,aae,cgan,mean_shift.")
    flags.define_source_use("1 with --test and no self-labelling, and otherwise 0")
    flags.define_repeats()
    flags.define_folds()
    flags.define_workers()
    flags.define_redrawing()
    command.define_job_flags(test=True, parts=["gan", "real", "real_syn", "cross_real", "cross_real_syn", *flags.SAHU])
    run_command(lambda: command.run_studies("compare", ["comparison"], thesis_command=False))
