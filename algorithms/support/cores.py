"""How many cores this process may use."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path

import loky

_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The files that hold a control group's quota and period, in versions 2 and 1.
_QUOTA_FILES = ("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us")


def all_cores() -> int:
    """loky sees the affinity and a container's quota, but not a nested group's, as under Slurm."""
    return min([loky.cpu_count(), *_quotas()])


def _quotas() -> Iterator[int]:
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for folder in (_GROUPS / controllers / each for each in (group, *group.parents)):
            for names in _QUOTA_FILES:
                # No quota is written as "max" or as -1.
                with contextlib.suppress(OSError, ValueError):
                    text = " ".join((folder / name).read_text() for name in names)
                    quota, period = map(int, text.split())
                    if quota > 0:
                        yield math.ceil(quota / period)
