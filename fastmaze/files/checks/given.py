"""The ends and the radius that a user gives for a file, as cells and in the map's own units."""

from typing import Any

import numpy as np

from fastmaze.files.reading import Reading
from fastmaze.grid.ends import Cell, EndOnWallError, as_cell, cell_inside
from fastmaze.grid.frame import DIGITS, Frame
from fastmaze.grid.reshaping import checked_radius
from fastmaze.maze import Maze


def frame_of(ground: Any) -> Frame:
    if not ground.frame:
        raise ValueError(
            "it has no frame, so points in metres have no place in it: give cells instead, or use "
            "a ROS map with a resolution and an origin, or a GeoTIFF with fastmaze[geo] installed"
        )
    return ground.frame


def _listed(given: Any) -> list[Any]:
    """Tell one pair, or a word, from a list of them."""
    if given is None:
        return []
    is_list = isinstance(given, list | tuple | np.ndarray)
    is_many = is_list and all(isinstance(item, str | list | tuple | np.ndarray) for item in given)
    return list(given) if is_many else [given]


def _point(point: Any) -> tuple[float, float]:
    try:
        x, y = map(float, point)
    except TypeError, ValueError:
        raise TypeError(f"a point must be two numbers, (x, y), not {point!r}") from None
    return x, y


def ends(ground: Any, cells: Any, points: Any) -> list[Any]:
    _check_axes(ground, _listed(cells))
    return _listed(cells) + [frame_of(ground).cell(*_point(point)) for point in _listed(points)]


def _check_axes(ground: Any, cells: list[Any]) -> None:
    for cell in cells:
        if isinstance(cell, tuple) and {len(cell), len(ground.shape)} == {2, 3}:
            wanted = (
                "ROW,COL; for three dimensions, pass --volume"
                if len(cell) == 3
                else "LAYER,ROW,COL"
            )
            raise ValueError(f"{cell} is not a cell of it: give {wanted}")


def resolved(ground: Any, end: Any) -> Any:
    """Turn `first` and `last` into cells."""
    if not (isinstance(end, str) and end in ("first", "last")):
        return end
    return (ground.plane if isinstance(ground, Maze) else ground).outermost_road(end)


def cleared(maze: Maze, radius: Any) -> Maze:
    if radius is None:
        return maze
    size = maze.frame.resolution if maze.frame else 1
    if isinstance(size, tuple):
        raise ValueError(
            f"its cells are {size[0]:g} by {size[1]:g}, and a radius needs square ones"
        )
    fits = maze.with_clearance(round(checked_radius(radius) / size, DIGITS))
    if not fits.plane.words.any():
        raise ValueError(
            f"no cell has that clearance: none is more than {radius:g} from every wall"
        )
    return fits


def _place(maze: Maze, cell: Cell) -> str:
    return f"{cell}" + (" at {:.10g},{:.10g}".format(*maze.frame.xy(cell)) if maze.frame else "")


def _is_free(maze: Maze, end: Any, name: str) -> bool:
    """An end that is left to the file, or to a word, will be."""
    return isinstance(end, str | None) or maze.plane.is_road(cell_inside(end, maze.shape, name))


def check_free(reading: Reading, fits: Maze, cell: Any, name: str) -> None:
    """Refuse an end on a map's walls, or one that the radius rules out, and name a better."""
    if _is_free(fits, cell, name):
        return
    cell = as_cell(cell, name)
    if reading.maze.plane.is_road(cell):
        fault = "is within the radius of a wall or of the edge"
    elif reading.unknown is None:
        return  # the file's own checks say more
    elif reading.unknown().plane.is_road(cell):
        fault = "is on an unknown cell, which counts as a wall"
    else:
        fault = "is on a wall"
    if fits.plane.words.any():
        which = "free cell" if fits is reading.maze else "free cell with that clearance"
        cure = f"the nearest {which} is {_place(fits, fits.nearest_road(cell))}"
    else:
        cure = "no cell is free"
    raise EndOnWallError(f"{name} {_place(fits, cell)} {fault}; {cure}")


def usable(reading: Reading, fits: Maze, start: Any, goals: list[Any]) -> list[Any]:
    """Check the start, and pass over the goals that are not free, unless that is all of them."""
    check_free(reading, fits, start, "start")
    if free := [goal for goal in goals if _is_free(fits, goal, "goal")]:
        return free
    for goal in goals:
        check_free(reading, fits, goal, "goal")
    return goals
