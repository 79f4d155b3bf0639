from pathlib import Path

import psutil
import pytest

from skull_spiel.system import memory

VERSION_2 = {
    "membership": "0::/slurm/job/step",
    "slurm/job/step/memory.max": "max",
    "slurm/job/memory.max": "9000",
    "slurm/job/memory.current": "5000",
    "slurm/job/memory.stat": "anon 2000\nactive_file 1000\ninactive_file 2000",
}
VERSION_1 = {
    "membership": "5:cpu,cpuacct:/other\n4:memory:/slurm/job/step\n0::/",
    "memory/slurm/job/step/memory.limit_in_bytes": "9223372036854771712",
    "memory/slurm/job/memory.limit_in_bytes": "9000",
    "memory/slurm/job/memory.usage_in_bytes": "5000",
    "memory/slurm/job/memory.stat": "inactive_file 0\ntotal_inactive_file 3000",
}
# A container sees its own group as the root.
CONTAINER = {name.replace("slurm/job/", ""): text for name, text in VERSION_1.items()}


@pytest.mark.parametrize("tree", [VERSION_1, VERSION_2, CONTAINER])
def test_a_limit_above_the_own_cgroup_counts_less_what_the_whole_group_holds(tree, monkeypatch):
    for name, text in tree.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")
    monkeypatch.setattr(memory.cgroups, "MEMBERSHIP", Path("membership"))
    monkeypatch.setattr(memory.cgroups, "ROOT", Path())
    assert memory.available_bytes() == 7000


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux enforces it")
def test_ulimit_counts():
    process, room = psutil.Process(), 200_000_000
    before = process.rlimit(psutil.RLIMIT_AS)
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + room, before[1]))
    try:
        found = memory.available_bytes()
    finally:
        process.rlimit(psutil.RLIMIT_AS, before)
    assert found == pytest.approx(room, rel=0.05)
