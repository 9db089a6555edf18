"""`ser-gan COMMAND --flags` runs the same modules as `python -m`, whatever the working folder holds."""

import pkgutil
import runpy
import sys

from data_prep.cli import usage
from experiments import COMMANDS, JOBS


def overview() -> str:
    """Lists the commands by job, each with the first line of its help."""

    def entry(name: str) -> str:
        return usage.entry(name, pkgutil.resolve_name(COMMANDS[name]).__doc__.splitlines()[0])

    jobs = ("\n".join([f"{job}:", *map(entry, names)]) for job, names in JOBS.items())
    return "\n\n".join(["usage: ser-gan COMMAND [--flags]", *jobs, "ser-gan COMMAND --help gives an example."])


def main() -> None:
    name = sys.argv[1] if sys.argv[1:] else "--help"
    if name in ("--help", "-h", "--version"):
        print(usage.VERSION if name == "--version" else overview())
    elif name in COMMANDS:
        del sys.argv[1]
        runpy.run_module(COMMANDS[name], run_name="__main__", alter_sys=True)
    else:
        sys.exit(f"error: There is no command {name!r}. Choose from {', '.join(COMMANDS)}.")


if __name__ == "__main__":
    main()
