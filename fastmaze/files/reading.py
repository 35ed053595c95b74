"""What every reader returns, and the steps that readers share."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import IO, Any

from numpy.typing import NDArray

from fastmaze import grids
from fastmaze.ends import Cell
from fastmaze.kernels.pack import pack_rows
from fastmaze.maze import Maze

Stream = IO[bytes]
Wall = float | str | None  # a number for number grids, characters for drawings

MAX_CELLS = 1 << 30  # of a picture or drawing, which is held whole while it is read
START_LETTERS, GOAL_LETTERS = "SAPsap", "EGFBegfb"
LETTERS = START_LETTERS + GOAL_LETTERS


@dataclass
class Reading:
    """A file's grid, and what the file says about its ends."""

    maze: Maze
    starts: list[Cell] = field(default_factory=list)
    goals: list[Cell] = field(default_factory=list)
    numeric: bool = False  # `wall` chose which cells are wall
    drawn: bool = False  # blank space may surround the maze
    is_map: bool = False  # gaps in the border are not a way in and a way out
    stamped: bool = False  # `save` wrote it, so nothing needs working out


def bytes_left(stream: Stream) -> int:
    here = stream.tell()
    end = stream.seek(0, os.SEEK_END)
    stream.seek(here)
    return end - here


def check_limit(count: int, limit: int, what: str, cure: str = "use .pbm or .npy") -> None:
    if count > limit:
        raise ValueError(f"it has more than the limit of {limit:,} {what}; {cure}")


def check_complete(promised: int, held: int) -> None:
    if promised > held:
        raise ValueError(
            f"it is truncated: its header promises {promised:,} bytes of cells, and {held:,} follow"
        )


def check_one_maze(numbers: list[int], walls_in: Callable[[int], list[bool]]) -> None:
    """Refuse an empty line between two outer walls. `numbers` are the lines of the rows."""
    gaps = [row for row in range(1, len(numbers)) if numbers[row] > numbers[row - 1] + 1]
    if 2 * len(gaps) >= len(numbers) - 1:
        return  # double spacing
    for row in gaps:
        sides = [(walls.count(False), len(walls)) for walls in map(walls_in, (row - 1, row))]
        closed = all(road <= max(2, width // 4) and 2 * road < width for road, width in sides)
        if closed and 1 < row < len(numbers) - 1:
            raise ValueError(
                f"a second maze seems to start at line {numbers[row]}; keep one maze a file, or "
                "if it is all one, delete the empty line above"
            )


def wall_number(wall: Wall) -> float:
    if isinstance(wall, str):
        raise ValueError(f"it is a grid of numbers, so --wall must be a number, not {wall!r}")
    return 0 if wall is None else wall


def from_bands(
    shape: grids.Shape, bands: Iterable[NDArray[Any]], wall: float = 0, *, sideways: bool = False
) -> Maze:
    """Pack consecutive bands of rows, or of columns if `sideways`, holding one at a time."""
    grids.check_shape(shape)
    height, width = stored = shape[::-1] if sideways else shape
    plane, top = grids.new_plane(stored), 0
    for band in bands:
        if band.shape[1] != width or top + len(band) > height:
            raise ValueError(f"its cells do not fit its shape, {shape}")
        try:
            pack_rows(grids.road_bytes(band, wall), height, width, top, plane)
        except grids.BadCellError as error:
            cell = (top + error.index[0], error.index[1])
            raise ValueError(
                f"cell {cell[::-1] if sideways else cell} is {error.value:g}, which could be wall "
                f"or road; if it marks walls, pass --wall {error.value:g}"
            ) from None
        top += len(band)
    return Maze._from_plane(grids.transposed(plane, stored) if sideways else plane, shape)
