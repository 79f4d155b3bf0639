"""How much memory there is: the least that the machine, `ulimit` and the cgroups allow."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import psutil

from skull_spiel.system import cgroups

DEFAULT_SHARE = 0.75
MEGABYTE = 10**6

# In versions 2 and 1 of cgroups: the files of the limit and the usage, and how `memory.stat` starts
# the names of the cached files. Usage counts those, but the kernel gives them up before it kills.
_CGROUP_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)


def used_bytes() -> int:
    return psutil.Process().memory_info().rss


def available_bytes() -> int:
    """What this process can still take."""
    return max(0, min([psutil.virtual_memory().available, *_ulimit_room(), *_cgroup_room()]))


def budget(memory_mb: float | None = None) -> int:
    """In bytes."""
    return int(available_bytes() * DEFAULT_SHARE if memory_mb is None else memory_mb * MEGABYTE)


def _ulimit_room() -> Iterator[int]:
    """`ulimit -v` and `ulimit -d` count address space, whether or not it is in use."""
    if psutil.LINUX:
        process = psutil.Process()
        taken = process.memory_info()
        for kind, used in ((psutil.RLIMIT_AS, taken.vms), (psutil.RLIMIT_DATA, taken.data)):
            limit, _ = process.rlimit(kind)
            if limit != psutil.RLIM_INFINITY:
                yield limit - used


def _cgroup_room() -> Iterator[int]:
    for folder in cgroups.folders("memory"):
        for limit, usage, prefix in _CGROUP_FILES:
            # A level with no limit says "max".
            with contextlib.suppress(OSError, ValueError):
                yield int((folder / limit).read_text()) - _usage(folder / usage, prefix)


def _usage(path: Path, prefix: str) -> int:
    try:
        figures = dict(map(str.split, path.with_name("memory.stat").read_text().splitlines()))
        cached = sum(int(figures.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))
        return int(path.read_text()) - cached
    except OSError:
        return used_bytes()
