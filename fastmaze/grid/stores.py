"""*Stores*: arrays that may not be in memory, such as Zarr's, Dask's, xarray's and h5py's."""

import contextlib
import mmap
import os
import pickle
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.runtime import memory

HELD_CELLS = 1 << 22  # a store of no more cells is simply read whole
_SAMPLED = 64

Area = tuple[slice, ...]


def is_store(array: Any) -> bool:
    has_dtype = isinstance(getattr(array, "dtype", None), np.dtype)
    return has_dtype and hasattr(array, "shape") and hasattr(array, "__getitem__")


def is_large_store(array: Any) -> bool:
    """Say whether making a numpy array of it would read a lot at once."""
    is_other = not isinstance(array, np.ndarray) and is_store(array)
    return is_other and np.prod(array.shape, dtype=float) > HELD_CELLS


def read(store: Any, area: Area) -> NDArray[Any]:
    try:
        return np.asanyarray(store[area])
    except RuntimeError as error:  # as codecs raise
        first = tuple(side.start or 0 for side in area)
        raise ValueError(
            f"a chunk in the block from cell {first} cannot be read ({error})"
        ) from error


def chunk_shape(store: Any) -> tuple[int, ...]:
    """Return the sides of the pieces that a store is kept in. Dask lists every piece."""
    chunks = getattr(store, "shards", None) or getattr(store, "chunks", None)
    chunks = (
        chunks or getattr(store, "encoding", {}).get("chunks", ())[-len(store.shape) :]
    )  # xarray
    return tuple(int(np.ravel(side)[0]) for side in chunks or (1,) * len(store.shape))


class Mapped:
    """A memory map that keeps no pages between slices, and that pickles as the name of its file."""

    def __init__(self, array: Any, pages: mmap.mmap) -> None:
        self.array, self._pages, self.shape, self.dtype = array, pages, array.shape, array.dtype

    def _drop_pages(self) -> None:
        if hasattr(mmap, "MADV_DONTNEED"):
            self._pages.madvise(mmap.MADV_DONTNEED)

    def __getitem__(self, area: Area) -> NDArray[Any]:
        values = np.array(self.array[area])
        self._drop_pages()
        return values

    def __setitem__(self, area: Area, values: Any) -> None:
        self.array[area] = values
        self._drop_pages()

    @cached_property
    def name(self) -> tuple[Any, ...] | None:
        """What maps it again, if it is a whole map and its file still has the same cells.

        That is asked only once, because later on workers may be changing them.
        """
        array, mode = self.array, "r+" if self.array.flags.writeable else "r"
        order = "FC"[array.flags.c_contiguous]
        given = array.filename, array.dtype, mode, array.offset, array.shape, order
        sample = np.unravel_index(np.linspace(0, array.size - 1, _SAMPLED).astype(int), array.shape)
        with contextlib.suppress(OSError, ValueError, TypeError):
            is_whole = array.base is self._pages and os.path.getsize(given[0]) == self._pages.size()
            if is_whole and _mapped(*given)[sample].tobytes() == array[sample].tobytes():
                return given
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        if self.name is None:
            raise pickle.PicklingError("this memory map is not a whole file's array")
        return _mapped, self.name


def _mapped(*given: Any) -> Any:
    mapped = unmapped(np.memmap(*given))
    mapped.name = given
    return mapped


def unmapped(array: Any) -> Any:
    """Return a memory map as `Mapped`, and anything else as it is."""
    pages: Any = array if type(array) is np.memmap and array.mode in ("r", "r+", "w+") else None
    while isinstance(pages, np.ndarray):
        pages = pages.base
    return Mapped(array, pages) if isinstance(pages, mmap.mmap) else array


def takes_many_writers(store: Any) -> bool:
    """Say whether a store is known to let different chunks be written at once, as Zarr's do."""
    return isinstance(store, np.ndarray | Mapped) or hasattr(store, "store_path")


def are_one(store: Any, other: Any) -> bool:
    """Say whether two stores are known to keep their cells in one place."""
    store, other = unmapped(store), unmapped(other)
    if isinstance(store, Mapped) and isinstance(other, Mapped):
        return store.array.offset == other.array.offset and memory.may_overlap(
            store.array, other.array
        )
    if isinstance(held := getattr(store, "array", None), np.ndarray) and isinstance(
        other, np.ndarray
    ):
        return bool(np.may_share_memory(held, other))
    places = [getattr(array, "store_path", array) for array in (store, other)]  # Zarr's
    return places[0] is places[1] or (places[0] is not store and places[0] == places[1])
