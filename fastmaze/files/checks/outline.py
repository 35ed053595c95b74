"""The outer wall of a maze, and the openings in it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid.ends import locate_all
from fastmaze.maze import Maze

Flags = NDArray[np.bool_]
Steps = NDArray[np.intp]

LISTED = 5  # openings
_PINHOLE = 5  # times narrower than the way in and the way out


@dataclass
class Outline:
    """A closed walk round the outermost cells."""

    is_open: Flags  # for each step, whether it is a way in
    place: Callable[[Steps], Steps]  # the (row, col) of each of some steps
    contains: Callable[[Any, Any], Any]  # whether rows and columns are on or within the walk
    walled: bool  # whether it is a maze's outer wall, and not just where the obstacles end
    may_be_walled: bool = False  # if not, whether a route round it should be doubted
    clear: Callable[[], Maze] | None = None  # if walls are ragged, gives the road away from them

    @cached_property
    def _runs(self) -> NDArray[np.intp]:
        steps = np.concatenate([self.is_open[-1:], self.is_open])
        changes = np.flatnonzero(steps[1:] != steps[:-1])
        if len(changes) and not self.is_open[changes[0]]:
            changes = np.append(changes[1:], changes[0] + len(self.is_open))
        runs = changes.reshape(-1, 2)
        runs[:, 1] -= runs[:, 0]
        return runs

    @cached_property
    def openings(self) -> NDArray[np.intp]:
        """Return the first step and the length of each way in."""
        lengths = self._runs[:, 1]
        second_widest = np.sort(lengths)[-2] if len(lengths) > 2 else 0
        return self._runs[_PINHOLE * lengths > second_widest]

    @property
    def pinholes(self) -> NDArray[np.intp]:
        """Return the cells of the gaps that are too narrow, beside the others, to be meant."""
        runs = self._runs[~np.isin(self._runs[:, 0], self.openings[:, 0])]
        return self.at(np.array([first + i for first, n in runs for i in range(n)], np.intp))

    def _middle(self, first: int, length: int, clear: Maze | None) -> Steps:
        """The walk can leave a ragged wall before an opening begins, so clear cells speak first."""
        cells = self.at(np.arange(first, first + length))
        if clear and (is_clear := locate_all(clear.plane, cells.copy()) >= 0).any():
            cells = cells[is_clear]
        return cells[(len(cells) - 1) // 2]

    @cached_property
    def middles(self) -> Steps:
        """Of the first few openings."""
        runs, clear = self.openings[:LISTED], self.clear() if self.clear else None
        return np.array([self._middle(first, n, clear) for first, n in runs], int).reshape(-1, 2)

    @property
    def mostly_open(self) -> bool:
        return 2 * int(np.count_nonzero(self.is_open)) > len(self.is_open)

    def at(self, steps: Steps) -> Steps:
        return self.place(steps % (len(self.is_open) or 1))


def _is_walled(sides: list[Flags]) -> bool:
    """Say whether the road cells seen from four sides are few enough for an outer wall."""
    is_closed = all(side.sum() <= 0.4 * len(side) for side in sides)
    return is_closed and sum(int(side.sum()) for side in sides) <= 0.2 * sum(map(len, sides))


def box(maze: Maze, top: int, left: int, bottom: int, right: int) -> Outline:
    """Walk clockwise round a rectangle, whose last row and column are included."""
    rows = maze.plane.packed_rows[top : bottom + 1]
    upper, lower = (maze.plane.rows(slice(r, r + 1))[0, left : right + 1] for r in (top, bottom))
    west, east = ((rows[:, col >> 3] & (1 << (col & 7))) != 0 for col in (left, right))
    across, down = right - left, bottom - top

    def place(steps: Steps) -> Steps:
        turns = [0, across, across + down, 2 * across + down, 2 * (across + down)]
        corners = [top, top, bottom, bottom, top], [left, right, right, left, left]
        return np.array([np.interp(steps, turns, axis) for axis in corners], np.intp).T

    def contains(row: Any, col: Any) -> Any:
        return (top <= row) & (row <= bottom) & (left <= col) & (col <= right)

    is_open = np.concatenate([upper[:-1], east[:-1], lower[:0:-1], west[:0:-1]])
    return Outline(is_open, place, contains, _is_walled([upper, east, lower, west]))


def border(maze: Maze) -> Outline:
    return box(maze, 0, 0, maze.shape[0] - 1, maze.shape[1] - 1)
