"""What --help, --helpfull and --version print."""

import sys
import textwrap
from collections.abc import Sequence

from absl import flags

from ser_gan import __version__

VERSION = f"ser-gan {__version__}"
WIDTH, MARGIN = 80, 24
_OUR_PACKAGES = ("data_prep", "experiments")


def entry(name: str, meaning: str) -> str:
    """Returns a name with its meaning beside it, or below it where the name is long."""
    margin, name = " " * MARGIN, f"  {name}  "
    lines = textwrap.fill(meaning, WIDTH, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False)
    return name + lines[len(name) :] if len(name) <= MARGIN else f"{name.rstrip()}\n{lines}"


def of_command(usual: Sequence[str] | None) -> str:
    """Returns the running command's docstring, with the `usual` ones of its flags, or else all."""
    by_module = flags.FLAGS.flags_by_module_dict()
    modules = [sys.argv[0], *(name for name in by_module if name.split(".")[0] in _OUR_PACKAGES)]
    ours = {flag.name: flag for module in modules for flag in by_module.get(module, ())}
    entries = [_flag_entry(ours[name]) for name in usual or ours if name in ours]
    more = f"--helpfull lists all {len(ours)} flags." if len(entries) < len(ours) else ""
    return "\n\n".join(filter(None, [(sys.modules["__main__"].__doc__ or "").strip(), "\n".join(entries), more]))


def _flag_entry(flag: flags.Flag) -> str:
    meaning = " ".join((flag.help or "").partition(";\n")[0].split())  # absl adds a line on repeating a flag
    if choices := getattr(flag.parser, "enum_values", None):
        meaning = f"{meaning.partition('>: ')[2]} One of {', '.join(choices)}."
    if flag.boolean:
        return entry(f"--{'[no]' * (flag.default is not False)}{flag.name}", meaning)
    default = ",".join(flag.default) if isinstance(flag.default, list) else flag.default
    return entry(f"--{flag.name}", meaning if default in (None, "") else f"{meaning} Default: {default}.")
