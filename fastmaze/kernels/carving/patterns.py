"""Ground that is not made of rooms and passages."""

from fastmaze.kernels.carving.draws import Options, draw
from fastmaze.kernels.steps import reach
from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll, poll_every
from fastmaze.kernels.support.intrinsics import u
from fastmaze.kernels.support.layout import (
    MARGIN,
    Grid,
    Words,
    bit_at,
    columns_before,
    neighbours_in_row,
    position_of,
    set_bit,
)
from fastmaze.kernels.support.pack import open_rows
from fastmaze.kernels.support.protocol import Work

CAVE_PLANES = 3  # of scratch: to smooth into, and then for a flood's marks and stack
_LOOKAHEAD = 256  # steps along the way in which to find that the caves lead back to it
_SMOOTHINGS = 4  # even, so that the last ends in the plane


@kernel
def open_field(grid: Grid, seed: int, options: Options, scratch: Words) -> None:
    open_rows(grid.road, grid.width, 0, grid.height)


@kernel
def scatter(grid: Grid, seed: int, options: Options, scratch: Words) -> None:
    """Make each cell wall with the given chance, but for a square in two opposite corners."""
    (plane, pitch, height, width), (chance, clearing) = grid, options
    for row in range(height):
        for col in range(width):
            cleared = max(row, col) < clearing or max(height - row, width - col) <= clearing
            is_road = (draw(seed, row * width + col) >= chance) | cleared
            position = position_of(row, col, pitch)
            plane[u(position >> 6)] |= is_road << (position & 63)


@kernel
def rooms(grid: Grid, seed: int, options: Options, scratch: Words) -> None:
    """Draw a wall every `size` cells, and give each stretch a door with the given chance."""
    (plane, pitch, height, width), (chance, size), turn = grid, options, 0
    for top in range(0, height - 1, size):
        for left in range(0, width - 1, size):
            # A wall just inside the border would bury the goal, so the last room takes its place.
            bottom = height - 1 if top + size >= height - 2 else top + size
            right = width - 1 if left + size >= width - 2 else left + size
            if top == height - 2 or left == width - 2:
                continue
            for row in range(top + 1, bottom):
                for col in range(left + 1, right):
                    set_bit(plane, position_of(row, col, pitch))
                if size > 512:
                    poll()
            if top and draw(seed, turn) < chance:
                door = left + 1 + draw(seed, turn + 1) % (right - left - 1)
                set_bit(plane, position_of(top, door, pitch))
            if left and draw(seed, turn + 2) < chance:
                door = top + 1 + draw(seed, turn + 3) % (bottom - top - 1)
                set_bit(plane, position_of(door, left, pitch))
            turn += 4
            if turn & 0xFF == 0:
                poll()


@inline
def _add_up(one: int, two: int, three: int) -> tuple[int, int]:
    """Add three words bit by bit, and return the ones and the twos."""
    return one ^ two ^ three, one & two | three & (one ^ two)


@inline
def _in_row(plane: Words, word: int) -> tuple[int, int]:
    left, right = neighbours_in_row(plane, word)
    return _add_up(left, plane[u(word)], right)


@inline
def _smooth(grid: Grid, plane: Words, out: Words) -> None:
    """Give each cell the kind of most of the nine round it, inside a border of wall."""
    _, pitch, height, width = grid
    for row in range(height):
        for across in range(pitch):
            word = (row + MARGIN) * pitch + across
            ones_above, twos_above = _in_row(plane, word - pitch)
            ones_level, twos_level = _in_row(plane, word)
            ones_below, twos_below = _in_row(plane, word + pitch)
            ones, carry = _add_up(ones_above, ones_level, ones_below)
            twos, fours = _add_up(twos_above, twos_level, twos_below)
            most = fours & (twos | carry | ones) | twos & carry & ones
            inside = columns_before(width - 1 - 64 * across) & ~columns_before(1 - 64 * across)
            out[u(word)] = most & inside if 0 < row < height - 1 else 0
            poll_every(POLL_STEPS >> 2, word)


@inline
def _on_the_way(grid: Grid, step: int) -> int:
    """Return a position on the straightest stairs from (1, 1) to the opposite corner."""
    down = step * (grid.height - 3) // max(1, grid.height + grid.width - 6)
    return position_of(1 + down, 1 + step - down, grid.pitch)


@kernel
def caves(grid: Grid, seed: int, options: Options, scratch: Words) -> None:
    """Smooth scattered walls. Then go from corner to corner, and dig where no cave leads on."""
    plane, _, height, width = grid
    spare = scratch[: plane.size]
    scatter(grid, seed, options, scratch)
    for word in range(plane.size):
        spare[u(word)] = 0
    for _ in range(_SMOOTHINGS // 2):
        _smooth(grid, plane, spare)
        _smooth(grid, spare, plane)
    for word in range(plane.size):
        spare[u(word)] = 0
    work = Work(spare, scratch[plane.size : plane.size + 1], scratch[plane.size + 1 :])
    steps, step = height + width - 6, 0
    while step <= steps:
        set_bit(plane, _on_the_way(grid, step))
        reach.spread(grid, _on_the_way(grid, step), 0, 0, height + width + 64, work, 0)
        step = later = step + 1
        while later <= min(steps, step + _LOOKAHEAD):
            later += 1
            if bit_at(spare, _on_the_way(grid, later - 1)):
                step = later
