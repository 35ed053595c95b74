"""`render`: a picture that a person can read, whatever the size of the maze."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageOps

from fastmaze.files.answers import as_route
from fastmaze.files.corridors import corridor_width
from fastmaze.files.drawing import backgrounds
from fastmaze.files.drawing.backgrounds import INK, PAPER
from fastmaze.grid.ends import CellsLike
from fastmaze.grid.plane import Shape
from fastmaze.grid.terrain import Terrain
from fastmaze.maze import Maze
from fastmaze.route import MOVES, Route, Routes
from fastmaze.runtime import memory
from fastmaze.search.flows import Flow
from fastmaze.search.plan import Ground, as_ground

_SMALL_SIDE = 1000  # pixels that a small maze is scaled up to, at most
_LARGE_SIDE = 2048  # and that a huge one is scaled down to
_LARGEST_CELL, _ARROW_CELL = 32, 10  # pixels; in a cell smaller than the second, no arrow fits
_WIDE = 8  # pixels across a corridor, from which a route fits between the walls
_FINE = 4  # pixels across a corridor, below which a picture is a grid more than a drawing
_CHUNK = 1 << 20

_FADED_WALL, _START, _GOAL = (140, 145, 155), (0, 170, 70), (230, 30, 40)
_ROUTES = (
    (20, 110, 255),
    (255, 140, 0),
    (170, 60, 220),
    (0, 180, 190),
    (235, 70, 160),
    (130, 95, 40),
)


def _pixels(cells: Any, zoom: int, shrink: int) -> NDArray[np.int64]:
    """Return the (x, y) of the middle of each cell."""
    return np.asarray(cells, np.int64)[..., ::-1] // shrink * zoom + zoom // 2


def _draw_line(pen: ImageDraw.ImageDraw, points: Any, colour: Any, thickness: int) -> None:
    """The points need not be neighbours, as those of `straighten` are not."""
    points = points[np.append(True, np.diff(points, axis=0).any(axis=1))]
    turns = np.ones(len(points), bool)
    turns[1:-1] = np.diff(points, 2, axis=0).any(axis=1)
    pen.line(points[turns].ravel().tolist(), colour, thickness, joint="curve")


def _draw_arrows(image: Image.Image, flow: Flow, zoom: int) -> None:
    pen, cells = ImageDraw.Draw(image), np.argwhere(flow.move)
    ways = MOVES[flow.move[*cells.T]][:, ::-1] @ [1, 1j]
    outline = np.array([-1, 1, 0.3 + 0.6j, 1, 0.3 - 0.6j]) * 0.33 * zoom
    points = (_pixels(cells, zoom, 1) @ [1, 1j])[:, None] + (ways / abs(ways))[:, None] * outline
    for line in points.view(np.float64).tolist():
        pen.line(line, INK, 1 + zoom // 24)
    for middle in _pixels(np.argwhere((flow.move == 0) & (flow.goal >= 0)), zoom, 1):
        pen.ellipse([*(middle - 0.4 * zoom), *(middle + 0.4 * zoom)], _GOAL, PAPER)


def _as_routes(given: Any, shape: Shape) -> list[Route]:
    is_listed = isinstance(given, list | tuple) and len(given) > 0
    first = given[0] if is_listed else ()
    is_many = isinstance(given, Routes) or first is None or np.ndim(first) == 2
    return [
        as_route(route, shape) for route in (given if is_many else [given]) if route is not None
    ]


def render(
    maze: Ground,
    route: CellsLike | Iterable[CellsLike | None] | None = None,
    *,
    distances: ArrayLike | None = None,
    flow: Flow | None = None,
) -> Image.Image:
    """Draw the maze with its route in blue, its start in green and its goal in red.

    `route` may be `Routes` or a list of routes, which take colours in turn. `distances` are drawn
    from yellow (near) to purple (far), over a legend. So is a `flow`, with arrows if they fit.

    >>> render([[1, 1, 0], [0, 1, 1]], [(0, 0), (0, 1), (1, 1)]).size
    (96, 64)
    """
    ground: Any = as_ground(maze)
    routes, side = _as_routes(route, ground.shape), max(ground.shape)
    zoom, shrink = max(1, min(_LARGEST_CELL, _SMALL_SIDE // side)), -(-side // _LARGE_SIDE)
    if flow is not None and (not isinstance(flow, Flow) or flow.move.shape != ground.shape):
        raise ValueError(f"flow must be what `flow` gives for a maze of shape {ground.shape}")
    distances = flow.cost if flow and distances is None else distances

    if isinstance(ground, Terrain):
        image, corridor, on_top = backgrounds.relief(ground, shrink), 0.0, None
    else:
        corridor, walls = corridor_width(ground) * zoom / shrink, backgrounds.walls(ground, shrink)
        # Fine walls would drown a route. A shortest route hugs wide ones, and would hide them.
        image = ImageOps.colorize(walls, _FADED_WALL if routes and corridor < _WIDE else INK, PAPER)
        on_top = ImageOps.invert(walls) if shrink == 1 and corridor >= _WIDE else None
    if distances is not None:
        greatest = backgrounds.paint_heat(image, distances, ground.shape, shrink)
    image = image.resize((image.width * zoom, image.height * zoom), Image.Resampling.NEAREST)
    if flow and zoom >= _ARROW_CELL:
        _draw_arrows(image, flow, zoom)
    _draw_routes(image, ground, routes, (zoom, shrink), corridor, on_top)
    return image if distances is None else backgrounds.with_legend(image, greatest)


def _draw_routes(
    image: Image.Image,
    ground: Any,
    routes: list[Route],
    scale: tuple[int, int],
    corridor: float,
    on_top: Image.Image | None,
) -> None:
    """Draw routes and their ends. The parts of `image` that `on_top` masks stay in front."""
    pen, extent, (zoom, _) = ImageDraw.Draw(image), max(image.size), scale
    before = image.copy() if routes and on_top else None
    crowding = len(routes) ** 0.25 or 1
    thickness = int(max(3, zoom * 0.4, min(corridor / 2, extent / 100)) / crowding) | 1
    for route, colour in zip(routes, cycle(_ROUTES)):
        for first in range(0, len(route), _CHUNK):
            cells = route.cells[first : first + _CHUNK + 1]
            _draw_line(pen, _pixels(cells, *scale), colour, thickness)
    if before and on_top:
        image.paste(before, mask=on_top.resize(image.size, Image.Resampling.NEAREST))
    radius = max(zoom * 0.45, thickness, extent / 120 / crowding)
    for ends in [(route[0], route[-1]) for route in routes] or [(ground.start, ground.goal)]:
        for cell, colour in zip(ends, (_START, _GOAL), strict=True):
            if cell:
                middle = _pixels(cell, *scale)
                pen.ellipse([*(middle - radius), *(middle + radius)], colour, PAPER)


def draw_on(picture: Image.Image, maze: Maze, route: Route | None) -> Image.Image:
    """Draw on the picture that `maze` was read from, enlarged if the route would not fit in it."""
    side, corridor = max(maze.shape), corridor_width(maze)
    if side > _LARGE_SIDE and corridor < _FINE:
        return render(maze, route)
    zoom = 1 if corridor >= _FINE else max(1, min(_LARGEST_CELL, _SMALL_SIDE // side))
    size = picture.width * zoom, picture.height * zoom
    memory.require(12 * size[0] * size[1], "the picture")
    image = picture.convert("RGB").resize(size, Image.Resampling.NEAREST)
    on_top = ImageOps.invert(backgrounds.walls(maze, 1)) if corridor * zoom >= _WIDE else None
    _draw_routes(image, maze, [route] if route else [], (zoom, 1), corridor * zoom, on_top)
    return image
