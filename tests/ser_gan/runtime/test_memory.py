"""Caps of containers and batch jobs, on made-up system files."""

import pytest

from ser_gan.errors import InputError
from ser_gan.runtime.memory import FreeMemory

VERSION_2 = {
    "proc/self/cgroup": "0::/job/step\n",
    "sys/fs/cgroup/job/memory.max": "9000\n",
    "sys/fs/cgroup/job/memory.stat": "anon 2000\nfile 6000\n",
    "sys/fs/cgroup/job/step/memory.max": "max\n",
}
VERSION_1_IN_A_CONTAINER = {  # which sees its own group as the top one
    "proc/self/cgroup": "5:cpu,cpuacct:/docker/1a\n4:memory:/docker/1a\n0::/\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "8000\n",
    "sys/fs/cgroup/memory/memory.stat": "total_cache 6000\ntotal_rss 1000\n",
}


@pytest.mark.parametrize("files", [VERSION_2, VERSION_1_IN_A_CONTAINER])
def test_a_cap_leaves_what_programs_do_not_use(files, tmp_path):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert FreeMemory.now(tmp_path).shared == 7000


def test_libraries_count_only_against_the_address_space():
    FreeMemory(shared=2e9, mapped=4e9).check("run", 1e9, libraries=2e9)
    with pytest.raises(InputError, match=r"run: needs about 5\.0 GB of memory, and 4\.0 GB are free under `ulimit -v`"):
        FreeMemory(shared=2e9, mapped=4e9).check("run", 1e9, libraries=4e9)
