"""How much memory this process may still take."""

from pathlib import Path

import psutil


def free_memory() -> int:
    """In bytes, within the limits of a container or a Slurm job."""
    return min([psutil.virtual_memory().available, *_cgroup_memory_limits()])


def _cgroup_memory_limits(root: Path = Path("/")) -> list[int]:
    """The limits of this process's control groups and their parents, in versions 1 and 2."""
    membership = root / "proc/self/cgroup"
    limits = []
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controller, group = line.split(":", 2)
        name = "memory.limit_in_bytes" if controller else "memory.max"
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            path = root / "sys/fs/cgroup" / controller / folder / name
            if path.exists() and (text := path.read_text().strip()).isdigit():
                limits.append(int(text))
    return limits
