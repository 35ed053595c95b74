"""Depth-first search in the order left, right, up, down, a straight run at a time.

In a volume, the layer before and the layer after come last.

Left and right come first, so on entering a row the search runs to the wall, then backs up to the
first cell with a way up or down. Within one word that is a few bit operations. The stack holds one
*leg* for each such visit: the word, the bit where the route enters it and the bit where it leaves.
"""

import numpy as np

from fastmaze.kernels.steps import dead_ends
from fastmaze.kernels.steps.frontier import beside
from fastmaze.kernels.steps.sample import has_long_runs, is_narrow, sample
from fastmaze.kernels.support.compiler import inline, kernel, subroutine
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll, poll_every
from fastmaze.kernels.support.intrinsics import (
    choose,
    keep_separate,
    leading_zeros,
    lowest_bit,
    rarely,
    shift_down,
    store_four,
    trailing_zeros,
    u,
    wrapping_subtract,
)
from fastmaze.kernels.support.layout import (
    NEXT_COL,
    TOP_BIT,
    Grid,
    Words,
    cell_at,
    layer_words,
    least_steps,
    run_rightwards,
)
from fastmaze.kernels.support.marks import note, wipe
from fastmaze.kernels.support.protocol import NO_ROOM, NO_ROUTE, UNFINISHED, Outcome, Work, by_steps

# After a leg for so many words of the plane, walling up its dead ends is likely to pay.
_WORDS_A_LEG = 64
_NEAR = 128  # ends fewer steps apart get the rest in legs, as they may well be joined by few
_WORTH = 10  # of a cell to `dead_ends`
_FOUR_STEPS = np.array([0, 1, 2, 3, 0, -1, -2, -3], np.int64) * NEXT_COL  # rightwards, leftwards


@inline
def _leg(word: int, entry: int, leave: int, has_other_ways: bool) -> int:
    return word << 13 | entry << 7 | leave << 1 | has_other_ways


@inline
def _leg_parts(leg: int) -> tuple[int, int, int]:
    return leg >> 13, leg >> 7 & 63, leg >> 1 & 63


@inline
def _span(first: int, second: int) -> int:
    """Return the bits from one index to the other, both included."""
    return -1 << min(first, second) & ~(-2 << max(first, second))


@inline
def _left_of(entry: int, free: int) -> int:
    """Return the unbroken run of `free` bits just below the single bit `entry`."""
    wall = 63 - leading_zeros(~free & wrapping_subtract(entry, 1) | 1)
    return wrapping_subtract(entry, 1 << wall) & free


@inline
def _only_leads_on(road: Words, visited: Words, word: int, step: int, cell: int) -> bool:
    """Say whether a cell is a passage between rows, which needs none of the work of a leg."""
    onwards = road[u(word + step)] & ~visited[u(word + step)] & cell & ~(TOP_BIT | 1)
    return (onwards != 0) & (road[u(word)] & beside(cell) == 0)


@subroutine
def _walk(
    road: Words, grid: Grid, start: int, goal: int, work: Work, most_legs: int, has_passages: bool
) -> int:
    """Return the count of cells on the route, or a status. With `most_legs` 0, go to the end."""
    keep_separate()
    (visited, log, stack), pitch, layer = work, grid.pitch, layer_words(grid)
    word, entry_index = start >> 6, start & 63
    entry = held = 1 << entry_index  # `held` is the part of this word that is on the route
    goal_word, goal_bit = goal >> 6, 1 << (goal & 63)
    depth = steps = legs = 0
    outcome = NO_ROUTE
    while True:
        steps, legs = note(log, steps, word), legs + 1
        if rarely(legs & POLL_STEPS - 1 == most_legs & POLL_STEPS - 1):
            poll()
            if legs == most_legs:
                outcome = UNFINISHED
                break
        free = road[u(word)] & ~visited[u(word)] | held
        up = road[u(word - pitch)] & ~visited[u(word - pitch)]
        down = road[u(word + pitch)] & ~visited[u(word + pitch)]
        before = road[u(word - layer)] & ~visited[u(word - layer)] if layer else 0
        after = road[u(word + layer)] & ~visited[u(word + layer)] if layer else 0
        ways, forks = (
            up | down | before | after,
            up & down | (up | down) & (before | after) | before & after,
        )
        left, right = _left_of(entry, free), run_rightwards(entry, free)
        left_exits, right_exits = ways & left, ways & right
        goes_left = left_exits != 0
        walked = choose(goes_left, left | entry, left | right)
        leave = choose(
            goes_left, lowest_bit(left_exits), shift_down(TOP_BIT, leading_zeros(right_exits))
        )
        step = choose(up & leave != 0, -pitch, pitch)
        if layer:
            step = choose(
                (up | down) & leave != 0, step, choose(before & leave != 0, -layer, layer)
            )
        arrive, exits = leave, left_exits | right_exits
        has_other_ways = (exits ^ leave | forks & leave | (right ^ entry) & ~walked) != 0

        if rarely(((left | right) & (TOP_BIT | 1) != 0) | (word == goal_word)):
            has_other_ways = True
            if (left | entry) & 1 and road[u(word - 1)] & ~visited[u(word - 1)] & TOP_BIT:
                walked, leave, arrive, step, exits = left | entry, 1, TOP_BIT, -1, 1
            elif not goes_left and right < 0 and road[u(word + 1)] & ~visited[u(word + 1)] & 1:
                leave, arrive, step, exits = TOP_BIT, 1, 1, 1
            if word == goal_word and walked & goal_bit:
                stack[u(depth)] = _leg(word, trailing_zeros(entry), goal & 63, False)
                outcome = depth + 1
                for i in range(depth + 1):
                    _, entry_index, leave_index = _leg_parts(stack[u(i)])
                    outcome += abs(entry_index - leave_index)
                break

        visited[u(word)] |= walked
        if exits:
            stack[u(depth)] = _leg(
                word, trailing_zeros(entry), trailing_zeros(leave), has_other_ways
            )
            depth += 1
            if rarely(depth + 2 >= stack.size):
                outcome = NO_ROOM
                break
            word += step
            if has_passages and _only_leads_on(road, visited, word, step, arrive) & (
                word != goal_word
            ):
                visited[u(word)] |= arrive
                stack[u(depth)] = _leg(word, trailing_zeros(arrive), trailing_zeros(arrive), False)
                steps, depth, word = note(log, steps, word), depth + 1, word + step
            entry = held = arrive
        else:
            depth -= 1
            while depth >= 0 and not stack[u(depth)] & 1:
                depth -= 1
            if depth < 0:
                break
            word, entry_index, leave_index = _leg_parts(stack[u(depth)])
            entry, held = 1 << entry_index, _span(entry_index, leave_index)
    wipe(visited, road.size, log, steps)
    return outcome


@kernel
def search(grid: Grid, start: int, goal: int, work: Work, rules: None) -> Outcome:
    """Leave the route's legs in the stack for `trace`. A long search starts again, pruned."""
    road, (marks, log, stack) = grid.road, work
    trial, has_passages = 0, False
    if dead_ends.room(grid):
        ground = sample(grid, start, goal)
        trial = road.size // _WORDS_A_LEG + max(0, _NEAR - least_steps(grid, start, goal))
        trial, has_passages = 0 if has_long_runs(ground) else trial, is_narrow(ground)
    count = _walk(road, grid, start, goal, work, trial, has_passages)
    if count != UNFINISHED:
        return by_steps(count)
    road, rest = dead_ends.pruned(grid, start, goal, _WORTH, stack)
    if not rest.size:
        return by_steps(NO_ROOM)
    return by_steps(_walk(road, grid, start, goal, Work(marks, log, rest), 0, has_passages))


@kernel
def trace(stack: Words, pitch: int, cells: Words) -> None:
    """Write out the legs that `search` left, to fill `cells`."""
    depth = written = 0
    while written < cells.size:
        word, entry, leave = _leg_parts(stack[u(depth)])
        cell = cell_at(word << 6 | entry, pitch)
        leftwards = leave < entry
        step = choose(leftwards, -NEXT_COL, NEXT_COL)
        end = written + abs(leave - entry) + 1
        if end + 3 <= cells.size:  # overshooting spares a branch; the next leg writes over it
            while True:
                store_four(cells, written, cell, _FOUR_STEPS, leftwards)
                written, cell = written + 4, cell + 4 * step
                if written >= end:
                    break
        else:
            for i in range(end - written):
                cells[u(written + i)] = cell + i * step
        depth, written = depth + 1, end
        poll_every(POLL_STEPS >> 3, depth)
