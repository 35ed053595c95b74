"""Find the length of a route, and the plan that `draw` turns into cells.

Both ends climb their trees. If no one leg joins the two roots, each looks for the corners in sight
and goes up the hierarchy from them, until the two meet or reach the nodes of the table.

A *plan* is the number of links, the leg from the first root, and then the links. What is left to
the second root is one leg, walked backwards.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from fastmaze.kernels.index.corners import (
    ALL_SLANTS,
    Sight,
    is_clear,
    leg_length,
    look,
    position_after,
)
from fastmaze.kernels.index.forest import Forest, climb_both, place_of
from fastmaze.kernels.index.hierarchy import Hierarchy
from fastmaze.kernels.index.words import FAR, number_of, pair, unpair
from fastmaze.kernels.support.compiler import fixed_types, inline, kernel
from fastmaze.kernels.support.interrupts import poll
from fastmaze.kernels.support.intrinsics import choose, leading_zeros, rarely, u
from fastmaze.kernels.support.layout import Words, cell_at, set_bit
from fastmaze.kernels.weighted.octile import STRAIGHT, in_steps, moves_in

_POLL_QUERIES = 1 << 15  # within trees; one through the core counts as many, and more if it is vast
_IN_SIGHT = -1  # in place of the link by which a search came to a node


class Index(NamedTuple):
    forest: Forest
    sight: Sight
    hierarchy: Hierarchy


class Side(NamedTuple):
    """The search from one end. The two share the last two arrays, which they leave empty."""

    slack: Words  # by rank: `FAR` less the length so far, so 0 where the search has not been
    came: Words  # by rank: the node before, paired with the link from it
    reached: Words  # ranks: those below the table, then its entries
    waiting: Words  # a bit for each rank
    summary: Words  # a bit for each word of those


@register_jitable(_nrt=False)
def mark_words(nodes: int) -> int:
    return 2 * nodes + (nodes >> 6) + (nodes >> 12) + 2


@inline
def _side(marks: Words, stack: Words, nodes: int, which: int) -> Side:
    mine, bits = stack[2 * which * nodes :], marks[2 * nodes : mark_words(nodes)]
    split = (nodes >> 6) + 1
    return Side(marks[which * nodes :], mine[:nodes], mine[nodes:], bits[:split], bits[split:])


@inline
def _offer(side: Side, rank: int, slack: int, came: int) -> None:
    before = side.slack[u(rank)]
    side.slack[u(rank)] = max(before, slack)
    side.came[u(rank)] = choose(slack > before, came, side.came[u(rank)])
    set_bit(side.waiting, rank)
    set_bit(side.summary, rank >> 6)


@inline
def _take_lowest(side: Side, group: int) -> int:
    """Remove and return the last waiting rank of those that a word of the summary covers."""
    word = 64 * group + 63 - leading_zeros(side.summary[u(group)])
    bit = 63 - leading_zeros(side.waiting[u(word)])
    rest = side.waiting[u(word)] = side.waiting[u(word)] ^ 1 << bit
    side.summary[u(group)] ^= (rest == 0) << (word & 63)
    return 64 * word + bit


@inline
def _is_overtaken(hierarchy: Hierarchy, slack: Words, rank: int) -> bool:
    """Say whether a way down to this node is shorter than the way up, so no route goes on here."""
    best = 0
    for i in range(hierarchy.firsts[u(rank)], hierarchy.firsts[u(rank + 1)]):
        best = max(best, slack[u(hierarchy.edges[u(i)].to)] - hierarchy.edges[u(i)].length)
    return best > slack[u(rank)]


@inline
def _ascend(index: Index, position: int, side: Side, legs: Words) -> tuple[int, int]:
    """Search up from a cell of the core. Return how many nodes lie below the table, and in all."""
    sight, hierarchy, slack = index.sight, index.hierarchy, side.slack
    count = below = 0
    in_sight, _ = look(sight, cell_at(position, sight.pitch), 2, ALL_SLANTS, legs)
    for leg in legs[:in_sight]:
        rank = hierarchy.ranks[u(number_of(sight.corners, position_after(sight, position, leg)))]
        _offer(side, rank, FAR - leg_length(leg, sight.diagonal), _IN_SIGHT)
    # Lowest first: by its turn, a node has heard from all that lead to it.
    for group in range(side.summary.size - 1, -1, -1):
        while side.summary[u(group)]:
            rank = side.reached[u(count)] = _take_lowest(side, group)
            count, below = count + 1, below + (rank >= hierarchy.top)
            if rank < hierarchy.top or _is_overtaken(hierarchy, slack, rank):
                continue
            for i in range(hierarchy.firsts[u(rank)], hierarchy.firsts[u(rank + 1)]):
                edge = hierarchy.edges[u(i)]
                _offer(side, edge.to, slack[u(rank)] - edge.length, pair(rank, edge.link))
    return below, count


@inline
def _through_table(
    hierarchy: Hierarchy,
    forth: Side,
    back: Side,
    ones: Words,
    others: Words,
    best: int,
    spare: Words,
) -> tuple[int, int, int]:
    """Return the most slack between two lists of entries, and where, if that is more than `best`.

    Most look-ups would miss the cache. So read the row of the entry nearest to the goal, and
    that of the best one for it, and bound the other pairs by the triangle inequality.
    """
    table, top, nearest, first = hierarchy.table, hierarchy.top, others[0], ones[0]
    for rank in others:
        nearest = choose(back.slack[u(rank)] > back.slack[u(nearest)], rank, nearest)
    most = widest = -2 * FAR
    for rank in ones:
        slack = forth.slack[u(rank)] - table[u(nearest * top + rank)]
        first, most = choose(slack > most, rank, first), max(slack, most)
    one, other = first, -1
    for j in range(others.size):
        rank = others[u(j)]
        from_first = spare[u(2 * j)] = back.slack[u(rank)] - table[u(first * top + rank)]
        spare[u(2 * j + 1)] = back.slack[u(rank)] + table[u(nearest * top + rank)]
        slack, widest = forth.slack[u(first)] + from_first, max(widest, spare[u(2 * j + 1)])
        other, best = choose(slack > best, rank, other), max(slack, best)
    for rank in ones:
        own = forth.slack[u(rank)]
        to_nearest = own - table[u(nearest * top + rank)]
        if to_nearest + widest <= best or rank == first:
            continue
        to_first = own + table[u(first * top + rank)]
        for j in range(others.size):
            if min(to_first + spare[u(2 * j)], to_nearest + spare[u(2 * j + 1)]) > best:
                to = others[u(j)]
                slack = own + back.slack[u(to)] - table[u(rank * top + to)]
                if rarely(slack > best):
                    best, one, other = slack, rank, to
    return best, one, other


@inline
def _meet(
    index: Index, start: int, goal: int, forth: Side, back: Side, spare: Words
) -> tuple[int, int, int]:
    """Return the length between two cells of the core, and the node where each search ends."""
    forth_below, forth_count = _ascend(index, start, forth, spare)
    back_below, back_count = _ascend(index, goal, back, spare)
    best, one, other = FAR, 0, 0  # the two slacks together, which start as no route
    for i in range(forth_below):
        rank = forth.reached[u(i)]
        if forth.slack[u(rank)] + back.slack[u(rank)] > best:
            best, one, other = forth.slack[u(rank)] + back.slack[u(rank)], rank, rank
    ones, others = forth.reached[forth_below:forth_count], back.reached[back_below:back_count]
    if ones.size and others.size:
        slack, first, last = _through_table(index.hierarchy, forth, back, ones, others, best, spare)
        if slack > best:
            best, one, other = slack, first, last
    for i in range(forth_count):
        forth.slack[u(forth.reached[u(i)])] = 0
    for i in range(back_count):
        back.slack[u(back.reached[u(i)])] = 0
    return 2 * FAR - best, one, other


@inline
def _step_towards(hierarchy: Hierarchy, rank: int, higher: int) -> int:
    """Return the edge up that begins a shortest route between two nodes of the table."""
    row, i = higher * hierarchy.top, hierarchy.firsts[u(rank)]
    length = hierarchy.table[u(row + rank)]
    while (
        hierarchy.edges[u(i)].length + hierarchy.table[u(row + hierarchy.edges[u(i)].to)] != length
    ):
        i += 1
    return i


@inline
def _write_links(
    hierarchy: Hierarchy, one: int, other: int, forth: Side, back: Side, links: Words
) -> tuple[int, int]:
    """Write the links of the route that `_meet` found. Return their count and the first node."""
    while one != other:  # carry both searches on through the table, to the route's highest node
        side, lower = (forth, one) if one > other else (back, other)
        edge = hierarchy.edges[u(_step_towards(hierarchy, lower, min(one, other)))]
        side.came[u(edge.to)] = pair(lower, edge.link)
        one, other = (edge.to, other) if one > other else (one, edge.to)
    count = 0
    while forth.came[u(one)] != _IN_SIGHT:
        one, links[u(count)] = unpair(forth.came[u(one)])
        count += 1
    for i in range(count >> 1):
        links[u(i)], links[u(count - 1 - i)] = links[u(count - 1 - i)], links[u(i)]
    while back.came[u(other)] != _IN_SIGHT:
        other, link = unpair(back.came[u(other)])
        links[u(count)] = link ^ 1
        count += 1
    return count, one


def stack_words(nodes: int, legs: int) -> int:
    """Return the `stack` that `measure` needs."""
    return 6 * nodes + legs


@register_jitable(_nrt=False)
def longest_plan(nodes: int) -> int:
    return 2 * nodes + 2


@fixed_types
@kernel
def measure(
    index: Index,
    starts: Words,
    goals: Words,
    marks: Words,
    stack: Words,
    costs: NDArray[np.float64],
    counts: Words,
    plans: Words,
) -> tuple[int, int]:
    """Write the cost of each query, and unless `plans` is empty, its number of cells and its plan.

    Stop when `plans` may be too full for another. Return the queries done and the words planned.
    """
    forest, sight, hierarchy = index
    nodes, planned, unpolled = hierarchy.ranks.size, 0, 0
    forth, back = _side(marks, stack, nodes, 0), _side(marks, stack, nodes, 1)
    for i in range(starts.size):
        if plans.size and planned + longest_plan(nodes) > plans.size:
            return i, planned
        unpolled += 1
        if rarely(unpolled > _POLL_QUERIES):
            unpolled = 0
            poll()
        steps, one, other = climb_both(
            forest, place_of(forest, starts[u(i)]), place_of(forest, goals[u(i)])
        )
        length = links = leg = 0
        if one != other:
            start, goal, unpolled = ~one, ~other, unpolled + 32 + (sight.views.size >> 14)
            cell = cell_at(start, sight.pitch)
            leg = cell_at(goal, sight.pitch) - cell
            if is_clear(sight, cell, leg):
                length = leg_length(leg, sight.diagonal)
            else:
                length, one, other = _meet(index, start, goal, forth, back, stack[4 * nodes :])
                if plans.size and length < FAR:
                    links, one = _write_links(
                        hierarchy, one, other, forth, back, plans[planned + 2 :]
                    )
                    leg = hierarchy.cells[u(one)] - cell
        found, length = length < FAR, length + steps * STRAIGHT
        costs[u(i)] = in_steps(length) if found else np.inf
        if plans.size:
            counts[u(i)] = sum(moves_in(length)) + 1 if found else 0
            plans[u(planned)], plans[u(planned + 1)] = links, leg
            planned += 2 + links
    return starts.size, planned
