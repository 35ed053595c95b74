"""Trace the outer wall of a maze of any shape: round, warped, askew or under a caption."""

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull
from skimage.measure import find_contours

from fastmaze import memory
from fastmaze.corridors import corridor_width
from fastmaze.files.outline import Flags, Outline, is_walled
from fastmaze.maze import Maze

_WIDEST_OPENING = 4  # in corridors
_LONG_WALL = 0.2  # of the longest; shorter ones may be letters, arrows or specks
_LEAST_ROAD = 0.3  # of the area within; with less, this is a clump of solid obstacles
_CONVEX = 0.9  # of its convex hull, filled by a rectangle, a disc or a hexagon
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


def _is_maze(outline: Outline, entered: float, convexity: float) -> bool:
    """Tell a maze from obstacles that happen to lie close: it has few gaps, which lead to most of
    its road, and the less its gaps look like a way in and a way out, the neater it must be."""
    count, open_share = len(outline.openings), float(outline.is_open.mean())
    if count and entered < 0.5:
        return False
    if count == 2:
        return open_share <= (0.2 if convexity >= _CONVEX else 0.03)
    return open_share <= 0.05 and convexity >= _CONVEX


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

    contour = max(find_contours(padded, 0.9), key=len)[:-1]
    walk = np.round(contour).astype(int) - 1
    rooms, _ = ndimage.label(road & within)
    sizes, behind = np.bincount(rooms.ravel()), rooms[tuple(walk.T)]
    sizes[0] = 0
    outline = Outline(
        sizes[behind] > 2 * corridor**2,  # unlike a dent in the wall
        lambda steps: walk[steps],
        lambda row, col: within[row, col],
        walled=True,
    )
    entered = sizes[np.unique(behind)].sum() / floor
    return outline if _is_maze(outline, entered, area / ConvexHull(contour).volume) else None
