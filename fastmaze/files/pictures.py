"""Pictures: dark is wall, and a green and a red mark are the ends."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from fastmaze import grids, memory
from fastmaze.files.decoding import decode
from fastmaze.files.reading import Reading, Stream, from_bands
from fastmaze.files.stamp import apply_stamp, find_stamp
from fastmaze.maze import Maze

_BAND_PIXELS = 1 << 18
_MARK_CHROMA = 50  # how far a mark's own channel stands above the other two
_PALE = 200  # no ink is darker than this in a drawing that is meant for a dark page

# The modes whose pixels can be compared as one integer each, and how to get them so.
_RAW = {
    "1": ("L", "u1"),
    "L": ("L", "u1"),
    "P": ("P", "u1"),
    "LA": ("LA", "u2"),
    "I;16": ("I;16", "u2"),
    "RGB": ("RGBX", "u4"),
    "RGBA": ("RGBA", "u4"),
}


class _ThirdColourError(Exception):
    pass


def _strips(image: Image.Image) -> Iterator[tuple[slice, Image.Image]]:
    for band in grids.bands((image.height, image.width), _BAND_PIXELS):
        yield band, image.crop((0, band.start, image.width, band.stop))


def _is_pale_ink(image: Image.Image, greys: NDArray[np.uint8]) -> bool:
    """Say whether a white page, on which the picture shows `greys`, hides what is drawn."""
    if not image.has_transparency_data or greys.min(initial=255) <= _PALE:
        return False
    return bool(np.asarray(_clearness(image)).max() >= 128)


def _clearness(image: Image.Image) -> Image.Image:
    return ImageOps.invert(image.convert("RGBA").getchannel("A"))


def _on_white(image: Image.Image) -> Image.Image:
    """Return the picture as it looks on a white page, in mode L or RGB."""
    if not image.has_transparency_data:
        return image if image.mode in ("L", "RGB") else image.convert("RGB")
    image = image.convert("RGBA")
    page = Image.new("RGB", image.size, "white")
    page.paste(image, mask=image)
    return _clearness(image) if _is_pale_ink(image, np.asarray(page.convert("L"))) else page


def _flattened(image: Image.Image) -> Image.Image:
    """Pillow clips deep pixels when it converts them, so those are stretched instead."""
    if image.mode[0] not in "IF":
        return _on_white(image)
    values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
    low, high = float(values.min()), float(values.max())
    if low == high:
        return Image.new("L", image.size, 255 * (high > 0))
    return Image.fromarray(((values / 2 - low / 2) / (high / 2 - low / 2) * 255).astype(np.uint8))


def _tinted(rgb: NDArray[np.uint8], channel: int) -> NDArray[np.bool_]:
    own, others = rgb[..., channel], np.maximum(rgb[..., 1 - channel], rgb[..., 2])
    return (own > others) & (own - others > _MARK_CHROMA)


def _two_colours(image: Image.Image) -> Maze | None:
    """Read a picture of two plain colours in one pass, with no histogram and no whole copy."""
    raw_mode, dtype = _RAW[image.mode]

    def pixels(strip: Image.Image) -> NDArray[Any]:
        return np.frombuffer(strip.tobytes("raw", raw_mode), dtype).reshape(-1, image.width)

    corner = pixels(image.crop((0, 0, image.width, 1)))[0, 0]
    for _, strip in _strips(image):
        values = pixels(strip)
        row, col = divmod(int((values != corner).argmax()), image.width)
        if values[row, col] != corner:
            break
    else:
        return None
    pair = image.crop((0, 0, 2, 1))  # keeps the palette and the transparency
    pair.paste(strip.crop((col, row, col + 1, row + 1)), (1, 0))
    pair = _flattened(pair)
    rgb, (first, second) = np.asarray(pair.convert("RGB")), pair.convert("L").tobytes()
    if first == second or _tinted(rgb, 0).any() or _tinted(rgb, 1).any():
        return None
    dark, light = (corner, values[row, col])[:: 1 if first < second else -1]

    def road() -> Iterator[NDArray[np.bool_]]:
        for _, strip in _strips(image):
            values = pixels(strip)
            is_light = values == light
            if not (is_light | (values == dark)).all():
                raise _ThirdColourError
            yield is_light

    try:
        return from_bands((image.height, image.width), road())
    except _ThirdColourError:
        return None


def _tints(image: Image.Image) -> NDArray[np.bool_]:
    """Return masks of the green and of the red pixels."""
    masks = np.zeros((2, image.height, image.width), bool)
    for band, strip in _strips(image):
        channels = [np.asarray(channel) for channel in strip.split()]
        if (channels[0] != channels[1]).any():
            rgb = np.stack(channels).transpose(1, 2, 0)
            masks[:, band] = _tinted(rgb, 1), _tinted(rgb, 0)
    return masks


def _darkest_road(counts: NDArray[np.int64]) -> int:
    """Split a histogram of greys into wall and road."""
    greys = np.flatnonzero(counts)
    if len(greys) < 3:
        return int(greys[1]) if len(greys) == 2 else 128
    from skimage.filters import threshold_otsu

    return int(threshold_otsu(hist=counts)) + 1


def _light(grey: NDArray[np.uint8], marked: NDArray[np.bool_] | None = None) -> NDArray[np.bool_]:
    counts = np.array(Image.fromarray(grey).histogram())
    if marked is not None:
        counts -= np.bincount(grey[marked], minlength=256)
    return grey >= _darkest_road(counts)


def _with_marks(image: Image.Image, flat: Image.Image, tints: NDArray[np.bool_]) -> Reading:
    from fastmaze.files import marks

    greens, reds = marks.find(np.asarray(flat), tints)
    grey, marked = np.asarray(flat.convert("L")), np.zeros_like(tints[0])
    for patch in greens + reds:
        marked[tuple(patch.T)] = True
    if image.has_transparency_data and _is_pale_ink(image, grey[~marks.with_fringe(marked)]):
        grey = np.where(grey <= _PALE, np.uint8(255), np.asarray(_clearness(image)))
    road = _light(grey, marked)
    if (greens or reds) and marks.lie_on_dark(greens + reds, road, marked):
        road = ~road
    starts, goals = ([marks.middle(patch) for patch in patches] for patches in (greens, reds))
    return Reading(Maze(road | marked), starts, goals, drawn=True)


def _any_colours(image: Image.Image) -> Reading:
    memory.require(16 * image.width * image.height, "reading the picture")
    flat = _flattened(image)
    if flat.mode != "L" and (tints := _tints(flat)).any():
        return _with_marks(image, flat, tints)
    return Reading(Maze(_light(np.asarray(flat.convert("L")))), drawn=True)


def read(stream: Stream) -> Reading:
    image = decode(stream)
    maze = _two_colours(image) if image.mode in _RAW else None
    reading = Reading(maze, drawn=True) if maze else _any_colours(image)
    return apply_stamp(reading, find_stamp(str(image.info.get("Comment", ""))))
