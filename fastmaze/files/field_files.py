"""Save a field of distances while it is made, so that it need not fit in memory."""

import math
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fastmaze.files import saving, suffixes
from fastmaze.files.atomic import drafted, replacing
from fastmaze.files.land import tiffs, zarrs
from fastmaze.grid import packing
from fastmaze.grid.terrain import Terrain
from fastmaze.runtime import memory
from fastmaze.search.floods import never_in

_RASTERS = {".npy", ".zarr", *suffixes.TIFF}


def check_name(file: str, is_volume: bool) -> None:
    known = _RASTERS - suffixes.TIFF if is_volume else _RASTERS | suffixes.PICTURES
    if (suffix := suffixes.of(file)) not in known:
        raise ValueError(
            f"cannot write distances to {file}: end its name with one of {' '.join(sorted(known))}"
        )
    if suffix == ".zarr" and os.path.isdir(file) and os.listdir(file) and not zarrs.is_array(file):
        raise ValueError(
            f"{file} is a folder of other files or arrays, which would be lost; change -o"
        )


@contextmanager
def _store(draft: Path, suffix: str, ground: Any, dtype: np.dtype[Any]) -> Iterator[Any]:
    size, free = (
        math.prod(ground.shape) * dtype.itemsize,
        shutil.disk_usage(draft.parent).free,
    )
    if size > free and suffix != ".zarr":  # a memory map would crash, and GDAL only warn
        raise OSError(
            f"the field takes {memory.megabytes(size)}, and the disk has {memory.megabytes(free)}"
        )
    if suffix == ".npy":
        yield np.lib.format.open_memmap(draft, "w+", dtype, ground.shape)
    elif suffix == ".zarr":
        yield zarrs.created(draft, ground.shape, dtype, never_in(dtype), ground.frame)
    else:
        with tiffs.created(draft, ground.shape, dtype, never_in(dtype), ground.frame) as store:
            yield store


def save_field(file: str, ground: Any, dtype: np.dtype[Any], fill: Callable[..., Any]) -> None:
    """`file` has passed `check_name`, and `fill` is `distances` with all but `out` given."""
    if (suffix := suffixes.of(file)) not in _RASTERS:
        from fastmaze.files.drawing.rendering import render

        picture = render(ground, distances=fill())
        with replacing(file) as stream:
            saving.write_picture(stream, suffix, picture)
        return
    with (
        drafted(file, is_folder=suffix == ".zarr") as draft,
        _store(draft, suffix, ground, dtype) as out,
    ):
        if isinstance(ground, Terrain) or isinstance(out, np.ndarray):
            fill(out=out)
        else:
            field = fill()
            for band in packing.store_bands(out):
                out[band, :] = field[band]
    if suffix in suffixes.TIFF:
        tiffs.drop_sidecars(file)
