"""What every reader returns, and the steps that readers share."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from numpy.typing import NDArray

from fastmaze.grid import packing
from fastmaze.grid.ends import Cell
from fastmaze.grid.plane import Shape, check_shape
from fastmaze.maze import Maze
from fastmaze.route import Route

if TYPE_CHECKING:
    from fastmaze.files.checks.settling import Trial

Stream = IO[bytes]
Wall = float | str | None  # a number for number grids, characters for drawings

MAX_CELLS = 1 << 30  # of a picture or drawing, which is held whole while it is read
START_LETTERS, GOAL_LETTERS = "SAPsap", "EGFBegfb"
LETTERS = START_LETTERS + GOAL_LETTERS


class Hints(NamedTuple):
    """What the user says about a file. None leaves it to the reader."""

    wall: Wall = None
    light_walls: bool | None = None
    open_margin: bool | None = None
    threshold: int | None = None

    def checked(self) -> Hints:
        for name in ("light_walls", "open_margin"):
            if (value := getattr(self, name)) not in (None, False, True):
                raise TypeError(f"{name} must be true, false or None, not {value!r}")
        if self.threshold is not None and self.threshold not in range(1, 256):
            raise ValueError(f"threshold must be a grey from 1 to 255, not {self.threshold!r}")
        return self


class Other(NamedTuple):
    """Another way to read a file."""

    reading: Reading
    doubt: str  # the error, if it has a different answer
    tolerance: float = 0  # the share by which lengths may differ; if negative, any route is a doubt
    repairs: Callable[[Route], bool] | None = None  # whether to trust its route, where we have none


Others = Callable[["Trial"], Iterable[Other]]


def always(route: Route) -> bool:
    return True


@dataclass
class Reading:
    """A file's grid, what the file says about its ends, and how else it could be read."""

    maze: Maze
    starts: list[Cell] = field(default_factory=list)
    goals: list[Cell] = field(default_factory=list)
    hints: Hints = Hints()  # noqa: RUF009
    picture: Any = None  # the image that it was read from
    spots: Sequence[NDArray[Any]] = ()  # the cells of each patch of colour that is no mark
    numeric: bool = False  # `wall` chose which cells are wall
    drawn: bool = False  # blank space may surround the maze
    rough: bool = False  # its walls took judgement, so even `load` checks that they leave a route
    is_map: bool = False  # gaps in the border are not a way in and a way out
    unknown: Callable[[], Maze] | None = None  # of a map: its road is what nobody has seen
    is_placed: bool = False  # it is a GeoTIFF
    stamped: bool = False  # `save` wrote it, so nothing needs working out
    has_paint: bool = False  # colour that is neither wall nor floor
    marks_on_walls: bool = False  # a sign that wall and floor are the other way round
    marks_fit_walls: bool = False  # and one that the walls are as wide as corridors should be
    swap: str = ""  # how to say that they are
    other_ends: str = ""  # why its openings may not be its ends
    unsure: str = ""  # why it cannot be trusted until an answer has been checked
    with_margin: Callable[[], Reading] | None = None  # if blank space round it was dropped
    fallbacks: Others = lambda trial: ()  # see `settling`
    rivals: Others = lambda trial: ()

    def doubting(self, fallbacks: Others, rivals: Others = lambda trial: ()) -> Reading:
        """Return this reading with more others, after those that it has."""
        return replace(
            self,
            fallbacks=lambda trial: chain(self.fallbacks(trial), fallbacks(trial)),
            rivals=lambda trial: chain(self.rivals(trial), rivals(trial)),
        )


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
    shape: Shape, bands: Iterable[NDArray[Any]], wall: float = 0, *, sideways: bool = False
) -> Maze:
    """Pack consecutive bands of rows, or of columns if `sideways`, holding one at a time."""
    check_shape(shape)
    try:
        plane = packing.pack_bands(shape[::-1] if sideways else shape, bands, wall)
    except packing.BadCellError as error:
        raise ValueError(
            f"cell {error.index[:: -1 if sideways else 1]} is {error.value}, which could be wall "
            f"or road; if it marks walls, pass --wall {error.value}"
        ) from None
    return Maze(plane.transposed() if sideways else plane)
