"""Pictures: dark is wall, unless the light lines are thinner and the ends lie between them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fastmaze.files.checks.settling import Trial
from fastmaze.files.checks.swapping import EITHER, with_swap
from fastmaze.files.corridors import corridor_width
from fastmaze.files.pictures import rasters
from fastmaze.files.pictures.decoding import decode, flattened, upright
from fastmaze.files.reading import Hints, Other, Reading, Stream, always, from_bands
from fastmaze.files.stamp import apply_stamp, find_stamp
from fastmaze.grid.plane import bands
from fastmaze.maze import Maze

_BAND_PIXELS = 1 << 18
_THINNER = 1.5  # so many times thinner than the dark, light lines look like walls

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


def _strips(image: Image.Image) -> Iterator[Image.Image]:
    for band in bands((image.height, image.width), _BAND_PIXELS):
        yield image.crop((0, band.start, image.width, band.stop))


def _two_colours(image: Image.Image) -> Maze | None:
    """Read a picture of two colours in one pass, with no histogram and no whole copy."""
    raw_mode, dtype = _RAW[image.mode]

    def pixels(strip: Image.Image) -> NDArray[Any]:
        return np.frombuffer(strip.tobytes("raw", raw_mode), dtype).reshape(-1, image.width)

    corner = pixels(image.crop((0, 0, image.width, 1)))[0, 0]
    for strip in _strips(image):
        values = pixels(strip)
        row, col = divmod(int((values != corner).argmax()), image.width)
        if values[row, col] != corner:
            break
    else:
        return None
    pair = image.crop((0, 0, 2, 1))  # keeps the palette and the transparency
    pair.paste(strip.crop((col, row, col + 1, row + 1)), (1, 0))
    first, second = flattened(pair).convert("L").tobytes()
    if first == second:
        return None
    dark, light = (corner, values[row, col])[:: 1 if first < second else -1]

    def road() -> Iterator[NDArray[np.bool_]]:
        for values in map(pixels, _strips(image)):
            is_light = values == light
            if not (is_light | (values == dark)).all():
                raise _ThirdColourError
            yield is_light

    try:
        return from_bands((image.height, image.width), road())
    except _ThirdColourError:
        return None


def _with_lines_in_mind(reading: Reading) -> Reading:
    """A tile map's lines block its route, and a plot's axes close its doors, but only those."""

    def fallbacks(trial: Trial) -> Iterator[Other]:
        if (door := corridor_width(reading.maze)) > 1:
            from fastmaze.files.pictures.thresholds import without_grid_lines, without_hairlines

            road = np.asarray(reading.maze)
            if not np.array_equal(cleared := without_grid_lines(road), road):
                yield Other(replace(reading, maze=Maze(cleared)), "", repairs=always)
            if trial.error and not np.array_equal(cleared := without_hairlines(road), road):
                opened = replace(reading, maze=Maze(cleared))
                yield Other(opened, "", repairs=lambda way: road[*way.cells[door:-door].T].all())

    return reading.doubting(fallbacks)


def _either_way(image: Image.Image, hints: Hints) -> Callable[[bool], Reading]:
    """Return what reads the picture with light walls, or with dark."""
    if image.mode in _RAW and hints.threshold is None and (maze := _two_colours(image)):

        def exactly(light_walls: bool) -> Reading:
            grid = Maze(maze, wall=1) if light_walls else maze
            return _with_lines_in_mind(Reading(grid, hints=hints, picture=image, drawn=True))

        return exactly
    from fastmaze.files.pictures.colours import Palette

    return lambda light: _with_lines_in_mind(Palette(flattened(image), hints, light).first())


def _has_thin_light_lines(image: Image.Image) -> bool:
    """Judge by a few rows from the middle half, where a maze is more likely than its page."""
    tops = range(image.height // 4, image.height - image.height // 4, image.height // 64 | 1)
    rows = image.crop((0, 0, image.width, len(tops)))  # keeps the palette and the transparency
    for row, top in enumerate(tops):
        rows.paste(image.crop((0, top, image.width, top + 1)), (0, row))
    greys = np.asarray(flattened(rows).convert("L"))
    is_light = greys > np.percentile(greys, [1, 99]).mean()
    return corridor_width(Maze(~is_light)) >= _THINNER * corridor_width(Maze(is_light))


def _has_dark_page(maze: Maze) -> bool:
    """Say whether the dark round a picture is too broad to be its outer wall."""
    rows = np.flatnonzero(maze.plane.packed_rows.any(axis=1))
    depth = max(rows[0], maze.shape[0] - 1 - rows[-1]) if len(rows) else 0
    return bool(depth > 1.5 * corridor_width(Maze(maze, wall=1)))


def _with_light_walls_in_mind(image: Image.Image, read: Callable[[bool], Reading]) -> Reading:
    dark, light = read(False), cache(lambda: read(True))
    looks_light = cache(lambda: _has_thin_light_lines(image) or _has_dark_page(dark.maze))

    if dark.marks_on_walls and looks_light():
        return light().doubting(lambda trial: [Other(dark, EITHER)])
    if dark.marks_fit_walls:  # a weaker sign, so any route among dark walls is a doubt
        others = [Other(dark, EITHER, tolerance=-1)]
        return light().doubting(lambda trial: others, lambda trial: others)

    def fallbacks(trial: Trial) -> Iterator[Other]:
        if trial.error and looks_light():
            yield Other(light(), "", repairs=always)
            yield from light().fallbacks(trial)
        elif not trial.has_given_cell and (not dark.starts + dark.goals or looks_light()):
            yield Other(light(), EITHER)

    def rivals(trial: Trial) -> Iterator[Other]:
        if dark.has_paint and looks_light():  # which is road both ways
            readings = [light(), *(other.reading for other in light().fallbacks(trial))]
            yield from (Other(reading, EITHER, tolerance=0.1) for reading in readings)

    dark.swap = "if its walls are the lighter colour, pass --light-walls"
    return with_swap(dark.doubting(fallbacks, rivals), light, "--dark-walls")


def read(stream: Stream, hints: Hints) -> Reading:
    image = decode(stream)
    if rasters.is_data(image):
        return rasters.read(image, hints)
    stamp, image = find_stamp(str(image.info.get("Comment", ""))), upright(image)
    either_way = _either_way(image, hints)
    if hints.light_walls is not None or (stamp and stamp.shape == image.size[::-1]):
        return apply_stamp(either_way(bool(hints.light_walls)), stamp)
    return _with_light_walls_in_mind(image, either_way)
