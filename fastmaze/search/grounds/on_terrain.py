"""The searches of a `Terrain`: as of a maze if it is in memory, and otherwise by blocks."""

from concurrent.futures import Executor
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid import stores
from fastmaze.grid.costs import Moves
from fastmaze.grid.ends import cell_inside, some_cells
from fastmaze.route import Route
from fastmaze.runtime import memory
from fastmaze.search import floods, outputs
from fastmaze.search.blocks import calls
from fastmaze.search.blocks.visits import narrowed
from fastmaze.search.engine import Want
from fastmaze.search.grounds.on_mazes import OnMazes


def _ends(ground: Any, start: Any, goal: Any) -> tuple[Any, Any]:
    start, goal = cell_inside(start, ground.shape, "start"), cell_inside(goal, ground.shape, "goal")
    return start, np.array([goal])


class OnTerrain(OnMazes):
    def __init__(self, executor: Executor | None) -> None:
        self._executor = executor

    def is_by_blocks(self, ground: Any, moves: Moves, costs: Any) -> bool:
        ground.refuse_other_rules(moves, costs)
        return self._executor is not None or not ground.is_held

    def route(
        self, want: Want, ground: Any, start: Any, goal: Any, moves: Moves, costs: Any, workers: Any
    ) -> Route | None:
        if want != "shortest" or not self.is_by_blocks(ground, moves, costs):
            return super().route(want, ground, start, goal, moves, costs, workers)
        return calls.route(
            ground, *_ends(ground, start, goal), workers, self._executor, needs_road=True
        )

    def nearest(
        self, ground: Any, start: Any, goals: Any, moves: Moves, costs: Any
    ) -> Route | None:
        if not self.is_by_blocks(ground, moves, costs):
            return super().nearest(ground, start, goals, moves, costs)
        start = cell_inside(start, ground.shape, "start")
        return calls.route(
            ground, start, some_cells(goals, ground.shape, "goal"), None, self._executor
        )

    def approach(self, ground: Any, start: Any, goal: Any, moves: Moves, costs: Any) -> Route:
        """Always by blocks: its cells need not be square, nor joined by their sides."""
        ground.refuse_other_rules(moves, costs)
        ends = _ends(ground, start, goal)
        return cast(Route, calls.route(ground, *ends, None, self._executor, approaches=True))

    def field_dtype(self, ground: Any, moves: Moves, costs: Any) -> np.dtype[Any]:
        return np.dtype(np.float64)

    def distances(
        self,
        ground: Any,
        sources: Any,
        moves: Moves,
        costs: Any,
        limit: float,
        out: Any,
        workers: int | None,
    ) -> NDArray[Any]:
        is_by_blocks, shape = self.is_by_blocks(ground, moves, costs), ground.shape
        if out is None:
            out = memory.allocate(shape, np.float64, "the distance field (or pass a store as out)")
        if not stores.is_store(out) or not hasattr(out, "__setitem__"):
            raise TypeError(f"out must be an array that can be written, not {type(out).__name__}")
        outputs.check(out, shape, np.float32, np.float64)
        if stores.are_one(ground.store, out):
            raise ValueError(
                "out is where the costs are kept, and they would be lost; give another"
            )
        if is_by_blocks or stores.is_large_store(out):
            calls.fill(
                ground, some_cells(sources, shape, "source"), limit, out, workers, self._executor
            )
            return out
        is_direct = isinstance(out, np.ndarray) and out.dtype == np.float64 and out.flags.carray
        field = np.asarray(out) if is_direct else memory.allocate(shape, np.float64, "the totals")
        exact = ground.moves._replace(lift=0)
        floods.fill(ground, exact, self.sources(ground, sources), limit, field.ravel(), workers)
        if not is_direct:
            out[:, :] = narrowed(field, out.dtype)
        return out
