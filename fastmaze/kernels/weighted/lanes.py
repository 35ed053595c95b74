"""*Lanes*: 32 floats that a kernel holds in vector registers and treats as one value.

A *mask* has a bit for each lane. Masked loads and stores touch no other lane's memory, so they may
hang over the end of an array. `+`, `*`, `smaller`, `larger` and `raised` also take plain floats.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils, config
from numba.extending import intrinsic, models, overload, register_model

from fastmaze.kernels.support.intrinsics import I1, I32, I64, splat, vector_pointer

WIDTH = 32
ALL = (1 << WIDTH) - 1
BLOCK = 8  # the side of the squares that `turn_block` transposes

# What `value_at` and `values_at` can read. A *kind* is a place in this list.
KINDS = tuple(map(np.dtype, ("f8", "f4", "u1", "u2", "i2", "i4", "i8")))

Lanes = Any

_DOUBLE = ir.DoubleType()
_VECTOR, _FLAGS = ir.VectorType(_DOUBLE, WIDTH), ir.VectorType(I1, WIDTH)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _binary(emit: Callable[..., Any], result: Any = None) -> Any:
    def typed(typing: Any, one: Any, other: Any) -> Any:
        return (result or one)(one, one), lambda _, builder, __, args: emit(builder, *args)

    return intrinsic(typed)


def _as_mask(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, I32), I64)


def _as_flags(builder: Any, mask: Any) -> Any:
    return builder.bitcast(builder.trunc(mask, I32), _FLAGS)


_add = _binary(lambda builder, one, other: builder.fadd(one, other))
_multiply = _binary(lambda builder, one, other: builder.fmul(one, other))
overload(operator.add)(lambda x, y: (lambda x, y: _add(x, y)) if x == _LANES else None)
overload(operator.mul)(lambda x, y: (lambda x, y: _multiply(x, y)) if x == _LANES else None)
# If either is NaN, these two give the second, and the masks have no bit.
smaller = _binary(lambda b, one, other: b.select(b.fcmp_ordered("<", one, other), one, other))
larger = _binary(lambda b, one, other: b.select(b.fcmp_ordered(">", one, other), one, other))
below = _binary(lambda b, one, other: _as_mask(b, b.fcmp_ordered("<", one, other)), types.int64)


def _on_bits(emit: Callable[..., Any]) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = splat(builder, args[1], WIDTH) if args[0].type == _VECTOR else args[1]
        bits = emit(builder, builder.bitcast(args[0], word.type), word)
        return builder.bitcast(bits, args[0].type)

    return intrinsic(lambda typing, value, word: (value(value, types.int64), codegen))


raised = _on_bits(lambda builder, bits, word: builder.add(bits, word))  # by so many last bits
flipped = _on_bits(lambda builder, bits, word: builder.xor(bits, word))


@intrinsic
def every(typing: Any, number: Any) -> Any:
    """Return `number` in every lane."""
    return _LANES(types.float64), lambda _, builder, __, args: splat(builder, args[0], WIDTH)


@intrinsic
def where(typing: Any, mask: Any, if_set: Any, if_clear: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(_as_flags(builder, args[0]), args[1], args[2])

    return _LANES(types.int64, _LANES, _LANES), codegen


@intrinsic
def smaller_beside(typing: Any, lanes: Any) -> Any:
    """Give each lane the smaller of its neighbours."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (
            builder.shuffle_vector(args[0], args[0], ir.VectorType(I32, WIDTH)(order))
            for order in ([1, *range(WIDTH - 1)], [*range(1, WIDTH), WIDTH - 2])
        )
        return builder.select(builder.fcmp_ordered("<", left, right), left, right)

    return _LANES(_LANES), codegen


def _fold(name: str) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_DOUBLE, [_VECTOR])
        fold = builder.module.declare_intrinsic(f"llvm.vector.reduce.{name}.v{WIDTH}f64", fnty=kind)
        return builder.call(fold, args, fastmath=("nnan", "nsz"))

    return intrinsic(lambda typing, lanes: (types.float64(_LANES), codegen))


least_of, greatest_of = _fold("fmin"), _fold("fmax")  # of lanes that hold no NaN


def _aligned(context: Any, builder: Any, kind: Any, words: Any, at: Any, lanes: int) -> Any:
    pointer = vector_pointer(context, builder, kind, words, at, lanes)
    return builder.bitcast(pointer, ir.VectorType(_DOUBLE, lanes).as_pointer())


@intrinsic
def get(typing: Any, words: Any, at: Any) -> Any:
    """Read lanes from scratch. It is fastest from the start of a cache line."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_aligned(context, builder, words, args[0], args[1], WIDTH), align=8)

    return _LANES(words, types.int64), codegen


@intrinsic
def put(typing: Any, words: Any, at: Any, lanes: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _aligned(context, builder, words, args[0], args[1], WIDTH), align=8)

    return types.void(words, types.int64, _LANES), codegen


@intrinsic
def turn_block(typing: Any, words: Any, source: Any, target: Any) -> Any:
    """Transpose a square of scratch whose rows are WIDTH words apart."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def row(first: Any, number: int) -> Any:
            at = builder.add(first, I64(number * WIDTH))
            return _aligned(context, builder, words, args[0], at, BLOCK)

        rows = [builder.load(row(args[1], number), align=8) for number in range(BLOCK)]
        for side in (1, 2, 4):  # swap squares of this side across the diagonal
            rows = [
                builder.shuffle_vector(
                    rows[number & ~side],
                    rows[number | side],
                    ir.VectorType(I32, BLOCK)(
                        [i & ~side | number & side | BLOCK * bool(i & side) for i in range(BLOCK)]
                    ),
                )
                for number in range(BLOCK)
            ]
        for number in range(BLOCK):
            builder.store(rows[number], row(args[2], number), align=8)

    return types.void(words, types.int64, types.int64), codegen


def _address(
    context: Any, builder: Any, kind: Any, array: Any, item: Any, at: Any, mask: Any
) -> Any:
    """Point at item `at` of an array's memory, as if it held items of that type."""
    view, element = context.make_array(kind)(context, builder, array), context.get_data_type(item)
    if config.BOUNDSCHECK:
        count = builder.udiv(builder.mul(view.nitems, view.itemsize), I64(item.bitwidth // 8))
        with builder.if_then(cgutils.is_not_null(builder, mask)):
            last = builder.sub(I64(63), builder.ctlz(mask, I1(0)))
            for lane in (builder.cttz(mask, I1(0)), last):
                cgutils.do_boundscheck(context, builder, builder.add(at, lane), count)
    return builder.gep(builder.bitcast(view.data, element.as_pointer()), [at])


def _masked(builder: Any, verb: str, item: Any, result: Any, given: list[Any]) -> Any:
    name = f"v{WIDTH}{'f' if item in types.real_domain else 'i'}{item.bitwidth}"
    kind = ir.FunctionType(result, [value.type for value in given])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.masked.{verb}.{name}.p0")
    return builder.call(function, given)


def _load(context: Any, builder: Any, item: Any, address: Any, mask: Any) -> Any:
    vector = ir.VectorType(context.get_data_type(item), WIDTH)
    given = builder.bitcast(address, vector.as_pointer()), I32(1), _as_flags(builder, mask)
    values = _masked(builder, "load", item, vector, [*given, vector(None)])
    if item in types.real_domain:
        return values if item == types.float64 else builder.fpext(values, _VECTOR)
    return (builder.sitofp if item.signed else builder.uitofp)(values, _VECTOR)


@intrinsic
def get_where(typing: Any, words: Any, at: Any, mask: Any) -> Any:
    """Read the floats in an array of words. The other lanes are 0."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, words, args[0], types.float64, args[1], args[2])
        return _load(context, builder, types.float64, address, args[2])

    return _LANES(words, types.int64, types.int64), codegen


@intrinsic
def put_where(typing: Any, array: Any, at: Any, mask: Any, lanes: Any) -> Any:
    """Write floats to an array of words, or small whole numbers to one of bytes."""
    item = types.uint8 if array.dtype == types.uint8 else types.float64

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, array, args[0], item, args[1], args[2])
        vector = ir.VectorType(context.get_data_type(item), WIDTH)
        values = builder.fptoui(args[3], vector) if item == types.uint8 else args[3]
        given = values, builder.bitcast(address, vector.as_pointer()), I32(1)
        _masked(builder, "store", item, ir.VoidType(), [*given, _as_flags(builder, args[2])])

    return types.void(array, types.int64, types.int64, _LANES), codegen


def _by_kind(builder: Any, kind: Any, result: Any, read: Callable[[Any], Any]) -> Any:
    """Branch on a kind at run time, so that one compiled kernel serves them all."""
    cases = [builder.append_basic_block() for _ in KINDS]
    slot, done = cgutils.alloca_once(builder, result), builder.append_basic_block()
    switch = builder.switch(kind, cases[0])
    for number, (dtype, case) in enumerate(zip(KINDS, cases, strict=True)):
        switch.add_case(I64(number), case)
        builder.position_at_end(case)
        builder.store(read(from_dtype(dtype)), slot)
        builder.branch(done)
    builder.position_at_end(done)
    return builder.load(slot)


@intrinsic
def values_at(typing: Any, array: Any, kind: Any, at: Any, mask: Any) -> Any:
    """Read an array's memory as numbers of some kind. The other lanes are 0."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def read(item: Any) -> Any:
            address = _address(context, builder, array, args[0], item, args[2], args[3])
            return _load(context, builder, item, address, args[3])

        return _by_kind(builder, args[1], _VECTOR, read)

    return _LANES(array, types.int64, types.int64, types.int64), codegen


@intrinsic
def value_at(typing: Any, array: Any, kind: Any, at: Any) -> Any:
    """Read one number so."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def read(item: Any) -> Any:
            address = _address(context, builder, array, args[0], item, args[2], I64(1))
            return context.cast(builder, builder.load(address), item, types.float64)

        return _by_kind(builder, args[1], _DOUBLE, read)

    return types.float64(array, types.int64, types.int64), codegen
