"""The table of engines. `plan` takes the first that suits, so the particular come first."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from fastmaze.grid.costs import STRAIGHT_MOVES, CostStack, Moves, flatten
from fastmaze.grid.plane import Shape
from fastmaze.kernels.around import approach
from fastmaze.kernels.steps import (
    breadth_first,
    depth_first,
    detours,
    distance_field,
    first_goal,
    levels,
    reach,
    trail,
)
from fastmaze.kernels.steps.sample import CLUTTER, MAZE, UNJUDGED, VAST, WIDE
from fastmaze.kernels.steps.wavefront import meeting, nodes
from fastmaze.kernels.support import fused, team
from fastmaze.kernels.support.buckets import SLOTS
from fastmaze.kernels.support.layout import plane_size
from fastmaze.kernels.weighted import (
    cheapest,
    dial,
    jump_points,
    lanes,
    octile,
    passages,
    prices,
    tiles,
    views,
    walks,
)
from fastmaze.kernels.weighted.prices import BOTH, ENTERED, Rules
from fastmaze.maze import Maze
from fastmaze.runtime import memory
from fastmaze.search.engine import NO_WORDS, Ends, Engine

_STRAIGHT_AXES = [0, 1, 3]  # among the lengths of a volume
_KIND_OF = {dtype: kind for kind, dtype in enumerate(lanes.KINDS)}
_TILED_CELLS = {True: 48**2, False: 96**2}  # with diagonals or not; on fewer, a queue is faster
_DEEP = 4  # times the usual stack, where nodes or states share it with the queue
_NO_COSTS = flatten(np.empty(0), np.float64)
_ALONE = team.Rules(NO_WORDS)
_UNIT = np.array([1, 1, np.sqrt(2)])
_OCTILE = np.array([octile.STRAIGHT, octile.STRAIGHT, octile.DIAGONAL], np.float64)


def _steps(shape: Shape, moves: Moves) -> bool:
    return moves is STRAIGHT_MOVES


def _steps_within(side: int) -> Callable[[Shape, Moves], bool]:
    return lambda shape, moves: _steps(shape, moves) and max(shape) <= side


def _rooms_fit_wavefront(shape: Shape, moves: Moves) -> bool:
    """It then takes only rooms and passages, among which no diagonal is legal."""
    return 64 < max(shape) <= nodes.MAX_SIDE


def _steps_with_views(shape: Shape, moves: Moves) -> bool:
    return _steps(shape, moves) and plane_size(*shape) <= detours.JUMPED_WORDS


def _fits_passages(shape: Shape, moves: Moves) -> bool:
    is_tiny = max(shape) <= fused.MAX_SIDE
    return moves.diagonal and not is_tiny and plane_size(*shape) <= passages.MAX_WORDS


def _diagonals(shape: Shape, moves: Moves) -> bool:
    return moves.diagonal


def _fits_dial(shape: Shape, moves: Moves) -> bool:
    fits = (shape[0] + 2) * (shape[1] + 1) < dial.MAX_CELLS
    if not fits or moves.diagonal or moves.pays != ENTERED:
        return False
    return moves.lengths is None or bool((moves.lengths[_STRAIGHT_AXES] == 1).all())


def _fits_tiles(shape: Shape, moves: Moves) -> bool:
    """Where a move pays for the cell entered, no total may grow so large as to swallow a move."""
    is_small = min(shape) < tiles.LEAST_SIDE or shape[0] * shape[1] < _TILED_CELLS[moves.diagonal]
    if is_small or isinstance(moves.costs, CostStack):
        return False
    if moves.costs is None or moves.pays != ENTERED:
        return True
    return moves.costs.real.greatest * shape[0] * shape[1] < moves.costs.real.least * 2**51


def _whole_costs(shape: Shape, moves: Moves) -> Any:
    return moves.costs is not None and _fits_dial(shape, moves) and moves.costs.is_whole


def _narrow_costs(shape: Shape, moves: Moves) -> Any:
    if moves.costs is None or not _fits_dial(shape, moves):
        return False
    _, least, greatest, _ = moves.costs.real
    return (least >= greatest / dial.MAX_RATIO) & (least >= cheapest.TINIEST)


def _jump_rules(maze: Maze | None, moves: Moves) -> jump_points.Rules:
    if maze is None:
        return jump_points.Rules(NO_WORDS, NO_WORDS, moves.diagonal)
    if "views" not in (kept := maze.plane.derived):
        turned = memory.allocate(views.views_size(*maze.shape), np.int64, "the search")
        views.turn(maze.plane.words, *maze.shape, turned)
        quiet = memory.allocate(4 * maze.plane.words.size, np.int64, "the search", zeroed=True)
        kept["views"] = turned, quiet
    turned, quiet = kept["views"]
    return jump_points.Rules(turned, quiet, moves.diagonal)


def _alone(maze: Maze | None, moves: Moves) -> team.Rules:
    return _ALONE


def _priced(moves: Moves, width: int, costs: Any, least: Any = 1.0, typical: Any = 1.0) -> Rules:
    """`costs` is of the dtype that the kernel subscripts, or for `tiles`, the bytes of any."""
    kind, lengths = _KIND_OF[costs.dtype], moves.lengths
    if lengths is None:
        lengths = _OCTILE if not costs.size and moves.diagonal else _UNIT
    shortest = (
        lengths.item(0) if moves.lengths is None else lengths.min() * (1 + (moves.pays == BOTH))
    )
    how = moves.diagonal, moves.cuts_corners, moves.pays, moves.lift, lengths
    return Rules(NO_WORDS, costs, kind, width, least * shortest, typical * shortest, *how)


def _whole_rules(maze: Maze, moves: Any) -> Rules:
    return _priced(moves, moves.costs.width, moves.costs.whole)


def _real_rules(maze: Maze, moves: Moves) -> Rules:
    if moves.costs is None:  # a bucket is a step wide
        return _priced(moves, maze.plane.shape[1], _NO_COSTS, 1.0, float(cheapest.BUCKETS_A_COST))
    _, least, _, typical = moves.costs.real
    return _priced(moves, moves.costs.width, moves.costs.doubles, least, typical)


def _in_layers(rules_of: Any) -> Any:
    def rules(volume: Any, moves: Moves) -> Any:
        own = rules_of(volume, moves)
        if moves.costs is None:  # narrow buckets leave the goal more of its pull
            span = 2 * moves.lengths.max() / (SLOTS - 2)  # the ring holds a move away from the goal
            own = own._replace(typical=min(own.least, cheapest.BUCKETS_A_COST * span))
        return prices.LayerRules._make((*own, volume.plane.grid.layer_rows))

    return rules


def tile_rules(maze: Maze, moves: Moves) -> Rules:
    flat, least, _, typical = moves.costs.real if moves.costs else (_NO_COSTS, 1.0, 1.0, 1.0)
    rules = _priced(moves, maze.shape[1], flat, least, typical)
    return rules._replace(costs=flat.view(np.uint8))


_WAVEFRONT_64: dict[str, Any] = {"search": meeting.searcher(64), "trace": meeting.trace}
_JUMPS: dict[str, Any] = {
    "search": jump_points.search,
    "trace": jump_points.trace,
    "rules": _jump_rules,
    "planes": jump_points.PLANES,
    "depth": _DEEP + 2,  # the views may be there too
}


def _with_costs(name: str, suits: Any, kernel: Any, rules: Any, ends: Ends, **more: Any) -> Any:
    """Describe a flood twice: as the way to a route, and as the way to a field."""
    shared = {"flood": kernel, "rules": rules, "weighs": True, "depth": _DEEP, **more}
    route = Engine(name, "shortest", suits, ends, walks.as_search(kernel), walks.trace, **shared)
    shared["planes"] = 2  # a field holds its own totals
    return route, Engine(name, "field", suits, max(ends, Ends.MANY), **shared)


# fmt: off
FOR_TERRAIN = (
    *_with_costs("tiles", _fits_tiles, tiles.flood, tile_rules, Ends.TOTALS, planes=tiles.PLANES,
                 grounds=CLUTTER | WIDE | VAST, assist=tiles.assist, threads=tiles.MOST_THREADS),
    *_with_costs("cheapest", lambda shape, moves: True, cheapest.flood, _real_rules, Ends.TOTALS, planes=walks.PLANES),
)
FOR_MAZES = (
    Engine("depth_first", "depth-first", _steps, search=depth_first.search, trace=depth_first.trace),
    Engine("reach", "any", _steps, search=reach.search, trace=reach.trace),
    Engine("wavefront_32", "shortest", _steps_within(32), search=meeting.searcher(32), trace=meeting.trace),
    Engine("wavefront_64", "shortest", _steps_within(64), **_WAVEFRONT_64),
    Engine("wavefront_64", "shortest", _rooms_fit_wavefront, grounds=MAZE, **_WAVEFRONT_64),
    Engine("detours", "shortest", _steps, grounds=CLUTTER | VAST, search=detours.search, trace=trail.trace, planes=levels.PLANES),
    Engine("jump_points", "shortest", _steps_with_views, grounds=WIDE | VAST, **_JUMPS),
    Engine("breadth_first", "shortest", _steps, search=breadth_first.search, trace=trail.trace, planes=breadth_first.PLANES,
           assist=breadth_first.assist, rules=_alone),
    Engine("passages", "shortest", _fits_passages, grounds=MAZE, search=passages.search, trace=trail.trace, planes=passages.PLANES),
    Engine("jump_points", "shortest", _diagonals, **_JUMPS),
    Engine("detours", "field", _steps, grounds=UNJUDGED, flood=detours.flood, planes=levels.PLANES),
    Engine("distance_field", "field", _steps, Ends.MANY, flood=distance_field.flood,
           assist=distance_field.assist, rules=_alone),
    Engine("approach", "closest", _steps, Ends.MANY, flood=approach.flood, trace=trail.trace),
    Engine("first_goal", "shortest", _steps, Ends.MANY, flood=first_goal.flood, trace=trail.trace, planes=first_goal.PLANES),
    *_with_costs("dial_whole", _whole_costs, dial.flood_whole, _whole_rules, Ends.ONE),
    *_with_costs("dial_real", _narrow_costs, dial.flood_real, _real_rules, Ends.ONE),
    *FOR_TERRAIN,
)
_IN_ANY_DIMENSIONS = "depth_first", "reach", "detours", "breadth_first", "distance_field", "first_goal"
FOR_VOLUMES = (
    *(replace(engine) for engine in FOR_MAZES if engine.name in _IN_ANY_DIMENSIONS and engine.suits is _steps),
    *_with_costs("dial_whole", _whole_costs, dial.flood_whole, _in_layers(_whole_rules), Ends.ONE),
    *_with_costs("dial_real", _narrow_costs, dial.flood_real, _in_layers(_real_rules), Ends.ONE),
    *_with_costs("cheapest", lambda shape, moves: True, cheapest.flood, _in_layers(_real_rules), Ends.TOTALS, planes=walks.PLANES),
)
# fmt: on
