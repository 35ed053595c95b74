"""Mazes that join *rooms*, the cells whose row and column are both odd."""

from typing import Any

import numpy as np

from fastmaze.kernels.carving.draws import Options, draw, pick
from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_between, poll_every
from fastmaze.kernels.support.intrinsics import (
    choose,
    shift_down,
    u,
)
from fastmaze.kernels.support.layout import MARGIN, Grid, Words, bit_at, position_of, set_bit
from fastmaze.kernels.support.sets import find_root

# *Sides* are bits: 1 left, 2 right, 4 up and 8 down. For each twelfth that a draw can fall in, a
# word has two bits for each set of sides: the member that the draw picks.
_MEMBERS = [[side for side in range(4) if sides >> side & 1] for sides in range(16)]
_PICKS = np.array(
    [
        sum(own[twelfth * len(own) // 12] << 2 * sides for sides, own in enumerate(_MEMBERS) if own)
        for twelfth in range(12)
    ],
    np.int64,
)


@inline
def _side_step(side: int, down: int) -> int:
    """Return the move for left, right, up or down."""
    return choose(side < 2, choose(side == 0, -1, 1), choose(side == 2, -down, down))


@inline
def _beyond(side: int, row: int, col: int) -> tuple[int, int]:
    """Return the next room on that side."""
    return row + choose(side < 2, 0, 4 * side - 10), col + choose(side < 2, 4 * side - 2, 0)


@inline
def _inside(grid: Grid, row: int, col: int) -> int:
    """Return the sides on which a room has another."""
    return (col > 1) | (col < grid.width - 2) << 1 | (row > 1) << 2 | (row < grid.height - 2) << 3


@inline
def _carved(grid: Grid, here: int) -> int:
    sides = 0
    for side in range(4):
        sides |= bit_at(grid.road, here + 2 * _side_step(side, 64 * grid.pitch)) << side
    return sides


@inline
def _one_of(sides: int, seed: int, turn: int) -> int:
    return shift_down(_PICKS[u(draw(seed, turn) * 12 >> 53)], 2 * sides) & 3


@inline
def _two_bits(words: Words, at: int) -> int:
    return shift_down(words[u(at >> 5)], 2 * at) & 3


@inline
def _set_two_bits(words: Words, at: int, bits: int) -> None:
    words[u(at >> 5)] = words[u(at >> 5)] & ~(3 << (2 * at & 63)) | bits << (2 * at & 63)


@inline
def _open_rooms(rooms: Any, down: int, across: int) -> None:
    """Give each room the sides on which it has another. A spare row lies above and below."""
    for room in range(across, (down + 1) * across):
        rooms[u(room)] = 15
    for row in range(1, down + 1):
        rooms[u(row * across)] &= ~1
        rooms[u(row * across + across - 1)] &= ~2
    for col in range(across):
        rooms[u(across + col)] &= ~4
        rooms[u(down * across + col)] &= ~8


@inline
def _visit(rooms: Any, here: int, across: int) -> int:
    """Close a room to its neighbours. Return their four bytes, as they would be once entered."""
    left, right = rooms[u(here - 1)] & ~2, rooms[u(here + 1)] & ~1
    up, down = rooms[u(here - across)] & ~8, rooms[u(here + across)] & ~4
    rooms[u(here - 1)], rooms[u(here + 1)] = left, right
    rooms[u(here - across)], rooms[u(here + across)] = up, down
    return left | right << 8 | up << 16 | down << 24 | 0x40_80_10_20


@inline
def _room_before(here: int, choices: int, across: int) -> int:
    sideways = choose(choices & 16 != 0, here - 1, here + 1)
    upright = choose(choices & 64 != 0, here - across, here + across)
    return choose(choices & 48 != 0, sideways, upright)


@inline
def _draw_rooms(grid: Grid, rooms: Any) -> None:
    """Carve each room, and the passages to its left and below it."""
    plane, pitch, height, width = grid
    across = width // 2
    for row in range(height // 2):
        for first in range(0, across, 32):
            level = below = 0
            for col in range(min(32, across - first)):
                room = (row + 1) * across + first + col
                ways, before, under = rooms[u(room)], rooms[u(room - 1)], rooms[u(room + across)]
                level |= (2 | (ways >> 4 | before >> 5) & 1) << 2 * col
                below |= ((ways >> 6 | under >> 5) & 2) << 2 * col
            word = (2 * row + 1 + MARGIN) * pitch + (first >> 5)
            plane[u(word)], plane[u(word + pitch)] = level, below
        poll_between(POLL_STEPS, row * across, (row + 1) * across)


@kernel
def backtracker(grid: Grid, seed: int, options: Options, scratch: Words) -> None:
    """Walk at random, backing up from dead ends.

    A room has a byte: the sides on which the next room is not yet visited, and above them the side
    that it was entered from.
    """
    down, across, rooms = grid.height // 2, grid.width // 2, scratch.view(np.uint8)
    for col in range(across):
        rooms[u(col)] = rooms[u((down + 1) * across + col)] = 0
    _open_rooms(rooms, down, across)
    here, turn, choices = across, 0, int(rooms[across])
    for _ in range(down * across - 1):
        if not choices & 15:
            _visit(rooms, here, across)
        while not choices & 15:
            here = _room_before(here, choices, across)
            poll_every(POLL_STEPS, turn)
            turn, choices = turn + 1, int(rooms[u(here)])
        side = _one_of(choices & 15, seed, turn)
        choices = shift_down(_visit(rooms, here, across), 8 * side) & 255
        here, turn = here + _side_step(side, across), turn + 1
        rooms[u(here)] = choices
    _draw_rooms(grid, rooms)


@kernel
def wilson(grid: Grid, seed: int, options: Options, scratch: Words) -> None:
    """From each room, walk at random to the maze, and carve the way that last left each room.

    That erases the walk's loops, and makes every perfect maze equally likely.
    """
    plane, pitch, height, width = grid
    across, turn = width // 2, 0
    set_bit(plane, position_of(height // 2 | 1, across | 1, pitch))
    for room in range((height // 2) * across):
        first = row, col = room // across * 2 + 1, room % across * 2 + 1
        while not bit_at(plane, position_of(row, col, pitch)):
            side, turn = _one_of(_inside(grid, row, col), seed, turn), turn + 1
            _set_two_bits(scratch, (row >> 1) * across + (col >> 1), side)
            row, col = _beyond(side, row, col)
        row, col = first
        while not bit_at(plane, position_of(row, col, pitch)):
            side = _two_bits(scratch, (row >> 1) * across + (col >> 1))
            set_bit(plane, position_of(row, col, pitch))
            set_bit(plane, position_of(row, col, pitch) + _side_step(side, 64 * pitch))
            row, col = _beyond(side, row, col)


@kernel
def prim(grid: Grid, seed: int, options: Options, scratch: Words) -> None:
    """Join a random room of the fringe to the maze. The scratch has a plane, then the fringe."""
    plane, pitch, height, width = grid
    listed, fringe = scratch[: plane.size], scratch[plane.size :]
    for word in range(plane.size):
        listed[u(word)] = 0
    fringe[0] = (2 * pick(seed, 0, height // 2) + 1) << 32 | 2 * pick(seed, 1, width // 2) + 1
    count, turn = 1, 2
    while count:
        chosen, count = pick(seed, turn, count), count - 1
        row, col = fringe[u(chosen)] >> 32, fringe[u(chosen)] & 0xFFFFFFFF
        fringe[u(chosen)], here = fringe[u(count)], position_of(row, col, pitch)
        inside = _inside(grid, row, col)
        carved = inside & _carved(grid, here)
        set_bit(plane, here)
        if carved:
            set_bit(plane, here + _side_step(_one_of(carved, seed, turn + 1), 64 * pitch))
        for side in range(4):
            other, (other_row, other_col) = (
                here + 2 * _side_step(side, 64 * pitch),
                _beyond(side, row, col),
            )
            is_new = (inside & ~carved) >> side & ~bit_at(listed, other) & 1
            listed[u(other >> 6)] |= is_new << (other & 63)
            fringe[u(count)], count = other_row << 32 | other_col, count + is_new
        turn += 2


@kernel
def kruskal(grid: Grid, seed: int, options: Options, scratch: Words) -> None:
    """Open walls in random order unless that makes a loop. There are two `walls` to a room."""
    plane, pitch, height, width = grid
    across, count = width // 2, (height // 2) * (width // 2)
    parents, walls = scratch[:count], scratch[count : 3 * count]
    for wall in range(walls.size):
        other = draw(seed, wall) % (wall + 1)
        walls[u(wall)] = walls[u(other)]
        walls[u(other)] = wall
        parents[u(wall >> 1)] = wall >> 1
    set_bit(plane, position_of(1, 1, pitch))
    for i in range(walls.size):
        poll_every(POLL_STEPS >> 2, i)
        room, below = walls[u(i)] >> 1, walls[u(i)] & 1
        row, col = room // across * 2 + 1, room % across * 2 + 1
        if (row == height - 2) if below else (col == width - 2):
            continue
        first, second = (
            find_root(parents, room),
            find_root(parents, room + (across if below else 1)),
        )
        if first != second:
            parents[u(max(first, second))] = min(first, second)
            for steps in range(3):
                set_bit(plane, position_of(row, col, pitch) + steps * (64 * pitch if below else 1))


@kernel
def eller(grid: Grid, seed: int, options: Options, scratch: Words) -> None:
    """Carve a row at a time, remembering only which rooms of this row are joined.

    Joined rooms form a ring, in column order, through `before` and `after`. Passages never cross,
    so two neighbours are joined exactly when one follows the other in its ring.
    """
    plane, pitch, height, width = grid
    across = width // 2
    before, after = scratch[:across], scratch[across:]
    for room in range(across):
        before[u(room)] = after[u(room)] = room
    for row in range(1, height, 2):
        last_row = row == height - 2
        for room in range(across):
            coins = draw(seed, row // 2 * across + room)
            here = position_of(row, 2 * room + 1, pitch)
            set_bit(plane, here)
            if room + 1 < across and after[u(room)] != room + 1 and (coins & 1 or last_row):
                follower, leader = after[u(room)], before[u(room + 1)]
                after[u(leader)], before[u(follower)] = follower, leader
                after[u(room)], before[u(room + 1)] = room + 1, room
                set_bit(plane, here + 1)
            if last_row or (after[u(room)] != room and coins & 2):
                follower, leader = after[u(room)], before[u(room)]
                after[u(leader)], before[u(follower)] = follower, leader
                before[u(room)] = after[u(room)] = room
            else:
                set_bit(plane, here + 64 * pitch)


@kernel
def braid(grid: Grid, seed: int, options: Options, scratch: Words) -> None:
    """Make a backtracker maze, and open each wall between two rooms with the given chance."""
    backtracker(grid, seed, options, scratch)
    (plane, pitch, height, width), chance, turn = grid, options.chance, 0
    for row in range(1, height - 1):
        for col in range(1 + (row & 1), width - 1, 2):
            turn += 1
            if draw(~seed, turn) < chance:
                set_bit(plane, position_of(row, col, pitch))
