"""Shortest routes among up to 32 × 32 or 64 × 64 *nodes*, which fit in a few vector registers.

A node is a cell; or in a maze of rooms and passages a room, at a *stride* of two cells. A *block*
has a bit for each node, a row a lane. Each level of a breadth-first search is one block, made from
the last by a few shifts whatever the size of the front.

Both ends spread in that one block. They start on different colours of a chessboard, so two nodes of
the front are joined only where the ends have met. Three blocks collect the levels modulo 3, which
is enough to tell where each node was reached from.
"""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastmaze.kernels.steps.sample import EVEN_COLUMNS
from fastmaze.kernels.support.compiler import inline, kernel, kernel_round
from fastmaze.kernels.support.intrinsics import (
    I32,
    I64,
    choose,
    shift_down,
    trailing_zeros,
    u,
    vector_pointer,
)
from fastmaze.kernels.support.layout import (
    MARGIN,
    NEXT_COL,
    NEXT_ROW,
    Grid,
    Words,
    bit_at,
    cell_at,
    line_start,
    row_and_col,
    set_bit,
)
from fastmaze.kernels.support.protocol import NO_ROUTE, UNSUITED, Outcome, Search, Work, by_steps

MAX_SIDE = 127  # of a grid of rooms

# The stack holds the ends, the first room, the nodes where the ends met, and the levels to each.
_START, _GOAL, _ORIGIN, _STRIDE, _SIDE, _ONE, _OTHER, _LEVEL, _LEAD, _HOPS = range(10)
_HEADER = _HOPS + 12  # for each way back, what it adds to a node, to a cell, and to reach a passage
# Then come blocks: three of levels, one spare, and the nodes joined to the next across and down.
_ACROSS, _DOWN = 4, 5
# A spread turns the first four into the nodes that were reached sideways, those reached from the
# left or from above, and those where the ends met across and down.
_SIDEWAYS, _FORWARDS, _MET = range(3)
_MET_BLOCKS = 2
_FAR = 1 << 20
_REGISTER_WORDS = 8
_GATHERED = 0x3333333333333333, 0x0F0F0F0F0F0F0F0F, 0x00FF00FF00FF00FF, 0xFFFF0000FFFF, 0xFFFFFFFF


def _spreader(side: int) -> Any:
    words, rows = side * side // 64, ir.VectorType(ir.IntType(side), side)
    # Deal the rows out among the registers, so that a shift up or down mostly renames them.
    dealt = sorted(range(side), key=lambda row: row % (words // _REGISTER_WORDS))
    in_order = [dealt.index(row) for row in range(side)]
    above, below = ([[side, *in_order, side][row + 1 + way] for row in dealt] for way in (-1, 1))

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        both, either, ones = builder.and_, builder.or_, rows([1] * side)

        def block(number: Any) -> Any:
            at = builder.mul(I64(number) if isinstance(number, int) else number, I64(words))
            given = signature.args[0], args[0], builder.add(args[1], at), words
            return builder.bitcast(vector_pointer(context, builder, *given), rows.as_pointer())

        def load(number: Any) -> Any:
            return builder.load(block(number), align=8)

        def has_nodes(nodes: Any) -> Any:
            lanes = side * _REGISTER_WORDS // words
            parts = (picked(nodes, [*range(at, at + lanes)]) for at in range(0, side, lanes))
            folded = reduce(either, parts)
            flags = builder.icmp_unsigned("!=", folded, folded.type(None))
            return cgutils.is_not_null(builder, builder.bitcast(flags, ir.IntType(lanes)))

        def picked(nodes: Any, lanes: list[int]) -> Any:  # lane `side` is zero
            return builder.shuffle_vector(nodes, rows(None), ir.VectorType(I32, len(lanes))(lanes))

        def arrivals(nodes: Any) -> tuple[Any, ...]:
            """Return the nodes that these reach from the left, the right, above and below."""
            across, down = load(_ACROSS), load(_DOWN)
            return (
                builder.shl(both(nodes, across), ones),
                both(builder.lshr(nodes, ones), across),
                picked(both(nodes, down), above),
                both(picked(nodes, below), down),
            )

        def reorder(numbers: tuple[int, ...], lanes: list[int]) -> None:
            for number in numbers:
                builder.store(picked(load(number), lanes), block(number), align=8)

        reorder((0, 2, _ACROSS, _DOWN), dealt)
        starts = load(0), I64(0), I64(0), I64(1), I64(2)
        slots = [cgutils.alloca_once_value(builder, value) for value in starts]
        loop, done = builder.append_basic_block(), builder.append_basic_block()
        builder.branch(loop)
        builder.position_at_end(loop)
        front, level, this, later, earlier = map(builder.load, slots)
        near = reduce(either, arrivals(front))
        found = both(near, builder.not_(either(load(earlier), front)))
        builder.store(either(load(later), found), block(later), align=8)
        values = found, builder.add(level, I64(1)), later, earlier, this
        for value, slot in zip(values, slots, strict=True):
            builder.store(value, slot)
        goes_on = both(has_nodes(found), builder.not_(has_nodes(both(near, front))))
        builder.cbranch(goes_on, loop, done)

        builder.position_at_end(done)
        _, from_right, _, from_below = arrivals(last := load(this))
        results = [rows(None), rows(None), both(from_right, last), both(from_below, last)]
        for number in range(3):
            (left, right, up, _), nodes = arrivals(load((number - 1) % 3)), load(number)
            forwards = either(left, both(up, builder.not_(right)))
            results[_SIDEWAYS] = either(results[_SIDEWAYS], both(nodes, either(left, right)))
            results[_FORWARDS] = either(results[_FORWARDS], both(nodes, forwards))
        for number, result in enumerate(results):
            builder.store(picked(result, in_order), block(number), align=8)
        reorder((_ACROSS, _DOWN), in_order)
        return level

    # Spread from block 0 until the ends meet or nothing is left, and return the last level.
    return intrinsic(lambda typing, stack, first: (types.int64(stack, types.int64), codegen))


@inline
def _first_room(grid: Grid) -> int:
    """Return the top left room, if no road cell is diagonal to any room; or else -1."""
    even = odd = 0
    for row in range(MARGIN, MARGIN + grid.height, 2):
        at, last = row * grid.pitch, grid.pitch - 1
        even |= grid.road[u(at)] | grid.road[u(at + last)]
        odd |= grid.road[u(at + grid.pitch)] | grid.road[u(at + grid.pitch + last)]
    for row, between in ((1, even), (0, odd)):
        for col in (1, 0):
            if not between & (EVEN_COLUMNS ^ col - 1):
                return row * NEXT_ROW + col * NEXT_COL
    return -1


@inline
def _every_other(bits: int) -> int:
    bits &= EVEN_COLUMNS
    for doubling in range(5):
        bits = (bits | shift_down(bits, 1 << doubling)) & _GATHERED[doubling]
    return bits


@inline
def _joins(grid: Grid, row: int, origin: int, stride: int) -> tuple[int, int]:
    """Return the nodes of a row that are joined to the next across, and to the next down."""
    (top, left), road, pitch = row_and_col(origin), grid.road, grid.pitch
    first = (MARGIN + top + stride * row) * pitch
    if stride == 1:
        here = road[u(first)]
        return here & shift_down(here, 1), here & road[u(first + pitch)]
    across = down = 0
    for half in range(pitch):
        here, beyond = road[u(first + half)], road[u(first + half + 1)]
        onwards = (shift_down(here, 1) | beyond << 63) & (shift_down(here, 2) | beyond << 62)
        below = road[u(first + half + pitch)] & road[u(first + half + 2 * pitch)]
        across |= _every_other(shift_down(here & onwards, left)) << 32 * half
        down |= _every_other(shift_down(here & below, left)) << 32 * half
    return across, down


@inline
def _fill_joins(grid: Grid, stack: Words, first: int, origin: int, stride: int, side: int) -> None:
    words = side * side // 64
    for i in range(_ACROSS * words, (_DOWN + 1) * words):
        stack[u(first + i)] = 0
    for row in range(grid.height + stride - 1 >> stride - 1):
        (across, down), at = _joins(grid, row, origin, stride), first + (row * side >> 6)
        stack[u(at + _ACROSS * words)] |= across << (row * side & 63)
        stack[u(at + _DOWN * words)] |= down << (row * side & 63)


@inline
def _to_rooms(cell: int, origin: int, stride: int) -> int:
    """Return the step from a passage to one of its rooms, or 0 for a node."""
    return (cell ^ origin) & (stride - 1) * (NEXT_ROW + NEXT_COL)


@inline
def _node_at(grid: Grid, cell: int, origin: int, stride: int, side: int) -> int:
    """Return the node of a cell that is at most a step outside the grid, or -1 if it is wall."""
    row, col = row_and_col(cell + NEXT_ROW)
    if not bit_at(grid.road, (MARGIN + row - 1) * 64 * grid.pitch + col):
        return -1
    row, col = row_and_col(cell - origin)
    return (row >> stride - 1) * side + (col >> stride - 1)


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
    for block, step in ((_ACROSS, 1), (_DOWN, side)):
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
        met = stack[u(first + _MET * words + word)]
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
    spread = _spreader(side)

    @kernel_round(side)
    def search(grid: Grid, start: int, goal: int, work: Work, rules: None) -> Outcome:
        """Leave a shortest route for `trace`. More cells than nodes, and no rooms, are UNSUITED."""
        stack, origin = work.stack, _first_room(grid)
        if origin < 0 and max(grid.height, grid.width) > side:
            return by_steps(UNSUITED)
        stride, origin = 1 + (origin >= 0), max(0, origin)
        start, goal = cell_at(start, grid.pitch), cell_at(goal, grid.pitch)
        stack[_START], stack[_GOAL], stack[_ORIGIN], stack[_STRIDE] = start, goal, origin, stride
        if start == goal:
            return by_steps(1)
        first, stack[_SIDE] = line_start(stack, _HEADER), side
        _fill_joins(grid, stack, first, origin, stride, side)
        start_step, goal_step = _to_rooms(start, origin, stride), _to_rooms(goal, origin, stride)
        # An end in a passage has two rooms. Try each pair, and end with the best.
        repeats, least, best, last = (start_step == 0) + 2 * (goal_step == 0), _FAR, -1, -1
        for turn in range(5):
            pair = turn if turn < 4 else best
            if pair == last or pair < 0 or pair & repeats:
                continue
            one = _node_at(grid, start + (2 * (pair & 1) - 1) * start_step, origin, stride, side)
            other = _node_at(grid, goal + ((pair & 2) - 1) * goal_step, origin, stride, side)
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
    way = shift_down(stack[u((bit >> 6) + _SIDEWAYS * words)], bit) & 1
    way += 2 * (shift_down(stack[u((bit >> 6) + _FORWARDS * words)], bit) & 1)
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
        at = (_to_rooms(start, stack[_ORIGIN], stride) != 0) + stride * level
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
