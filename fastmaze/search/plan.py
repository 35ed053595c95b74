"""The only place that picks an engine."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from fastmaze.grid.costs import Costs, Moves
from fastmaze.grid.plane import Shape
from fastmaze.grid.terrain import Terrain
from fastmaze.grid.volume import Volume
from fastmaze.kernels.steps import sample
from fastmaze.kernels.support.compiler import fixed_types
from fastmaze.kernels.support.layout import Grid, Layers
from fastmaze.maze import Maze, MazeLike, as_maze
from fastmaze.search.engine import Ends, Engine, Want
from fastmaze.search.engines import FOR_MAZES, FOR_TERRAIN, FOR_VOLUMES, tile_rules

Ground = MazeLike | Terrain
Table = tuple[Engine, ...]
prices_of = tile_rules  # what moves cost, for a pass over a field that any engine has filled

# A *ground* is whatever is searched. Another type becomes one by adding its engines here, and by
# having a `plane`, a `shape`, a `start` and a `goal`; or else a class of its own in `grounds`.
ENGINES: dict[type, Table] = {Maze: FOR_MAZES, Terrain: FOR_TERRAIN, Volume: FOR_VOLUMES}


def as_ground(maze: Any, workers: int | None = 1) -> Maze:
    if type(maze) is Volume:
        raise TypeError(
            "a Volume is searched by find_path, shortest_path, reachable, nearest, distances and "
            "components, and by no other call"
        )
    if type(maze) in ENGINES:
        return maze
    return Maze(maze) if isinstance(maze, Maze) else as_maze(maze, workers)


def moves_on(
    ground: Any, moves: Moves, costs: Any, workers: int | None = 1, written: Any = None
) -> Moves:
    """Add `costs` to plain moves. `written` is an array that `costs` must not change with."""
    if type(ground) is Terrain:
        ground.refuse_other_rules(moves, costs)
        return ground.moves
    if costs is None:
        return moves
    return Moves(moves.diagonal, Costs(ground.plane, costs, written, workers))


@cache
def _able(table: Table, want: Want, ends: Ends, is_free: bool) -> list[Engine]:
    return [e for e in table if e.want == want and e.ends >= ends and (is_free or e.weighs)]


def _suitable(kind: type, want: Want, shape: Shape, moves: Moves, ends: Ends) -> Sequence[Engine]:
    engines = []
    for engine in _able(ENGINES[kind], want, ends, moves.costs is None):
        if engine.suits(shape, moves):
            engines.append(engine)
            if engine.grounds == sample.ANY:
                return tuple(engines)
    raise TypeError(f"a {kind.__name__} cannot be searched in this way")


_remembered = lru_cache(maxsize=1024)(_suitable)  # choosing takes as long as a tiny search


def plan(kind: type, want: Want, shape: Shape, moves: Moves, ends: Ends) -> Sequence[Engine]:
    """Return the engines that suit, in the order to try them. The last never gives up.

    They never depend on the way in, so single calls and batches give the same cells.
    """
    is_plain = moves.costs is None and moves.lengths is None
    return (_remembered if is_plain else _suitable)(kind, want, shape, moves, ends)


_judges = {kind: fixed_types(sample.judge) for kind in (Grid, Layers)}


@cache
def _for_ground(engines: Sequence[Engine], ground: int) -> Sequence[Engine]:
    return [engine for engine in engines if engine.grounds & ground]


def plans_between(
    maze: Maze, want: Want, moves: Moves, start: int, goal: int, ends: Ends = Ends.ONE
) -> Sequence[Engine]:
    """Return those of the engines that are for the ground between two positions."""
    engines = plan(type(maze), want, maze.plane.shape, moves, ends)
    if len(engines) == 1 or engines[0].grounds == sample.UNJUDGED:
        return engines
    grid = maze.plane.grid
    return _for_ground(engines, _judges[type(grid)](grid, start, goal))


@cache
def _joined(first: Engine, *rest: Engine) -> Engine:
    return first.or_else(_joined(*rest)) if rest else first


def plan_all(kind: type, want: Want, shape: Shape, moves: Moves, ends: Ends = Ends.ONE) -> Engine:
    """Return one engine that does in compiled code what `plans_between` does."""
    return _joined(*plan(kind, want, shape, moves, ends))


def plan_each(want: Want, shape: Shape, moves: Moves, left: Any) -> Iterator[tuple[Engine, Any]]:
    """Share out the items of a stack of costs that are `left`, as `plan` would one by one."""
    for engine in _able(ENGINES[Maze], want, Ends.ONE, False):
        if (chosen := left & engine.suits(shape, moves)).any():
            yield engine, np.flatnonzero(chosen)
            left = left & ~chosen
