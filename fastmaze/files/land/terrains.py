"""`load_terrain`, and the costs of a maze from the same formats."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.files import loading, suffixes
from fastmaze.files.binary import arrays
from fastmaze.files.land import earth, esri, tiffs, zarrs
from fastmaze.files.land.common import Raster
from fastmaze.files.text import kinds, number_grids
from fastmaze.grid import stores
from fastmaze.grid.terrain import Terrain, whole
from fastmaze.runtime import memory

_TIFF = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"
_ESRI = b"ncols", b"nrows"
_STRIPS_SHARE = 4  # a file of strips is held if it takes at most one part in so many of memory


def _raster_in(source: loading.Source) -> Raster:
    path, head = source.path, source.head
    source.stream.seek(0)
    is_tiff, is_esri = head.startswith(_TIFF), head.lstrip().lower().startswith(_ESRI)
    if is_tiff or is_esri:
        if not (path and os.path.isfile(path)):
            raise ValueError("a GeoTIFF or an Esri grid is read from its path, not from a stream")
        return tiffs.read(path) if is_tiff else esri.read(path, kinds.read_lines(source.stream))
    if head.startswith(arrays.MAGIC):
        return Raster(arrays.read_values(source.stream, path))
    if source.is_picture or suffixes.of(path or "") in suffixes.ROS:
        raise ValueError("it is a picture, and costs are numbers; save them as TIFF, .npy or CSV")
    return Raster(number_grids.read_values(kinds.read_lines(source.stream)))


def read_raster(file: loading.File) -> Raster:
    if isinstance(file, str | os.PathLike) and os.path.isdir(file):
        with loading.named(file):
            return zarrs.read(os.fspath(file))
    with loading.opened(file) as source:
        return _raster_in(source)


def load_values(file: loading.File) -> NDArray[Any]:
    """Read a raster whole, with NaN where it has no data."""
    store, nodata, _ = read_raster(file)
    with loading.named(file):
        return store if isinstance(store, np.ndarray) and nodata is None else whole(store, nodata)


def load_terrain(
    file: loading.File, *, diagonal: bool = True, cut_corners: bool = False
) -> Terrain:
    """Read a GeoTIFF, an Esri .asc, a Zarr store, a .npy or a grid of numbers.

    Nodata, the size of a cell and the frame come from the file. In latitude and longitude, lengths
    are metres. A large file is only opened, and is read a block at a time as it is searched.

    >>> import io
    >>> load_terrain(io.BytesIO(b"1 2 nan\\n0 4 5"))
    Terrain(shape=(2, 3), diagonal=True, cut_corners=False)
    """
    store, nodata, frame = read_raster(file)
    with loading.named(file):
        # Each block would decode whole rows, again and again.
        if stores.is_large_store(store) and stores.chunk_shape(store)[1:] >= store.shape[1:]:
            size = store.shape[0] * store.shape[-1] * store.dtype.itemsize
            if size * _STRIPS_SHARE < memory.available_bytes():
                store, nodata = whole(store, nodata), None
        spacing = earth.spacing_of(frame) if frame else 1
        rules = {"diagonal": diagonal, "cut_corners": cut_corners}
        return Terrain(store, nodata=nodata, spacing=spacing, frame=frame, **rules)
