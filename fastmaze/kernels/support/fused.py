"""Pack, check, search and trace a tiny grid in one call, because calls are most of its cost.

All memory is in one `room`: the route, then the plane, marks, log and stack.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastmaze.kernels.support import team
from fastmaze.kernels.support.compiler import inline, kernel_round
from fastmaze.kernels.support.layout import Grid, Words, plane_size, road_position
from fastmaze.kernels.support.pack import pack_rows
from fastmaze.kernels.support.protocol import BAD_QUERY, Outcome, Query, Search, Trace, Work

MAX_SIDE = 63  # so a row is one word

_PLANE = 64 * 64
_MARKS = _PLANE + 128
_LOG = _MARKS + 65 * 128  # as many planes of marks as any engine for such a grid takes
_STACK = _LOG + 1  # a log of one note is always full, so all marks are wiped
ROOM_SIZE = _STACK + (1 << 17)  # no less than `Scratch` gives any search on such a grid


@inline
def pack_into(room: Words, values: bytes, width: int) -> int:
    """Pack the grid, and return its height."""
    height = len(values) // width
    road = room[_PLANE : _PLANE + plane_size(height, width)]
    for word in range(road.size):
        road[word] = 0
    pack_rows(values, height, width, 0, road)
    return height


@inline
def parts_of(room: Words, height: int, width: int) -> tuple[Grid, Work]:
    grid = Grid(room[_PLANE : _PLANE + plane_size(height, width)], 1, height, width)
    return grid, Work(room[_MARKS:_LOG], room[_LOG:_STACK], room[_STACK:])


def search_at_once(search: Search, trace: Trace) -> Search:
    @kernel_round(search)
    def fused(values: bytes, width: int, ends: int, room: Words, rules: Any) -> Outcome:
        """`ends` has a byte for each coordinate."""
        grid, work = parts_of(room, pack_into(room, values, width), width)
        start = road_position(grid.road, grid.height, width, ends >> 24, ends >> 16 & 255)
        goal = road_position(grid.road, grid.height, width, ends >> 8 & 255, ends & 255)
        if start < 0 or goal < 0:
            return BAD_QUERY, 0.0
        count, cost = search(grid, start, goal, work, rules)
        if count > 0:
            trace(work.stack, 1, room[:count])
        return count, cost

    return fused


def flood_at_once(flood: Search) -> Callable[..., int]:
    @kernel_round(flood)
    def fused(values: bytes, width: int, room: Words, field: Any, row: int, col: int) -> int:
        """Count steps from one cell into a flat int32 field, and return the status."""
        grid, work = parts_of(room, pack_into(room, values, width), width)
        room[0] = road_position(grid.road, grid.height, width, row, col)
        if room[0] < 0:
            return BAD_QUERY
        for i in range(field.size):
            field[i] = 2**31 - 1
        query = Query(room[:1], room[:0].view(np.float64), room[:0], np.inf, field)
        status, _ = flood(grid, query, work, team.Rules(room[:0]))
        return status

    return fused
