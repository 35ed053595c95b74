"""Look up what each character of a grid stands for."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fastmaze.files.reading import MAX_CELLS, check_limit
from fastmaze.grid.plane import bands, check_shape
from fastmaze.runtime import memory

WALL, FLOOR, MARK, UNKNOWN, MINOR = range(5)  # a minor wall is not of the usual character


@lru_cache(maxsize=8)
def legend(
    others: int, walls: str = "", floors: str = "", marks: str = "", minors: str = ""
) -> NDArray[np.uint8]:
    """Return the kind of every code point."""
    table = np.full(0x110000, others, np.uint8)
    for kind, characters in {MARK: marks, FLOOR: floors, WALL: walls, MINOR: minors}.items():
        table[list(map(ord, characters))] = kind
    return table


def classify(rows: list[str], width: int, table: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return the kind of each cell, padding short rows with spaces."""
    shape = len(rows), width
    check_shape(shape)
    check_limit(len(rows) * width, MAX_CELLS, "cells")
    kinds = memory.allocate(shape, np.uint8, "the text")
    for band in bands(shape):
        text = "".join([row.ljust(width) for row in rows[band]])
        encoding, dtype = ("ascii", "u1") if text.isascii() else ("utf-32-le", "<u4")
        codes = np.frombuffer(text.encode(encoding), dtype)
        table.take(codes, out=kinds[band].reshape(-1), mode="clip")
    return kinds


def cells_of(kinds: NDArray[np.uint8], kind: int, most: int) -> list[tuple[int, int]]:
    """Return the first few cells of a kind other than wall and floor."""
    cells: list[tuple[int, int]] = []
    for band in bands((kinds.shape[0], kinds.shape[1])):
        if len(cells) < most and kinds[band].max() >= kind:
            for index in np.flatnonzero(kinds[band] == kind)[:most].tolist():
                cells.append(divmod(band.start * kinds.shape[1] + index, kinds.shape[1]))
    return cells[:most]
