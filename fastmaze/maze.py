"""`Maze`: a grid packed once, to be searched many times."""

import io
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fastmaze.grid import packing, reshaping
from fastmaze.grid.ends import Cell, CellLike, CellsLike, HasArray, as_cell, locate
from fastmaze.grid.frame import Frame
from fastmaze.grid.plane import Plane, Shape
from fastmaze.runtime import memory

MazeLike = HasArray | Sequence[Sequence[float] | HasArray]  # a `Maze` has an array


class Maze:
    """An immutable grid of one bit a cell, with an optional start and goal.

    Cells equal to `wall`, which may be NaN, are wall, and all others are road.

    >>> maze = Maze([[0, 1], [0, 0]], (0, 0), (1, 1), wall=1)
    >>> np.asarray(maze).tolist()
    [[True, False], [True, True]]
    """

    __slots__ = ("__weakref__", "_frame", "_goal", "_start", "plane")

    def __init__(
        self,
        grid: MazeLike | Plane,
        start: CellLike | None = None,
        goal: CellLike | None = None,
        *,
        wall: float = 0,
        frame: Frame | None = None,
    ) -> None:
        packing.check_wall(wall)
        if isinstance(grid, Maze):
            start = grid.start if start is None else start
            goal = grid.goal if goal is None else goal
            frame = frame or grid.frame
            grid = grid if wall else grid.plane
        self.plane: Plane = grid if isinstance(grid, Plane) else packing.pack(grid, wall)
        if frame is not None and frame.shape != self.shape:
            raise ValueError(f"the frame is for a grid of shape {frame.shape}, not {self.shape}")
        self._frame = frame
        self._start = None if start is None else self._end(start, "start")
        self._goal = None if goal is None else self._end(goal, "goal")

    def _end(self, cell: CellLike, name: str) -> Cell:
        cell = as_cell(cell, name)
        locate(self.plane, cell, name)
        return cell

    @property
    def shape(self) -> Shape:
        return self.plane.shape

    @property
    def start(self) -> Cell | None:
        return self._start

    @property
    def goal(self) -> Cell | None:
        return self._goal

    @property
    def frame(self) -> Frame | None:
        """Where its cells lie in the world, if it is a map."""
        return self._frame

    def _changed_to(self, plane: Plane) -> Maze:
        """An end that has become wall is dropped."""
        ends = (end if end and plane.is_road(end) else None for end in (self.start, self.goal))
        if "fences" in self.plane.derived:
            plane.derived["fences"] = self.plane.derived["fences"]
        return Maze(plane, *ends, frame=self.frame)

    def with_cells(self, cells: CellsLike, road: bool | ArrayLike) -> Maze:
        """Return a new maze with some cells opened or walled. `road` may have a flag for each.

        >>> np.asarray(Maze([[1, 0, 1]]).with_cells([(0, 1)], True)).tolist()
        [[True, True, True]]
        """
        return self._changed_to(reshaping.with_cells(self.plane, cells, road))

    def with_clearance(self, radius: float) -> Maze:
        """Return a new maze of the cells that are more than `radius` from every wall.

        That is measured in cells, from centre to centre. Outside the grid is wall.

        >>> np.argwhere(Maze(np.ones((3, 4))).with_clearance(1)).tolist()
        [[1, 1], [1, 2]]
        """
        return self._changed_to(reshaping.with_clearance(self.plane, radius))

    def nearest_road(self, cell: CellLike) -> Cell:
        """Return the road cell that is nearest to `cell` in a straight line.

        >>> Maze([[1, 0, 0, 0, 1]]).nearest_road((0, 3))
        (0, 4)
        """
        return reshaping.nearest_road(self.plane, cell)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Maze holds one bit a cell, so an array of it is always a copy")
        memory.require(self.shape[0] * self.shape[1], "the maze as an array")
        return np.asarray(self.plane.rows(slice(None)), dtype)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Maze):
            return NotImplemented
        same_ends = (self.shape, self.start, self.goal) == (other.shape, other.start, other.goal)
        return same_ends and np.array_equal(self.plane.words, other.plane.words)

    def __hash__(self) -> int:
        return hash((self.shape, self.start, self.goal))

    def __reduce__(self) -> tuple[Any, ...]:
        frame = self.frame and astuple(self.frame)
        return _unpickle, (self.plane.packed_rows, self.shape, self.start, self.goal, frame)

    def __repr__(self) -> str:
        return f"Maze(shape={self.shape}, start={self.start}, goal={self.goal})"

    def _repr_png_(self) -> bytes:
        import fastmaze

        picture = io.BytesIO()
        fastmaze.render(self).save(picture, "PNG")
        return picture.getvalue()


def _unpickle(
    rows: NDArray[np.uint8], shape: Shape, start: Cell, goal: Cell, frame: Any = None
) -> Maze:
    """Pickles name this function and hold plain packed rows, so they outlive any layout."""
    plane = Plane(shape)
    plane.packed_rows[:] = rows
    return Maze(plane, start, goal, frame=frame and Frame(*frame))


def as_maze(maze: MazeLike, workers: int | None = 1) -> Maze:
    return maze if isinstance(maze, Maze) else Maze(packing.pack(maze, 0, workers))


def locate_ends(maze: Maze, start: CellLike | None, goal: CellLike | None) -> tuple[int, int]:
    """Return the positions of the ends, taking omitted ones from the maze."""
    return (
        locate(maze.plane, maze.start if start is None else start, "start"),
        locate(maze.plane, maze.goal if goal is None else goal, "goal"),
    )
