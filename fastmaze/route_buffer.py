"""Collect routes whose total length is not known in advance."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from fastmaze import memory
from fastmaze.kernels.layout import Words
from fastmaze.route import Routes
from fastmaze.threads import map_in_threads

_FIRST_CELLS = 1 << 14


class RouteBuffer:
    """The cells of one thread's routes, end to end. Kernels write to `free`, then add to `used`."""

    def __init__(self) -> None:
        self._cells: Words = np.empty(_FIRST_CELLS, np.int64)
        self.used = 0

    @property
    def free(self) -> Words:
        return self._cells[self.used :]

    def grow(self, count: int, share_done: float) -> None:
        """Make room for `count` more cells, and for the rest of a job that is partly done."""
        needed = self.used + count
        memory.require(8 * needed, "the routes")
        size = int(needed * (4 / share_done - 3))  # untouched pages are free, and copying is not
        if 8 * size > memory.UNCHECKED_BYTES:
            size = max(needed, min(size, memory.available_bytes() // 24))
        cells = np.empty(size, np.int64)
        cells[: self.used] = self._cells[: self.used]
        self._cells = cells

    def finish(self) -> Words:
        """Return the cells written, and give back the rest of the memory."""
        self._cells.resize(self.used, refcheck=False)  # kernels keep no view of it
        return self._cells


def join_routes(
    pieces: Sequence[Words],
    counts: Words,
    costs: NDArray[np.float64],
    errors: dict[int, str],
    workers: int,
) -> Routes:
    """Build `Routes` from the finished buffers, in order. A count below 1 means no cells."""
    if len(pieces) == 1:
        cells = pieces[0]
    else:
        bounds = list(accumulate(map(len, pieces), initial=0))
        cells = memory.allocate(bounds[-1], np.int64, "the routes")
        places = [cells[bounds[i] : bounds[i + 1]] for i in range(len(pieces))]
        copiers = workers if cells.size > 1 << 18 else 1
        map_in_threads(lambda i: np.copyto(places[i], pieces[i]), range(len(pieces)), copiers)
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(np.maximum(counts, 0), out=offsets[1:])
    return Routes(cells.view(np.int32).reshape(-1, 2), offsets, costs, errors)
