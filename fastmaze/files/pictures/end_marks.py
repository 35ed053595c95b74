"""Find the marks in a picture, and check what they lie on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from fastmaze.files.checks.outline import Flags
from fastmaze.files.corridors import corridor_width
from fastmaze.files.pictures.shades import PAINT, Greys
from fastmaze.files.pictures.thresholds import grown, near
from fastmaze.grid.ends import Cell
from fastmaze.maze import Maze
from fastmaze.search.fields import distances

Patch = NDArray[np.intp]  # the (row, col) of each pixel of a mark

GREEN, RED = 1, 0
_CHROMA = 40  # how far a mark's own channel stands above the other two
_CLOSE_SHADE = 20  # as PAINT, for a solid mark that is nearly the colour of wall or floor
_BLOB = 0.6  # of the square round it, filled by a dot
_GRAZING = 0.2  # of the way round a mark; in a dead end that it fills, a quarter is road
_SPECK = 32  # times smaller than the largest patch
_SMEAR = 4  # pixels across what compression makes of the walls' own colour
_MOST_PATCHES = 64
_MOST_MARKS = 8  # of one colour
_MARK_SHARE = 0.25  # of the picture's side; anything longer is a drawn route, a wall or a floor
_LETTER = 2.5  # corridors; among the walls, a longer patch that is no dot is a drawn route


def _tinted(rgb: NDArray[np.uint8], channel: int) -> Flags:
    """Say which colours are within 30 degrees of a pure hue, so that orange is not red."""
    own, one, other = (rgb[..., i].astype(np.int16) for i in (channel, 1 - channel, 2))
    return own - np.maximum(one, other) > np.maximum(_CHROMA, np.abs(one - other))


def patches_of(mask: Flags, gap: int = 0) -> list[Patch]:
    """Return the largest patches. Pieces that are up to `gap` apart are one."""
    rows, cols = window = near(mask, gap + 1)
    if not (mask := mask[window]).size:
        return []
    owners = ndimage.label(grown(mask, gap // 2), np.ones((3, 3)))[0][mask]
    down, across = np.nonzero(mask)
    cells = np.column_stack([rows[down, 0], cols[0, across]])
    return [cells[owners == i + 1] for i in np.argsort(-np.bincount(owners)[1:])[:_MOST_PATCHES]]


def length(patch: Patch) -> int:
    return int(np.ptp(patch, axis=0).max()) + 1


def _is_dot(patch: Patch) -> bool:
    return len(patch) >= _BLOB * length(patch) ** 2


class Ground(NamedTuple):
    """What marks lie on."""

    rgb: NDArray[np.uint8]
    paint: Flags
    wall: Flags
    corridor: int

    def surrounds(self, patch: Patch) -> bool:
        """Say whether walls lie on three sides of a patch, as they do of no title or key."""
        row, col = middle(patch)
        rays = *np.split(self.wall[row], [col]), *np.split(self.wall[:, col], [row])
        return sum(bool(ray.any()) for ray in rays) > 2

    def marks(self, mask: Flags) -> list[Patch]:
        """Return the marks of one colour. Beside a drawn route of it, only large dots are marks."""
        patches, longest = patches_of(mask), _MARK_SHARE * max(mask.shape) + 1
        inner = [p for p in patches if _SPECK * len(p) >= len(patches[0]) and self.surrounds(p)]
        patches = inner or patches
        large = [patch for patch in patches if 4 * len(patch) >= len(patches[0])]
        shaped = np.clip(_LETTER * self.corridor, longest / 5, longest) if inner else longest
        if any(length(patch) > (longest if _is_dot(patch) else shaped) for patch in large):
            dots = [p for p in patches if _is_dot(p) and 6 < length(p) <= longest]
            large = [patch for patch in dots if 4 * len(patch) >= len(dots[0])]
        are_alike = all(_is_dot(patch) and 2 * len(patch) > len(large[0]) for patch in large)
        return large if len(large) <= (_MOST_MARKS if are_alike else 1) else []


def _like_the_walls(tint: Flags, strays: Greys, ground: Ground, area: int) -> list[Patch]:
    """Find marks of about `area` pixels that differ a little in shade, or are far thicker."""
    patches = ground.marks(ndimage.binary_opening(tint & (strays > _CLOSE_SHADE), np.ones((3, 3))))
    if not patches and tint.mean() < 0.5:
        radius = corridor_width(Maze(tint)) + 1
        cores = ndimage.distance_transform_edt(np.pad(tint, 1))[1:-1, 1:-1] > radius
        if cores.any():
            patches = ground.marks(tint & (ndimage.distance_transform_edt(~cores) <= radius + 1))
    is_one_dot = len(patches) == 1 and _is_dot(patches[0])
    return patches if is_one_dot and area / 3 <= len(patches[0]) <= 2 * area else []


def _leads_to(marks: list[Patch], others: list[Patch]) -> bool:
    """A line that touches the other mark is a short drawn route, and no letter."""
    return not _is_dot(marks[0]) and any(
        offsets(marks[0], other).min() <= length(other) / 2 + 1 < length(marks[0]) / 3
        for other in others
    )


def find(strays: Greys, ground: Ground) -> list[list[Patch]]:
    """Return the start marks and the goal marks: green and red, or else the only two dots."""
    rgb, paint, found = ground.rgb, ground.paint, []
    for channel in (GREEN, RED):
        mask = np.zeros_like(paint)
        mask[paint] = _tinted(rgb[paint], channel)
        found.append(ground.marks(mask))
    for which, channel in enumerate((GREEN, RED)):
        if not found[which] and (others := found[1 - which]):
            found[which] = _like_the_walls(_tinted(rgb, channel), strays, ground, len(others[0]))
    if all(found):
        return [[], []] if _leads_to(*found) or _leads_to(*found[::-1]) else found
    dots = list(filter(ground.surrounds, patches_of(paint)))
    lengths = sorted(length(dot) for dot in dots if _is_dot(dot) or length(dot) < ground.corridor)
    if not len(dots) == len(lengths) == 2 or lengths[1] > 1.5 * lengths[0]:
        return found
    dots.sort(key=lambda dot: min(middle(dot) / np.array(paint.shape)))
    hues = np.array([np.median(rgb[tuple(dot.T)], axis=0) for dot in dots])
    if np.linalg.norm(hues[0] - hues[1]) < 2 * PAINT:
        return found
    is_turned = _tinted(hues, RED)[0] or _tinted(hues, GREEN)[1]
    return [[dot] for dot in (dots[::-1] if is_turned else dots)]


def may_be_lost(marks: list[list[Patch]], ground: Ground) -> bool:
    """Say whether, in a rough picture, a mark's partner cannot be told from walls of its hue."""
    if not (any(marks) and ground.wall.any()):
        return False
    walls = np.percentile(ground.rgb[ground.wall], 25, axis=0).astype(np.uint8)
    return any(
        _tinted(walls, channel) and not (own and min(map(width, own)) > _SMEAR)
        for own, channel in zip(marks, (GREEN, RED), strict=True)
    )


def are_smears(marks: list[list[Patch]], ground: Ground) -> bool:
    """Say whether marks of only one colour may be what compression has left of a drawn route."""
    if all(marks) or not any(marks):
        return False
    lone = marks[0] or marks[1]
    longest = max(map(length, patches_of(ground.paint, ground.corridor)), default=0)
    is_apart = longest <= _LETTER * ground.corridor + max(map(length, lone))
    return not is_apart or any(length(mark) > 2 * width(mark) for mark in lone)


def on_walls(marks: list[Patch], road: Flags) -> tuple[bool, bool]:
    """Say whether no mark could lie on the road, and whether all could lie on the walls."""
    corridor, thickness = corridor_width(Maze(road)), corridor_width(Maze(~road))
    none_on_road = all_on_walls = True
    for patch in marks:
        around = road[ring(patch, road.shape, 2)]
        is_walled_in = int(around.sum()) < _GRAZING * len(around)
        box = ~road[tuple(map(slice, patch.min(axis=0), patch.max(axis=0) + 1, strict=True))]
        has_wall_corners = int(box.sum()) > max(len(box), 0.6 * (box.size - len(patch)))
        none_on_road &= is_walled_in or width(patch) > 1.5 * corridor
        all_on_walls &= width(patch) <= thickness + 2 and (is_walled_in or has_wall_corners)
    return none_on_road, all_on_walls


def width(patch: Patch) -> int:
    return int(np.ptp(patch, axis=0).min()) + 1


def middle(patch: Patch) -> Cell:
    row, col = patch[np.abs(patch - patch.mean(axis=0)).sum(axis=1).argmin()]
    return int(row), int(col)


def offsets(cells: Patch, patch: Patch) -> NDArray[np.floating]:
    """Return how far cells lie from the centre of a mark, in rows or columns."""
    return np.abs(cells - patch.mean(axis=0)).max(axis=1)


def ring(patch: Patch, shape: tuple[int, ...], reach: int) -> tuple[NDArray[np.intp], ...]:
    """Return the rows and the columns of the pixels that lie just `reach` from a mark."""
    corner = patch.min(axis=0) - reach
    window = np.zeros(np.ptp(patch, axis=0) + 2 * reach + 1, bool)
    window[tuple((patch - corner).T)] = True
    cells = np.argwhere(ndimage.distance_transform_cdt(~window) == reach) + corner
    return tuple(cells[((cells >= 0) & (cells < shape)).all(axis=1)].T)


def hides_a_wall(patch: Patch, maze: Maze, other_end: Cell) -> bool:
    """Say whether a mark joins ways that lead far apart to `other_end`."""
    road = np.array(maze)
    road[tuple(patch.T)] = False
    if not road[other_end]:
        return False
    ways = distances(road, other_end)[ring(patch, maze.shape, 2)]
    ways = ways[ways < road.size]
    return bool(len(ways)) and np.ptp(ways) > 1.5 * width(patch)
