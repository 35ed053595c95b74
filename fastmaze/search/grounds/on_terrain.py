"""The searches of a `Terrain`: as of a maze if it is in memory, and otherwise by blocks."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid import stores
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
    takes_executor = True

    def is_by_blocks(self, ground: Any, diagonal: Any, costs: Any, executor: Any = None) -> bool:
        ground.refuse_other_rules(diagonal, costs)
        return executor is not None or not ground.is_held

    def route(
        self,
        want: Want,
        ground: Any,
        start: Any,
        goal: Any,
        diagonal: Any = False,
        costs: Any = None,
        workers: int | None = 1,
        executor: Any = None,
    ) -> Route | None:
        if want != "shortest" or not self.is_by_blocks(ground, diagonal, costs, executor):
            return super().route(want, ground, start, goal, diagonal, costs, workers)
        return calls.route(ground, *_ends(ground, start, goal), workers, executor, needs_road=True)

    def nearest(
        self, ground: Any, start: Any, goals: Any, diagonal: Any, costs: Any, executor: Any = None
    ) -> Route | None:
        if not self.is_by_blocks(ground, diagonal, costs, executor):
            return super().nearest(ground, start, goals, diagonal, costs)
        start = cell_inside(start, ground.shape, "start")
        return calls.route(ground, start, some_cells(goals, ground.shape, "goal"), None, executor)

    def approach(
        self, ground: Any, start: Any, goal: Any, diagonal: Any, costs: Any, executor: Any = None
    ) -> Route:
        """Always by blocks: its cells need not be square, nor joined by their sides."""
        ground.refuse_other_rules(diagonal, costs)
        ends = _ends(ground, start, goal)
        return cast(Route, calls.route(ground, *ends, None, executor, approaches=True))

    def field_dtype(self, ground: Any, diagonal: Any, costs: Any) -> np.dtype[Any]:
        return np.dtype(np.float64)

    def distances(
        self,
        ground: Any,
        sources: Any,
        diagonal: Any,
        costs: Any,
        limit: float,
        out: Any,
        workers: int | None,
        executor: Any,
    ) -> NDArray[Any]:
        is_by_blocks, shape = self.is_by_blocks(ground, diagonal, costs, executor), ground.shape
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
            calls.fill(ground, some_cells(sources, shape, "source"), limit, out, workers, executor)
            return out
        is_direct = isinstance(out, np.ndarray) and out.dtype == np.float64 and out.flags.carray
        field = np.asarray(out) if is_direct else memory.allocate(shape, np.float64, "the totals")
        exact = ground.moves._replace(lift=0)
        floods.fill(ground, exact, self.sources(ground, sources), limit, field.ravel(), workers)
        if not is_direct:
            out[:, :] = narrowed(field, out.dtype)
        return out
