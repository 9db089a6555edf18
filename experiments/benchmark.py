"""Measures speed and memory against plain Keras.

It needs an idle machine, and over an hour for all parts:
  ser-gan benchmark --part=steps --quick
"""

import json
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from absl import flags

from data_prep.cli.console import run_command

FORMAT, FORMAT_VERSION = "ser-gan benchmark", 1
PARTS = ["steps", "training", "whisper", "fitting"]


def main() -> None:
    from experiments.benchmarking import suite
    from experiments.cli.provenance import versions
    from experiments.reporting.formats import as_text
    from ser_gan.runtime.files import check_writable, write_text

    quick = flags.FLAGS.quick
    folder = Path(flags.FLAGS.out_dir).expanduser() / "benchmark" / time.strftime("%Y%m%d-%H%M%S")
    check_writable(folder)
    with TemporaryDirectory() as scratch:
        measured = suite.measure(flags.FLAGS.part, quick, Path(scratch), partial(print, flush=True))
    results = {"format": FORMAT, "format_version": FORMAT_VERSION, "versions": versions(), "quick": quick, **measured}
    write_text(folder / "results.json", json.dumps(results, indent=1) + "\n")
    print("", *map(as_text, suite.sheets(results)), f"Results: {folder / 'results.json'}", sep="\n\n")


if __name__ == "__main__":
    flags.DEFINE_bool("quick", False, "Shorter timings, without the third size, peak memory and the whole commands.")
    flags.DEFINE_multi_enum("part", PARTS, PARTS, "What to measure. It may be repeated.")
    flags.DEFINE_string("out_dir", "runs", "Folder for the results.")
    run_command(main)
