"""How much memory there is: the least that the machine, `ulimit` and the cgroups allow."""

import contextlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import psutil

DEFAULT_SHARE = 0.75
MEGABYTE = 10**6

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


class _Version(NamedTuple):
    """Where a version of cgroups keeps its figures."""

    folder: str
    limit: str
    usage: str
    # Usage counts cached files, which the kernel gives up before it kills.
    caches: tuple[str, ...]


# By the controller that a line of `_MEMBERSHIP` names.
_VERSIONS = {
    "": _Version("", "memory.max", "memory.current", ("active_file", "inactive_file")),
    "memory": _Version(
        "memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}


def used_bytes() -> int:
    return psutil.Process().memory_info().rss


def available_bytes() -> int:
    """What this process can still take."""
    return max(0, min([psutil.virtual_memory().available, *_ulimit_room(), *_cgroup_room()]))


def default_budget() -> int:
    return int(available_bytes() * DEFAULT_SHARE)


def budget(memory_mb: float | None) -> int:
    """In bytes."""
    return default_budget() if memory_mb is None else int(memory_mb * MEGABYTE)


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
    """Slurm and systemd put the limit on a group above the process's own, which others share."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, name = line.split(":", 2)
        group = PurePosixPath(name.lstrip("/"))
        for version in filter(None, map(_VERSIONS.get, controllers.split(","))):
            for level in (group, *group.parents):
                # A container does not see every level, and a level with no limit says "max".
                with contextlib.suppress(OSError, ValueError):
                    folder = _CGROUPS / version.folder / level
                    yield int((folder / version.limit).read_text()) - _usage(folder, version)


def _usage(folder: Path, version: _Version) -> int:
    try:
        figures = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
        cached = sum(int(figures.get(name, 0)) for name in version.caches)
        return int((folder / version.usage).read_text()) - cached
    except OSError:
        return used_bytes()
