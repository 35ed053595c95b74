"""GeoTIFFs, through rasterio."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.files.land.common import Raster, extra
from fastmaze.grid.frame import Frame
from fastmaze.grid.plane import Shape
from fastmaze.grid.stores import Area

_SIDECARS = ".aux.xml", ".ovr", ".msk"  # GDAL trusts these over the file beside them
_TILE = 512
_CACHE_BYTES = 1 << 26  # GDAL would keep a twentieth of the machine's memory


@contextmanager
def _opened(path: str, driver: str = "GTiff") -> Iterator[Any]:
    """Name the driver, since others would follow links in the file to anywhere."""
    rasterio = extra("rasterio")
    try:
        with rasterio.open(Path(path), driver=driver) as file:
            yield file
    except rasterio.errors.RasterioError as error:
        raise ValueError(f"it is truncated or damaged ({error.__cause__ or error})") from None


def _window(area: Area, shape: Shape) -> tuple[tuple[int, int], ...]:
    return tuple(side.indices(whole)[:2] for side, whole in zip(area, shape, strict=True))


@dataclass(frozen=True)
class _Band:
    """A file that is open only while it is sliced. So it pickles, and threads can share it."""

    path: str
    shape: Shape
    dtype: np.dtype[Any]
    chunks: Shape
    is_masked: bool
    scaling: tuple[float, float]

    def __getitem__(self, area: Area) -> NDArray[Any]:
        with _opened(self.path) as file:
            values = file.read(1, window=_window(area, self.shape), masked=self.is_masked)
        scale, offset = self.scaling
        return values if self.scaling == (1, 0) else values.astype(self.dtype) * scale + offset


def _frame(file: Any) -> Frame | None:
    if file.transform.is_identity or file.transform.is_degenerate:
        return None
    return Frame(
        file.shape, file.transform[:6], file.crs.to_wkt(version="WKT2_2019") if file.crs else None
    )


def place_of(path: str, driver: str) -> tuple[Shape, Frame | None]:
    with _opened(os.path.abspath(path), driver) as file:
        return file.shape, _frame(file)


def frame_of(path: str) -> Frame | None:
    """Return a TIFF's frame, if it has one and rasterio is there to read it."""
    try:
        return place_of(path, "GTiff")[1]
    except ValueError:
        return None


def read(path: str) -> Raster:
    with _opened(path := os.path.abspath(path)) as file:
        bands = [kind.name for kind in file.colorinterp if kind.name != "alpha"]
        if len(bands) != 1 or file.subdatasets:
            raise ValueError("it has several bands or pages; save the one with the costs alone")
        scaling, flags = (
            (file.scales[0], file.offsets[0]),
            {f.name for f in file.mask_flag_enums[0]},
        )
        is_scaled = scaling != (1, 0)
        dtype = np.dtype("f8" if is_scaled else file.dtypes[0].replace("complex_int16", "c8"))
        is_masked = is_scaled or not flags <= {"all_valid", "nodata"}
        band = _Band(path, file.shape, dtype, file.block_shapes[0], is_masked, scaling)
        return Raster(band, None if is_scaled else file.nodata, _frame(file))


class _Written:
    def __init__(self, file: Any) -> None:
        self._file, self.shape, self.dtype = file, file.shape, np.dtype(file.dtypes[0])
        self.chunks = file.block_shapes[0]

    def __getitem__(self, area: Area) -> NDArray[Any]:
        return self._file.read(1, window=_window(area, self.shape))

    def __setitem__(self, area: Area, values: NDArray[Any]) -> None:
        self._file.write(values, 1, window=_window(area, self.shape))


@contextmanager
def created(
    path: Path, shape: Shape, dtype: Any, never: float, frame: Frame | None
) -> Iterator[Any]:
    """Yield a store for a field, in which `never` is nodata. Totals barely compress, so none is."""
    rasterio = extra("rasterio")
    profile = {"height": shape[0], "width": shape[1], "count": 1, "dtype": dtype, "nodata": never}
    if frame:
        profile.update(transform=rasterio.Affine(*frame.transform), crs=frame.crs)
    if min(shape) >= _TILE:
        profile.update(tiled=True, blockxsize=_TILE, blockysize=_TILE)
    try:
        with (
            rasterio.Env(GDAL_CACHEMAX=_CACHE_BYTES),
            rasterio.open(path, "w+", "GTiff", **profile) as file,
        ):
            yield _Written(file)
        # GDAL only logs what goes wrong as it closes a file, so look for the end of every block.
        with rasterio.open(path, driver="GTiff") as file:
            size, places = path.stat().st_size, [place for place, _ in file.block_windows(1)]
            for row, col in places:
                first = int(file.get_tag_item(f"BLOCK_OFFSET_{col}_{row}", "TIFF", 1) or 0)
                if not first or first + file.block_size(1, row, col) > size:
                    raise rasterio.errors.RasterioError("it was cut short")
    except rasterio.errors.RasterioError as error:
        raise OSError(
            f"cannot write the GeoTIFF; is the disk full? ({error.__cause__ or error})"
        ) from None


def drop_sidecars(path: str) -> None:
    for suffix in _SIDECARS:
        Path(path + suffix).unlink(missing_ok=True)


def write_picture(stream: Any, image: Any, frame: Frame) -> None:
    """Write what `render` drew of a map. It scales by a whole number, up or down."""
    rasterio, side, pixels = extra("rasterio"), max(frame.shape), max(image.size)
    cells = side / pixels if pixels >= side else -(-side // pixels)  # along a pixel
    place = rasterio.Affine(*np.multiply(frame.transform, 2 * [cells, cells, 1]))
    profile = {"count": 3, "dtype": "uint8", "transform": place, "crs": frame.crs}
    with rasterio.open(stream, "w", "GTiff", *image.size, compress="deflate", **profile) as file:
        file.write(np.moveaxis(np.asarray(image), 2, 0))
