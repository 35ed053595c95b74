"""The compile options and the disk cache of every kernel."""

import contextlib
import hashlib
import pickle
import sys
import uuid
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import caching, serialize

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime a kernel cannot allocate, and no loop counts references.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: on first use, cached on disk, without the GIL."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable: compile in each process
        dispatcher._cache = _KernelCache(function)
    return dispatcher


def fixed_types(dispatcher: Any) -> Callable[..., Any]:
    """Wrap a kernel whose callers always pass the same types, to work those out only once.

    numba takes microseconds over named tuples on every call.
    """
    compiled = None

    def call(*arguments: Any) -> Any:
        nonlocal compiled
        compiled = compiled or dispatcher.compile(tuple(map(numba.typeof, arguments)))
        return compiled(*arguments)

    return call


def inline(function: Function) -> Function:
    """Compile a helper that only kernels call, into each of its callers."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


def subroutine(function: Function) -> Function:
    """Compile a helper that only kernels call, and that need not be inlined."""
    return numba.njit(forceinline=False, no_cpython_wrapper=True, **_OPTIONS)(function)


def template(function: Function) -> Function:
    """Mark a loop that takes other kernels as arguments. Its callers can still be cached."""
    return numba.njit(inline="always", **_OPTIONS)(function)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@cache
def _source_digest() -> str:
    """Cover every file here, because a kernel inlines helpers and constants from the others."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return _digest(b"".join(source.read_bytes() for source in sources))


class _KernelFiles:
    """One file for each compiled kernel, named for all that it depends on.

    numba's own store has a shared index, which processes that start together can garble.
    """

    def __init__(self, folder: str, function: Callable[..., Any]) -> None:
        self._folder = Path(folder)
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._source = _source_digest()

    def _path(self, key: Any) -> Path:
        signature, processor = key[:2]
        build = (signature, processor, sys.version, numba.__version__, numba.config.BOUNDSCHECK)
        return self._folder / f"{self._name}-{self._source}-{_digest(repr(build).encode())}.nbc"

    def load(self, key: Any) -> Any:
        try:
            return pickle.loads(self._path(key).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None

    def save(self, key: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs only the next start-up
            draft = self._folder / f"{uuid.uuid4().hex}.tmp"
            draft.write_bytes(serialize.dumps(data))
            draft.replace(self._path(key))
            for path in self._folder.glob(f"{self._name}-*.nbc"):
                if self._source not in path.name:
                    path.unlink()

    def flush(self) -> None:
        """Nothing to do: a file's name says when it is stale."""


class _KernelCache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _KernelFiles(self.cache_path, function)
