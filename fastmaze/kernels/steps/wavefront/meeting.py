"""Find where the two ends meet, and walk back from there."""

from fastmaze.kernels.steps.wavefront.nodes import fill_joins, first_room, node_at, to_rooms
from fastmaze.kernels.steps.wavefront.spreading import (
    ACROSS,
    DOWN,
    FORWARDS,
    MET,
    SIDEWAYS,
    spreader,
)
from fastmaze.kernels.support.compiler import inline, kernel, kernel_round
from fastmaze.kernels.support.intrinsics import choose, shift_down, trailing_zeros, u
from fastmaze.kernels.support.layout import (
    NEXT_COL,
    NEXT_ROW,
    Grid,
    Words,
    bit_at,
    cell_at,
    line_start,
    set_bit,
)
from fastmaze.kernels.support.protocol import NO_ROUTE, UNSUITED, Outcome, Search, Work, by_steps

# The stack holds the ends, the first room, the nodes where the ends met, and the levels to each.
# Then come the blocks.
_START, _GOAL, _ORIGIN, _STRIDE, _SIDE, _ONE, _OTHER, _LEVEL, _LEAD, _HOPS = range(10)
_HEADER = _HOPS + 12  # for each way back, what it adds to a node, to a cell, and to reach a passage
_MET_BLOCKS = 2
_FAR = 1 << 20


@inline
def _cell_of(stack: Words, node: int) -> int:
    row, col = node >> trailing_zeros(stack[_SIDE]), node & stack[_SIDE] - 1
    return stack[_ORIGIN] + stack[_STRIDE] * (row * NEXT_ROW + col * NEXT_COL)


@inline
def _colour(node: int, side: int) -> int:
    return (node ^ node >> trailing_zeros(side)) & 1


@inline
def _seed(stack: Words, first: int, one: int, other: int, side: int) -> None:
    """Fill the levels. If the ends are of one colour, the second has a *lead* of one step."""
    words = side * side // 64
    for i in range(3 * words):
        stack[u(first + i)] = 0
    lead = stack[_LEAD] = _colour(one, side) == _colour(other, side)
    set_bit(stack, 64 * first + one)
    set_bit(stack, 64 * (first + 2 * lead * words) + other)
    for block, step in ((ACROSS, 1), (DOWN, side)):
        joins = 64 * (first + block * words) + other
        if lead and bit_at(stack, joins):
            set_bit(stack, 64 * first + other + step)
        if lead and other >= step and bit_at(stack, joins - step):
            set_bit(stack, 64 * first + other - step)


@inline
def _meet(stack: Words, first: int, one: int, level: int, side: int) -> int:
    """Note where the end at node `one` met the other, and return the hops between them, or FAR."""
    words = side * side // 64
    for word in range(_MET_BLOCKS * words):
        met = stack[u(first + MET * words + word)]
        if met:
            node = 64 * (word & words - 1) + trailing_zeros(met)
            partner = node + (1 if word < words else side)
            is_others = (_colour(node, side) ^ _colour(one, side) ^ level) & 1 != 0
            stack[_ONE] = choose(is_others, partner, node)
            stack[_OTHER], stack[_LEVEL] = choose(is_others, node, partner), level
            return 2 * level + 1 + stack[_LEAD]
    return _FAR


def searcher(side: int) -> Search:
    """Return the search for up to `side` nodes a side, which is 32 or 64."""
    spread = spreader(side)

    @kernel_round(side)
    def search(grid: Grid, start: int, goal: int, work: Work, rules: None) -> Outcome:
        """Leave a shortest route for `trace`. More cells than nodes, and no rooms, are UNSUITED."""
        stack, origin = work.stack, first_room(grid)
        if origin < 0 and max(grid.height, grid.width) > side:
            return by_steps(UNSUITED)
        stride, origin = 1 + (origin >= 0), max(0, origin)
        start, goal = cell_at(start, grid.pitch), cell_at(goal, grid.pitch)
        stack[_START], stack[_GOAL], stack[_ORIGIN], stack[_STRIDE] = start, goal, origin, stride
        if start == goal:
            return by_steps(1)
        first, stack[_SIDE] = line_start(stack, _HEADER), side
        fill_joins(grid, stack, first, origin, stride, side)
        start_step, goal_step = to_rooms(start, origin, stride), to_rooms(goal, origin, stride)
        # An end in a passage has two rooms. Try each pair, and end with the best.
        repeats, least, best, last = (start_step == 0) + 2 * (goal_step == 0), _FAR, -1, -1
        for turn in range(5):
            pair = turn if turn < 4 else best
            if pair == last or pair < 0 or pair & repeats:
                continue
            one = node_at(grid, start + (2 * (pair & 1) - 1) * start_step, origin, stride, side)
            other = node_at(grid, goal + ((pair & 2) - 1) * goal_step, origin, stride, side)
            if min(one, other) < 0:
                continue
            last, hops = pair, 0
            if one == other:
                stack[_ONE], stack[_OTHER], stack[_LEVEL], stack[_LEAD] = one, one, 0, 0
            else:
                _seed(stack, first, one, other, side)
                hops = _meet(stack, first, one, spread(stack, first), side)
            if hops < least:
                least, best = hops, pair
        if best < 0:
            return by_steps(NO_ROUTE)
        return by_steps(stride * least + 1 + (start_step != 0) + (goal_step != 0))

    return search


@inline
def _hop_back(
    stack: Words, words: int, bit: int, cell: int, cells: Words, at: int, passage: int
) -> tuple[int, int]:
    """Go from a node's `bit` in the first block to the node before. Write it, and any passage."""
    way = shift_down(stack[u((bit >> 6) + SIDEWAYS * words)], bit) & 1
    way += 2 * (shift_down(stack[u((bit >> 6) + FORWARDS * words)], bit) & 1)
    cells[u(passage)], cell = cell + stack[u(_HOPS + 8 + way)], cell + stack[u(_HOPS + 4 + way)]
    cells[u(at)] = cell
    return bit + stack[u(_HOPS + way)], cell


@kernel
def trace(stack: Words, pitch: int, cells: Words) -> None:
    """Fill `cells` from the meeting outwards. At a stride of 1, nodes overwrite passages."""
    if not cells.size:
        return
    start, stride, side = stack[_START], stack[_STRIDE], stack[_SIDE]
    if cells.size > 1:
        for way in range(4):
            sign, step = 1 - (way & 2), NEXT_COL if way & 1 else NEXT_ROW
            stack[_HOPS + way] = sign * (1 if way & 1 else side)
            stack[_HOPS + 4 + way], stack[_HOPS + 8 + way] = sign * stride * step, sign * step
        first, words, level = 64 * line_start(stack, _HEADER), side * side >> 6, stack[_LEVEL]
        one, other = first + stack[_ONE], first + stack[_OTHER]
        here, there = _cell_of(stack, stack[_ONE]), _cell_of(stack, stack[_OTHER])
        at = (to_rooms(start, stack[_ORIGIN], stride) != 0) + stride * level
        far = at + stride * (one != other)
        cells[u(at + far >> 1)] = here + there >> 1
        cells[u(at)], cells[u(far)] = here, there
        for _ in range(level):
            one, here = _hop_back(stack, words, one, here, cells, at - stride, at - 1)
            other, there = _hop_back(stack, words, other, there, cells, far + stride, far + 1)
            at, far = at - stride, far + stride
        if stack[_LEAD]:
            _hop_back(stack, words, other, there, cells, far + stride, far + 1)
    cells[0], cells[u(cells.size - 1)] = start, stack[_GOAL]
