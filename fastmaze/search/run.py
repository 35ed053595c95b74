"""The only place that borrows scratch and calls an engine."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid import packing
from fastmaze.grid.costs import STRAIGHT_MOVES, Moves, costs_of_tiny
from fastmaze.grid.ends import as_cell
from fastmaze.grid.plane import Shape
from fastmaze.kernels.steps import labels
from fastmaze.kernels.support import fused, team
from fastmaze.kernels.support.compiler import entry_point
from fastmaze.kernels.support.layout import Grid, Words, pitch_of, plane_size, position_of
from fastmaze.kernels.support.loops import Answers
from fastmaze.kernels.support.protocol import (
    BAD_QUERY,
    JOINED,
    NO_ROOM,
    SPOILED,
    UNSUITED,
    WANTS_HELP,
    Outcome,
    Query,
    Work,
)
from fastmaze.maze import Maze
from fastmaze.route import Route
from fastmaze.runtime import memory, scratch
from fastmaze.runtime.threads import map_in_threads, start_helper, worker_count
from fastmaze.search.engine import NO_WORDS, Ends, Engine, Want
from fastmaze.search.groups import Group
from fastmaze.search.plan import plan_all, plans_between
from fastmaze.search.route_buffer import RouteBuffer

_INT32, _INT64, _CODES = np.dtype(np.int32), np.dtype(np.int64), "?BbHhIiLlQqfd"
_UNKEPT = Route(np.empty((0, 2), np.int32), math.nan)  # stands for a route that is known to exist
_FILL_ITEMS = 1 << 21  # Ctrl-C and other threads get in between fills of this size
_CACHED_BYTES = 1 << 25  # a smaller field is best left in the cache of the core that will write it
_HELPED_WORDS = 1 << 13  # on a smaller plane, a search ends about as soon as a thread starts

NO_FLOATS = np.empty(0)
_GAVE_UP = object()
_ASKING = np.zeros(1, np.int64)
_rooms: list[tuple[Words, NDArray[np.int32]]] = []  # for `fused`, and the same memory seen as cells
_entries: dict[Any, Any] = {}


class NoRoomError(Exception):
    """An attempt filled its stack."""


def with_scratch[Result](
    mark_words: int, stack_words: int, attempt: Callable[[Work], Result]
) -> Result:
    """Make an attempt until it has room. After any other error, the marks are not fit to keep."""
    borrowed = scratch.borrow(mark_words, stack_words)
    while True:
        try:
            result = attempt(borrowed.work)
            break
        except NoRoomError:
            pass  # leave the handler first, whose traceback holds the old stack
        borrowed.grow()
    memory.keep(borrowed)
    return result


def _entry(kernel: Any, variant: Any, grid: Any, *examples: Any) -> Any:
    """Return a kernel's entry point. `variant` stands for whatever else changes its types."""
    if (key := (kernel, variant, type(grid))) not in _entries:
        _entries[key] = entry_point(kernel, grid, *examples)
    return _entries[key]


@lru_cache(maxsize=256)
def needs(engine: Engine, words: int) -> tuple[int, int]:
    return engine.planes * words, engine.depth * scratch.first_stack(words)


def _wrap(engine: Engine, outcome: Outcome, work: Work, pitch: int) -> Any:
    count, cost = outcome
    if count > 0:
        cells = memory.allocate(count, _INT64, "the route")
        engine.write(work.stack, pitch, cells)
        return Route(np.ndarray((count, 2), _INT32, cells), cost)
    if count == NO_ROOM:
        raise NoRoomError
    return _UNKEPT if count == JOINED else _GAVE_UP if count in (UNSUITED, SPOILED) else None


def between(
    maze: Maze,
    want: Want,
    moves: Moves,
    start: int,
    goal: int,
    workers: int | None,
    is_passing: bool = False,
) -> Route | None:
    """Search between two positions. A maze that `is_passing` will not be searched again."""
    grid = maze.plane.grid
    for engine in plans_between(maze, want, moves, start, goal):
        rules = engine.rules(None if is_passing and moves.costs is None else maze, moves)
        attempt = partial(_attempt_between, engine, grid, start, goal, rules, workers)
        marks, stack = needs(engine, len(grid.road))
        if (found := with_scratch(marks, stack, attempt)) is not _GAVE_UP:
            break
    return found


def noted_between(maze: Maze, moves: Moves, place: int, start: int, goal: int) -> int:
    """Return a word that the last engine to suit leaves in its stack, or 0 with no route."""
    *_, engine = plans_between(maze, "shortest", moves, start, goal)
    question = engine, maze.plane.grid, start, goal, engine.rules(maze, moves), 1

    def attempt(work: Work) -> int:
        return work.stack.item(place) if _attempt_between(*question, work) else 0

    return with_scratch(*needs(engine, maze.plane.words.size), attempt)


def _attempt_between(
    engine: Engine, grid: Grid, start: int, goal: int, rules: Any, workers: int | None, work: Work
) -> Any:
    if engine.flood and engine.assist:  # its helpers take a query
        ends = np.array((start, goal), _INT64)
        query = Query(ends[:1], NO_FLOATS, ends[1:], math.inf, NO_FLOATS)
        outcome = _call_flood(engine, (grid, query, work), rules, workers)
    elif engine.assist:
        outcome = _call(engine, engine.once, (grid, start, goal, work), rules, workers)
    else:
        outcome = engine.once(grid, start, goal, work, rules)
    return _wrap(engine, outcome, work, grid.pitch)


def _call(
    engine: Engine, lead: Any, question: Any, rules: Any, workers: int | None, variant: Any = None
) -> Outcome:
    """Call one of an engine's kernels. If it asks for help, start it again with helpers."""
    if not engine.assist or workers == 1 or len(question[0].road) < _HELPED_WORDS:
        return lead(*question, rules)
    outcome = status, _ = lead(*question, team.with_board(rules, _ASKING))
    if status != WANTS_HELP:
        return outcome
    given = *question, team.with_board(rules, board := np.zeros(team.BOARD_WORDS, np.int64))
    try:
        for _ in range(1, min(worker_count(workers), engine.threads)):
            start_helper(_entry(engine.assist, variant, *given), *given)
        return lead(*given)
    finally:
        board[team.DISMISSAL] = 1


def _call_flood(engine: Engine, question: Any, rules: Any, workers: int | None) -> Outcome:
    dtype = question[1].field.dtype
    lead = _entry(engine.flood, dtype, *question, rules)
    return _call(engine, lead, question, rules, workers, dtype)


@lru_cache(maxsize=1024)
def _shortcut(want: Want | None, shape: tuple[int, ...], code: str, moves: Moves | None) -> Any:
    """Return the one call that answers for arrays of this shape and type code, if there is one.

    With it come its rules, the width, and whether cells are bytes. No `want` stands for labels,
    and no `moves` for those with costs, whose call depends on them.
    """
    if len(shape) != 2 or not 0 < min(shape) <= max(shape) <= fused.MAX_SIDE or code not in _CODES:
        return None
    if want is None:
        examples = b"", 0, NO_WORDS, np.empty(0, np.int32)
        return entry_point(labels.label_at_once, *examples), None, shape[1], code in "?B"
    if moves is None:
        return None, None, shape[1], code in "?B"
    ends = Ends.MANY if want == "field" else Ends.ONE  # that engine never gives up
    engine = plan_all(Maze, want, (shape[0], shape[1]), moves, ends)
    rules = engine.rules(None, moves)
    given = (NO_WORDS, np.empty(0, np.int32), 0, 0) if want == "field" else (0, NO_WORDS, rules)
    return entry_point(engine.at_once, b"", 0, *given), rules, shape[1], code in "?B"


def _weighed(values: bytes, room: Words, shape: Shape, moves: Moves, costs: Any) -> Any:
    """Return the call for a tiny array with costs, and its rules, unless they are bad."""
    if costs.shape != shape or costs.dtype.kind not in "iuf":
        return None
    moves = Moves(moves.diagonal, costs_of_tiny(values, room, costs))
    if not moves.costs.is_fit:
        return None
    engine = plan_all(Maze, "shortest", shape, moves)
    rules = engine.rules(None, moves)
    return _entry(engine.at_once, None, values, 0, 0, room, rules), rules


def _new_room() -> tuple[Words, NDArray[np.int32]]:
    room = np.zeros(fused.ROOM_SIZE, np.int64)
    return room, room.view(np.int32).reshape(-1, 2)


def tiny_route(want: Want, grid: Any, start: Any, goal: Any, moves: Moves, costs: Any) -> Any:
    """The shortcut for a tiny array. NotImplemented leaves a case or its error to the long way."""
    plain = moves if costs is None else None
    shortcut = type(grid) is np.ndarray and _shortcut(want, grid.shape, grid.dtype.char, plain)
    if not (shortcut and (plain or type(costs) is np.ndarray)):
        return NotImplemented
    search, rules, width, is_bytes = shortcut
    (row, col), (goal_row, goal_col) = as_cell(start, "start"), as_cell(goal, "goal")
    if not 0 <= row | col | goal_row | goal_col <= fused.MAX_SIDE:
        return NotImplemented
    values = (grid if is_bytes else packing.road_bytes(grid)).tobytes()
    try:
        room, cells = borrowed = _rooms.pop()
    except IndexError:
        room, cells = borrowed = _new_room()
    if not plain:
        if not (weighed := _weighed(values, room, grid.shape, moves, costs)):
            return NotImplemented
        search, rules = weighed
    ends = row << 24 | col << 16 | goal_row << 8 | goal_col
    count, cost = search(values, width, ends, room, rules)
    if count < 0 and count != JOINED:
        return NotImplemented
    found = Route(cells[:count].copy(), cost) if count > 0 else _UNKEPT if count else None
    _rooms.append(borrowed)
    return found


def tiny_field(want: Want | None, grid: Any, *source: int) -> tuple[NDArray[np.int32], int] | None:
    """The shortcut for the steps from a cell, or for labels. Return them and the kernel's word."""
    if type(grid) is not np.ndarray:
        return None
    if not (shortcut := _shortcut(want, shape := grid.shape, grid.dtype.char, STRAIGHT_MOVES)):
        return None
    fill, _, width, is_bytes = shortcut
    values = (grid if is_bytes else packing.road_bytes(grid)).tobytes()
    field = np.empty(shape, _INT32)
    try:
        borrowed = _rooms.pop()
    except IndexError:
        borrowed = _new_room()
    outcome = fill(values, width, borrowed[0], field.ravel(), *source)
    _rooms.append(borrowed)
    return None if outcome == BAD_QUERY else (field, outcome)


def in_parts(function: Callable[[Any], object], field: NDArray[Any], workers: int | None) -> None:
    """Apply a quick function to all of a flat field."""
    if field.size <= _FILL_ITEMS:
        function(field)
        return
    parts = [field[first : first + _FILL_ITEMS] for first in range(0, field.size, _FILL_ITEMS)]
    map_in_threads(function, parts, workers)


def flood(
    maze: Maze,
    want: Want,
    moves: Moves,
    query: Query,
    workers: int | None,
    never: float = math.inf,
    is_ready: bool = False,
) -> Route | None:
    """Seek the cheapest of the goals, or write the field, with `never` where it is not reached.

    A field that `is_ready` holds that already, or totals from which no move would improve another.
    """
    grid, field, found = maze.plane.grid, query.field, None
    is_one = query.sources.size == 1 and not query.goals.size and query.limit == math.inf
    ends = Ends.TOTALS if query.totals.size else Ends.ONE if is_one else Ends.MANY

    def attempt(work: Work) -> Any:
        nonlocal is_ready
        if not is_ready:
            threads = workers if field.nbytes > _CACHED_BYTES else 1
            in_parts(lambda part: part.fill(never), field, threads)
        outcome = _call_flood(engine, (grid, query, work), rules, workers)
        is_ready = outcome[0] == UNSUITED
        return _wrap(engine, outcome, work, grid.pitch)

    span = (query.sources.item(0),) * 2  # the ground to judge by
    if field.size and query.limit == math.inf:
        span = (
            position_of(0, 0, grid.pitch),
            position_of(grid.height - 1, grid.width - 1, grid.pitch),
        )
    for engine in plans_between(maze, want, moves, *span, ends):
        rules = engine.rules(maze, moves)  # any bad cost is refused before the field is touched
        if (found := with_scratch(*needs(engine, grid.road.size), attempt)) is not _GAVE_UP:
            break
    return found


def routes(group: Group, counts: Words, costs: NDArray[np.float64], buffer: RouteBuffer) -> None:
    """Fill in the count of cells and the cost of each query, and add its cells to `buffer`."""
    (_, engine, rules, batch, has_own_costs), done = group, 0
    each = engine.over_own_costs if has_own_costs else engine.over_many

    def attempt(work: Work) -> None:
        nonlocal done
        while done < counts.size:
            answers = Answers(counts, costs, buffer.free)
            first, (done, written) = done, each(batch, done, answers, work, rules)
            buffer.add(written, done - first)
            if done < counts.size:
                if (count := counts.item(done)) == NO_ROOM:
                    raise NoRoomError
                _, _, width = batch.places[min(done, len(batch.places) - 1)].tolist()
                engine.write(work.stack, pitch_of(width), buffer.room_for(count))
                buffer.add(count, 1)
                done += 1

    _, heights, widths = batch.places.T
    with_scratch(*needs(engine, int(plane_size(heights, widths).max())), attempt)
