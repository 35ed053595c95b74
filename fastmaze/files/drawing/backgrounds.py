"""What lies under a route: walls, relief or heat, a pixel for each square of `shrink` cells."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from fastmaze.grid import packing, stores
from fastmaze.grid.plane import Shape, bands
from fastmaze.grid.terrain import Terrain, copy_walled
from fastmaze.maze import Maze

INK, PAPER = (34, 39, 52), (255, 255, 255)

_HEAT = np.array([(255, 245, 170), (253, 180, 70), (235, 85, 70), (165, 45, 130), (85, 45, 160)])
_PALETTE = np.transpose(
    [np.interp(np.arange(256), np.linspace(0, 255, len(_HEAT)), channel) for channel in _HEAT.T]
).astype(np.uint8)
_CHEAP, _DEAR = np.array((250, 248, 235)), np.array((125, 105, 70))
_BAR, _MARGIN, _LEGEND_HEIGHT = (160, 400), 8, 40  # the least and the most width; all in pixels


def walls(maze: Maze, shrink: int) -> Image.Image:
    """Return the share of road in each square."""
    height, width = maze.shape
    fences = maze.plane.derived.get("fences", np.empty((0, 2), int))
    sums = np.zeros((-(-height // shrink), -(-width // shrink)))
    lefts = np.arange(0, width, shrink)
    for row, top in enumerate(range(0, height, shrink)):
        rows = min(shrink, height - top)
        for band in bands((rows, width), min(255 * width, 1 << 24)):
            road = maze.plane.rows(slice(top + band.start, top + band.stop)).view(np.uint8)
            columns = road.sum(axis=0, dtype=np.uint8)  # a band has at most 255 rows
            sums[row] += np.add.reduceat(columns, lefts, dtype=np.int64)
    np.add.at(sums, tuple(fences.T // shrink), 1)
    areas = np.outer(*(np.diff([*range(0, side, shrink), side]) for side in maze.shape))
    return Image.fromarray((255 * np.minimum(sums / areas, 1)).astype(np.uint8))


def relief(terrain: Terrain, shrink: int) -> Image.Image:
    """Shade the first cell of each square by the rank of its cost."""
    costs = np.empty([-(-side // shrink) for side in terrain.shape])
    for band in packing.store_bands(terrain.store):
        values = stores.read(terrain.store, (band, slice(None)))[
            -band.start % shrink :: shrink, ::shrink
        ]
        copy_walled(values, terrain.nodata, costs[-(-band.start // shrink) :][: len(values)])
    is_road = costs < np.inf
    ordered = np.sort(costs[is_road])
    levels = ordered[:: len(ordered) // 64 + 1]
    ranks = np.searchsorted(levels, costs) / max(1, len(levels))
    colours = _CHEAP + ranks[..., None] * (_DEAR - _CHEAP)
    return Image.fromarray(np.where(is_road[..., None], colours, INK).astype(np.uint8))


def paint_heat(image: Image.Image, distances: Any, shape: Shape, shrink: int) -> float:
    """Colour each square that is reached by its nearest distance, and return the greatest."""
    field = packing.as_numbers(distances, "distances")
    if field.shape != shape or field.dtype.kind == "b":
        raise ValueError(
            f"distances must be numbers in the maze's shape {shape}, not {field.shape}"
        )
    lefts = np.arange(0, shape[1], shrink)
    rows = (np.fmin.reduce(field[top : top + shrink]) for top in range(0, shape[0], shrink))
    nearest: NDArray[Any] = np.array([np.fmin.reduceat(row, lefts) for row in rows])
    unreached = np.inf if field.dtype.kind == "f" else np.iinfo(field.dtype).max
    reached = (nearest >= 0) & (nearest < unreached)
    greatest = float(nearest[reached].max(initial=0))
    shades = (255 * (np.where(reached, nearest, 0) / (greatest or 1))).astype(np.uint8)
    image.paste(Image.fromarray(_PALETTE[shades]), mask=Image.fromarray(reached))
    return greatest


def with_legend(image: Image.Image, greatest: float) -> Image.Image:
    """Add a strip below the picture, with the colours from 0 to `greatest`."""
    length = min(max(_BAR[0], image.width - 2 * _MARGIN), _BAR[1])
    size = max(image.width, length + 2 * _MARGIN), image.height + _LEGEND_HEIGHT
    page, top = Image.new("RGB", size, PAPER), image.height + _MARGIN
    page.paste(image)
    page.paste(Image.fromarray(_PALETTE[None]).resize((length, 12)), (_MARGIN, top))
    pen = ImageDraw.Draw(page)
    for share in (0, 0.5, 1):
        value = share * greatest
        label = f"{value:,.0f}" if 1000 <= value < 1e9 else f"{value:.4g}"
        pen.text((_MARGIN + share * (length - pen.textlength(label)), top + 15), label, INK)
    return page
