"""Lengths on the ground, and routes as GeoJSON."""

import json
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.files.land.common import extra
from fastmaze.files.reading import Stream
from fastmaze.grid.frame import Frame
from fastmaze.route import Route

_POLE_METRES = 1e-6  # the width of a cell whose centre is on a pole


def _crs_of(frame: Frame) -> Any:
    if not frame.crs:
        return None
    pyproj = extra("pyproj")
    try:
        return pyproj.CRS(frame.crs)
    except pyproj.exceptions.CRSError:
        raise ValueError(f"its CRS is not one that PROJ can read: {frame.crs[:60]!r}") from None


def spacing_of(frame: Frame) -> Any:
    """Return a cell's size down and across: in metres for each row, if the frame is in degrees."""
    a, b, _, d, e, _ = frame.transform
    if not math.isclose(abs(a * e - b * d), math.prod(frame.spacing)):
        raise ValueError("its cells are skewed, not rectangles; warp it to a north-up grid")
    crs = _crs_of(frame)
    if not crs or not crs.is_geographic:
        return frame.spacing
    radians = crs.axis_info[0].unit_conversion_factor
    latitudes = frame.xy(np.c_[: frame.shape[0], : frame.shape[0]])[:, 1] * radians
    if b or d or np.abs(latitudes).max() > math.pi / 2 + 1e-9:
        raise ValueError("it is in degrees, but its rows are not lines of latitude; check its CRS")
    major, minor = crs.ellipsoid.semi_major_metre, crs.ellipsoid.semi_minor_metre
    reach = np.hypot(major * np.cos(latitudes), minor * np.sin(latitudes))
    meridians, parallels = (major * minor) ** 2 / reach**3, major**2 * np.cos(latitudes) / reach
    return (np.column_stack([meridians * abs(e), parallels * abs(a)]) * radians).clip(_POLE_METRES)


def _on_the_globe(frame: Frame, points: NDArray[np.float64]) -> NDArray[np.float64]:
    """GeoJSON is in longitude and latitude. A map with no CRS keeps its own units."""
    if not (crs := _crs_of(frame)) or not crs.geodetic_crs:
        return points
    to_globe = extra("pyproj").Transformer.from_crs(crs, "OGC:CRS84", always_xy=True)
    longitudes, latitudes = to_globe.transform(*points.T, errcheck=True)
    return np.column_stack([longitudes - 360 * np.round(longitudes[0] / 360), latitudes])


def write_geojson(stream: Stream, frame: Frame, route: Route | None) -> None:
    features = []
    if route:
        cells = route.cells if len(route) > 1 else route.cells[[0, 0]]  # a line has two points
        line = {"type": "LineString", "coordinates": _on_the_globe(frame, frame.xy(cells)).tolist()}
        facts = {"cost": route.cost, "steps": len(route) - 1}
        features.append({"type": "Feature", "geometry": line, "properties": facts})
    stream.write(json.dumps({"type": "FeatureCollection", "features": features}).encode() + b"\n")
