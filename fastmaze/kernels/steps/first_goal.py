"""The route to the nearest of many goals: one side of the breadth-first search, alone."""

from fastmaze.kernels.steps import hops, sides
from fastmaze.kernels.steps.frontier import FRONT, level_of
from fastmaze.kernels.steps.sides import (
    HEAD,
    IS_FULL,
    KEPT,
    LEVELS,
    PLACE,
    RADIUS,
    SEEN,
    STATE_WORDS,
    TAIL,
    Side,
)
from fastmaze.kernels.support.compiler import kernel
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_between
from fastmaze.kernels.support.intrinsics import u
from fastmaze.kernels.support.layout import Grid, bit_at, clear_words, set_bits
from fastmaze.kernels.support.marks import LINE, wipe
from fastmaze.kernels.support.protocol import NO_ROOM, NO_ROUTE, Outcome, Query, Work, by_steps

PLANES = hops.PLANES + 1  # the last holds the goals


@kernel
def flood(grid: Grid, query: Query, work: Work, rules: None) -> Outcome:
    """Leave the route from the one source in the stack for `trail.trace`."""
    road, pitch, (marks, log, stack) = grid.road, grid.pitch, work
    words, limit = hops.PLANES * road.size, stack.size - STATE_WORDS
    side, goals = Side(stack[limit:], marks[:words], log, FRONT, limit), marks[words + LINE :]
    state = side.state
    for i in range(STATE_WORDS):
        state[i] = 0
    set_bits(goals, query.goals)
    hops.fill_moves(stack, pitch, 1)
    stack[FRONT], state[HEAD], state[TAIL] = hops.entry_at(query.sources[0]), FRONT, FRONT + 1
    count = NO_ROUTE
    while count == NO_ROUTE and state[HEAD] < state[TAIL]:
        before = state[SEEN]
        sides.advance(road, grid, stack, side, sides.quota_after(before, 0), 1)
        poll_between(POLL_STEPS >> 1, before, state[SEEN])
        if state[IS_FULL]:
            return by_steps(NO_ROOM)
        for entry in stack[FRONT : state[KEPT]]:
            if bit_at(goals, hops.position_in(entry)):
                state[RADIUS] = state[PLACE] = state[LEVELS] + level_of(entry)
                count = state[RADIUS] + 1
                if FRONT + count > limit:
                    return by_steps(NO_ROOM)
                stack[u(FRONT + count - 1)] = hops.position_in(entry)
                sides.walk_back(grid, stack, side, -1, 1)
                break
    wipe(marks, words, log, state[SEEN])
    clear_words(goals, query.goals)
    return by_steps(count)
