"""`Maze`: a grid packed once, to be searched many times."""

import io
import numbers
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastmaze import grids, memory
from fastmaze.ends import Cell, as_cell, locate
from fastmaze.kernels.layout import Words


class Maze:
    """An immutable grid of one bit a cell, with an optional start and goal.

    Cells equal to `wall`, which may be NaN, are wall, and all others are road.

    >>> maze = Maze([[0, 1], [0, 0]], (0, 0), (1, 1), wall=1)
    >>> np.asarray(maze).tolist()
    [[True, False], [True, True]]
    """

    __slots__ = ("__weakref__", "_derived", "_goal", "_plane", "_shape", "_start")

    def __init__(self, grid: Any, start: Any = None, goal: Any = None, *, wall: float = 0) -> None:
        if type(wall) is not int and not isinstance(wall, numbers.Real | np.bool_):
            raise TypeError(f"wall must be one number, not {wall!r}")
        if isinstance(grid, Maze):
            start = grid.start if start is None else start
            goal = grid.goal if goal is None else goal
        if isinstance(grid, Maze) and wall == 0:
            self._adopt(grid._plane, grid.shape, start, goal)
        else:
            array = grids.as_numbers(grid)
            grids.check_shape(array.shape)
            self._adopt(grids.pack(array, wall), (array.shape[0], array.shape[1]), start, goal)

    def _adopt(self, plane: Words, shape: grids.Shape, start: Any, goal: Any) -> None:
        self._plane, self._shape = plane, shape
        self._derived: dict[str, Any] = {}  # planes that searches work out once and keep
        self._start, self._goal = self._end(start, "start"), self._end(goal, "goal")

    def _end(self, cell: Any, name: str) -> Cell | None:
        if cell is None:
            return None
        cell = as_cell(cell, name)
        locate(self._plane, self._shape, cell, name)
        return cell

    @classmethod
    def _from_plane(
        cls, plane: Words, shape: grids.Shape, start: Any = None, goal: Any = None
    ) -> "Maze":
        """Take over a filled `grids.new_plane(shape)` whose padding is still all wall."""
        maze = cls.__new__(cls)
        maze._adopt(plane, shape, start, goal)
        return maze

    @property
    def shape(self) -> grids.Shape:
        return self._shape

    @property
    def start(self) -> Cell | None:
        return self._start

    @property
    def goal(self) -> Cell | None:
        return self._goal

    def _rows(self, band: slice) -> NDArray[np.bool_]:
        """Unpack some rows, true on road."""
        packed = grids.plane_rows(self._plane, self._shape)[band]
        return np.unpackbits(packed, axis=1, count=self._shape[1], bitorder="little").view(np.bool_)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Maze holds one bit a cell, so an array of it is always a copy")
        memory.require(self._shape[0] * self._shape[1], "the maze as an array")
        return np.asarray(self._rows(slice(None)), dtype)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Maze):
            return NotImplemented
        same_ends = (self.shape, self.start, self.goal) == (other.shape, other.start, other.goal)
        return same_ends and np.array_equal(self._plane, other._plane)

    def __hash__(self) -> int:
        return hash((self.shape, self.start, self.goal))

    def __reduce__(self) -> tuple[Any, ...]:
        rows = grids.plane_rows(self._plane, self._shape)[:, : (self._shape[1] + 7) // 8]
        return _unpickle, (rows, self.shape, self.start, self.goal)

    def __repr__(self) -> str:
        return f"Maze(shape={self.shape}, start={self.start}, goal={self.goal})"

    def _repr_png_(self) -> bytes:
        import fastmaze

        picture = io.BytesIO()
        fastmaze.render(self).save(picture, "PNG")
        return picture.getvalue()


def _unpickle(rows: NDArray[np.uint8], shape: grids.Shape, start: Any, goal: Any) -> Maze:
    """Pickles name this function and hold plain packed rows, so they outlive any layout."""
    plane = grids.new_plane(shape)
    grids.plane_rows(plane, shape)[:, : rows.shape[1]] = rows
    return Maze._from_plane(plane, shape, start, goal)


def as_maze(maze: Any) -> Maze:
    return maze if isinstance(maze, Maze) else Maze(maze)
