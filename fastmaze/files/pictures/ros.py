"""ROS map_server maps: a YAML file that names a picture. Only free cells are road."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from fastmaze.files.pictures.decoding import decode
from fastmaze.files.reading import Reading, check_limit
from fastmaze.files.suffixes import check_regular
from fastmaze.grid.frame import Frame
from fastmaze.maze import Maze

MAX_BYTES = 1 << 16


def _settings(path: Path) -> dict[str, Any]:
    check_regular(path)
    check_limit(path.stat().st_size, MAX_BYTES, "bytes of YAML", "it is not a ROS map")
    try:
        settings = yaml.safe_load(path.read_bytes())
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"it is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("image"), str):
        raise ValueError("it is not a ROS map: it has no 'image' key that names a picture")
    return settings


def image_of(path: Path) -> Path:
    return path.parent / _settings(path)["image"]


def _number(settings: dict[str, Any], key: str, default: float | None = None) -> float:
    value: Any = settings.get(key, default)
    try:
        if 0 <= float(value) <= 1:
            return float(value)
    except TypeError, ValueError, OverflowError:
        pass
    found = "missing" if value is None else repr(value) if np.isscalar(value) else "not a number"
    raise ValueError(f"its '{key}' must be a number from 0 to 1, but is {found}")


def _frame(settings: dict[str, Any], shape: Any) -> Frame | None:
    """The origin is the bottom left corner of the picture, and the angle that it is turned by."""
    try:
        size, (x, y, turn) = float(settings["resolution"]), map(float, settings["origin"])
    except KeyError, TypeError, ValueError, OverflowError:
        return None
    if not (size > 0 and math.isfinite(size + x + y + turn)):
        return None
    cos, sin = size * math.cos(turn), size * math.sin(turn)
    transform = cos, sin, x - sin * shape[0], sin, -cos, y + cos * shape[0]
    return Frame(shape, transform, counts_up=True)


def read(path: Path) -> Reading:
    settings = _settings(path)
    mode = settings.get("mode", "trinary")
    if not isinstance(mode, str) or mode.lower() not in ("trinary", "scale", "raw"):
        raise ValueError("its 'mode' must be trinary, scale or raw")
    picture = image_of(path)
    try:
        check_regular(picture)
        with picture.open("rb") as stream:
            image = decode(stream)
    except (OSError, ValueError) as error:
        raise ValueError(f"its image {picture}: {getattr(error, 'strerror', error)}") from None

    # As nav2 does: eight bits of luma, in float32, with no turn by EXIF.
    deep = image.mode[0] == "I"
    shades = (np.asarray(image, np.uint32) + 128) // 257 if deep else np.asarray(image.convert("L"))
    frame = _frame(settings, shades.shape)
    if mode.lower() == "raw":
        return Reading(
            Maze(shades == 0, frame=frame), is_map=True, unknown=lambda: Maze(shades > 100)
        )
    lightness = np.arange(256, dtype=np.float32) / np.float32(255)
    occupancy = lightness if _number(settings, "negate", 0) else 1 - lightness
    road = (occupancy <= np.float32(_number(settings, "free_thresh"))).take(shades, mode="clip")
    is_clear: Any = False
    if image.has_transparency_data:
        is_clear = np.asarray(image.convert("RGBA").getchannel("A")) < 255
        road &= ~is_clear

    def unknown() -> Maze:
        is_unsure = occupancy < np.float32(_number(settings, "occupied_thresh", 0.65))
        return Maze(is_unsure.take(shades, mode="clip") & (mode.lower() == "trinary") | is_clear)

    return Reading(Maze(road, frame=frame), is_map=True, unknown=unknown)
