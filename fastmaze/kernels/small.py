"""Pack, check, search and trace a small grid in one call, because calls are most of its cost.

All memory is in one `room`: the route, then the plane, marks, log and stack.
"""

from collections.abc import Callable

from fastmaze.kernels import depth_first, shortest, trail
from fastmaze.kernels.compiler import kernel, template
from fastmaze.kernels.layout import BAD_QUERY, Words, plane_size, road_position
from fastmaze.kernels.pack import pack_rows

MAX_SIDE = 63  # so a row is one word

_PLANE = 64 * 64
_MARKS = _PLANE + 128
_LOG = _MARKS + 128 * trail.PLANES
STACK = _LOG + 1  # a log of one note is always full, so all marks are wiped
ROOM_SIZE = STACK + (1 << 17)  # no less than `Scratch` gives any search on such a grid


@template
def solve(
    search: Callable[..., int],
    trace: Callable[..., None],
    values: bytes,
    width: int,
    ends: int,
    room: Words,
) -> int:
    """Return what `search` does, or BAD_QUERY. `ends` has a byte for each coordinate."""
    height = len(values) // width
    road = room[_PLANE : _PLANE + plane_size(height, width)]
    for word in range(road.size):
        road[word] = 0
    pack_rows(values, height, width, 0, road)
    start = road_position(road, height, width, ends >> 24, ends >> 16 & 255)
    goal = road_position(road, height, width, ends >> 8 & 255, ends & 255)
    if start < 0 or goal < 0:
        return BAD_QUERY
    count = search(road, 1, start, goal, room[_MARKS:_LOG], room[_LOG:STACK], room[STACK:])
    if count > 0:
        trace(room[STACK:], 1, room[:count])
    return count


@kernel
def depth_first_route(values: bytes, width: int, ends: int, room: Words) -> int:
    return solve(depth_first.search, depth_first.trace, values, width, ends, room)


@kernel
def shortest_route(values: bytes, width: int, ends: int, room: Words) -> int:
    return solve(shortest.search_small, trail.trace, values, width, ends, room)
