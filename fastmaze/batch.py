"""Many searches in one call."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fastmaze import scratch
from fastmaze.kernels import batch, depth_first, trail
from fastmaze.kernels.layout import BAD_QUERY, NO_ROOM, Words, pitch_of, plane_size
from fastmaze.queries import Group, Queries
from fastmaze.route import Routes
from fastmaze.route_buffer import RouteBuffer, join_routes
from fastmaze.threads import map_in_threads, shares, worker_count


class _Method(NamedTuple):
    solve_each: Callable[..., tuple[int, int]]
    trace: Callable[..., None]
    planes: int  # of marks


def _from(table: Words, row: int) -> Words:
    return table if len(table) == 1 else table[row:]


def _solve_group(
    method: _Method, group: Group, share: range, counts: Words, routes: RouteBuffer
) -> None:
    _, heights, widths = group.places.T
    mark_words = method.planes * int(plane_size(heights, widths).max())
    work = scratch.borrow(mark_words, int((heights * widths).max()))
    index = group.items.start
    while index < group.items.stop:
        tables = (_from(table, index - group.items.start) for table in group[2:])
        arrays = (work.marks, work.log, work.stack), counts[index : group.items.stop], routes.free
        finished, written = method.solve_each(group.planes, *tables, *arrays)
        index, routes.used = index + finished, routes.used + written
        if index < group.items.stop:
            count = counts.item(index)
            if count == NO_ROOM:
                raise work.out_of_room()
            routes.grow(count, (index + 1 - share.start) / len(share))
            width = _from(group.places, index - group.items.start).item(0, 2)
            method.trace(work.stack, pitch_of(width), routes.free[:count])
            index, routes.used = index + 1, routes.used + count
    scratch.give_back(work)


def _solve_all(method: _Method, queries: Queries, workers: int | None) -> Routes:
    workers = worker_count(workers)
    counts = np.empty(queries.count, np.int64)
    errors: dict[int, str] = {}

    def solve_share(share: range) -> Words:
        routes = RouteBuffer()
        for group in queries.groups(share):
            _solve_group(method, group, share, counts, routes)
            first, end = group.items.start, group.items.stop
            bad = first + np.flatnonzero(counts[first:end] == BAD_QUERY)
            errors.update(queries.explain(bad.tolist()))
        return routes.finish()

    pieces = map_in_threads(solve_share, shares(queries.count, workers), workers)
    costs = np.where(counts > 0, counts - 1.0, np.inf)
    costs[list(errors)] = np.nan
    return join_routes(pieces, counts, costs, dict(sorted(errors.items())), workers)


def find_paths(
    mazes: Any,
    starts: Any = None,
    goals: Any = None,
    *,
    workers: int | None = None,
    on_error: str = "raise",
) -> Routes:
    """Return the depth-first route of each query, as `find_path` would.

    `mazes` is an (N, H, W) array, a sequence of mazes, or one maze for all queries. `starts` and
    `goals` are each (N, 2), or one cell for all. A bad item raises, unless `on_error="record"`.

    >>> find_paths([[1, 1, 0, 1]], (0, 0), [(0, 1), (0, 3)]).costs.tolist()
    [1.0, inf]
    """
    method = _Method(batch.depth_first_each, depth_first.trace, 1)
    return _solve_all(method, Queries(mazes, starts, goals, on_error), workers)


def shortest_paths(
    mazes: Any,
    starts: Any = None,
    goals: Any = None,
    *,
    workers: int | None = None,
    on_error: str = "raise",
) -> Routes:
    """Return a shortest route for each query. The arguments are those of `find_paths`.

    >>> shortest_paths([[[1, 1], [1, 1]], [[1, 0], [1, 0]]], (0, 0), (1, 0)).costs.tolist()
    [1.0, 1.0]
    """
    method = _Method(batch.shortest_each, trail.trace, trail.PLANES)
    return _solve_all(method, Queries(mazes, starts, goals, on_error), workers)
