"""The searches of a `Maze` or an array, from the user's arguments to the answer."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid import packing
from fastmaze.grid.costs import STRAIGHT_MOVES, Moves
from fastmaze.grid.ends import (
    as_cell,
    as_mask,
    cell_inside,
    is_plain_cell,
    locate,
    locate_all,
    some_cells,
)
from fastmaze.grid.reshaping import rim_of
from fastmaze.kernels.support.layout import Words, position_of
from fastmaze.maze import Maze, as_maze, locate_ends
from fastmaze.route import Route
from fastmaze.search import floods, outputs, run
from fastmaze.search.engine import Want
from fastmaze.search.plan import ENGINES, as_ground, moves_on

_MADE_ARRAYS = list, np.memmap  # at once, for the shortcut, and so that it is done only once


class OnMazes:
    """Other grounds inherit these, and replace what differs."""

    def is_by_blocks(self, ground: Any, moves: Moves, costs: Any) -> bool:
        return False

    def packed(self, ground: Any, workers: int | None) -> Any:
        return as_maze(ground, workers)

    def route(
        self, want: Want, ground: Any, start: Any, goal: Any, moves: Moves, costs: Any, workers: Any
    ) -> Route | None:
        if is_passing := type(ground) not in ENGINES:
            if isinstance(ground, _MADE_ARRAYS):
                ground = packing.as_numbers(ground)
            found = run.tiny_route(want, ground, start, goal, moves, costs)
            if found is not NotImplemented:
                return found
            ground = as_ground(ground, workers)
        if costs is not None or type(ground) is not Maze:
            moves = moves_on(ground, moves, costs, workers)
        start, goal = locate_ends(ground, start, goal)
        return run.between(ground, want, moves, start, goal, workers, is_passing)

    def nearest(
        self, ground: Any, start: Any, goals: Any, moves: Moves, costs: Any
    ) -> Route | None:
        ground = as_ground(ground, None)
        start = as_cell(ground.start if start is None else start, "start")
        moves = moves_on(ground, moves, costs, None)
        source = locate(ground.plane, start, "start")
        mask = as_mask(goals, ground.shape, "goals") if isinstance(goals, np.ndarray) else None
        if mask is not None:  # a route from outside first meets its rim
            goals = [start] if mask[start] else rim_of(mask)
        targets = locate_all(ground.plane, some_cells(goals, ground.shape, "goal"))
        return floods.route_to_any(ground, moves, source, targets)

    def approach(self, ground: Any, start: Any, goal: Any, moves: Moves, costs: Any) -> Route:
        ground = as_ground(ground, None)
        goal = cell_inside(ground.goal if goal is None else goal, ground.shape, "goal")
        moves = moves_on(ground, moves, costs, None)
        source = locate(ground.plane, ground.start if start is None else start, "start")
        target = np.array([position_of(*goal, ground.plane.grid.pitch)])
        closest: Any = floods.seek(ground, "closest", STRAIGHT_MOVES, source, target)
        targets = locate_all(ground.plane, closest.cells.astype(np.int64))
        return cast(Route, floods.route_to_any(ground, moves, source, targets))

    def field_dtype(self, ground: Any, moves: Moves, costs: Any) -> np.dtype[Any]:
        return floods.field_dtype(ground.shape, not moves.diagonal and costs is None)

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
        ground = as_ground(ground, workers)
        positions = self.sources(ground, sources)
        moves = moves_on(ground, moves, costs, workers, written=out)
        out = outputs.given_or_new(out, ground.shape, self.field_dtype(ground, moves, costs))
        with outputs.flattened(out) as flat:
            floods.fill(ground, moves, positions, limit, flat, workers)
        return out

    def sources(self, ground: Any, sources: Any) -> Words:
        if is_plain_cell(sources):
            return np.array([locate(ground.plane, sources, "source")], np.int64)
        cells = some_cells(sources, ground.shape, "source")
        positions = locate_all(ground.plane, cells)
        if positions.min() < 0:
            locate(ground.plane, cells[positions.argmin()], "source")
        return positions
