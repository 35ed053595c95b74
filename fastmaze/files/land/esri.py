"""Esri grids. rasterio reads the header, but would take a word or a missing cell for 0."""

import numpy as np

from fastmaze.files.land import tiffs
from fastmaze.files.land.common import Raster
from fastmaze.runtime import memory

KEYS = ("ncols", "nrows", "xll", "yll", "cellsize", "dx", "dy", "nodata")


def read(path: str, lines: list[str]) -> Raster:
    """A row may run over several lines."""
    shape, frame = tiffs.place_of(path, "AAIGrid")
    values, count, nodata = memory.allocate(shape[0] * shape[1], np.float64, "the raster"), 0, None
    for number, line in enumerate(lines, 1):
        words = line.replace(",", ".").split()
        if not count and words and words[0].lower().startswith(KEYS):
            nodata = words[-1] if words[0].lower().startswith("nodata") else nodata
            continue
        try:
            row = np.array(["nan" if word == nodata else word for word in words], np.float64)
        except ValueError as error:
            raise ValueError(
                f"line {number} has a cell that is not its NODATA_value: {error}"
            ) from None
        values[count : count + len(row)] = row[: max(0, values.size - count)]
        count += len(row)
    if count != values.size:
        raise ValueError(
            f"its header promises {shape[0]} rows of {shape[1]}, but {count:,} cells follow"
        )
    values.setflags(write=False)
    is_number = nodata and nodata.lstrip("+-.")[:1].isdigit()
    return Raster(values.reshape(shape), float(nodata) if nodata and is_number else None, frame)
