"""The corners of the core, and which of them a cell can see.

A *corner* is a road cell with wall on a diagonal and road on both sides of that wall. Some
shortest route always runs from corner to corner in *legs* of two kinds of move: first *outer*
moves (diagonal, or vertical with 4 neighbours), then *inner* moves, along a row or column. A leg is
held as the pair of rows and columns that it crosses. A slanting leg need end only at a corner that
it grazes: legs that fall to the right graze those with wall to the upper right or lower left.
"""

from typing import NamedTuple

from fastmaze.kernels.index.words import Numbered, pair, unpair
from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.intrinsics import leading_zeros, shift_down, trailing_zeros, u
from fastmaze.kernels.support.layout import Words, bit_at, neighbours_in_row, position_of
from fastmaze.kernels.weighted.octile import DIAGONAL, STRAIGHT, open_length

# The layers of a view: the core, then the core less the corners that each slant of leg grazes.
CORE, FALLING, RISING = 0, 1, 2
LAYERS = 3
ALL_SLANTS = -1
_UNLIMITED = 1 << 31


class Sight(NamedTuple):
    """`views` holds the layers, then the layers transposed, so that a column is a run of bits."""

    views: Words
    corners: Numbered
    pitch: int
    turned_pitch: int
    turned_size: int
    diagonal: bool


@kernel
def remove_corners(core: Words, pitch: int, falling: Words, rising: Words) -> None:
    """Fill two zeroed layers from the first."""
    for word in range(2 * pitch, core.size - 2 * pitch):
        up, down = core[u(word - pitch)], core[u(word + pitch)]
        left, right = neighbours_in_row(core, word)
        up_left, up_right = neighbours_in_row(core, word - pitch)
        down_left, down_right = neighbours_in_row(core, word + pitch)
        falling[u(word)] = core[u(word)] & ~(up & right & ~up_right | down & left & ~down_left)
        rising[u(word)] = core[u(word)] & ~(up & left & ~up_left | down & right & ~down_right)


@inline
def _view(sight: Sight, cell: int, turned: bool) -> tuple[int, int, int]:
    """Return a cell's bit in the core layer, and the bits to the next row and the next layer."""
    row, col = unpair(cell)
    layer = 64 * sight.corners.plane.size
    if turned:
        position = LAYERS * layer + position_of(col, row, sight.turned_pitch)
        return position, 64 * sight.turned_pitch, 64 * sight.turned_size
    return position_of(row, col, sight.pitch), 64 * sight.pitch, layer


@inline
def _run(views: Words, position: int, side: int, limit: int) -> int:
    """Count the set bits in a row to one side of `position`. Past `limit` it may stop early."""
    count = 0
    while True:
        at = position + side * (count + 1)
        gaps = ~views[u(at >> 6)]
        if side > 0:
            gaps = shift_down(gaps, at)
            free, whole = trailing_zeros(gaps), 64 - (at & 63)
        else:
            gaps <<= ~at & 63
            free, whole = leading_zeros(gaps), (at & 63) + 1
        if gaps:
            return count + free
        count += whole
        if count >= limit:
            return count


@inline
def _can_move(views: Words, position: int, down: int, across: int) -> bool:
    beside = bit_at(views, position + down) & bit_at(views, position + across)
    return beside & bit_at(views, position + down + across) != 0


@inline
def leg_length(leg: int, diagonal: bool) -> int:
    down, across = unpair(leg)
    down, across = abs(down), abs(across)
    return open_length(0, pair(down, across), DIAGONAL if diagonal else 2 * STRAIGHT)


@inline
def is_clear(sight: Sight, cell: int, leg: int) -> bool:
    """Say whether `leg` can be walked from `cell`."""
    down, across = unpair(leg)
    turned = sight.diagonal and abs(down) > abs(across)
    if turned:
        down, across = across, down
    position, row, _ = _view(sight, cell, turned)
    step, side = row if down > 0 else -row, 1 if across > 0 else -1
    inner = abs(across) - abs(down) * sight.diagonal
    if _run(sight.views, position + down * row + across, -side, inner) < inner:
        return False
    if not sight.diagonal:
        position, _, _ = _view(sight, cell, True)
        return _run(sight.views, position, 1 if down > 0 else -1, abs(down)) >= abs(down)
    for _ in range(abs(down)):
        if not _can_move(sight.views, position, step, side):
            return False
        position += step + side
    return True


@inline
def _sweep(
    sight: Sight, cell: int, down: int, across: int, turned: bool, legs: Words, count: int
) -> tuple[int, int]:
    """List the legs to grazed corners in one wedge. Return the new count, and the work done.

    Each line of the wedge is cut to the length of the last, as what lies beyond is reached as
    quickly by way of a nearer corner.
    """
    views = sight.views
    position, row, layer = _view(sight, cell, turned)
    slant = layer * (FALLING if down == across else RISING)
    step, side = (across * row, down) if turned else (down * row, across)
    drift = side * sight.diagonal
    outer = pair(down, across * sight.diagonal)
    inner = pair(down, 0) if turned else pair(0, across)
    limit = _run(views, position + slant, side, _UNLIMITED)
    leg = work = 0
    while (limit or drift) and _can_move(views, position, step, drift):
        position, leg, work = position + step + drift, leg + outer, work + 1 + (limit >> 6)
        run = _run(views, position + slant, side, limit) if bit_at(views, position + slant) else -1
        if run < limit:
            limit = run
            if bit_at(views, position + side * (run + 1)) and (run >= 0 or drift):
                legs[u(count)] = leg + inner * (run + 1)
                count += 1
            if run < 0:
                break
    return count, work


@inline
def look(sight: Sight, cell: int, ways: int, slants: int, legs: Words) -> tuple[int, int]:
    """List the legs from `cell` to the corners in sight. Return their count, and the work done.

    One way is downwards and to the right only; two ways is all round. Bit `FALLING` of `slants`
    asks for the falling legs, and bit `RISING` for the rising ones.
    """
    views = sight.views
    count = work = 0
    for way in range(ways):
        sign = 1 - 2 * way
        for turned in (False, True):
            position, _, layer = _view(sight, cell, turned)
            run = _run(views, position + FALLING * layer, sign, _UNLIMITED)
            run = min(run, _run(views, position + RISING * layer, sign, run)) + 1
            legs[u(count)] = sign * (pair(run, 0) if turned else pair(0, run))
            count, work = count + bit_at(views, position + sign * run), work + (run >> 5)
            for slant in (FALLING, RISING):
                if slants >> slant & 1 and (sight.diagonal or not turned):
                    across = sign if slant == FALLING else -sign
                    count, swept = _sweep(sight, cell, sign, across, turned, legs, count)
                    work += swept
    return count, work


@inline
def slants_grazing(sight: Sight, position: int) -> int:
    layer = 64 * sight.corners.plane.size
    falling = bit_at(sight.views, position + FALLING * layer)
    return ~(falling << FALLING | bit_at(sight.views, position + RISING * layer) << RISING)


@inline
def position_after(sight: Sight, position: int, leg: int) -> int:
    down, across = unpair(leg)
    return position + 64 * sight.pitch * down + across


def most_legs(shape: tuple[int, int]) -> int:
    """Bound what `look` lists: within a wedge, each leg is on a later and shorter line."""
    return 8 * (min(shape) + 2)


@kernel
def count_in_sight(sight: Sight, cells: Words, legs: Words) -> int:
    """Return the corners that some cells see, in all."""
    corners = 0
    for cell in cells:
        seen, _ = look(sight, cell, 2, ALL_SLANTS, legs)
        corners += seen
    return corners
