"""The only place that picks an engine."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, TypeGuard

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
prices_of = tile_rules  # what moves cost, for a pass over a field that any engine has filled

# A *ground* is whatever is searched. Another type becomes one by adding its engines here, and by
# having a `plane`, a `shape`, a `start` and a `goal`.
ENGINES: dict[type, Sequence[Engine]] = {Maze: FOR_MAZES, Terrain: FOR_TERRAIN, Volume: FOR_VOLUMES}


def as_ground(maze: Any, workers: int | None = 1) -> Maze:
    if type(maze) is Volume:
        raise TypeError(
            "a Volume is searched by find_path, shortest_path, reachable, nearest, distances and "
            "components, and by no other call"
        )
    if type(maze) in ENGINES:
        return maze
    return Maze(maze) if isinstance(maze, Maze) else as_maze(maze, workers)


def is_by_blocks(
    ground: Any, diagonal: Any, costs: Any, executor: Any = None
) -> TypeGuard[Terrain]:
    """Say whether a ground is searched a block at a time."""
    if type(ground) is Terrain:
        ground.refuse_other_rules(diagonal, costs)
        return executor is not None or not ground.is_held
    if executor is not None:
        raise TypeError("only a Terrain is searched on an executor; for threads, pass workers")
    return False


def moves_on(
    ground: Any, moves: Moves, costs: Any, workers: int | None = 1, written: Any = None
) -> Moves:
    """Add `costs` to plain moves. `written` is an array that `costs` must not change with."""
    if type(ground) is Terrain:
        ground.refuse_other_rules(moves.diagonal, costs)
        return ground.moves
    if costs is None:
        return moves
    return Moves(moves.diagonal, Costs(ground.plane, costs, written, workers))


def _first_to_suit(
    kind: type, want: Want, shape: Shape, moves: Moves, ends: Ends, after: Engine | None
) -> Engine:
    table = ENGINES[kind]
    for engine in table[table.index(after) + 1 if after else 0 :]:
        if engine.want == want and engine.ends >= ends and engine.suits(shape, moves):
            return engine
    raise TypeError(f"a {kind.__name__} cannot be searched in this way")


_remembered = lru_cache(maxsize=1024)(_first_to_suit)  # choosing takes as long as a tiny search


def plan(
    kind: type,
    want: Want,
    shape: Shape,
    moves: Moves,
    ends: Ends = Ends.ONE,
    after: Engine | None = None,
) -> Engine:
    """Return the engine for a kind of ground, or the next one if `after` gave up.

    It never depends on the way in, so single calls and batches give the same cells.
    """
    is_plain = moves.costs is None and moves.lengths is None
    return (_remembered if is_plain else _first_to_suit)(kind, want, shape, moves, ends, after)


_judges = {kind: fixed_types(sample.judge) for kind in (Grid, Layers)}


def plans_between(
    maze: Maze, want: Want, moves: Moves, start: int, goal: int, ends: Ends = Ends.ONE
) -> Iterator[Engine]:
    """Yield the engines to try in turn between two positions, as `plan_all` joins them."""
    kind, plane, ground = type(maze), maze.plane, 0
    engine = plan(kind, want, plane.shape, moves, ends)
    while engine.grounds != sample.ANY:
        if not ground and engine.grounds != sample.UNJUDGED:
            ground = _judges[type(plane.grid)](plane.grid, start, goal)
        if engine.grounds & (ground or sample.ANY):
            yield engine
        engine = plan(kind, want, plane.shape, moves, ends, engine)
    yield engine


_joined = cache(Engine.or_else)


def plan_all(
    kind: type, want: Want, shape: Shape, moves: Moves, after: Engine | None = None
) -> Engine:
    """Return the engine together with all that it may fall back on, for a compiled loop."""
    engine = plan(kind, want, shape, moves, after=after)
    if engine.grounds == sample.ANY:
        return engine
    return _joined(engine, plan_all(kind, want, shape, moves, engine))


def plan_each(want: Want, shape: Shape, moves: Moves, left: Any) -> Iterator[tuple[Engine, Any]]:
    """Share out the items of a stack of costs that are `left`, as `plan` would one by one."""
    for engine in ENGINES[Maze]:
        if engine.want == want and (chosen := left & engine.suits(shape, moves)).any():
            yield engine, np.flatnonzero(chosen)
            left = left & ~chosen
