"""Measure a picture's wall and floor, even out its lighting, and find its other colours."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from fastmaze.grid.plane import bands

Greys = NDArray[np.uint8]
Colours = NDArray[np.float32]

PAINT = 50  # in RGB: a colour so far from every blend of wall, floor, black and white is neither

_LINES, _LINE_PIXELS = 64, 1 << 12  # the rows and columns that are sampled
_NEARBY = 2  # stretches to either side
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_NEAR_BLACK = 20  # added to a shade before dividing by it, since noise is most of it there
_OTHER_SURFACE = 40  # light fades by degrees, so a gap of this many greys is another material
_EVEN = 0.9  # the dimmest floor over the brightest, from which the lighting is left as it is
_SHARP = 0.2  # light that changes by a greater share within five pixels has met an edge
_MOTLEY = 0.6  # of walls are not of the usual colour; a drawn route can make up half
_VIVID = 100  # the chroma of a floor whose grey says nothing of the light


class Shades(NamedTuple):
    pixels: NDArray[np.uint8]  # in even light
    colours: tuple[Colours, Colours]  # of wall and floor
    strays: Greys | None  # how far each pixel is from those
    grey: Greys
    wall: float
    floor: float

    def level(self, ink: float) -> int:
        """Return the grey that lies a share `ink` of the way from floor to wall."""
        return int(np.ceil(self.floor - ink * (self.floor - self.wall)))


def _sides(pixels: NDArray[np.uint8]) -> tuple[Colours, Colours]:
    """Return the darkest and the lightest colour in each of many short stretches."""
    step, sides = max(3, max(pixels.shape[:2]) // 200), []
    for lines in (pixels, pixels.swapaxes(0, 1)):
        left = max(0, lines.shape[1] - _LINE_PIXELS) // 2
        lines = lines[:: len(lines) // _LINES | 1, left : left + _LINE_PIXELS]
        lines = np.broadcast_to(np.atleast_3d(lines), (*lines.shape[:2], 3)).astype(np.float32)
        length = min(2 * step + 1, lines.shape[1])
        greys = sliding_window_view(lines @ _LUMA, length, axis=1)[:, ::step]
        rows, cols = np.indices(greys.shape[:2])
        picks = np.array([greys.argmin(axis=2), greys.argmax(axis=2)])
        sides.append(lines[rows, step * cols + picks].reshape(2, -1, 3))
    dark, light = np.concatenate(sides, axis=1)
    return dark, light


def _strong(contrasts: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Pick out the stretches that cross from wall to floor."""
    return contrasts >= np.percentile(contrasts[contrasts >= contrasts.max() / 4], 90) / 2


def _usual(colours: Colours) -> Colours:
    return colours[np.abs(colours - np.median(colours, axis=0)).sum(axis=1).argmin()]


def _off_blend(colours: Colours, one: Colours, other: Colours) -> NDArray[np.float32]:
    """Return how far colours lie from any blend of two."""
    offsets, span = colours - one, other - one
    offsets -= np.outer((offsets @ span / max(1, span @ span)).clip(0, 1), span)
    return np.linalg.norm(offsets, axis=1)


def _straying(colours: Colours, wall: Colours, floor: Colours) -> NDArray[np.float32]:
    """Return how far colours lie from blends of wall, floor, black and white.

    Compression changes a thin line's strength far more than its hue, so that hue is never paint.
    """
    black, white = np.zeros(3, np.float32), np.full(3, 255, np.float32)
    pairs = combinations([wall, floor, black, white], 2)
    nearest = np.min([_off_blend(colours, *pair) for pair in pairs], axis=0)
    if np.ptp(wall) > PAINT:
        hues = colours - colours.mean(axis=1, keepdims=True)
        is_like_wall = _off_blend(hues, black, 8 * (wall - wall.mean())) < PAINT / 2
        nearest[is_like_wall] = nearest[is_like_wall].clip(0, PAINT)
    return nearest.clip(0, 255)


def _strays(rgb: NDArray[np.uint8], wall: Colours, floor: Colours) -> Greys | None:
    """Work out `_straying` once for each colour, to six bits a channel."""
    strays, table, coloured = np.zeros(rgb.shape[:2], np.uint8), np.full(1 << 18, -1), False
    for band in bands((rgb.shape[0], rgb.shape[1])):
        red, green, blue = rgb[band].reshape(-1, 3).T
        if len(places := np.flatnonzero((red != green) | (green != blue))):
            keys = np.ravel_multi_index([c[places] >> 2 for c in (red, green, blue)], (64,) * 3)
            new = np.unique(keys[table[keys] < 0])
            colours = 4 * np.array(np.unravel_index(new, (64,) * 3), np.float32).T + 1.5
            table[new], coloured = _straying(colours, wall, floor), True
            strays[band].reshape(-1)[places] = table[keys]
    return strays if coloured else None


def _gains(grey: Greys, floors: NDArray[np.float32]) -> NDArray[np.float32] | None:
    """Return what evens out the light, unless it is even. `floors` are its greys beside walls."""
    steps = np.percentile(floors, np.linspace(1, 95, 200))
    gaps = np.flatnonzero(np.diff(steps) > _OTHER_SURFACE)
    dimmest, brightest = steps[gaps[-1] + 1 if len(gaps) else 0], steps[-1]
    if dimmest >= _EVEN * brightest:
        return None
    from scipy import ndimage

    light = ndimage.grey_closing(grey, max(7, max(grey.shape) // 25) | 1)
    # Darker ground is floor if the light fades into it, and a broad wall if an edge parts them.
    slopes = ndimage.morphological_gradient(light, 5) / (light + np.float32(_NEAR_BLACK))
    smooth, count = ndimage.label(slopes < _SHARP)
    is_floor = np.zeros(count + 1, bool)
    is_floor[smooth[light >= dimmest]], is_floor[0] = True, False
    least = np.where(is_floor[smooth], np.float32(dimmest / 3), np.float32(dimmest))
    return np.float32(brightest) / np.maximum(light, least).clip(1)


def _wall_and_floor(dark: Colours, light: Colours) -> tuple[Colours, Colours]:
    edges = _strong((light - dark) @ _LUMA)
    return _usual(dark[edges]), _usual(light[edges])


def _most_nearby(stretches: NDArray[np.float32]) -> NDArray[np.float32]:
    return sliding_window_view(np.pad(stretches, _NEARBY), 2 * _NEARBY + 1).max(axis=1)


def _in_even_light(image: Image.Image) -> Image.Image:
    pixels = np.asarray(image)
    dark, light = _sides(pixels)
    wall, floor = _wall_and_floor(dark, light)
    lit = _strong((light - dark) @ _LUMA / (light @ _LUMA + _NEAR_BLACK))
    # Neither paint nor the blurred edge of a wall is a shadow.
    strays = np.maximum(_straying(dark, wall, floor), _straying(light, wall, floor))
    lit &= _most_nearby(strays) <= PAINT
    if not lit.any() or np.ptp(floor) > _VIVID:
        return image
    if (gains := _gains(np.asarray(image.convert("L")), _most_nearby(light @ _LUMA)[lit])) is None:
        return image
    return Image.fromarray((pixels.T * gains.T).T.clip(0, 255).astype(np.uint8))


def measure(image: Image.Image) -> Shades:
    """Read a picture in mode L or RGB whose walls are darker than its floor."""
    image = _in_even_light(image)
    pixels, grey = np.asarray(image), np.asarray(image.convert("L"))
    dark, light = _sides(pixels)
    colours, edges = _wall_and_floor(dark, light), _strong((light - dark) @ _LUMA)
    if np.mean(_straying(dark[edges], *colours) > PAINT) > _MOTLEY:
        return measure(Image.fromarray(pixels.min(axis=2)))  # walls of many colours
    wall, floor = (round(float(np.median(side[edges] @ _LUMA))) for side in (dark, light))
    if wall == floor:  # the sample met no wall
        wall, floor = (int(grey.min()), int(grey.max())) if np.ptp(grey) else (0, 255)
    # The lightest of a stretch is lighter than the floor by its noise.
    counts = np.array(Image.fromarray(grey).histogram())
    near = np.arange((wall + 4 * floor) // 5, floor + 1)
    floor = max(wall + 1, near[np.searchsorted(counts[near].cumsum(), counts[near].sum() / 2)])
    strays = _strays(pixels, *colours) if image.mode == "RGB" else None
    return Shades(pixels, colours, strays, grey, wall, floor)
