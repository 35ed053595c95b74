"""Trace the outer wall of a maze of any shape: round, warped, askew, framed or under a caption."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import contourpy
import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull

from fastmaze.files.checks.outline import Flags, Outline, Steps
from fastmaze.files.corridors import corridor_width
from fastmaze.maze import Maze
from fastmaze.runtime import memory

_WIDEST_OPENING = 4  # in corridors
_LONG_WALL = 0.2  # of the main one; shorter ones may be letters, arrows or specks
_BARE = 2.6  # a wall's edge over that of its box; a frame has 2, a maze's walls far more
_LEAST_ROAD = 0.3  # of the area within; with less, this is a clump of solid obstacles
_WALLS_WITHIN = 0.6  # of all long walls; with fewer, this is one obstacle among others
_DENT = 0.02  # of the road within; a gap that leads to less is no way in
_CONVEX = 0.9  # of its convex hull, filled by a rectangle, a disc or a hexagon
_INTRICATE = 3  # the edge of the walls over the length of the outline, in a maze of 4 by 4 rooms
_FEW_OPENINGS = 4
_MOST_FRAMES = 3  # one inside another
_OUTWARDS = (-1, -1, 1, 1)  # for the top, left, bottom and right of a box


def _edge_of(wall: Flags) -> list[tuple[Flags, tuple[slice, slice]]]:
    """For each of four sides, return the walls that have road on it, and the part they are in."""
    early, late, whole = slice(None, -1), slice(1, None), slice(None)
    pairs = [((early, whole), (late, whole)), ((whole, early), (whole, late))]
    return [(wall[a] & ~wall[b], a) for pair in pairs for a, b in (pair, pair[::-1])]


class _Walls(NamedTuple):
    main: Flags  # the piece that is most surely part of the maze
    long: Flags
    around: Flags  # long pieces that may be a frame, a table or a dark corner
    beside: Flags  # long pieces that may be underlines


def _sorted_out(wall: Flags) -> _Walls:
    labels, count = ndimage.label(wall, np.ones((3, 3)))
    boxes = np.array([(r.start, c.start, r.stop, c.stop) for r, c in ndimage.find_objects(labels)])
    sides = boxes[:, 2:] - boxes[:, :2]
    edges = sum(np.bincount(labels[at][edge], None, count + 1)[1:] for edge, at in _edge_of(wall))
    around = (boxes == (0, 0, *wall.shape)).any(axis=1)
    is_bare = edges < _BARE * 2 * sides.sum(axis=1)
    for outer, inner in pairwise(np.argsort(-sides.prod(axis=1))[: _MOST_FRAMES + 1]):
        around[outer] |= is_bare[outer] and ((boxes[outer] - boxes[inner]) * _OUTWARDS > 0).all()
    main = np.argmax(edges * np.where(around, np.where(is_bare, 1 / 16, 1 / 4), 1))
    is_long = sides.max(axis=1) >= _LONG_WALL * sides[main].max()
    apart = ((boxes[:, :2] >= boxes[main, 2:]) | (boxes[:, 2:] <= boxes[main, :2])).any(axis=1)
    is_main, is_straight = np.arange(count) == main, 4 * sides.min(axis=1) < sides.max(axis=1)
    # A line as long as the maze, and a corridor from it, is a side that two openings cut off.
    corridor = corridor_width(
        Maze(~wall[tuple(map(slice, boxes[main, :2], boxes[main, 2:], strict=True))])
    )
    gaps = np.maximum(boxes[:, :2] - boxes[main, 2:], boxes[main, :2] - boxes[:, 2:]).max(axis=1)
    is_flush = (abs(boxes - boxes[main]) <= corridor // 4).reshape(-1, 2, 2).all(axis=1).any(axis=1)
    apart &= ~(is_flush & (abs(gaps - corridor) <= corridor // 4))
    kinds = is_main, is_long, is_long & around & ~is_main, is_long & apart & is_straight
    return _Walls(*(np.append(False, kind)[labels] for kind in kinds))


def _around_main(area: Flags, main: Flags) -> Flags:
    """Return the part of `area` that holds `main`, with its holes filled."""
    parts, _ = ndimage.label(area, np.ones((3, 3)))
    outside, _ = ndimage.label(np.pad(parts != parts[main][0], 1, constant_values=True))
    return (outside != outside[0, 0])[1:-1, 1:-1]


def _shrink_wrapped(wall: Flags, main: Flags, corridor: int, widest_gap: int) -> Flags:
    """Return the area that a square of `widest_gap` corridors cannot get into, less its dents."""
    reach = min(widest_gap * corridor, min(wall.shape)) // 2
    side, rim = 2 * reach + 1, reach + 1
    closed = ndimage.minimum_filter(ndimage.maximum_filter(np.pad(wall, rim), side), side)
    within = _around_main(closed[rim:-rim, rim:-rim], main)
    rooms, _ = ndimage.label(within & ~wall)
    sizes, is_dent = np.bincount(rooms.ravel()), np.zeros(rooms.max() + 1, bool)
    is_dent[rooms[~ndimage.binary_erosion(within)]] = True
    is_dent &= sizes <= max(2 * corridor**2, _DENT * sizes[1:].sum())
    return _around_main(within & (wall | ~is_dent[rooms]), main)


def _wrapped(wall: Flags, main: Flags, widest_gap: int) -> Outline | None:
    """Return the outline of some walls, unless it holds no maze. The gap is in corridors."""
    (box,) = ndimage.find_objects(main.view(np.uint8))
    corridor = corridor_width(Maze(~wall[box]))
    within = _shrink_wrapped(wall, main, corridor, widest_gap)
    edges = np.sum([(e.sum(), within[at][e].sum()) for e, at in _edge_of(wall)], axis=0)
    area, floor = np.count_nonzero(within), np.count_nonzero(within & ~wall)
    if floor < _LEAST_ROAD * area or edges[1] < _WALLS_WITHIN * edges[0]:
        return None

    lines: Any = contourpy.contour_generator(z=np.pad(within, 1), line_type="Separate").lines(0.9)
    contour = max(lines, key=len)[:-1, ::-1]
    walk = np.round(contour).astype(int) - 1
    rooms, _ = ndimage.label(within & ~wall)
    is_open = ~wall[tuple(walk.T)]
    outline = Outline(is_open, lambda steps: walk[steps], lambda *cell: within[cell], walled=False)

    # A maze has few gaps, which lead to most of its road. The plainer it is, the neater it must be.
    count, open_share = len(outline.openings), float(is_open.mean())
    entered = np.unique(rooms[tuple(walk[is_open].T)])
    if count and np.bincount(rooms.ravel())[entered].sum() < floor / 2:
        return None
    intricate = edges[1] >= _INTRICATE * len(walk)
    convex = area >= _CONVEX * ConvexHull(contour).volume
    if count == 2:
        outline.walled = open_share <= (0.2 if convex or intricate else 0.03)
    else:
        outline.walled = open_share <= 0.05 and (convex or (intricate and count <= _FEW_OPENINGS))
    outline.may_be_walled = intricate and open_share <= 0.35
    return outline if outline.walled or outline.may_be_walled else None


def _is_ring_road(frame: Flags, wall: Flags, walk: Steps) -> bool:
    """A frame that is drawn like the walls, one corridor from them, is the maze's outer wall."""
    row = int(walk[:, 0].mean())
    inside, beside = walk[walk[:, 0] == row, 1], np.flatnonzero(frame[row])
    left, right = beside[beside < inside.min()], beside[beside > inside.max()]
    if not (len(left) and len(right)):
        return False
    gaps = np.array([inside.min() - left[-1], right[0] - inside.max()]) - 1
    corridor = corridor_width(Maze(~wall))
    as_thick = min(len(left), len(right)) > 0.6 * corridor_width(Maze(wall))
    return as_thick and bool((abs(gaps - corridor) <= corridor // 8).all())


def _is_loose(outline: Outline, wall: Flags, frame: Flags) -> bool:
    """Say whether an outline stands clear of `frame`, and is not just a part of the same maze."""
    walk = outline.at(np.arange(len(outline.is_open)))
    hull = Image.new("1", wall.shape[::-1])
    corners = walk[ConvexHull(walk, qhull_options="QJ").vertices, ::-1]
    ImageDraw.Draw(hull).polygon(corners.ravel().tolist(), 1)
    return not (frame & np.asarray(hull)).any() and not _is_ring_road(frame, wall, walk)


def _candidates(walls: _Walls) -> Iterator[Outline]:
    """Yield outlines, from the tightest, which takes in the least scenery."""
    inner = walls.long & ~(walls.around | walls.beside)
    for widest_gap in (2, _WIDEST_OPENING)[: 2 - np.array_equal(inner, walls.long)]:
        outline = _wrapped(inner, walls.main, widest_gap)
        is_maze = outline and (outline.may_be_walled or len(outline.openings) >= 2)
        if outline and is_maze and _is_loose(outline, inner, walls.around):
            yield outline
    if whole := _wrapped(walls.long, walls.main, _WIDEST_OPENING):
        yield whole


def trace(maze: Maze) -> Outline | None:
    """Return the outer wall, or None if the walls, of which there are some, enclose no maze."""
    memory.require(24 * maze.shape[0] * maze.shape[1], "finding the outer wall")
    others = []
    for outline in _candidates(_sorted_out(~np.asarray(maze))):
        if outline.walled and len(outline.openings) == 2:
            return outline
        others.append(outline)
    return max(others, key=lambda o: (len(o.openings) >= 2, o.walled), default=None)
