"""Many searches in one call."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from fastmaze.grid.ends import CellsLike
from fastmaze.kernels.support.layout import Words
from fastmaze.kernels.support.protocol import BAD_QUERY
from fastmaze.route import Routes
from fastmaze.runtime import memory
from fastmaze.runtime.threads import map_in_threads, shares, worker_count
from fastmaze.search import run
from fastmaze.search.engine import Want
from fastmaze.search.grounds import searches_on
from fastmaze.search.groups import Groups
from fastmaze.search.queries import MazesLike, OnError, Queries
from fastmaze.search.route_buffer import RouteBuffer, join_routes
from fastmaze.search.single import shortest_path


def _solve(want: Want, queries: Queries, workers: int | None) -> Routes:
    groups, workers = Groups(want, queries), worker_count(workers)
    counts, costs = np.full(queries.count, BAD_QUERY, np.int64), np.empty(queries.count)
    errors: dict[int, str] = {}

    def solve_share(share: range) -> Words:
        buffer = RouteBuffer(len(share))
        for chunk, its_groups in groups.of(share):
            for group in its_groups:
                answers = counts[group.items], costs[group.items]
                run.routes(group, *answers, buffer)
                counts[group.items], costs[group.items] = answers
            if len(its_groups) > 1:
                order = np.r_[*(group.items for group in its_groups)]
                buffer.sort_last(order, np.maximum(counts[order], 0))
            if (is_bad := counts[chunk.start : chunk.stop] == BAD_QUERY).any():
                bad = chunk.start + np.flatnonzero(is_bad)
                errors.update(queries.explain(bad.tolist(), groups.check))
        return buffer.finish()

    pieces = map_in_threads(solve_share, shares(queries.count, workers), workers)
    if len(pieces) > 1:
        memory.let_go()  # each thread had scratch of its own
    costs[counts <= 0] = np.inf
    costs[list(errors)] = np.nan
    return join_routes(pieces, counts, costs, dict(sorted(errors.items())), workers)


def find_paths(
    mazes: MazesLike,
    starts: CellsLike | None = None,
    goals: CellsLike | None = None,
    *,
    workers: int | None = None,
    on_error: OnError = "raise",
) -> Routes:
    """Return the depth-first route of each query, as `find_path` would.

    `mazes` is an (N, H, W) array, a sequence of mazes, or one maze for all queries. `starts` and
    `goals` are each (N, 2), or one cell for all. A bad item raises, unless `on_error="record"`.

    >>> find_paths([[1, 1, 0, 1]], (0, 0), [(0, 1), (0, 3)]).costs.tolist()
    [1.0, inf]
    """
    return _solve("depth-first", Queries(mazes, starts, goals, on_error), workers)


def shortest_paths(
    mazes: MazesLike,
    starts: CellsLike | None = None,
    goals: CellsLike | None = None,
    *,
    diagonal: bool = False,
    costs: ArrayLike | None = None,
    workers: int | None = None,
    on_error: OnError = "raise",
) -> Routes:
    """Return a shortest route for each query, as `shortest_path` would.

    `costs` is one array for all queries, or one for each. The rest is as in `find_paths`.

    >>> shortest_paths([[[1, 1], [1, 1]], [[1, 0], [1, 0]]], (0, 0), (1, 0)).costs.tolist()
    [1.0, 1.0]
    """
    queries = Queries(mazes, starts, goals, on_error, diagonal, costs)
    if searches_on(mazes).is_by_blocks(mazes, queries.moves, costs):
        return queries.each_alone(partial(shortest_path, queries.mazes, workers=workers))
    return _solve("shortest", queries, workers)
