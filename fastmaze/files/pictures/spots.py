"""Find what may mark an end though it is no clear mark, so that the openings do not overrule it."""

import numpy as np
from PIL import Image
from scipy import ndimage

from fastmaze.files.checks.outline import Flags
from fastmaze.files.pictures.end_marks import Ground, Patch, length, middle, patches_of, width
from fastmaze.files.pictures.shades import PAINT, Greys, Shades
from fastmaze.files.pictures.thresholds import grown
from fastmaze.search.fields import distances

_FAINT = 12  # as PAINT, for the least colour that an eye would notice
_STANDS_OUT = 7.5  # standard deviations of the chroma along the walls
_ROUNDING = 0.5  # the least variance of a chroma
_CLIPPING = 0.045  # of the change in chroma from floor to wall, by which it may be off that way
_SAMPLE = 1 << 15  # pixels
_ROUTE = 3  # corridors; a longer patch is no arrow
_CORE = 0.8  # of a route's full colour; the rest may have run over walls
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


def _tips(patch: Patch, strays: Greys, wall: Flags, corridor: int) -> list[Patch]:
    """Return the two ends of a drawn route, which may pass an opening without ending there."""
    strength = strays[*patch.T]
    for cells in (patch[strength >= _CORE * np.percentile(strength, 90)], patch):
        way = np.zeros_like(wall)
        way[*cells.T] = True
        way |= grown(way, corridor // 2) & ~wall
        steps = distances(way, middle(cells))[*cells.T]
        if (is_joined := steps < way.size).mean() > 0.9:
            first = cells[[(steps * is_joined).argmax()]]
            return [first, cells[[(distances(way, middle(first))[*cells.T] * is_joined).argmax()]]]
    return [patch[[len(patch) // 2]]]  # in pieces, it could end anywhere


def of_colour(
    shades: Shades, ground: Ground, marked: Flags, wall: Flags, rough: bool
) -> list[Patch]:
    """Return the colour that is no mark. Where there is little noise, a faint one counts."""
    if (strays := shades.strays) is None:
        return []
    noise = np.percentile(strays[::3, ::3], 98) + np.ptp(shades.colours[0]) / 2
    colour = strays > np.clip(2 * noise, _FAINT, PAINT)
    colour |= _off_hue(shades, ground.paint) if rough else False
    patches = [p for p in patches_of(colour, ground.corridor) if len(p) > 2]
    found = [patch for patch in patches if not marked[*patch.T].any()]
    for route in (patch for patch in patches[:2] if length(patch) > _ROUTE * ground.corridor):
        tips = _tips(route, strays, wall, ground.corridor)
        if marked[*route.T].any():  # it leads from one end to the other
            by_mark = grown(marked, ground.corridor)
            tips = [tip for tip in tips if not by_mark[*tip.T]] or [route[[len(route) // 2]]]
        found += tips
    return found


def of_ink(ground: Ground) -> list[Patch]:
    """Return the dots that stand in corridors, if there are two: JPEG can take all their colour."""
    labels, count = ndimage.label(ground.wall, np.ones((3, 3)))
    dots, reach = [], 3 * ground.corridor // 4  # a post is a whole corridor from any wall
    for label, box in enumerate(ndimage.find_objects(labels) if count < _MOST_ISLANDS else (), 1):
        if max(side.stop - side.start for side in box) < ground.corridor:
            around = labels[tuple(slice(max(0, s.start - reach), s.stop + reach) for s in box)]
            dot = np.argwhere(labels[box] == label) + [side.start for side in box]
            is_round = length(dot) <= 2 * width(dot)
            if is_round and 1 < len(dot) < np.count_nonzero(around) and ground.surrounds(dot):
                dots.append(dot)
    return dots if len(dots) == 2 else []
