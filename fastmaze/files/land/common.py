"""What the readers of rasters share."""

from importlib import import_module
from typing import Any, NamedTuple

from fastmaze.grid.frame import Frame


class Raster(NamedTuple):
    store: Any
    nodata: Any = None
    frame: Frame | None = None


def extra(module: str) -> Any:
    """Import a library of the `geo` extra."""
    try:
        return import_module(module)
    except ImportError:
        raise ValueError(
            f"this needs {module.partition('.')[0]}: install it with pip install 'fastmaze[geo]'"
        ) from None
