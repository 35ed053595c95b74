"""The compile options of every kernel."""

import os
from collections.abc import Callable
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock

from fastmaze.kernels.support.cache import KernelCache, digest
from fastmaze.kernels.support.helpers import Compiled, helper

# Without numba's runtime a kernel cannot allocate, and no loop counts references.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# A child would wait for ever for a lock that another thread held.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls: on first use, cached on disk, without the GIL."""
    dispatcher: Any = Compiled(function, targetoptions={"nogil": True, **_OPTIONS})
    dispatcher._cache = KernelCache(function)
    return dispatcher


def kernel_round[Function: Callable[..., Any]](*inner: Any) -> Callable[[Function], Function]:
    """Compile a closure over the `inner` kernels and integers, with its own name in the cache."""

    def decorate(function: Function) -> Function:
        names = [(part.__module__, part.__qualname__) if callable(part) else part for part in inner]
        function.__qualname__ = f"{function.__name__}_{digest(repr(names).encode())}"
        return kernel(function)

    return decorate


def entry_point(dispatcher: Any, *examples: Any) -> Any:
    """Return a kernel as compiled for the types of `examples`, which every call must then keep to.

    It checks no types, because numba takes microseconds over named tuples. The run with bounds
    checks gets the dispatcher, which does, and which compiles again if a caller strays.
    """
    compiled = dispatcher.compile(tuple(map(numba.typeof, examples)))
    return dispatcher if numba.config.BOUNDSCHECK else compiled


def fixed_types(dispatcher: Any) -> Callable[..., Any]:
    """Wrap a kernel whose callers always pass the same types, to work those out only once."""
    entry = None

    def call(*given: Any) -> Any:
        nonlocal entry
        entry = entry or entry_point(dispatcher, *given)
        return entry(*given)

    return call


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a helper that only kernels call, into each of its callers."""
    return helper(function, forceinline=True, **_OPTIONS)


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a helper that only kernels call, and that need not be inlined."""
    return helper(function, forceinline=False, **_OPTIONS)


def template[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a loop that takes other kernels as arguments. Its callers can still be cached."""
    return numba.jit(inline="always", **_OPTIONS)(function)
