"""Split greys into wall and road, in several ways, from the strictest on."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import ndimage

from fastmaze.files.checks.outline import Flags
from fastmaze.files.corridors import corridor_width, runs_between_walls
from fastmaze.files.pictures.shades import Shades
from fastmaze.maze import Maze

PLAIN_INK = 0.5  # of the way from floor to wall
PALE_INKS = (0.15, 0.25, 0.35)
FRINGE = 2  # pixels beside a line, which smoothing makes pale
_TILE_LINES = 6  # a tile is at least so many times as wide as the lines between tiles
_SPECK = 8  # pixels that compression may colour by chance
_TINGE = 8  # in RGB: what sets the fringe of paint apart from a pale wall beside it
_OWN_HUE = 24  # and a faint drawn route from a pale wall anywhere
_LEAST_TILES = 12
_HAIRLINE = 2  # pixels across an axis or a grid line of a plot
_BLOCK = 4 * _HAIRLINE  # the least width of walls and corridors that such lines are no part of
_CLOCKWISE = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]


def grown(mask: Flags, reach: int) -> Flags:
    return ndimage.maximum_filter(mask, 2 * reach + 1)


def near(mask: Flags, reach: int) -> tuple[np.ndarray, ...]:
    """Index the rows and columns within `reach` of a mask, so that a few dots cost little."""
    return np.ix_(*(grown(np.asarray(mask.any(axis=axis)), reach) for axis in (1, 0)))


def grown_near(mask: Flags, reach: int) -> Flags:
    """As `grown`, but faster for a few dots."""
    window, result = near(mask, reach), np.zeros_like(mask)
    result[window] = grown(mask[window], reach)
    return result


def piece_sizes(mask: Flags) -> np.ndarray:
    return np.bincount(ndimage.label(mask)[0][mask])[1:]


def without_specks(mask: Flags) -> Flags:
    window, kept = near(mask, 1), np.zeros_like(mask)
    if (mask := mask[window]).size:
        labels, _ = ndimage.label(mask, np.ones((3, 3)))
        kept[window] = (np.bincount(labels[mask]) > _SPECK)[labels]
    return kept


def _joined_tiles(tiles: Flags) -> Flags:
    """If `tiles` is many like squares with thin lines between, return it without the lines."""
    side, lines = corridor_width(Maze(tiles)), runs_between_walls(Maze(~tiles))
    line = int(np.percentile(lines, 15)) if len(lines) else side
    if side < _TILE_LINES * line:
        return tiles
    sizes = piece_sizes(tiles)
    alike = np.count_nonzero(np.abs(sizes / side**2 - 1) < 0.35)
    if alike < max(_LEAST_TILES, 0.6 * np.count_nonzero(sizes > side**2 / 2)):
        return tiles
    return ~broad(~tiles, line // 2 + 1)


def without_grid_lines(road: Flags) -> Flags:
    """Take out the lines of a tile map, whether they cross its floor or its walls."""
    return ~_joined_tiles(~_joined_tiles(road))


def broad(mask: Flags, reach: int) -> Flags:
    return grown(ndimage.minimum_filter(mask, 2 * reach + 1), reach) if mask.any() else mask


def without_hairlines(road: Flags) -> Flags:
    """If the walls are blocks, take out the axes that a plot draws round them."""
    return road if corridor_width(Maze(~road)) < _BLOCK else ~broad(~road, _HAIRLINE // 2)


def grey_areas(shades: Shades, road: Flags) -> Flags:
    """Return the road that is shaded, and too broad to be a line or its fringe."""
    shaded, reach = road & (shades.grey < shades.level(PALE_INKS[0])), 2 * FRINGE
    may_be_wide = ndimage.minimum_filter(shaded[::reach, ::reach], 2).any()
    return broad(shaded, reach) if may_be_wide else np.zeros_like(road)


def _peeled(wall: Flags, fringe: Flags, depth: int) -> Flags:
    """Take `fringe` off the walls, a pixel at a time, wherever that opens no gap in them."""
    road = np.pad(~wall, 1)
    rows, cols = np.add(np.nonzero(wall & fringe), 1)
    for _, parity in product(range(depth), range(4)):  # pixels of one parity never touch
        due = (2 * (rows & 1) + (cols & 1) == parity) & ~road[rows, cols]
        row, col = rows[due], cols[due]
        around = [road[row + down, col + right] for down, right in _CLOCKWISE]
        sides = sum(around[i] & ~(around[i + 1] & around[(i + 2) % 8]) for i in range(0, 8, 2))
        road[row, col] = (sides == 1) | np.all(around, axis=0)
    return ~road[1:-1, 1:-1]


def _with_pale_lines(plain: Flags, faint: Flags, thickness: int) -> Flags:
    """Add to the `plain` walls what is `faint`, unless it is their fringe or broad shading."""
    shading = ndimage.minimum_filter(faint & ~plain, 2 * (thickness + FRINGE) + 1)
    if shading.any():
        faint = faint & ~grown(shading, thickness + 2 * FRINGE)
    depth = FRINGE + thickness // 4
    return _peeled(plain | faint, grown(plain, depth) & ~plain, depth)


def roads(shades: Shades, paint: Flags) -> Iterator[tuple[int, Flags]]:
    """Yield ever wider roads, each with its threshold. Pale walls are kept as long as can be."""
    plain = (shades.grey < shades.level(PLAIN_INK)) & ~paint
    road, last = without_grid_lines(~plain), None
    if (pale := (shades.grey < shades.level(PALE_INKS[0])) & ~plain & ~paint).any():
        cracks = pale & ~broad(road, _HAIRLINE // 2)  # pale lines that are drawn over the walls
        if corridor_width(Maze(road & ~cracks)) >= _BLOCK:
            plain, road = plain | cracks, road & ~cracks
        thickness, least = corridor_width(Maze(plain)), corridor_width(Maze(road)) ** 2
        pieces = np.count_nonzero(piece_sizes(road) >= least / 2)
        clear = ~paint
        if shades.strays is not None:
            clear &= ~(grown(paint, FRINGE) & (shades.strays > _TINGE))
            clear &= shades.strays <= _OWN_HUE
        for level in map(shades.level, PALE_INKS):
            strict = road & ~_with_pale_lines(plain, (shades.grey < level) & clear, thickness)
            strict = strict if (strict == road).all() else without_grid_lines(strict)
            shattered = np.count_nonzero(piece_sizes(strict) >= least / 4) > 4 * pieces + 8
            if not (shattered or np.array_equal(strict, last)):  # type: ignore[arg-type]
                yield level, (last := strict)
    if not np.array_equal(road, last):  # type: ignore[arg-type]
        yield shades.level(PLAIN_INK), road
