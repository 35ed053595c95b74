"""Run one search over many queries without going back to Python."""

from collections.abc import Callable

from fastmaze.kernels import depth_first, shortest, trail
from fastmaze.kernels.compiler import kernel, template
from fastmaze.kernels.interrupts import poll
from fastmaze.kernels.intrinsics import u
from fastmaze.kernels.layout import BAD_QUERY, NO_ROOM, Words, pitch_of, plane_size, road_position

_POLL_WORDS = 1 << 18  # planes searched between polls, which is at most tens of milliseconds


@template
def _solve_each(
    search: Callable[..., int],
    trace: Callable[..., None],
    planes: Words,
    places: Words,
    starts: Words,
    goals: Words,
    work: tuple[Words, Words, Words],
    counts: Words,
    cells: Words,
) -> tuple[int, int]:
    """Write each query's number of cells to `counts`, and the routes end to end to `cells`.

    A row of `places` is a grid's first word in `planes`, its height and its width. It, `starts` and
    `goals` each have a row for every query, or one for all. Return how many queries were finished
    and how many cells written. On stopping early, the next query's count is NO_ROOM, or its route
    is still in the stack because it does not fit.
    """
    marks, log, stack = work
    written = unpolled = 0
    for i in range(counts.size):
        at, start_at, goal_at = (
            min(i, len(places) - 1),
            min(i, len(starts) - 1),
            min(i, len(goals) - 1),
        )
        first, height, width = places[u(at), 0], places[u(at), 1], places[u(at), 2]
        road = planes[u(first) : u(first + plane_size(height, width))]
        start = road_position(road, height, width, starts[u(start_at), 0], starts[u(start_at), 1])
        goal = road_position(road, height, width, goals[u(goal_at), 0], goals[u(goal_at), 1])
        if start < 0 or goal < 0:
            counts[u(i)] = BAD_QUERY
            continue
        count = counts[u(i)] = search(road, pitch_of(width), start, goal, marks, log, stack)
        if count == NO_ROOM or written + count > cells.size:
            return i, written
        trace(stack, pitch_of(width), cells[u(written) : u(written + count)])
        written += count
        unpolled += min(road.size, _POLL_WORDS >> 4)
        if unpolled >= _POLL_WORDS:
            unpolled = 0
            poll()
    return counts.size, written


@kernel
def depth_first_each(
    planes: Words,
    places: Words,
    starts: Words,
    goals: Words,
    work: tuple[Words, Words, Words],
    counts: Words,
    cells: Words,
) -> tuple[int, int]:
    return _solve_each(
        depth_first.search, depth_first.trace, planes, places, starts, goals, work, counts, cells
    )


@kernel
def shortest_each(
    planes: Words,
    places: Words,
    starts: Words,
    goals: Words,
    work: tuple[Words, Words, Words],
    counts: Words,
    cells: Words,
) -> tuple[int, int]:
    return _solve_each(
        shortest.search, trail.trace, planes, places, starts, goals, work, counts, cells
    )
