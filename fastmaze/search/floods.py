"""Floods from cells that are already checked: to fill a field, or to reach one of many goals."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid.costs import DIAGONAL_MOVES, STRAIGHT_MOVES, Moves
from fastmaze.grid.plane import bands
from fastmaze.kernels.around import downhill
from fastmaze.kernels.support.compiler import fixed_types
from fastmaze.kernels.support.layout import Words
from fastmaze.kernels.support.protocol import Query
from fastmaze.kernels.weighted import octile
from fastmaze.maze import Maze
from fastmaze.route import Route
from fastmaze.runtime.threads import map_in_threads
from fastmaze.search import run
from fastmaze.search.engine import NO_WORDS, Want
from fastmaze.search.plan import prices_of
from fastmaze.search.run import NO_FLOATS

BAND_CELLS = 1 << 19  # of a pass over a field: fewer do not repay starting a thread

_by_prices = fixed_types(downhill.by_prices)


def count_dtype(shape: tuple[int, ...]) -> np.dtype[Any]:
    return np.dtype(np.int32 if math.prod(shape) < 2**31 else np.int64)


def field_dtype(shape: tuple[int, ...], is_steps: bool) -> np.dtype[Any]:
    return count_dtype(shape) if is_steps else np.dtype(np.float64)


def never_in(dtype: np.dtype[Any]) -> float:
    return math.inf if dtype.kind == "f" else 2 ** (8 * dtype.itemsize - 1) - 1


def _is_octile(moves: Moves) -> bool:
    """Diagonals without costs are added up as whole numbers."""
    return moves is DIAGONAL_MOVES


def fill(
    ground: Maze,
    moves: Moves,
    sources: Words,
    limit: float,
    field: NDArray[Any],
    workers: int | None,
    arrows: downhill.Arrows | None = None,
) -> None:
    """Write the flat `field`, and any `arrows`: each cell's move towards its source."""
    if _is_octile(moves):
        limit = octile.greatest_within(limit)
    if sources.size:
        query = Query(sources, NO_FLOATS, NO_WORDS, limit, field)
        run.flood(ground, "field", moves, query, workers, never_in(field.dtype))
    else:
        field.fill(never_in(field.dtype))
    if arrows is not None:
        _point_downhill(ground, moves, field, arrows, workers)
    if _is_octile(moves):
        run.in_parts(octile.to_steps, field, workers)


def _point_downhill(
    ground: Maze, moves: Moves, field: NDArray[Any], arrows: downhill.Arrows, workers: int | None
) -> None:
    def point(band: slice) -> None:
        if moves is STRAIGHT_MOVES:
            downhill.by_steps(field, ground.shape[1], band.start, band.stop, arrows)
        else:
            given = ground.plane.grid, field.view(np.int64), prices_of(ground, moves)
            _by_prices(*given, band.start, band.stop, arrows)

    map_in_threads(point, list(bands(ground.shape, BAND_CELLS)), workers)


def seek(ground: Maze, want: Want, moves: Moves, start: int, goals: Words) -> Route | None:
    query = Query(np.array([start], np.int64), NO_FLOATS, goals, math.inf, NO_FLOATS)
    route = run.flood(ground, want, moves, query, None)
    if route and _is_octile(moves):
        route.cost = octile.in_steps(int(route.cost))
    return route


def route_to_any(ground: Maze, moves: Moves, start: int, goals: Words) -> Route | None:
    """A goal of -1 is wall."""
    if len(goals) == 1 and goals.item() >= 0:  # the searches between two ends are much faster
        return run.between(ground, "shortest", moves, start, goals.item(), None)
    goals = goals[goals >= 0]
    return seek(ground, "shortest", moves, start, goals) if goals.size else None
