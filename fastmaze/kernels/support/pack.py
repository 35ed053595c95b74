"""Turn bytes into planes, and planes on their side."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_between, poll_every
from fastmaze.kernels.support.intrinsics import (
    I32,
    I64,
    low_bits,
    nonzero_bits,
    shift_down,
    u,
    vector_pointer,
)
from fastmaze.kernels.support.layout import MARGIN, Words, columns_before, pitch_of, plane_size
from fastmaze.kernels.support.marks import LINE

Bytes = NDArray[np.uint8] | bytes


@inline
def _last_word(values: Bytes, at: int, count: int) -> int:
    """Pack fewer than 64 bytes without reading past the array."""
    if len(values) >= 64:
        window = min(at, len(values) - 64)
        return shift_down(nonzero_bits(values, window), at - window) & low_bits(count)
    word = 0
    for i in range(count):
        word |= (values[u(at + i)] != 0) << i
    return word


@kernel
def pack_rows(values: Bytes, height: int, width: int, first_row: int, planes: Words) -> None:
    """Write whole rows of bytes, nonzero for road, into `planes` from `first_row` on.

    Rows past `height` go on into the next plane, so one call packs a stack of grids. The margins
    are left as they are.
    """
    pitch = pitch_of(width)
    row, word, at = first_row, (first_row + MARGIN) * pitch, 0
    while at < len(values):
        for i in range(pitch - 1):
            planes[u(word + i)] = nonzero_bits(values, at + 64 * i)
        planes[u(word + pitch - 1)] = _last_word(values, at + (width & -64), width & 63)
        row, word, at = row + 1, word + pitch, at + width
        if row == height:
            row, word = 0, word + plane_size(0, width)


@kernel
def open_rows(plane: Words, width: int, first_row: int, end_row: int) -> None:
    """Make all of some rows road."""
    pitch = pitch_of(width)
    for row in range(MARGIN + first_row, MARGIN + end_row):
        for word in range(pitch):
            plane[u(row * pitch + word)] = columns_before(width - 64 * word)
        poll_between(POLL_STEPS, row * pitch, (row + 1) * pitch)


@intrinsic
def _transpose_block(typing: Any, plane: Any, source: Any, out: Any, target: Any) -> Any:
    """Transpose 64 × 64 bits as one vector, swapping ever smaller squares across the diagonal.

    `source` and `target` each give the first word, the pitch, and the last row, which stands for
    all those after it. Words move one by one: a vector's own gather and scatter are slower.
    """

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def word(array: Any, place: Any, row: int) -> Any:
            first, pitch, last = cgutils.unpack_tuple(builder, place)
            index = builder.select(builder.icmp_signed("<", last, I64(row)), last, I64(row))
            at = builder.add(first, builder.mul(index, pitch))
            return builder.bitcast(
                vector_pointer(context, builder, plane, array, at, 1), I64.as_pointer()
            )

        rows = ir.VectorType(I64, 64)(None)
        for row in range(64):
            rows = builder.insert_element(rows, builder.load(word(args[0], args[1], row)), I32(row))
        for side in (32, 16, 8, 4, 2, 1):
            left = sum(1 << col for col in range(64) if not col & side)
            kept = rows.type([~left if row & side else left for row in range(64)])
            partners = ir.VectorType(I32, 64)([row ^ side for row in range(64)])
            others = builder.and_(builder.shuffle_vector(rows, rows, partners), kept)
            turns = [64 - side if row & side else side for row in range(64)]
            others = builder.or_(
                builder.shl(others, rows.type(turns)),
                builder.lshr(others, rows.type([64 - turn for turn in turns])),
            )
            rows = builder.or_(builder.and_(rows, kept), others)
        for row in range(64):
            builder.store(builder.extract_element(rows, I32(row)), word(args[2], args[3], row))

    return types.void(plane, source, out, target), codegen


@kernel
def transpose(plane: Words, height: int, width: int, out: Words) -> None:
    """Write the rows of a (width, height) plane. Its margins stay wall."""
    pitch, out_pitch = pitch_of(width), pitch_of(height)
    for first in range(0, out_pitch, LINE):
        for across in range(pitch):
            for down in range(first, min(first + LINE, out_pitch)):
                source = (64 * down + MARGIN) * pitch + across, pitch, height - 64 * down
                target = (64 * across + MARGIN) * out_pitch + down, out_pitch, width - 64 * across
                _transpose_block(plane, source, out, target)
            poll_every(POLL_STEPS >> 8, first // LINE * pitch + across)
