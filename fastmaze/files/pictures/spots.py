"""Find what may mark an end though it is no clear mark, so that the openings do not overrule it."""

import numpy as np
from PIL import Image
from scipy import ndimage

from fastmaze.files.checks.choosing import LONGEST_ARROW
from fastmaze.files.checks.outline import Flags
from fastmaze.files.corridors import corridor_width
from fastmaze.files.pictures.end_marks import Ground, Patch, length, patches_of, width
from fastmaze.files.pictures.shades import PAINT, Shades
from fastmaze.files.pictures.thresholds import broad, grown, grown_near, near
from fastmaze.maze import Maze
from fastmaze.search.single import shortest_path

_FAINT = 12  # as PAINT, for the least colour that an eye would notice
_STANDS_OUT = 7.5  # standard deviations of the chroma along the walls
_ROUNDING = 0.5  # the least variance of a chroma
_CLIPPING = 0.045  # of the change in chroma from floor to wall, by which it may be off that way
_SAMPLE = 1 << 15  # pixels
_FOLLOWED = 0.97  # of a drawn route; the rest may be smears
_MOST_ISLANDS = 1 << 10


def _off_hue(shades: Shades, paint: Flags) -> Flags:
    """Return the pixels whose chroma stands out from what their grey predicts.

    JPEG smears chroma but not grey, so both are averaged, and the grey at two scales.
    """
    halved = Image.fromarray(shades.pixels).reduce(2).convert("YCbCr")
    grey, *chroma = (ndimage.uniform_filter(np.asarray(c, np.float32), 2) for c in halved.split())
    wide = ndimage.gaussian_filter(grey, 1.5)
    terms = np.reshape([grey, wide, grey**2 / 255, np.ones_like(grey)], (4, -1))
    hues = np.reshape(chroma, (2, -1))
    is_edge = ndimage.morphological_gradient(grey, 3) > (shades.floor - shades.wall) / 8
    sample = np.flatnonzero(~grown(paint[::2, ::2], 2))
    sample = sample[:: len(sample) // _SAMPLE | 1]
    if not (edges := is_edge.ravel()[sample]).any():
        return np.zeros_like(paint)
    known, found, kept = terms[:, sample], hues[:, sample], np.ones_like(edges)
    for plausible in (0, 3, 3):  # each fit leaves out the colour that the last one showed
        fit = np.linalg.lstsq(known.T[kept], found.T[kept])[0].T
        noise = (errors := found - fit @ known)[:, kept & edges]
        slack = _CLIPPING * fit @ (known[:, known[0].argmin()] - known[:, known[0].argmax()])
        spread = noise @ noise.T / noise.shape[1] + np.outer(slack, slack) + _ROUNDING * np.eye(2)
        whiten = np.linalg.inv(np.linalg.cholesky(spread)).astype(np.float32)
        scores = np.hypot(*whiten @ errors)
        kept = scores <= max(plausible, np.percentile(scores[edges], 80))
    is_off = (np.hypot(*whiten @ (hues - fit @ terms)) > _STANDS_OUT).reshape(grey.shape)
    return is_off.repeat(2, 0).repeat(2, 1)[: paint.shape[0], : paint.shape[1]]


def find(shades: Shades, ground: Ground, marked: Flags, rough: bool, faint: bool) -> list[Patch]:
    """Return the colour that is no mark. With `faint`, any that stands out from the noise."""
    if (strays := shades.strays) is None:
        return []
    is_strong, window = strays >= PAINT, near(strays >= PAINT, 1)
    is_strong[window] = broad(is_strong[window], 1)  # the walls' own hue, unless it is their fringe
    colour = (ground.paint | is_strong) & ~marked
    if faint:
        noise = np.percentile(strays[::3, ::3], 98) + np.ptp(shades.colours[0]) / 2 if rough else 0
        colour |= strays > np.clip(2 * noise, _FAINT, PAINT)
        colour |= _off_hue(shades, ground.paint) & (strays > 0) if rough else False
    patches = (patch for patch in patches_of(colour, ground.corridor) if len(patch) > 2)
    found = [p for p in patches if is_route(p, ground.corridor) or not marked[*p.T].any()]
    return found + (of_ink(ground) if rough and faint else [])


def is_route(patch: Patch, corridor: int) -> bool:
    return length(patch) > LONGEST_ARROW * corridor


def belies(drawn: Patch, maze: Maze, most_steps: float) -> bool:
    """Say whether no way between the ends follows a drawn route for its whole length."""
    corridor, band, way = corridor_width(maze), *np.zeros((2, *maze.shape), bool)
    band[*drawn.T] = way[maze.start] = way[maze.goal] = True
    band = grown_near(band, corridor // 2) | grown_near(way, 2 * corridor)
    along = shortest_path(band & (road := np.asarray(maze)), maze.start, maze.goal)
    if along is None or along.cost > most_steps or road[*drawn.T].mean() < 0.5:
        return True
    way[*along.cells.T] = True
    return grown_near(way, corridor + 2)[*drawn.T].mean() < _FOLLOWED


def of_ink(ground: Ground) -> list[Patch]:
    """Return the dots that stand in corridors, if there are two: JPEG can take all their colour."""
    labels, count = ndimage.label(ground.wall, np.ones((3, 3)))
    dots, reach = [], 3 * ground.corridor // 4  # a post is a whole corridor from any wall
    for label, box in enumerate(ndimage.find_objects(labels) if count < _MOST_ISLANDS else (), 1):
        if max(side.stop - side.start for side in box) < ground.corridor:
            window = tuple(slice(max(0, s.start - reach), s.stop + reach) for s in box)
            dot = np.argwhere(labels[box] == label) + [side.start for side in box]
            is_round = length(dot) <= 2 * width(dot)
            is_bare = not ground.paint[window].any()  # or it may be what paint has left of a wall
            if is_round and is_bare and 1 < len(dot) < np.count_nonzero(labels[window]):
                dots.append(dot)
    walls = ground.wall.copy()
    for dot in dots:  # a letter would surround itself
        walls[*dot.T] = False
    dots = list(filter(ground._replace(wall=walls).surrounds, dots))
    return dots if len(dots) == 2 else []
