"""Split the items of a batch call into groups, each for one call of one engine."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from fastmaze.grid import packing
from fastmaze.grid.costs import Moves, costs_of_stack
from fastmaze.kernels.support.layout import Words, plane_size
from fastmaze.kernels.support.loops import Batch
from fastmaze.kernels.support.pack import pack_rows
from fastmaze.maze import Maze
from fastmaze.search.engine import Engine, Want
from fastmaze.search.plan import plan_all, plan_each
from fastmaze.search.queries import Items, Queries

Chosen = tuple[Engine, Any]  # and its rules

_GROUP_CELLS = 1 << 21  # small mazes are packed this many cells at a time, to stay in cache
_GROUP_COSTS = 1 << 17  # and so many with costs


class Group(NamedTuple):
    items: Items
    engine: Engine
    rules: Any
    batch: Batch
    has_own_costs: bool = False  # the rules are those of a stack


Chunk = tuple[range, list[Group]]  # consecutive items; one that is in no group is bad


class Groups:
    def __init__(self, want: Want, queries: Queries) -> None:
        self._want, self._queries = want, queries
        is_shared = not (queries.has_many_mazes or queries.has_many_costs)
        self._shared = self.check(0, queries.mazes) if is_shared else None

    def check(self, index: int, maze: Maze) -> Chosen:
        """Return an item's engine and its rules, or raise if its costs are bad."""
        moves = self._queries.moves_of(index, maze)
        engine = plan_all(type(maze), self._want, maze.plane.shape, moves)
        is_one_of_many = self._queries.has_many_mazes and moves.costs is None
        return engine, engine.rules(None if is_one_of_many else maze, moves)

    def of(self, items: range) -> Iterator[Chunk]:
        """Yield `items` in order, with their grids packed."""
        if self._shared:
            whole = slice(items.start, items.stop)
            return iter([(items, [self._joined(whole, self._shared, [self._queries.mazes])])])
        return self._stacked(items) if self._is_stack() else self._listed(items)

    def _is_stack(self) -> bool:
        mazes, costs = self._queries.mazes, self._queries.costs
        if not isinstance(mazes, np.ndarray):
            return False
        is_array = type(costs) in (np.ndarray, np.memmap) and costs.dtype.kind in "iuf"
        return costs is None or (is_array and costs.shape in (mazes.shape, mazes.shape[1:]))

    def _batch(self, items: Items, planes: Words, places: Any, mazes: Sequence[Any]) -> Batch:
        starts, goals = self._queries.starts, self._queries.goals
        places = np.asarray(places, np.int64)
        return Batch(planes, places, starts.rows(items, mazes), goals.rows(items, mazes))

    def _joined(self, items: Items, chosen: Chosen, mazes: list[Maze]) -> Group:
        planes = [maze.plane.words for maze in mazes]
        firsts = accumulate(map(len, planes), initial=0)
        places = [(first, *maze.plane.shape) for first, maze in zip(firsts, mazes, strict=False)]
        joined = planes[0] if len(planes) == 1 else np.concatenate(planes)
        return Group(items, *chosen, self._batch(items, joined, places, mazes))

    def _listed(self, items: range) -> Iterator[Chunk]:
        """Gather the items that share an engine. One that is large, or has costs, is alone."""
        waiting: dict[Engine, tuple[list[int], Chosen, list[Maze]]] = {}
        first, words, has_costs = items.start, 0, self._queries.costs is not None
        for index in items:
            try:
                maze = self._queries.maze_of(index)
                chosen = engine, _ = self.check(index, maze)
            except TypeError, ValueError:
                continue
            if waiting and (has_costs or words + maze.plane.words.size > _GROUP_CELLS >> 6):
                yield range(first, index), [self._joined(*parts) for parts in waiting.values()]
                first, words, waiting = index, 0, {}
            indexes, _, mazes = waiting.setdefault(engine, ([], chosen, []))
            indexes.append(index)
            mazes.append(maze)
            words += maze.plane.words.size
        yield range(first, items.stop), [self._joined(*parts) for parts in waiting.values()]

    def _stacked(self, items: range) -> Iterator[Chunk]:
        stack, moves, costs = self._queries.mazes, self._queries.moves, self._queries.costs
        _, height, width = stack.shape
        step = (_GROUP_CELLS if costs is None else _GROUP_COSTS) // (height * width)
        if step < 2:
            yield from self._listed(items)
            return
        step, size = min(step, len(items)), plane_size(height, width)
        planes = np.zeros(step * size, np.int64)
        places = np.full((step, 3), (0, height, width), np.int64)
        places[:, 0] = np.arange(step) * size
        for first in range(0, len(items), step):
            some = items[first : first + step]
            part = slice(some.start, some.stop)
            try:
                pack_rows(packing.road_bytes(stack[part]), height, width, 0, planes)
            except packing.BadCellError:
                yield from self._listed(some)
                continue
            if costs is None:
                engine = plan_all(Maze, self._want, (height, width), moves)
                batch = self._batch(part, planes, places, [None])
                yield some, [Group(part, engine, engine.rules(None, moves), batch)]
            else:
                yield some, list(self._with_costs(part, planes[: len(some) * size], places))

    def _with_costs(self, part: slice, planes: Words, places: Words) -> Iterator[Group]:
        shape = self._queries.mazes.shape
        costs = costs_of_stack(planes, np.broadcast_to(self._queries.costs, shape)[part])
        moves, count = Moves(self._queries.moves.diagonal, costs), len(costs.is_fit)
        for engine, chosen in plan_each(self._want, shape[1:], moves, costs.is_fit):
            rules, items = engine.rules(None, moves), part.start + chosen
            each = {name: np.full(count, getattr(rules, name)) for name in ("least", "typical")}
            batch = self._batch(items, planes, places[chosen], [None])
            yield Group(items, engine, rules._replace(**each), batch, has_own_costs=True)
