"""The work lists of `detours`.

The marks are those of `trail`, with two more words for the cells that are pending on even and
on odd levels. `words` lists the words that have any.
"""

from fastmaze.kernels.support.compiler import inline
from fastmaze.kernels.support.intrinsics import u
from fastmaze.kernels.support.layout import Words, columns_before, over_edge

SPREAD = 2
PLANES = 1 << SPREAD
_PENDING = 2


@inline
def offer(marks: Words, words: Words, count: int, parity: int, word: int, cells: int) -> int:
    """Make `cells` pending on the level of this parity. The two levels' lists interleave."""
    at = word * PLANES + _PENDING + parity
    earlier = marks[u(at)]
    marks[u(at)] = earlier | cells
    words[u(2 * count + parity)] = word
    return count + ((earlier == 0) & (cells != 0))


@inline
def unseen(road: Words, marks: Words, word: int) -> int:
    return road[u(word)] & ~marks[u(word * PLANES)]


@inline
def forget(marks: Words, words: Words, count: int, parity: int) -> None:
    for i in range(count):
        marks[u(words[u(2 * i + parity)] * PLANES + _PENDING + parity)] = 0


@inline
def sides_of(col: int) -> tuple[int, int]:
    """Return the bits of a word that lie left of `col`, and those that lie right of it."""
    return columns_before(col), ~columns_before(col + 1)


@inline
def take(marks: Words, parity: int, word: int) -> int:
    """Return a word's cells that are pending on the level of this parity, and clear them."""
    cells = marks[u(word * PLANES + _PENDING + parity)]
    marks[u(word * PLANES + _PENDING + parity)] = 0
    return cells


@inline
def offer_across(
    road: Words, marks: Words, words: Words, count: int, parity: int, word: int, side: int, got: int
) -> int:
    """Offer the cell that `got` reaches in the next word, to the left (-1) or right (1)."""
    cells = over_edge(got, side) & unseen(road, marks, word + side)
    return offer(marks, words, count, parity, word + side, cells)
