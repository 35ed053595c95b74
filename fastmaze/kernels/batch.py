"""Run one search over many queries without going back to Python."""

from collections.abc import Callable
from typing import Any

from fastmaze.kernels import depth_first, shortest, trail
from fastmaze.kernels.compiler import inline, kernel, template
from fastmaze.kernels.interrupts import poll
from fastmaze.kernels.intrinsics import u
from fastmaze.kernels.layout import BAD_QUERY, NO_ROOM, Words, pitch_of, plane_size, road_position

_POLL_WORDS = 1 << 18  # planes searched between polls, which is at most tens of milliseconds


@template
def solve_each(
    search: Callable[..., int],
    trace: Callable[..., None],
    cost: Callable[..., float],
    arguments: Any,
) -> tuple[int, int]:
    """Write each query's `counts` of cells and `costs`, and the routes end to end to `cells`.

    A row of `places` is a grid's first word in `planes`, its height and its width. It, `starts` and
    `goals` each have a row for every query, or one for all. Return how many queries were finished
    and how many cells written. On stopping early, the next query's count is NO_ROOM, or its route
    is still in the stack because it does not fit. `work` is the marks, the log, the stack, and
    whatever else the search takes.
    """
    planes, places, starts, goals, work, counts, costs, cells = arguments
    stack = work[2]
    written = unpolled = 0
    for i in range(counts.size):
        at = min(i, len(places) - 1)
        start_at, goal_at = min(i, len(starts) - 1), min(i, len(goals) - 1)
        first, height, width = places[u(at), 0], places[u(at), 1], places[u(at), 2]
        road = planes[u(first) : u(first + plane_size(height, width))]
        start = road_position(road, height, width, starts[u(start_at), 0], starts[u(start_at), 1])
        goal = road_position(road, height, width, goals[u(goal_at), 0], goals[u(goal_at), 1])
        if start < 0 or goal < 0:
            counts[u(i)] = BAD_QUERY
            continue
        count = counts[u(i)] = search(road, pitch_of(width), start, goal, *work)
        costs[u(i)] = cost(stack, count)
        if count == NO_ROOM or written + count > cells.size:
            return i, written
        trace(stack, pitch_of(width), cells[u(written) : u(written + count)])
        written += count
        unpolled += min(road.size, _POLL_WORDS >> 4)
        if unpolled >= _POLL_WORDS:
            unpolled = 0
            poll()
    return counts.size, written


@inline
def _steps(stack: Words, count: int) -> float:
    return count - 1.0


@kernel
def depth_first_each(*arguments: Any) -> tuple[int, int]:
    return solve_each(depth_first.search, depth_first.trace, _steps, arguments)


@kernel
def shortest_each(*arguments: Any) -> tuple[int, int]:
    return solve_each(shortest.search, trail.trace, _steps, arguments)
