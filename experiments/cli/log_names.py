"""Names each TensorBoard run by the command as it was typed, the model and the fold."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from experiments.cli import flags
from experiments.reporting import plain_names
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.files import write_text
from ser_gan.runtime.store import digest
from ser_gan.tables.folds import VALIDATION_MARK, WHOLE_CORPUS

LONGEST_NAME = 60  # at up to four bytes a character, which is within what file systems take
# These change no curve, or else they show in the rest of a run's name.
UNNAMED = {"out_dir", "output", "overwrite", "lambda_cls", "gan_seeds", "labelled_per_class", "methods", *flags.WORKERS}
FILES = {"target", "source", "test", "borrow", "target_labels", "test_labels"}


def typed(command: str) -> str:
    """Returns the command with those of its flags that tell its runs from others', and with no file's folder."""

    def words() -> Iterator[str]:
        yield command
        for name in sorted(flags.FLAGS, key=lambda name: (name != "target", name in FILES, name)):
            if flags.FLAGS[name].present and name not in UNNAMED:
                if name in FILES:
                    yield f"{name}=" * (name != "target") + ",".join(path.stem for path in flags.paths(name))
                else:
                    yield flags.FLAGS[name].serialize().removeprefix("--")

    return " ".join(words())


def run_folder(logs: Path, command: str, trial: Trial) -> Path | None:
    """Returns where a trial is logged, if it is. A name that other data or another seed has taken gets a number."""
    fold, sampler = trial.fold, trial.sampler
    if VALIDATION_MARK in fold.name or (sampler and not sampler.has_networks):  # they would bury the runs that matter
        return None
    model = plain_names.method(sampler.title) if sampler else "real rows"
    model += plain_names.shifted(getattr(sampler, "domain_shift", 0))
    parts = (command, model, "all speakers" if fold.name == WHOLE_CORPUS else fold.name)
    first = logs.joinpath(*(re.sub(r"[^\w ,.=()+-]", "_", part)[:LONGEST_NAME].strip(" .") for part in parts))
    identity = digest(command, fold.train, fold.source, trial.seed)
    for number in count(1):
        mark = first.with_name(first.name + f" ({number})" * (number > 1)) / ".identity"
        if not mark.exists():
            write_text(mark, identity)
        if mark.read_bytes() == identity.encode():
            break
    return mark.parent
