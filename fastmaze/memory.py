"""Allocate large arrays, or say how much was needed before the system kills the process."""

import contextlib
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

UNCHECKED_BYTES = 1 << 26  # asking the system takes longer than a small search

# The mount point, then the files for the limit and the use, then the reclaimable part of the use.
_CGROUP_FILES = {
    "": ("/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"),
    "memory": (
        "/sys/fs/cgroup/memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_inactive_file",
    ),
}


def _container_headroom() -> list[int]:
    """Return the room under each cgroup limit on this process, which psutil does not see."""
    room = []
    membership = Path("/proc/self/cgroup")
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controller, group = line.split(":", 2)
        if controller not in _CGROUP_FILES:
            continue
        mount, limit, used, reclaimable = _CGROUP_FILES[controller]
        for ancestor in (Path(group), *Path(group).parents):
            folder = Path(mount + str(ancestor))
            with contextlib.suppress(
                OSError, ValueError
            ):  # not mounted here, or the limit is "max"
                free = int((folder / limit).read_text()) - int((folder / used).read_text())
                stats = (folder / "memory.stat").read_text().split()
                room.append(free + int(stats[stats.index(reclaimable) + 1]))
    return room


def available_bytes() -> int:
    """Return how much more memory this process can take."""
    import psutil

    room = [psutil.virtual_memory().available, *_container_headroom()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            room.append(limit - process.memory_info().vms)
    return max(0, min(room))


def megabytes(count: int) -> str:
    return f"{count / 1e6:,.0f} MB"


def require(needed: int, purpose: str) -> None:
    """Raise `MemoryError` unless `needed` more bytes fit."""
    if needed > UNCHECKED_BYTES and needed > (free := available_bytes()):
        raise MemoryError(
            f"{purpose} needs {megabytes(needed)}, but only {megabytes(free)} is available"
        )


def allocate(
    shape: int | tuple[int, ...], dtype: DTypeLike, purpose: str, *, zeroed: bool = False
) -> NDArray[Any]:
    """Return a new array. `purpose` names it in the `MemoryError` if it cannot fit."""
    count = math.prod(shape) if isinstance(shape, tuple) else shape
    if count > UNCHECKED_BYTES >> 3:
        require(count * np.dtype(dtype).itemsize, purpose)
    return np.zeros(shape, dtype) if zeroed else np.empty(shape, dtype)
