"""Trace the outer wall of a maze of any shape: round, warped, askew or under a caption."""

import numpy as np
from scipy import ndimage
from skimage.measure import find_contours

from fastmaze import memory
from fastmaze.corridors import corridor_width
from fastmaze.files.outline import Flags, Outline, is_walled
from fastmaze.maze import Maze

_WIDEST_OPENING = 4  # in corridors
_LONG_WALL = 0.2  # of the longest; shorter ones may be letters, arrows or specks
_LEAST_ROAD = 0.3  # of the area within; with less, this is a clump of solid obstacles
_WALLS_WITHIN = 0.6  # of all walls; with fewer, this is one obstacle among others


def _long_walls(wall: Flags) -> Flags:
    labels, _ = ndimage.label(wall, np.ones((3, 3)))
    boxes = ndimage.find_objects(labels)
    lengths = np.array([0, *(max(r.stop - r.start, c.stop - c.start) for r, c in boxes)])
    return (lengths >= _LONG_WALL * lengths.max())[labels]


def _shrink_wrapped(wall: Flags, reach: int) -> Flags:
    """Return the largest area that a square, `reach` from middle to side, cannot get into."""
    side, rim = 2 * reach + 1, reach + 1
    outside, _ = ndimage.label(~ndimage.maximum_filter(np.pad(wall, rim), side))
    swept = ndimage.maximum_filter(outside == outside[0, 0], side)
    areas, _ = ndimage.label(~swept[rim:-rim, rim:-rim])
    return areas == np.bincount(areas[areas > 0]).argmax()


def trace(maze: Maze) -> Outline | None:
    """Return the outer wall, or None if the walls, of which there are some, enclose no maze."""
    memory.require(24 * maze.shape[0] * maze.shape[1], "finding the outer wall")
    road, corridor = np.asarray(maze), corridor_width(maze)
    wall = _long_walls(~road)
    within = _shrink_wrapped(wall, min(_WIDEST_OPENING * corridor // 2, min(maze.shape) // 2))
    area, floor = np.count_nonzero(within), np.count_nonzero(road & within)
    if floor < _LEAST_ROAD * area or area - floor < _WALLS_WITHIN * np.count_nonzero(~road):
        return None

    padded = np.pad(within, 1)
    far_from_wall = ~ndimage.maximum_filter(wall, 2 * (corridor // 4) + 1)  # scans are rough
    beyond = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    if not is_walled([far_from_wall[within & ~neighbour] for neighbour in beyond]):
        return None

    walk = np.round(max(find_contours(padded, 0.9), key=len)[:-1]).astype(int) - 1
    rooms, _ = ndimage.label(road & within)
    leads_in = np.bincount(rooms.ravel()) > 2 * corridor**2  # unlike a dent in the wall
    leads_in[0] = False
    return Outline(
        leads_in[rooms[tuple(walk.T)]],
        lambda step: (int(walk[step, 0]), int(walk[step, 1])),
        lambda row, col: within[row, col],
        walled=True,
    )
