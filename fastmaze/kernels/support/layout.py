"""The one grid layout that every kernel shares.

A *plane* is a flat int64 array of one bit a cell, row after row, `pitch` words to a row. Column c
is bit c % 64 of word c // 64 of its row, so lower bits are further left. Each row ends in at least
one wall bit, and `MARGIN` rows of wall lie above and below: no loop needs to test for the edge.

A *position* counts bits from the start of the plane: `position >> 6` is its word, and its
neighbours are at ±1 and ±64 * pitch. A *cell* is a (row, col) pair of int32 held as one int64.

A volume is the planes of its layers end to end, with one of wall before and after them: one tall
plane, in which a layer is one more stride.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload, register_jitable
from numpy.typing import NDArray

from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.intrinsics import (
    choose,
    divide,
    low_bits,
    lowest_bit,
    multiply_high,
    shift_down,
    u,
    word_at_byte,
    wrapping_add,
)

Words = NDArray[np.int64]

MARGIN = 3
TOP_BIT = -1 << 63  # the rightmost cell of a word
NEXT_ROW = 1  # what a step down adds to a cell
NEXT_COL = 1 << 32  # what a step right adds to a cell

# Stay, left, right, up, down, and the four diagonals. A *move* is a place in this list.
STEPS = np.array(
    [(0, 0), (0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)], np.int64
)


class Grid(NamedTuple):
    road: Words  # a plane
    pitch: int
    height: int
    width: int


class Layers(NamedTuple):
    """The `Grid` of a volume."""

    road: Words
    pitch: int
    height: int
    width: int
    layer_rows: int


def layer_rows(fields: Any) -> int:
    """Return the rows from one layer to the next. In 2-D that is a constant 0, which is free."""
    return getattr(fields, "layer_rows", 0)


@overload(layer_rows, jit_options={"_nrt": False, "forceinline": True})
def _layer_rows(fields):  # type: ignore[no-untyped-def]
    has_layers = "layer_rows" in fields.fields
    return (lambda fields: fields.layer_rows) if has_layers else (lambda fields: 0)


@inline
def layer_words(grid: Grid) -> int:
    return layer_rows(grid) * grid.pitch


@register_jitable(_nrt=False)
def pitch_of(width: int) -> int:
    return (width >> 6) + 1


@register_jitable(_nrt=False)
def plane_size(height: int, width: int) -> int:
    return (height + 2 * MARGIN) * ((width >> 6) + 1)


@register_jitable(_nrt=False)
def position_of(row: int, col: int, pitch: int) -> int:
    return (row + MARGIN) * pitch * 64 + col


@inline
def plane_row(word: int, pitch: int) -> int:
    """Return `word // pitch`. In a loop this is a multiplication, which is faster."""
    return multiply_high(word + 1, divide(-1, pitch))


@inline
def cell_at(position: int, pitch: int) -> int:
    row = plane_row(position >> 6, pitch)
    return (row - MARGIN) * NEXT_ROW + (position - row * pitch * 64) * NEXT_COL


@inline
def offsets(start: int, goal: int, pitch: int) -> tuple[int, int]:
    """Return how many rows and how many columns lie between two positions."""
    rows = plane_row(goal >> 6, pitch) - plane_row(start >> 6, pitch)
    return abs(rows), abs(goal - start - rows * pitch * 64)


@inline
def layer_of(fields: Any, row: int) -> int:
    """Count from the layer of wall before the first. In 2-D it is 0."""
    return plane_row(row, layer_rows(fields)) if layer_rows(fields) else 0


@inline
def least_steps(grid: Grid, start: int, goal: int) -> int:
    row, other_row = plane_row(start >> 6, grid.pitch), plane_row(goal >> 6, grid.pitch)
    layers = layer_of(grid, other_row) - layer_of(grid, row)
    cols = goal - start - (other_row - row) * grid.pitch * 64
    return abs(layers) + abs(other_row - row - layers * layer_rows(grid)) + abs(cols)


@inline
def dense_row(grid: Grid, row: int) -> int:
    """Return the place of a row of the plane among those of the user's array."""
    margins = layer_of(grid, row) - 1 if layer_rows(grid) else 0
    return row - MARGIN - layer_rows(grid) - 2 * MARGIN * margins


@inline
def bit_at(plane: Words, position: int) -> int:
    return shift_down(plane[u(position >> 6)], position) & 1


@inline
def bits_from(plane: Words, position: int, words: int) -> int:
    """Return the 57 cells, at least, from so many `words` after a position on."""
    return shift_down(word_at_byte(plane, (position >> 3) + 8 * words), position & 7)


@inline
def neighbours_in_row(plane: Words, word: int) -> tuple[int, int]:
    """Return, for each cell of a word, its left neighbour and its right neighbour."""
    here = plane[u(word)]
    left = here << 1 | shift_down(plane[u(word - 1)], 63)
    return left, shift_down(here, 1) | plane[u(word + 1)] << 63


@inline
def columns_before(col: int) -> int:
    """Return the bits of a word that lie left of `col`, which may be outside it."""
    return choose(col >= 64, -1, low_bits(max(col, 0) & 63))


@inline
def line_start(words: Words, at: int) -> int:
    """Return the first place from `at` on that starts a cache line."""
    return at + (-(int(np.int64(words.ctypes.data)) >> 3) - at & 7)


@inline
def road_position(road: Words, height: int, width: int, row: int, col: int) -> int:
    """Return the position of any (row, col), or -1 if it is not a road cell of the grid."""
    if not (0 <= row < height and 0 <= col < width):
        return -1
    position = position_of(row, col, pitch_of(width))
    return position if bit_at(road, position) else -1


@kernel
def locate_cells(road: Words, height: int, width: int, cells: Words, positions: Words) -> None:
    for i in range(positions.size):
        positions[i] = road_position(road, height, width, cells[i, 0], cells[i, 1])


@inline
def set_bit(plane: Words, position: int) -> None:
    plane[u(position >> 6)] |= 1 << (position & 63)


@inline
def set_bits(plane: Words, positions: Words) -> None:
    for position in positions:
        set_bit(plane, position)


@inline
def clear_words(plane: Words, positions: Words) -> None:
    """Undo `set_bits` on a plane that was empty."""
    for position in positions:
        plane[u(position >> 6)] = 0


@inline
def run_starts(word: int) -> int:
    return word & ~(word << 1)


@inline
def without_first_run(word: int) -> int:
    return word & wrapping_add(word, lowest_bit(word))


@inline
def run_rightwards(seeds: int, road: int) -> int:
    """Spread `seeds`, a subset of `road`, to the right end of their runs: a carry does it."""
    return (wrapping_add(road, seeds) ^ road) & road | seeds


@inline
def run_leftwards(seeds: int, road: int) -> int:
    """Spread `seeds`, a subset of `road`, to the left end of their runs, doubling the reach."""
    for doubling in range(6):
        seeds |= road & shift_down(seeds, 1 << doubling)
        road &= shift_down(road, 1 << doubling)
    return seeds


@inline
def over_edge(cells: int, side: int) -> int:
    """Return the cell that `cells` reach in the next word, to the left (-1) or the right (1)."""
    return choose(side < 0, cells << 63, shift_down(cells, 63))


@inline
def row_and_col(cell: int) -> tuple[int, int]:
    return cell & NEXT_COL - 1, cell >> 32


@inline
def separation(cell: int, other: int) -> tuple[int, int]:
    """Return the larger and the smaller of the gaps in rows and in columns."""
    (row, col), (other_row, other_col) = row_and_col(cell), row_and_col(other)
    down, across = abs(row - other_row), abs(col - other_col)
    return max(down, across), min(down, across)
