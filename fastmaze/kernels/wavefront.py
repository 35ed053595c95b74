"""Shortest routes on grids of up to 32 × 32, which fit in a few vector registers.

A *block* holds the whole grid, 32 bits a row. Each level of a breadth-first search is one block,
made from the last by a few shifts whatever the size of the front. All are kept, to walk back by.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from fastmaze.kernels.compiler import inline, subroutine
from fastmaze.kernels.frontier import FRONT, beside, entry_of
from fastmaze.kernels.intrinsics import (
    I32,
    choose,
    shift_down,
    trailing_zeros,
    u,
    vector_pointer,
    word_at_byte,
)
from fastmaze.kernels.layout import MARGIN, NO_ROUTE, Words, bit_at, set_bit
from fastmaze.kernels.trail import SPREAD

_SIDE = 32
_BLOCK = _SIDE * _SIDE // 64  # words
_UNSEEN = FRONT + _SIDE * _SIDE  # after room for the route; the levels follow it


@intrinsic
def _advance(typing: Any, stack: Any, front: Any) -> Any:
    """Move the unseen neighbours of block `front` to the next block; say if there are any."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = ir.VectorType(I32, _SIDE)
        places = args[1], builder.add(args[1], args[1].type(_BLOCK)), args[1].type(_UNSEEN)
        this, following, unseen_at = (
            builder.bitcast(
                vector_pointer(context, builder, stack, args[0], at, _BLOCK), rows.as_pointer()
            )
            for at in places
        )
        cells, unseen = builder.load(this, align=8), builder.load(unseen_at, align=8)
        near = builder.or_(
            builder.shl(cells, rows([1] * _SIDE)), builder.lshr(cells, rows([1] * _SIDE))
        )
        for lanes in ([_SIDE, *range(_SIDE - 1)], [*range(1, _SIDE + 1)]):  # lane _SIDE is zero
            near = builder.or_(near, builder.shuffle_vector(cells, rows(None), rows(lanes)))
        found = builder.and_(near, unseen)
        builder.store(builder.xor(unseen, found), unseen_at, align=8)
        builder.store(found, following, align=8)
        any_of = builder.module.declare_intrinsic(
            f"llvm.vector.reduce.or.v{_SIDE}i32", fnty=ir.FunctionType(I32, [rows])
        )
        return builder.icmp_unsigned("!=", builder.call(any_of, [found]), I32(0))

    return types.boolean(stack, types.int64), codegen


@inline
def fits(road: Words, pitch: int) -> bool:
    if pitch > 1 or road.size > _SIDE + 2 * MARGIN:
        return False
    columns = 0
    for row in range(road.size):
        columns |= road[u(row)]
    return shift_down(columns, _SIDE) == 0


@inline
def _in_block(position: int) -> int:
    return ((position >> 6) - MARGIN) * _SIDE + (position & 63)


@subroutine
def search(road: Words, start: int, goal: int, stack: Words) -> int:
    """Leave a shortest route in `stack` for `trail.trace`, and return its number of cells."""
    front = _UNSEEN + _BLOCK
    for pair in range(_BLOCK):
        row = min(MARGIN + 2 * pair, road.size - 2)
        stack[u(_UNSEEN + pair)] = road[u(row)] | road[u(row + 1)] << _SIDE
        stack[u(front + pair)] = 0
    set_bit(stack, 64 * front + _in_block(start))
    stack[u(_UNSEEN + (_in_block(start) >> 6))] ^= 1 << (_in_block(start) & 63)
    steps = 0
    while not bit_at(stack, 64 * front + _in_block(goal)):
        if not _advance(stack, front):
            return NO_ROUTE
        front, steps = front + _BLOCK, steps + 1

    row, bit = (goal >> 6) - MARGIN, 1 << (goal & 63)
    stack[u(FRONT + steps)] = entry_of(goal, SPREAD)
    for distance in range(steps - 1, -1, -1):
        front -= _BLOCK
        two_rows = word_at_byte(stack, 8 * front + 4 * (row - 1))  # the one above, then this one
        sideways = shift_down(two_rows, _SIDE) & beside(bit)
        vertical = choose((two_rows & bit != 0) & (row > 0), row - 1, row + 1)
        row, bit = (
            choose(sideways != 0, row, vertical),
            choose(sideways != 0, sideways & -sideways, bit),
        )
        stack[u(FRONT + distance)] = entry_of((row + MARGIN) * 64 + trailing_zeros(bit), SPREAD)
    return steps + 1
