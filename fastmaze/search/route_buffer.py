"""Collect routes whose total length is not known in advance."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from fastmaze.kernels.support.layout import Words
from fastmaze.route import Routes
from fastmaze.runtime import memory
from fastmaze.runtime.threads import map_in_threads

_FIRST_CELLS = 1 << 14
_LEEWAY = 4  # times the cells expected, since untouched pages are free and copying is not
_SHARE_OF_MEMORY = 3  # a guess takes at most one part in so many
_THREADED_CELLS = 1 << 18  # fewer are copied before a thread could start


class RouteBuffer:
    """The cells of one thread's routes, end to end. Kernels write to `free`, and then `add`."""

    def __init__(self, queries: int) -> None:
        self._cells: Words = np.empty(_FIRST_CELLS, np.int64)
        self._queries, self._done, self._used = queries, 0, 0

    @property
    def free(self) -> Words:
        return self._cells[self._used :]

    def add(self, cells: int, queries: int) -> None:
        self._used, self._done = self._used + cells, self._done + queries

    def reserve(self, cells: int) -> None:
        """Before any is written, make room for exactly so many."""
        self._cells = memory.allocate(cells, np.int64, "the routes")

    def room_for(self, count: int) -> Words:
        """Return the next `count` cells, having made room for the rest of the queries too."""
        needed = self._used + count
        memory.require(8 * needed, "the routes")
        size = needed + _LEEWAY * needed * (self._queries - self._done - 1) // (self._done + 1)
        if 8 * size > memory.UNCHECKED_BYTES:
            size = max(needed, min(size, memory.available_bytes() // 8 // _SHARE_OF_MEMORY))
        cells = np.empty(size, np.int64)
        cells[: self._used] = self._cells[: self._used]
        self._cells = cells
        return self.free[:count]

    def sort_last(self, keys: Words, counts: Words) -> None:
        """Put the last routes, which have these `counts` of cells, in the order of their `keys`."""
        last, order = self._cells[self._used - counts.sum() : self._used], keys.argsort()
        shifts = counts.cumsum()[order] - counts[order].cumsum()
        last[:] = last[np.arange(last.size) + shifts.repeat(counts[order])]

    def finish(self) -> Words:
        """Return the cells written, and give back the rest of the memory."""
        self._cells.resize(self._used, refcheck=False)  # kernels keep no view of it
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
        copiers = workers if cells.size > _THREADED_CELLS else 1
        map_in_threads(lambda i: np.copyto(places[i], pieces[i]), range(len(pieces)), copiers)
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(np.maximum(counts, 0), out=offsets[1:])
    return Routes(cells.view(np.int32).reshape(-1, 2), offsets, costs, errors)
