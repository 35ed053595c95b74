"""Shortest routes on grids of up to 32 × 32 or 64 × 64, which fit in a few vector registers.

A *block* holds the whole grid, a row a lane. Each level of a breadth-first search is one block,
made from the last by a few shifts whatever the size of the front.

Both ends spread in that one block. They start on different colours of a chessboard, so two cells of
the front are neighbours only where the ends have met. Three blocks collect the levels modulo 3,
which is enough to walk back by.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastmaze.kernels.steps.frontier import FRONT
from fastmaze.kernels.support.compiler import inline, kernel_round
from fastmaze.kernels.support.intrinsics import I32, I64, choose, trailing_zeros, u, vector_pointer
from fastmaze.kernels.support.layout import MARGIN, Grid, Words, bit_at, line_start, set_bit
from fastmaze.kernels.support.marks import LINE
from fastmaze.kernels.support.protocol import NO_ROUTE, Outcome, Search, Work, by_steps

_BLOCKS = FRONT + 64 * 64  # where they start in the stack, after room for the route
_ROAD, _MET = 3, 4  # the blocks after the three of levels


def _spreader(side: int) -> Any:
    words, rows = side * side // 64, ir.VectorType(ir.IntType(side), side)

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def block(number: Any) -> Any:
            at = builder.add(args[1], builder.mul(number, I64(words + LINE)))
            first = vector_pointer(context, builder, signature.args[0], args[0], at, words)
            return builder.bitcast(first, rows.as_pointer())

        def has_cells(cells: Any) -> Any:
            name, kind = f"llvm.vector.reduce.or.v{side}i{side}", rows.element
            any_of = builder.module.declare_intrinsic(name, fnty=ir.FunctionType(kind, [rows]))
            return builder.icmp_unsigned("!=", builder.call(any_of, [cells]), kind(0))

        def shifted(cells: Any, lanes: list[int]) -> Any:  # lane `side` is zero
            return builder.shuffle_vector(cells, rows(None), ir.VectorType(I32, side)(lanes))

        road, seeds = (builder.load(block(I64(number)), align=8) for number in (_ROAD, 0))
        starts = seeds, I64(0), I64(0), I64(1), I64(2)
        slots = [cgutils.alloca_once_value(builder, value) for value in starts]
        loop, done = builder.append_basic_block(), builder.append_basic_block()
        builder.branch(loop)
        builder.position_at_end(loop)
        front, level, this, later, earlier = map(builder.load, slots)
        near = builder.or_(
            builder.or_(
                builder.shl(front, rows([1] * side)), builder.lshr(front, rows([1] * side))
            ),
            builder.or_(
                shifted(front, [side, *range(side - 1)]), shifted(front, [*range(1, side + 1)])
            ),
        )
        met = builder.and_(near, front)
        free = builder.and_(road, builder.not_(builder.load(block(earlier), align=8)))
        found = builder.and_(near, free)
        goes_on = builder.and_(has_cells(found), builder.not_(has_cells(met)))
        with builder.if_then(builder.not_(goes_on), likely=False):
            builder.branch(done)
        collected = builder.or_(builder.load(block(later), align=8), found)
        builder.store(collected, block(later), align=8)
        values = found, builder.add(level, I64(1)), later, earlier, this
        for value, slot in zip(values, slots, strict=True):
            builder.store(value, slot)
        builder.branch(loop)
        builder.position_at_end(done)
        builder.store(met, block(I64(_MET)), align=8)
        return level

    # Spread from block 0 until the ends meet or nothing is left, and return the last level.
    return intrinsic(lambda typing, stack, first: (types.int64(stack, types.int64), codegen))


@inline
def _neighbour_in(stack: Words, block: int, cell: int, side: int) -> int:
    """Return a neighbour of `cell` that is in the block which starts at that word."""
    at = 64 * block + cell
    other = choose(bit_at(stack, at - side) != 0, cell - side, cell + side)
    other = choose((bit_at(stack, at + 1) != 0) & (~cell & side - 1 != 0), cell + 1, other)
    return choose((bit_at(stack, at - 1) != 0) & (cell & side - 1 != 0), cell - 1, other)


@inline
def _in_block(position: int, pitch: int, side: int) -> int:
    return ((position >> 5 + pitch) - MARGIN) * side + (position & 63)


@inline
def _in_plane(cell: int, pitch: int, side: int) -> int:
    return (cell >> trailing_zeros(side)) + MARGIN << 5 + pitch | cell & side - 1


def searcher(side: int) -> Search:
    """Return the search for grids of up to `side` cells a side, which is 32 or 64."""
    spread, words = _spreader(side), side * side // 64
    apart = words + LINE  # an empty line between two blocks stands for the rows outside

    @kernel_round(side)
    def search(grid: Grid, start: int, goal: int, work: Work, rules: None) -> Outcome:
        """Leave a shortest route in the stack for `trail.trace`."""
        road, pitch, stack = grid.road, grid.pitch, work.stack
        stack[FRONT] = start
        if start == goal:
            return by_steps(1)
        first = line_start(stack, _BLOCKS)
        for i in range(-LINE, _MET * apart):
            stack[u(first + i)] = 0
        for i in range(grid.height * side + 63 >> 6):
            if side == 64:
                rows = road[u((MARGIN + i) * pitch)]
            else:
                rows = road[u(MARGIN + 2 * i)] | road[u(MARGIN + 2 * i + 1)] << 32
            stack[u(first + _ROAD * apart + i)] = rows
        one, other = _in_block(start, pitch, side), _in_block(goal, pitch, side)
        set_bit(stack, 64 * first + one)
        colour = one ^ one >> trailing_zeros(side)
        lead = ~(colour ^ other ^ other >> trailing_zeros(side)) & 1
        set_bit(stack, 64 * (first + 2 * lead * apart) + other)
        for step in (-1, 1, -64 * pitch, 64 * pitch):  # with a lead, the goal's side takes a step
            if lead and bit_at(road, goal + step):
                set_bit(stack, 64 * first + _in_block(goal + step, pitch, side))

        level, met = spread(stack, first), first + _MET * apart
        word = 0
        while word < words and not stack[u(met + word)]:
            word += 1
        if word == words:
            return by_steps(NO_ROUTE)
        one = 64 * word + trailing_zeros(stack[u(met + word)])
        other = _neighbour_in(stack, met, one, side)
        if (colour ^ level ^ one ^ one >> trailing_zeros(side)) & 1:
            one, other = other, one
        count, block = 2 * level + 2 + lead, first + level % 3 * apart
        stack[u(FRONT + count - 1)] = goal
        for i in range(level, -1, -1):
            stack[u(FRONT + i)] = _in_plane(one, pitch, side)
            stack[u(FRONT + 2 * level + 1 - i)] = _in_plane(other, pitch, side)
            block = choose(block == first, block + 2 * apart, block - apart)
            one = _neighbour_in(stack, block, one, side)
            other = _neighbour_in(stack, block, other, side)
        return by_steps(count)

    return search
