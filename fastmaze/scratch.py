"""Working memory that searches borrow and give back."""

import numpy as np

from fastmaze import memory
from fastmaze.kernels.layout import Words
from fastmaze.kernels.marks import LINE, MARKS_PER_NOTE

_SPARE_STACK = 1 << 16  # kernels test for room once a chunk, not once a cell
_KEPT_STACK_BYTES = 1 << 28  # larger scratch is kept only while little of it is resident
_CARRIED_MARKS, _CARRIED_CELLS = 1 << 23, 1 << 24
_KEPT_COUNT = 16


class Scratch:
    """`marks` is all zero between searches; `log` and `stack` hold anything."""

    __slots__ = ("cells", "log", "marks", "stack")

    def __init__(self, mark_words: int, cells: int) -> None:
        self.cells = cells
        self.marks: Words = memory.allocate(mark_words + LINE, np.int64, "the search", zeroed=True)
        self.log: Words = np.zeros(mark_words // MARKS_PER_NOTE + 2, np.int64)
        # Untouched pages cost nothing, so reserve for the worst grid, or as much as could be used.
        entries = 2 * cells
        if 8 * entries > memory.UNCHECKED_BYTES:
            entries = min(entries, max(0, memory.available_bytes() - self.marks.nbytes) // 16)
        self.stack: Words = np.empty(entries + _SPARE_STACK, np.int64)

    def out_of_room(self) -> MemoryError:
        return MemoryError(
            f"the search needs more than the {memory.megabytes(self.stack.nbytes)} of stack that "
            f"fit in memory, and at most {memory.megabytes(16 * self.cells)}"
        )


_idle: list[Scratch] = []  # `pop` and `append` are atomic: no lock that a fork could inherit


def borrow(mark_words: int, cells: int) -> Scratch:
    """Take scratch for a grid of `cells`. After an exception, drop it: its marks are not clean."""
    try:
        scratch = _idle.pop()
    except IndexError:
        return Scratch(mark_words, cells)
    if scratch.marks.size >= mark_words + LINE and scratch.cells >= cells:
        return scratch
    # Searches need these in different proportions: keep what each needed, or they would take turns.
    mark_words = max(mark_words, min(scratch.marks.size - LINE, _CARRIED_MARKS))
    cells = max(cells, min(scratch.cells, _CARRIED_CELLS))
    del scratch
    return Scratch(mark_words, cells)


def give_back(scratch: Scratch, touched_all: bool = False) -> None:
    """Keep `scratch` for the next search, unless a search has made much of it resident."""
    if scratch.stack.nbytes > _KEPT_STACK_BYTES and (touched_all or scratch.log[-1]):
        return
    if len(_idle) < _KEPT_COUNT:
        _idle.append(scratch)
