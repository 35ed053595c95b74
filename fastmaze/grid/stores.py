"""*Stores*: arrays that may not be in memory, such as Zarr's, Dask's, xarray's and h5py's."""

import mmap
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

HELD_CELLS = 1 << 22  # a store of no more cells is simply read whole

Area = tuple[slice, ...]


def is_store(array: Any) -> bool:
    has_dtype = isinstance(getattr(array, "dtype", None), np.dtype)
    return has_dtype and hasattr(array, "shape") and hasattr(array, "__getitem__")


def is_large_store(array: Any) -> bool:
    """Say whether making a numpy array of it would read a lot at once."""
    is_other = not isinstance(array, np.ndarray) and is_store(array)
    return is_other and np.prod(array.shape, dtype=float) > HELD_CELLS


def read(store: Any, area: Area) -> NDArray[Any]:
    return np.asanyarray(store[area])


def chunk_shape(store: Any) -> tuple[int, ...]:
    """Return the sides of the pieces that a store is kept in. Dask lists every piece."""
    chunks = getattr(store, "shards", None) or getattr(store, "chunks", None)
    chunks = (
        chunks or getattr(store, "encoding", {}).get("chunks", ())[-len(store.shape) :]
    )  # xarray
    return tuple(int(np.ravel(side)[0]) for side in chunks or (1,) * len(store.shape))


@dataclass(frozen=True)
class Mapped:
    """A memory map that is open only while it is sliced. So it pickles, and keeps no pages."""

    path: str
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    order: Any

    def __getitem__(self, area: Area) -> NDArray[Any]:
        return np.array(
            np.memmap(self.path, self.dtype, "r", self.offset, self.shape, self.order)[area]
        )

    def __setitem__(self, area: Area, values: Any) -> None:
        np.memmap(self.path, self.dtype, "r+", self.offset, self.shape, self.order)[area] = values


def unmapped(array: Any) -> Any:
    """Return a map of a whole file's array as `Mapped`, and anything else as it is."""
    is_whole = type(array) is np.memmap and isinstance(array.base, mmap.mmap) and array.mode != "c"
    if not (is_whole and array.filename and os.path.isfile(array.filename)):
        return array
    order = "C" if array.flags.c_contiguous else "F"
    return Mapped(os.fspath(array.filename), array.offset, array.shape, array.dtype, order)


def takes_many_writers(store: Any) -> bool:
    """Say whether a store is known to let different chunks be written at once, as Zarr's do."""
    return isinstance(store, np.ndarray | Mapped) or hasattr(store, "store_path")


def are_one(store: Any, other: Any) -> bool:
    """Say whether two stores are known to keep their cells in one place."""
    store, other = unmapped(store), unmapped(other)
    if isinstance(store, Mapped) and isinstance(other, Mapped):
        return store.offset == other.offset and os.path.samefile(store.path, other.path)
    places = [getattr(array, "store_path", array) for array in (store, other)]  # Zarr's
    return places[0] is places[1] or (places[0] is not store and places[0] == places[1])
