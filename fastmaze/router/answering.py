"""`Router`: index a maze once, then answer each query in microseconds."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid.costs import plain_moves
from fastmaze.grid.ends import CellLike, CellsLike, locate_all
from fastmaze.kernels.index import query
from fastmaze.kernels.index.corners import most_legs
from fastmaze.kernels.index.draw import draw
from fastmaze.kernels.support.layout import MARGIN, Words, pitch_of
from fastmaze.kernels.support.protocol import Work
from fastmaze.maze import Maze, MazeLike, as_maze, locate_ends
from fastmaze.route import Route, Routes
from fastmaze.router.indexing import build_index
from fastmaze.runtime import memory
from fastmaze.runtime.threads import map_in_threads, shares, worker_count
from fastmaze.search.engine import NO_WORDS
from fastmaze.search.fields import components
from fastmaze.search.many import shortest_paths
from fastmaze.search.queries import OnError, Queries
from fastmaze.search.route_buffer import join_routes
from fastmaze.search.run import with_scratch
from fastmaze.search.single import shortest_path

Costs = NDArray[np.float64]

_QUERIES_A_THREAD = 64  # fewer take less time than starting a thread
_SEARCHES_AT_ONCE = 256  # where only costs are wanted, a thread holds no more routes than this


class _Indexed:
    """Answers from an index. Like `_Unindexed`, it takes the positions of road cells."""

    def __init__(self, maze: Maze, index: query.Index) -> None:
        self.index, nodes = index, index.hierarchy.ranks.size
        self.marks = query.mark_words(nodes)
        self.stack = query.stack_words(nodes, most_legs(maze.shape))

    def _with_scratch(self, attempt: Callable[[Work], Any]) -> Any:
        return with_scratch(self.marks, 2 * self.stack, attempt)  # the second half is for plans

    def _plan(self, starts: Words, goals: Words, costs: Costs, counts: Words) -> Words:
        """Fill `costs`. Unless `counts` is empty, fill it too and return the routes' plans."""

        def attempt(work: Work) -> Words:
            plans, pieces, done = work.stack[self.stack :] if counts.size else NO_WORDS, [], 0
            while done < starts.size:
                ends, room = (starts[done:], goals[done:]), (work.marks, work.stack)
                finished, planned = query.measure(
                    self.index, *ends, *room, costs[done:], counts[done:], plans
                )
                pieces.append(plans[:planned].copy() if planned else NO_WORDS)
                done += finished
            return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

        return self._with_scratch(attempt)

    def _draw(self, starts: Words, goals: Words, plans: Words, counts: Words, cells: Words) -> None:
        self._with_scratch(
            lambda work: draw(self.index, starts, goals, plans, counts, work.stack, cells)
        )

    def cost(self, start: int, goal: int) -> float:
        ends, costs = np.array((start, goal), np.int64), np.empty(1)
        self._plan(ends[:1], ends[1:], costs, NO_WORDS)
        return costs.item()

    def path(self, start: int, goal: int) -> Route | None:
        words, costs = np.array((start, goal, 0), np.int64), np.empty(1)
        starts, goals, counts = words[:1], words[1:2], words[2:]
        plans = self._plan(starts, goals, costs, counts)
        if not counts.item():
            return None
        cells = memory.allocate(counts.item(), np.int64, "the route")
        self._draw(starts, goals, plans, counts, cells)
        return Route(cells.view(np.int32).reshape(-1, 2), costs.item())

    def costs(self, starts: Words, goals: Words, workers: int) -> Costs:
        costs = np.empty(starts.size)
        parts = _parts(starts.size, workers)
        map_in_threads(
            lambda p: self._plan(starts[p], goals[p], costs[p], NO_WORDS), parts, workers
        )
        return costs

    def paths(self, starts: Words, goals: Words, workers: int) -> tuple[Words, Words, Costs]:
        """Return the routes' cells end to end, the count of cells in each, and their costs."""
        costs, counts = np.empty(starts.size), np.empty(starts.size, np.int64)
        parts = _parts(starts.size, workers)
        plans = map_in_threads(
            lambda p: self._plan(starts[p], goals[p], costs[p], counts[p]), parts, workers
        )
        bounds = np.cumsum([0, *(counts[p].sum() for p in parts)]).tolist()
        cells = memory.allocate(bounds[-1], np.int64, "the routes")

        def draw_part(i: int) -> None:
            p = parts[i]
            self._draw(starts[p], goals[p], plans[i], counts[p], cells[bounds[i] : bounds[i + 1]])

        map_in_threads(draw_part, range(len(parts)), workers)
        return cells, counts, costs


def _parts(count: int, workers: int) -> list[slice]:
    workers = min(workers, count // _QUERIES_A_THREAD + 1)
    return [slice(share.start, share.stop) for share in shares(count, workers)]


class _Unindexed:
    """Answers by plain search, except that ends in separate regions need none."""

    def __init__(self, maze: Maze, diagonal: bool) -> None:
        self.maze, self.diagonal, self.labels = maze, diagonal, components(maze)[0]

    def _cell(self, position: Any) -> tuple[Any, Any]:
        row, col = divmod(position, 64 * pitch_of(self.maze.shape[1]))
        return row - MARGIN, col

    def cost(self, start: int, goal: int) -> float:
        route = self.path(start, goal)
        return route.cost if route else math.inf

    def path(self, start: int, goal: int) -> Route | None:
        one, other = self._cell(start), self._cell(goal)
        if self.labels[one] != self.labels[other]:
            return None
        return shortest_path(self.maze, one, other, diagonal=self.diagonal)

    def costs(self, starts: Words, goals: Words, workers: int) -> Costs:
        costs, step = np.empty(starts.size), _SEARCHES_AT_ONCE * workers
        for first in range(0, starts.size, step):
            part = slice(first, first + step)
            costs[part] = self.paths(starts[part], goals[part], workers)[2]
        return costs

    def paths(self, starts: Words, goals: Words, workers: int) -> tuple[Words, Words, Costs]:
        joined = self.labels[self._cell(starts)] == self.labels[self._cell(goals)]
        ends = (np.column_stack(self._cell(positions[joined])) for positions in (starts, goals))
        routes = shortest_paths(self.maze, *ends, diagonal=self.diagonal, workers=workers)
        costs, counts = np.full(starts.size, np.inf), np.zeros(starts.size, np.int64)
        costs[joined], counts[joined] = routes.costs, np.diff(routes.offsets)
        return routes.cells.reshape(-1).view(np.int64), counts, costs


def _spread(values: NDArray[Any], good: NDArray[np.bool_], filler: float) -> NDArray[Any]:
    """Put `filler` in the places of the bad queries."""
    if values.size == good.size:
        return values
    out = np.full(good.size, filler, values.dtype)
    out[good] = values
    return out


class Router:
    """An index of one maze, for many shortest routes. It is immutable, thread-safe and picklable.

    Costs are exactly those of `shortest_path`. Where routes tie, it may give another of them.

    >>> router = Router([[1, 1, 1], [1, 0, 1], [1, 1, 0]])
    >>> list(router.path((2, 1), (0, 0)))
    [(2, 1), (2, 0), (1, 0), (0, 0)]
    >>> router.costs((0, 0), [(1, 2), (1, 0)]).tolist()
    [3.0, 1.0]
    """

    __slots__ = ("__weakref__", "_answers", "_diagonal", "_maze")

    def __init__(self, maze: MazeLike, *, diagonal: bool = False) -> None:
        self._diagonal = diagonal = plain_moves(diagonal).diagonal
        self._maze = maze = as_maze(maze)
        index = build_index(maze, diagonal)
        self._answers = _Unindexed(maze, diagonal) if index is None else _Indexed(maze, index)

    @property
    def indexed(self) -> bool:
        """False if an index would cost too much or gain nothing, so that queries are searches."""
        return isinstance(self._answers, _Indexed)

    def path(self, start: CellLike | None = None, goal: CellLike | None = None) -> Route | None:
        """Return a shortest route from `start` to `goal`, both included, or None."""
        return self._answers.path(*locate_ends(self._maze, start, goal))

    def cost(self, start: CellLike | None = None, goal: CellLike | None = None) -> float:
        """Return the length of a shortest route, or inf if there is none."""
        return self._answers.cost(*locate_ends(self._maze, start, goal))

    def paths(
        self,
        starts: CellsLike | None = None,
        goals: CellsLike | None = None,
        *,
        workers: int | None = None,
        on_error: OnError = "raise",
    ) -> Routes:
        """Return a shortest route for each query. The arguments are as in `shortest_paths`."""
        ends, good, errors = self._read(starts, goals, on_error)
        cells, counts, costs = self._answers.paths(*ends, worker_count(workers))
        return join_routes(
            [cells], _spread(counts, good, 0), _spread(costs, good, np.nan), errors, 1
        )

    def costs(
        self,
        starts: CellsLike | None = None,
        goals: CellsLike | None = None,
        *,
        workers: int | None = None,
        on_error: OnError = "raise",
    ) -> Costs:
        """Return `paths(...).costs`, without the work of listing cells."""
        ends, good, _ = self._read(starts, goals, on_error)
        return _spread(self._answers.costs(*ends, worker_count(workers)), good, np.nan)

    def _read(
        self, starts: Any, goals: Any, on_error: str
    ) -> tuple[tuple[Words, Words], NDArray[np.bool_], dict[int, str]]:
        """Return the positions of the good queries' ends, which those are, and the errors."""
        maze, queries = self._maze, Queries(self._maze, starts, goals, on_error)
        tables = (end.rows(slice(None), [maze]) for end in (queries.starts, queries.goals))
        one, other = np.broadcast_arrays(*(locate_all(maze.plane, t) for t in tables))
        good = (one >= 0) & (other >= 0)
        return (one[good], other[good]), good, queries.explain(np.flatnonzero(~good).tolist())

    def __repr__(self) -> str:
        return (
            f"Router(shape={self._maze.shape}, diagonal={self._diagonal}, indexed={self.indexed})"
        )
