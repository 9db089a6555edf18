"""How much memory is left. psutil sees the machine's, and not the cap of a container, a batch job or `ulimit`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from ser_gan.errors import InputError

# By the folder of each version of Linux's control groups: the file with the cap, and the name for memory in use.
_CGROUP_KINDS = {"": ("memory.max", "anon"), "memory": ("memory.limit_in_bytes", "total_rss")}


def _left_in_cgroups(root: Path) -> Iterator[float]:
    """What is left under each cap on this process's group and on the groups above it. File caches count as free."""
    listing = root / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else ():
        _, kind, name = line.split(":", 2)
        if kind not in _CGROUP_KINDS:
            continue
        (cap_file, in_use), own = _CGROUP_KINDS[kind], Path(name.lstrip("/"))
        for group in (root / "sys/fs/cgroup" / kind / part for part in (own, *own.parents)):
            if (group / cap_file).exists() and (cap := (group / cap_file).read_text().strip()) != "max":
                counts = dict(entry.split() for entry in (group / "memory.stat").read_text().splitlines())
                yield int(cap) - int(counts[in_use])


@dataclass(frozen=True)
class FreeMemory:
    shared: float  # the bytes that this process and its workers can take between them
    mapped: float  # the bytes that one process can map under `ulimit -v`
    in_use: float = 0  # by this process

    @classmethod
    def now(cls, root: Path = Path("/")) -> FreeMemory:
        process = psutil.Process()
        cap = process.rlimit(psutil.RLIMIT_AS)[0] if psutil.LINUX else -1
        shared = min([psutil.virtual_memory().available, *_left_in_cgroups(root)])
        return cls(max(0, shared), math.inf if cap < 0 else cap - process.memory_info().vms, process.memory_info().rss)

    def check(self, name: object, needed: float, remedy: str = "", libraries: float = 0) -> None:
        """Refuses work that one process cannot hold. `libraries` are mapped, but take little memory."""
        for wanted, free, cap in ((needed, self.shared, ""), (needed + libraries, self.mapped, " under `ulimit -v`")):
            if wanted > free:
                sizes = f"needs about {wanted / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB are free{cap}"
                raise InputError(f"{name}: {sizes}. {remedy}".strip())
