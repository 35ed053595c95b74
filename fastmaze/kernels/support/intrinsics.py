"""Single machine operations that numba lacks, in portable LLVM.

Words are int64 throughout, because numba turns a mix of uint64 and int64 into float64.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic

# Subscript with `array[u(i)]`: an unsigned index skips numba's test for negative ones.
u: Any = np.uint64

I1, I8, I32, I64, I128 = (ir.IntType(bits) for bits in (1, 8, 32, 64, 128))


def _word_operation(emit: Callable[..., Any]) -> Callable[..., int]:
    """Make an intrinsic of one or two words from `emit(builder, *words)`."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *args)

    def unary(typing: Any, word: Any) -> Any:
        return types.int64(types.int64), codegen

    def binary(typing: Any, word: Any, other: Any) -> Any:
        return types.int64(types.int64, types.int64), codegen

    return intrinsic(unary if emit.__code__.co_argcount == 2 else binary)


# numba's own +, - and * promise LLVM that they never overflow. These carry out of the top bit.
wrapping_add = _word_operation(lambda builder, word, other: builder.add(word, other))
wrapping_subtract = _word_operation(lambda builder, word, other: builder.sub(word, other))
wrapping_multiply = _word_operation(lambda builder, word, other: builder.mul(word, other))
# Both counts are 64 for an empty word.
trailing_zeros = _word_operation(lambda builder, word: builder.cttz(word, I1(0)))
leading_zeros = _word_operation(lambda builder, word: builder.ctlz(word, I1(0)))
count_ones = _word_operation(lambda builder, word: builder.ctpop(word))
lowest_bit = _word_operation(lambda builder, word: builder.and_(word, builder.neg(word)))
without_lowest_bit = _word_operation(
    lambda builder, word: builder.and_(word, builder.sub(word, I64(1)))
)
# The `count` lowest bits, for a count below 64.
low_bits = _word_operation(lambda builder, count: builder.not_(builder.shl(I64(-1), count)))
reverse_bits = _word_operation(lambda builder, word: builder.bitreverse(word))
# Shifts in zeros, unlike `>>`. The count is taken modulo 64.
shift_down = _word_operation(lambda builder, word, n: builder.lshr(word, builder.and_(n, I64(63))))
# The upper word of an unsigned product.
multiply_high = _word_operation(
    lambda builder, word, other: builder.trunc(
        builder.lshr(builder.mul(builder.zext(word, I128), builder.zext(other, I128)), I128(64)),
        I64,
    )
)
# Division that the compiler may take out of a loop, because it can see that it never traps.
divide = _word_operation(
    lambda builder, word, divisor: builder.udiv(
        word,
        builder.call(
            builder.module.declare_intrinsic("llvm.umax", [I64], ir.FunctionType(I64, [I64] * 2)),
            [divisor, I64(1)],
        ),
    )
)
rotate_down = _word_operation(
    lambda builder, word, n: builder.call(
        builder.module.declare_intrinsic("llvm.fshr", [I64], ir.FunctionType(I64, [I64] * 3)),
        [word, word, n],
    )
)


@intrinsic
def choose(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Pick one of two integers without a branch, for conditions that cannot be predicted."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), codegen


@intrinsic
def rarely(typing: Any, condition: Any) -> Any:
    """Tell the compiler to keep the branch that this guards out of the hot path."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        expect = builder.module.declare_intrinsic(
            "llvm.expect", [I1], ir.FunctionType(I1, [I1] * 2)
        )
        return builder.call(expect, [args[0], I1(0)])

    return types.boolean(types.boolean), codegen


@intrinsic
def keep_separate(typing: Any) -> Any:
    """Never inline the function that calls this, so that its loop has the registers to itself."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.function.attributes.add("noinline")

    return types.void(), codegen


def vector_pointer(context: Any, builder: Any, kind: Any, array: Any, at: Any, lanes: int) -> Any:
    """Point at `lanes` items of a flat array, with a bounds check when those are on."""
    view = context.make_array(kind)(context, builder, array)
    if config.BOUNDSCHECK:
        for index in (at, builder.add(at, I64(lanes - 1))):
            cgutils.do_boundscheck(context, builder, index, view.nitems)
    vector = ir.VectorType(context.get_data_type(kind.dtype), lanes)
    return builder.bitcast(builder.gep(view.data, [at]), vector.as_pointer())


def splat(builder: Any, value: Any, lanes: int) -> Any:
    """Repeat a value in every lane."""
    empty = ir.Constant(ir.VectorType(value.type, lanes), ir.Undefined)
    first = builder.insert_element(empty, value, I32(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(I32, lanes), None))


@intrinsic
def nonzero_bits(typing: Any, values: Any, at: Any) -> Any:
    """Return a word whose bit i says whether the byte `values[at + i]` is nonzero."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = builder.load(
            vector_pointer(context, builder, values, args[0], args[1], 64), align=1
        )
        return builder.bitcast(builder.icmp_unsigned("!=", block, block.type(None)), I64)

    return types.int64(values, types.int64), codegen


@intrinsic
def store_four(typing: Any, out: Any, at: Any, base: Any, table: Any, row: Any) -> Any:
    """Do `out[at : at + 4] = base + table[4 * row : 4 * row + 4]` as one vector of int64."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> None:
        source = vector_pointer(context, builder, table, args[3], builder.shl(args[4], I64(2)), 4)
        values = builder.add(splat(builder, args[2], 4), builder.load(source, align=4))
        builder.store(values, vector_pointer(context, builder, out, args[0], args[1], 4), align=4)

    return types.void(out, types.int64, types.int64, table, types.int64), codegen


@intrinsic
def store_where(typing: Any, out: Any, at: Any, word: Any, value: Any) -> Any:
    """Set `out[at + i]` to `value` where bit i of `word` is set and to 0 elsewhere, for i < 64."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for first in range(0, 64, 8):
            at = builder.add(args[1], I64(first))
            target = vector_pointer(context, builder, out, args[0], at, 8)
            byte = builder.trunc(builder.lshr(args[2], I64(first)), I8)
            values = splat(builder, args[3], 8)
            chosen = builder.bitcast(byte, ir.VectorType(I1, 8))
            builder.store(builder.select(chosen, values, values.type(None)), target, align=1)

    return types.void(out, types.int64, types.int64, out.dtype), codegen


@intrinsic
def store_bits(typing: Any, out: Any, at: Any, word: Any, count: Any) -> Any:
    """Set the byte `out[at + i]` to bit i of `word`, for i below `count`, or up to 64."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> None:
        view, flags = context.make_array(out)(context, builder, args[0]), ir.VectorType(I1, 64)
        values = builder.zext(builder.bitcast(args[2], flags), ir.VectorType(I8, 64))
        has_room = builder.icmp_signed("<=", builder.add(args[1], I64(64)), view.nitems)
        with builder.if_else(has_room, likely=True) as (whole, part):
            with whole:  # overshooting spares a loop; the next call writes over it
                builder.store(
                    values, vector_pointer(context, builder, out, args[0], args[1], 64), align=1
                )
            with part, cgutils.for_range(builder, args[3]) as loop:
                target = vector_pointer(
                    context, builder, out, args[0], builder.add(args[1], loop.index), 1
                )
                byte = builder.extract_element(values, loop.index)
                builder.store(byte, builder.bitcast(target, I8.as_pointer()))

    return types.void(out, types.int64, types.int64, types.int64), codegen


@intrinsic
def word_at_byte(typing: Any, words: Any, byte: Any) -> Any:
    """Return the 64 bits that start `byte` bytes into an array of words."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view = context.make_array(words)(context, builder, args[0])
        if config.BOUNDSCHECK:
            for end in (args[1], builder.add(args[1], I64(7))):
                cgutils.do_boundscheck(context, builder, builder.ashr(end, I64(3)), view.nitems)
        address = builder.gep(builder.bitcast(view.data, I8.as_pointer()), [args[1]])
        return builder.load(builder.bitcast(address, I64.as_pointer()), align=1)

    return types.int64(words, types.int64), codegen


@intrinsic
def bits_of(typing: Any, number: Any) -> Any:
    """Return a float's bits as a word. Floats that are not negative keep their order."""
    return types.int64(types.float64), lambda _, builder, __, args: builder.bitcast(args[0], I64)


@intrinsic
def float_of(typing: Any, word: Any) -> Any:
    """Undo `bits_of`."""
    double = ir.DoubleType()
    return types.float64(types.int64), lambda _, builder, __, args: builder.bitcast(args[0], double)


def _prefetcher(to_write: bool) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), I8.as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, I32, I32, I32])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [address, I32(int(to_write)), I32(3), I32(1)])

    return intrinsic(lambda typing, array, at: (types.void(array, types.int64), codegen))


# Start to fetch `array[at]` into cache. An index out of bounds does no harm.
prefetch = _prefetcher(to_write=False)
claim = _prefetcher(to_write=True)  # and take it from any other core that has read it


@intrinsic
def four_signs(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Return a word whose bit i says whether argument i, of four of one type, is negative."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = ir.Constant(ir.VectorType(args[0].type, 4), None)
        for lane, value in enumerate(args):
            lanes = builder.insert_element(lanes, value, I32(lane))
        signs = builder.icmp_signed("<", lanes, lanes.type(None))
        return builder.zext(builder.bitcast(signs, ir.IntType(4)), I64)

    return types.int64(a, a, a, a), codegen
