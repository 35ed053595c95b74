"""Find the green and the red marks in a picture, and which colour they lie on."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from fastmaze import memory
from fastmaze.corridors import corridor_width
from fastmaze.ends import Cell
from fastmaze.files.outline import Flags
from fastmaze.maze import Maze

Patches = list[NDArray[np.intp]]  # the (row, col) of each pixel of each mark

_MOST_MARKS = 8  # of one colour
_MARK_SHARE = 0.25  # of the picture's side; anything longer is a coloured wall or floor
_OTHER_SHADE = 70  # in RGB, from every blend of wall and floor
_CLOSE_SHADE = 20  # the same, in a picture without noise
_GRAZING = 0.25  # of a mark's edge; with more on the light colour, that is the floor
_LINES = 0.4  # of the picture; with less of the light colour, it is drawn on a dark page
_SAMPLE = 1 << 16
_FRINGE = 3  # pixels round a mark, which smoothing or an outline may colour


def _patches(mask: Flags) -> Patches:
    """Return the large patches, or none if they are too many or too long to be marks."""
    rows, cols = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not len(rows):
        return []
    window = mask[rows[0] : rows[-1] + 1, cols[0] : cols[-1] + 1]
    labels, _ = ndimage.label(window, np.ones((3, 3)))
    areas = np.bincount(labels[window])
    large = np.flatnonzero(4 * areas >= areas.max())
    if len(large) > _MOST_MARKS:
        return []
    patches = [np.argwhere(labels == label) + (rows[0], cols[0]) for label in large]  # noqa: RUF005
    longest = max(np.ptp(patch, axis=0).max() for patch in patches)
    return patches if longest <= _MARK_SHARE * max(mask.shape) else []


def _other_shade(rgb: NDArray[np.uint8], tinted: Flags) -> Patches:
    """Find marks that are no blend of the usual tint and the colour that contrasts with it."""
    memory.require(48 * tinted.size, "finding the marks")
    colours, pixels = rgb[tinted], rgb.reshape(-1, 3)
    usual = np.median(colours[:: len(colours) // _SAMPLE | 1], axis=0).astype(np.float32)
    offsets = pixels[:: len(pixels) // _SAMPLE | 1] - usual
    distances = np.linalg.norm(offsets, axis=1)
    contrast = np.median(offsets[distances >= np.percentile(distances, 99) / 2], axis=0)
    offsets = colours - usual
    offsets -= np.outer((offsets @ contrast / max(1, contrast @ contrast)).clip(0, 1), contrast)
    strays = np.zeros(tinted.shape, np.float32)
    strays[tinted] = np.linalg.norm(offsets, axis=1)
    noise = float(np.percentile(strays[tinted], 75))
    for least in (_OTHER_SHADE, min(_OTHER_SHADE, _CLOSE_SHADE + 4 * noise)):
        cores = strays > least
        if noise > 1 or least < _OTHER_SHADE:  # specks and smoothed edges are not marks
            cores = ndimage.binary_opening(cores, np.ones((3, 3)))
        if patches := _patches(ndimage.maximum_filter(cores, 5) & (strays > least / 3)):
            return patches
    return []


def _blobs(tinted: Flags, area: int) -> Patches:
    """Find marks of about `area` pixels that are over twice as thick as the lines."""
    radius = corridor_width(Maze(tinted)) + 1
    cores = ndimage.distance_transform_edt(np.pad(tinted, 1))[1:-1, 1:-1] > radius
    if not cores.any():
        return []
    patches = _patches(tinted & (ndimage.distance_transform_edt(~cores) <= radius + 1))
    return [patch for patch in patches if area / 2 <= len(patch) <= 2 * area]


def find(rgb: NDArray[np.uint8], tints: Flags) -> list[Patches]:
    """Return the marks of each of two tints. A mark with the tint of the walls or the floor has
    another shade, or else is a blob that pairs with a mark of the other tint."""
    found = [(_patches(t) or _other_shade(rgb, t)) if t.any() else [] for t in tints]
    return [
        _blobs(tinted, len(others[0])) if others and not own and 0 < tinted.mean() < 0.5 else own
        for tinted, own, others in zip(tints, found, found[::-1], strict=True)
    ]


def middle(patch: NDArray[np.intp]) -> Cell:
    row, col = patch[np.abs(patch - patch.mean(axis=0)).sum(axis=1).argmin()]
    return int(row), int(col)


def with_fringe(marked: Flags) -> Flags:
    return ndimage.maximum_filter(marked, 2 * _FRINGE + 1)


def _light_around(patch: NDArray[np.intp], light: Flags, marked: Flags, reach: int) -> float:
    (top, left), (bottom, right) = np.maximum(patch.min(axis=0) - reach, 0), patch.max(axis=0) + 1
    near = np.s_[top : bottom + reach, left : right + reach]
    around = light[near][ndimage.maximum_filter(marked[near], 2 * reach + 1) & ~marked[near]]
    return float(around.mean()) if len(around) else 1


def lie_on_dark(patches: Patches, light: Flags, marked: Flags) -> bool:
    """Say whether the marks show that the dark colour is the floor, and not just their outline."""
    area = min(map(len, patches))
    touching = max(_light_around(patch, light, marked, 1) for patch in patches)
    if area == 1 or touching > _GRAZING:
        return False
    if touching:
        if area <= 2 * corridor_width(Maze(light)) ** 2:
            return False  # they fill dead ends
    elif light.mean() < _LINES or (
        len(patches) > 1 and not all(_light_around(p, light, marked, _FRINGE) for p in patches)
    ):
        return True
    raise ValueError(
        "its marks lie on the dark colour, so either colour could be wall; "
        "draw them on the floor, clear of the walls and with no outline"
    )
