"""The loop over levels, on whole blocks."""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastmaze.kernels.support.intrinsics import I32, I64, vector_pointer

# The blocks: three of levels, one spare, and the nodes joined to the next across and down.
ACROSS, DOWN = 4, 5
# A spread turns the first four into the nodes that were reached sideways, those reached from the
# left or from above, and those where the ends met across and down.
SIDEWAYS, FORWARDS, MET = range(3)
_REGISTER_WORDS = 8


def spreader(side: int) -> Any:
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
            across, down = load(ACROSS), load(DOWN)
            return (
                builder.shl(both(nodes, across), ones),
                both(builder.lshr(nodes, ones), across),
                picked(both(nodes, down), above),
                both(picked(nodes, below), down),
            )

        def reorder(numbers: tuple[int, ...], lanes: list[int]) -> None:
            for number in numbers:
                builder.store(picked(load(number), lanes), block(number), align=8)

        reorder((0, 2, ACROSS, DOWN), dealt)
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
            results[SIDEWAYS] = either(results[SIDEWAYS], both(nodes, either(left, right)))
            results[FORWARDS] = either(results[FORWARDS], both(nodes, forwards))
        for number, result in enumerate(results):
            builder.store(picked(result, in_order), block(number), align=8)
        reorder((ACROSS, DOWN), in_order)
        return level

    # Spread from block 0 until the ends meet or nothing is left, and return the last level.
    return intrinsic(lambda typing, stack, first: (types.int64(stack, types.int64), codegen))
