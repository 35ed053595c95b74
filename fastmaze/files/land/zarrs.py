"""Zarr: a bare array, with the attributes of GeoZarr, or a group as xarray writes one."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from fastmaze.files.land.common import Raster, extra
from fastmaze.grid.frame import Frame
from fastmaze.grid.plane import Shape

_CHUNKS = {2: 1024, 3: 128}  # their side, by the number of axes
_TRANSFORM, _WKT = "spatial:transform", "proj:wkt2"
_UP, _ACROSS = ("y", "lat", "latitude"), ("x", "lon", "longitude")


def is_zarr(path: str | os.PathLike[str]) -> bool:
    return any(Path(path, name).is_file() for name in ("zarr.json", ".zarray", ".zgroup"))


def _stated_frame(shape: Any, attributes: Any) -> Frame | None:
    if _TRANSFORM not in attributes:
        return None
    a, b, c, d, e, f = map(float, attributes[_TRANSFORM][:6])
    if attributes.get("spatial:registration") == "node":
        c, f = c - (a + b) / 2, f - (d + e) / 2
    return Frame(shape, (a, b, c, d, e, f), attributes.get(_WKT) or attributes.get("proj:code"))


def _axis(centres: Any) -> tuple[float, float]:
    """Return the step along a coordinate, and where its first cell begins."""
    values = centres.to_numpy().astype(np.float64)
    step = (values[-1] - values[0]) / (len(values) - 1)
    if not np.allclose(np.diff(values), step, rtol=0.01, atol=0) or not step:
        raise ValueError(f"its {centres.name} is not evenly spaced; resample it to a regular grid")
    return float(step), float(values[0] - step / 2)


def _from_group(path: str) -> Raster:
    group = extra("xarray").open_zarr(path, chunks=None, consolidated=False, decode_coords="all")
    grids = {name: values.squeeze() for name, values in group.data_vars.items() if values.ndim > 1}
    if len(grids) != 1:
        raise ValueError(f"it holds the arrays {list(grids)}; save the one with the costs alone")
    (grid,) = grids.values()
    if grid.ndim == 2 and str(grid.dims[0]).lower() in _ACROSS:
        grid = grid.T
    names = [str(name).lower() for name in grid.dims if name in grid.coords]
    frame = _stated_frame(grid.shape, group.attrs | grid.attrs)
    if not frame and len(names) == grid.ndim == 2 and names[0] in _UP:
        (e, f), (a, c) = (_axis(grid[name]) for name in grid.dims)
        stated = [v.attrs["crs_wkt"] for v in group.variables.values() if "crs_wkt" in v.attrs]
        crs = stated[0] if stated else None if names[0] == "y" else "EPSG:4326"
        frame = Frame(grid.shape, (a, 0.0, c, 0.0, e, f), crs)
    return Raster(grid.variable, grid.attrs.get("nodata"), frame)


def read(path: str) -> Raster:
    zarr, path = extra("zarr"), os.path.abspath(path)
    if not is_zarr(path):
        raise ValueError("it is a folder, and not a Zarr store")
    if isinstance(array := zarr.open(Path(path), mode="r"), zarr.Group):
        return _from_group(path)
    attributes = dict(array.attrs)
    stated = [attributes.get(name) for name in ("nodata", "_FillValue", "missing_value")]
    stated.append(array.fill_value if array.fill_value and array.fill_value < 0 else None)
    nodata = next((value for value in stated if isinstance(value, int | float | np.number)), None)
    return Raster(array, nodata, _stated_frame(array.shape, attributes))


def created(path: Path, shape: Shape, dtype: Any, never: float, frame: Frame | None) -> Any:
    """Return an array for a field. Totals barely compress, so none is."""
    place = {_TRANSFORM: list(frame.transform), "spatial:dimensions": ["y", "x"]} if frame else {}
    return extra(
        "zarr"
    ).create_array(
        path,
        shape=shape,
        dtype=dtype,
        chunks=tuple(min(side, _CHUNKS[len(shape)]) for side in shape),
        fill_value=never,
        compressors=None,
        config={"write_empty_chunks": True},  # looking for one takes longer than writing it
        dimension_names=("z", "y", "x")[-len(shape) :],
        attributes=place | ({_WKT: frame.crs} if frame and frame.crs else {}),
    )
