"""The control groups that limit this process, as under Slurm or in a container."""

from collections.abc import Iterator
from pathlib import Path

MEMBERSHIP, ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def folders(controller: str) -> Iterator[Path]:
    """A limit may be on a group above the process's own. A container does not see every level."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, path = line.split(":", 2)
        # Version 2 has one tree for all controllers, and names none.
        if not controllers or controller in controllers.split(","):
            group, tree = Path(path.lstrip("/")), ROOT / (controllers and controller)
            yield from (tree / level for level in (group, *group.parents))
