"""Keep routes from walking round the outside of a maze that has a margin.

The margin stays road, so that an end may lie in it. A fence, one cell thick, runs from each
stretch of the outer wall to the edge, and so each part of the margin leads to one opening.
"""

import numpy as np
from numpy.typing import NDArray

from fastmaze.files.checks.outline import Outline, border, box
from fastmaze.files.corridors import corridor_width, sampled_rows
from fastmaze.maze import Maze

_LEAST_ROAD = 0.1  # of the area within a rectangular wall; with less, it is a solid obstacle
_ROUGH = 4  # pixels across a corridor, from which a gap in a wall may be only a dent
_CLEAR = 0.9  # of the way round inside a frame, which may have ticks
_MOST_OPENINGS = 64  # with more, the walls run off the edge, as in a map or a cropped maze


def _wall_bounds(maze: Maze) -> tuple[int, int, int, int] | None:
    """Return the first row and column, then the last, that hold a wall."""
    width = maze.shape[1]
    rows = maze.plane.packed_rows
    all_road = np.packbits(np.ones(width, bool), bitorder="little")
    down = np.flatnonzero((rows != all_road).any(axis=1))
    clear = np.unpackbits(np.bitwise_and.reduce(rows), count=width, bitorder="little")
    across = np.flatnonzero(clear == 0)
    return (int(down[0]), int(across[0]), int(down[-1]), int(across[-1])) if len(down) else None


def _may_be_frame(maze: Maze, wall: Outline) -> bool:
    """Say whether a rectangular wall is closed, and road runs all round inside it."""
    if len(wall.openings):
        return False
    (top, left), (bottom, right) = wall.at(np.array([0, len(wall.is_open) // 2])).tolist()
    for inset in range(1, min(bottom - top, right - left) // 2):
        ring = box(maze, top + inset, left + inset, bottom - inset, right - inset).is_open
        if ring[0] and ring[len(ring) // 2]:
            return bool(ring.mean() > _CLEAR)
    return False


def _rectangle(maze: Maze) -> Outline:
    """Return the box round all the walls if it is itself a wall, and otherwise the border."""
    edge = border(maze)
    if (edge.walled and len(edge.openings) <= 2) or not (bounds := _wall_bounds(maze)):
        return edge
    frame, (top, left, bottom, right) = box(maze, *bounds), bounds
    has_road = sampled_rows(maze, top, bottom + 1)[:, left : right + 1].mean() >= _LEAST_ROAD
    return frame if frame.walled and has_road else edge


def outer_wall(maze: Maze, *, rough: bool) -> Outline:
    """Return the outer wall of a drawn maze, or else its border. Tracing is for what needs it."""
    wall = _rectangle(maze)
    if wall.walled and len(wall.openings) == 2:
        return wall
    is_plain = corridor_width(maze) < _ROUGH or not (rough or len(wall.openings) > 2)
    if wall.walled and is_plain and not _may_be_frame(maze, wall):
        return wall
    if len(wall.openings) > _MOST_OPENINGS or not 0 < sampled_rows(maze).mean() < 1:
        return wall
    from fastmaze.files.checks import silhouette

    traced = silhouette.trace(maze)
    is_plain = wall.walled and len(wall.openings) >= 2
    return traced if traced and (traced.walled or not is_plain) else wall


def clear_of_walls(maze: Maze) -> Maze:
    """Return the road that is past the ragged side of any wall. The edge is no wall."""
    reach = min(corridor_width(maze) // 3, _ROUGH) + 1
    clear = Maze(np.pad(maze, reach, constant_values=True)).with_clearance(reach - 1)
    return Maze(np.asarray(clear)[reach:-reach, reach:-reach])


def _fence(maze: Maze, outline: Outline, first: int, end: int) -> NDArray[np.intp] | None:
    """Return the cells from near the middle of a stretch of wall straight to the edge."""
    height, width = maze.shape
    cells = outline.at(np.arange(first, end))
    if ((cells == 0) | (cells == (height - 1, width - 1))).any():
        return None  # the wall itself reaches the edge
    for row, col in cells[np.abs(np.arange(len(cells)) - len(cells) // 2).argsort(kind="stable")]:
        if maze.plane.rows(slice(row, row + 1))[0, col]:
            continue
        rays = [(col, 0, -1), (width - 1 - col, 0, 1), (row, -1, 0), (height - 1 - row, 1, 0)]
        for length, *direction in sorted(rays):
            ray = np.outer(np.arange(1, length + 1), direction) + np.array([row, col])
            if not outline.contains(*ray.T).any():
                return ray
    return None


def fences(maze: Maze, outline: Outline) -> NDArray[np.intp]:
    """Return the road cells that must become wall."""
    height, width = maze.shape
    corners = np.array([0, height - 1]), np.array([0, width - 1])
    if not outline.walled or len(outline.openings) < 2 or outline.contains(*corners).all():
        return np.empty((0, 2), int)
    firsts, lengths = outline.openings.T
    nexts = np.append(firsts[1:], firsts[0] + len(outline.is_open))
    rays = [_fence(maze, outline, *ends) for ends in zip(firsts + lengths, nexts, strict=True)]
    cells = np.concatenate([outline.pinholes, *(ray for ray in rays if ray is not None)])
    rows, (down, across) = maze.plane.packed_rows, cells.T
    return cells[rows[down, across >> 3] >> (across & 7) & 1 != 0]


def fenced(maze: Maze, outline: Outline) -> Maze:
    """Return the maze with its margin fenced. `render` leaves the fences out."""
    if not len(cells := fences(maze, outline)):
        return maze
    maze = Maze(maze.plane.copy())
    maze.plane.derived["fences"] = cells
    rows, (down, across) = maze.plane.packed_rows, cells.T
    np.bitwise_and.at(rows, (down, across >> 3), ~(1 << (across & 7)).astype(np.uint8))
    return maze
