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
_ACROSS = "x", "lon", "longitude", "easting"


def _is_zarr(path: str | os.PathLike[str]) -> bool:
    return any(Path(path, name).is_file() for name in ("zarr.json", ".zarray", ".zgroup"))


def is_array(path: str) -> bool:
    zarr = extra("zarr")
    return _is_zarr(path) and isinstance(zarr.open(Path(path), mode="r"), zarr.Array)


def _stated_crs(attributes: Any) -> str | None:
    """GeoZarr, CF and GDAL each have their own names for it."""
    attributes = {**attributes, **attributes.get("_CRS", {})}
    stated = (attributes.get(name) for name in (_WKT, "proj:code", "crs_wkt", "wkt", "crs"))
    return next((crs for crs in stated if crs and isinstance(crs, str)), None)


def _stated_frame(shape: Any, attributes: Any) -> Frame | None:
    if _TRANSFORM not in attributes:
        return None
    a, b, c, d, e, f = map(float, attributes[_TRANSFORM][:6])
    if attributes.get("spatial:registration") == "node":
        c, f = c - (a + b) / 2, f - (d + e) / 2
    return Frame(shape, (a, b, c, d, e, f), _stated_crs(attributes))


def _axis(centres: Any) -> tuple[float, float]:
    """Return the step along a coordinate, and where its first cell begins."""
    values = centres.to_numpy().astype(np.float64)
    step = (values[-1] - values[0]) / max(1, len(values) - 1)
    if not np.allclose(np.diff(values), step, rtol=0.01, atol=0) or not step:
        raise ValueError(f"its {centres.name} has no one spacing; resample it to a regular grid")
    return float(step), float(values[0] - step / 2)


def _from_group(path: Path, name: str | None) -> Raster:
    group = extra("xarray").open_zarr(path, chunks=None, consolidated=False, decode_coords="all")
    names = [name] if name else [name for name, grid in group.data_vars.items() if grid.ndim > 1]
    if len(names) != 1:
        raise ValueError(
            f"it holds the arrays {names}; name the one to read, as in {path.name}/NAME"
        )
    grid = group[names[0]]
    grid = grid.squeeze([axis for axis in grid.dims[:-2] if grid.sizes[axis] == 1])
    if grid.ndim == 2 and str(grid.dims[0]).lower() in _ACROSS:
        grid = grid.T
    attributes = {
        k: v for part in (group, *group.variables.values(), grid) for k, v in part.attrs.items()
    }
    frame = _stated_frame(grid.shape, attributes)
    if not frame and grid.ndim == 2 and all(axis in grid.coords for axis in grid.dims):
        (e, f), (a, c) = (_axis(grid[axis]) for axis in grid.dims)
        in_degrees = str(grid.dims[0]).lower().startswith("lat")
        crs = _stated_crs(attributes) or ("EPSG:4326" if in_degrees else None)
        frame = Frame(grid.shape, (a, 0.0, c, 0.0, e, f), crs)
    return Raster(grid.variable, grid.attrs.get("nodata"), frame)


def _read(file: str) -> Raster:
    zarr, path = extra("zarr"), Path(os.path.abspath(file))
    if not _is_zarr(path):
        raise ValueError("it is a folder, and not a Zarr store")
    if isinstance(array := zarr.open(path, mode="r"), zarr.Group):
        return _from_group(path, None)
    has_axes = "_ARRAY_DIMENSIONS" in array.attrs or getattr(
        array.metadata, "dimension_names", None
    )
    if has_axes and _is_zarr(path.parent):  # its coordinates lie beside it
        return _from_group(path.parent, path.name)
    attributes = dict(array.attrs)
    stated = [attributes.get(name) for name in ("nodata", "_FillValue", "missing_value")]
    stated.append(array.fill_value if array.fill_value and array.fill_value < 0 else None)
    nodata = next((value for value in stated if isinstance(value, int | float | np.number)), None)
    return Raster(array, nodata, _stated_frame(array.shape, attributes))


def read(file: str) -> Raster:
    try:
        return _read(file)
    except (TypeError, LookupError, AttributeError, RuntimeError, ArithmeticError) as error:
        raise ValueError(f"it is a damaged Zarr store ({type(error).__name__}: {error})") from None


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
