"""How much memory there is."""

import contextlib
from pathlib import Path

import psutil

# A container's limit is below the machine's, and its excess is killed without a word.
_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"
DEFAULT_SHARE = 0.75


def used_bytes() -> int:
    return psutil.Process().memory_info().rss


def available_bytes() -> int:
    available = psutil.virtual_memory().available
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            available = min(available, int(Path(path).read_text()) - used_bytes())
    return available


def default_budget() -> int:
    return int(available_bytes() * DEFAULT_SHARE)
