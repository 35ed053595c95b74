"""See past a frame, such as a plot's axes or a page's border, to the maze that it surrounds."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from fastmaze import memory
from fastmaze.corridors import corridor_width
from fastmaze.files.outline import Outline
from fastmaze.maze import Maze

_BARE = 0.98  # of its rectangle, left clear by a frame and its ticks
_LEAST_CORRIDORS = 3  # across a maze; with fewer, it is a room in a yard


def framed(maze: Maze, outer_wall: Callable[[Maze], Outline]) -> Outline | None:
    """Return the outer wall of a maze, with a way in and out, that lies loose in a closed box."""
    memory.require(24 * maze.shape[0] * maze.shape[1], "finding the outer wall")
    road = np.asarray(maze)
    labels, _ = ndimage.label(~road, np.ones((3, 3)))
    boxes = ndimage.find_objects(labels)
    widest = int(np.argmax([labels[box].size for box in boxes]))
    frame = labels == widest + 1
    labels, _ = ndimage.label(np.pad(~frame, 1, constant_values=True))
    centre = labels[tuple((side.start + side.stop) // 2 + 1 for side in boxes[widest])]
    if centre in (0, labels[0, 0]):
        return None
    inside = labels[1:-1, 1:-1] == centre
    rows, cols = ndimage.find_objects(inside.view(np.uint8))[0]
    if inside[rows, cols].mean() < _BARE:
        return None

    contents = Maze(road | ~inside)
    outline, corridor = outer_wall(contents), corridor_width(contents)
    if not outline.walled or len(outline.openings) < 2:
        return None
    across = outline.at(np.arange(len(outline.is_open)))[:, 1]
    if np.ptp(across) < _LEAST_CORRIDORS * corridor:
        return None
    # A box that is drawn like the other walls, one corridor away, is the maze's own outer wall.
    gaps = np.array([across.min() - cols.start, cols.stop - 1 - across.max()])
    thickness = np.count_nonzero(frame[rows]) / (2 * (rows.stop - rows.start))
    as_thick = thickness > 0.6 * corridor_width(Maze(~road & inside))
    return None if as_thick and (abs(gaps - corridor) <= corridor // 8).all() else outline
