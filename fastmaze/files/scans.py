"""`load_volume`: a .npy, a TIFF of several pages, or Zarr."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.files import loading
from fastmaze.files.binary import arrays
from fastmaze.files.land import zarrs
from fastmaze.files.reading import wall_number
from fastmaze.grid.stores import Area
from fastmaze.grid.volume import Volume

_DESCRIPTION = 270  # TIFF's tag


class _Pages:
    """A TIFF as a store, which decodes a page at a time."""

    def __init__(self, source: loading.Source) -> None:
        from fastmaze.files.pictures import decoding

        self._page, self._image = decoding.page_of, decoding.opened(source.stream)
        with decoding.explained():
            count, tags = getattr(self._image, "n_frames", 1), getattr(self._image, "tag_v2", {})
        if self._image.format != "TIFF" or len(self._image.getbands()) > 1:
            raise ValueError("a picture of a volume is a TIFF with a page of greys for each layer")
        # ImageJ lists only the first page of a file past 4 GB, and interleaves channels and times.
        stated = dict(re.findall(r"(\w+)=(\d+)", str(tags.get(_DESCRIPTION, ""))))
        if any(int(stated.get(name, count)) != count for name in ("images", "slices")):
            raise ValueError("its pages are not simply its layers; save it as .npy or Zarr")
        self.shape, self.dtype = (
            (count, self._image.height, self._image.width),
            self._layer(0).dtype,
        )

    def _layer(self, number: int) -> NDArray[Any]:
        values = np.asarray(self._page(self._image, number))
        return values.view(np.uint8) != 0 if values.dtype.kind == "b" else values

    def __getitem__(self, area: Area) -> NDArray[Any]:
        layers = [self._layer(number) for number in range(self.shape[0])[area[0]]]
        if any(layer.shape != self.shape[1:] for layer in layers):
            raise ValueError(f"its pages are not all of one shape, {self.shape[1:]}")
        return np.stack(layers)


def _array(source: loading.Source) -> Any:
    source.stream.seek(0)
    if source.is_picture and not source.head.startswith((np.lib.format.MAGIC_PREFIX, b"PK")):
        return _Pages(source)
    if not source.head.startswith(np.lib.format.MAGIC_PREFIX):
        raise ValueError("a volume is a .npy, a TIFF of several pages, or a Zarr store")
    is_file = source.path and os.path.isfile(source.path)
    with arrays.explained():
        return np.load(source.path, mmap_mode="r") if is_file else np.load(source.stream)  # type: ignore[arg-type]


@contextmanager
def open_scan(file: loading.File) -> Iterator[Any]:
    """Yield a file's array as a store, and name the file in any error."""
    if isinstance(file, str | os.PathLike) and os.path.isdir(file):
        with loading.named(file):
            yield zarrs.read(os.fspath(file)).store
    else:
        with loading.opened(file) as source:
            yield _array(source)


def load_volume(file: loading.File, *, wall: float | None = None) -> Volume:
    """Read a .npy, a TIFF of several pages or a Zarr store, a few layers at a time.

    0 is wall, unless `wall` names another number.
    """
    with open_scan(file) as store:
        volume = Volume(store, wall=wall_number(wall))
        if wall is None and not volume.has_walls:
            raise ValueError(
                "no voxel is 0, so it has no walls; if it is a scan in shades of grey, threshold "
                "it first, and otherwise name the wall with --wall"
            )
        return volume
