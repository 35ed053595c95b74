"""The array that a field is written to: the caller's `out`, or a new one."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastmaze.runtime import memory


def check(out: Any, shape: tuple[int, ...], *dtypes: DTypeLike) -> None:
    if tuple(out.shape) != shape or out.dtype not in dtypes:
        names = " or ".join(np.dtype(dtype).name for dtype in dtypes)
        raise ValueError(
            f"out must have shape {shape} and dtype {names}, not {out.shape} and {out.dtype}"
        )
    if isinstance(out, np.ndarray) and not out.flags.writeable:
        raise ValueError(
            "out is read-only: pass a writable array, or a memory map in mode r+ or w+"
        )


def given_or_new(
    out: Any, shape: tuple[int, ...], dtype: DTypeLike, purpose: str = "the distance field"
) -> NDArray[Any]:
    if out is None:
        return memory.allocate(shape, dtype, purpose)
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a numpy array, not {type(out).__name__}")
    check(out, shape, dtype)
    return out


def flattened(out: NDArray[Any]) -> AbstractContextManager[NDArray[Any]]:
    """Give `out` as the flat array that kernels write, through a copy if its layout differs."""
    return nullcontext(np.asarray(out).reshape(-1)) if out.flags.carray else _through_a_copy(out)


@contextmanager
def _through_a_copy(out: NDArray[Any]) -> Iterator[NDArray[Any]]:
    flat = memory.allocate(out.size, out.dtype, "a C-ordered copy of out")
    yield flat
    out[...] = flat.reshape(out.shape)
