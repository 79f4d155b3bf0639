"""How many cores this process may use."""

import contextlib
import contextvars
import functools
import math
from collections.abc import Iterator

import loky
from threadpoolctl import ThreadpoolController

from skull_spiel.system import cgroups

MAX_THREADS = 1024
# The files that hold a control group's quota and period, in versions 2 and 1.
_QUOTA_FILES = ("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us")

_libraries = functools.cache(ThreadpoolController)
_is_limited = contextvars.ContextVar("is_limited", default=False)


def all_cores() -> int:
    """loky sees the affinity and a container's quota, but not a nested group's, as under Slurm."""
    return min([loky.cpu_count(), *_quotas()])


@contextlib.contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's threads spin while they wait for each other, so one busy core stalls them all.

    Setting the limit takes as long as a small product, so within another such block it is skipped.
    """
    if _is_limited.get():
        yield
        return
    token = _is_limited.set(True)
    try:
        with _libraries().limit(limits=1, user_api="blas"):
            yield
    finally:
        _is_limited.reset(token)


def _quotas() -> Iterator[int]:
    for folder in cgroups.folders("cpu"):
        for names in _QUOTA_FILES:
            # No quota is written as "max" or as -1.
            with contextlib.suppress(OSError, ValueError):
                text = " ".join((folder / name).read_text() for name in names)
                quota, period = map(int, text.split())
                if quota > 0:
                    yield math.ceil(quota / period)
