"""`ser-gan COMMAND --flags` runs the same modules as `python -m`, whatever the working folder holds."""

import runpy
import sys

from experiments import COMMANDS


def main() -> None:
    name = sys.argv[1] if sys.argv[1:] else "--help"
    usage = f"usage: ser-gan COMMAND [--help] [--flags]\ncommands: {', '.join(COMMANDS)}"
    if name in ("--help", "-h"):
        print(usage)
    elif name in COMMANDS:
        del sys.argv[1]
        runpy.run_module(COMMANDS[name], run_name="__main__", alter_sys=True)
    else:
        sys.exit(f"error: There is no command {name!r}.\n{usage}")


if __name__ == "__main__":
    main()
