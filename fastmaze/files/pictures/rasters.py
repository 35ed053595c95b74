"""Pictures that hold measurements. Their cells are numbers, as an array's are."""

import numpy as np
from PIL import Image

from fastmaze.files.reading import Hints, Reading, from_bands, wall_number
from fastmaze.runtime import memory

_NODATA = 42113
_GEO_TAGS = {33550, 33922, 34264, 34735, _NODATA}  # scale, tie points, transform, GeoTIFF's keys
_SAMPLE_FORMAT, _SIGNED = 339, 2


def is_data(image: Image.Image) -> bool:
    tags = getattr(image, "tag_v2", {})
    is_deep = image.mode == "F" or (image.mode == "I" and image.format == "TIFF")
    return is_deep or _SIGNED in tags.get(_SAMPLE_FORMAT, ()) or not _GEO_TAGS.isdisjoint(tags)


def read(image: Image.Image, hints: Hints) -> Reading:
    if len(image.getbands()) > 1:
        raise ValueError(
            "it is a georeferenced TIFF of several bands; save the band with the walls alone"
        )
    memory.require(8 * image.width * image.height, "the raster")
    values = np.asarray(image)
    if hints.wall is None:
        nodata = str(getattr(image, "tag_v2", {}).get(_NODATA, "0")).strip()
        if nodata != "0" or values.all():
            raise ValueError(
                "it is a raster of data, not a picture, so it is not split into dark and light; "
                f"name the value that is wall, as in --wall {nodata}, or if it holds costs, "
                "pass --terrain"
            )
    maze = from_bands((image.height, image.width), [values], wall_number(hints.wall))
    return Reading(
        maze, hints=hints, is_placed=not _GEO_TAGS.isdisjoint(getattr(image, "tag_v2", {}))
    )
