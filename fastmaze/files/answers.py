"""Write a route as text, a piece at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastmaze.files.reading import Stream
from fastmaze.grid.ends import as_cells
from fastmaze.grid.plane import Shape, bands
from fastmaze.maze import Maze
from fastmaze.route import Route

ON_ROUTE = 2
_CHUNK = 1 << 16
_BAND_CELLS = 1 << 22


class Answer(NamedTuple):
    ground: Any  # a `Maze`, a `Terrain` or a `Volume`
    start: Any
    goal: Any
    route: Route | None
    picture: Any = None  # that the maze was read from

    def facts(self) -> dict[str, Any]:
        route = self.route
        start, goal = (route[0], route[-1]) if route else (self.start, self.goal)
        return {
            "found": route is not None,
            "start": start and list(start),
            "goal": goal and list(goal),
            "cost": route.cost if route else None,
        }


def write_rows(stream: Stream, rows: NDArray[Any], form: str, between: str = "") -> None:
    """Write each row by `form`, such as "[%d, %d]". For a third number, its first is repeated."""
    if rows.shape[1:] == (3,):
        form = re.sub(r"%[^,]+, ?", lambda first: first[0] * 2, form, count=1)
    for first in range(0, len(rows), _CHUNK):
        some = rows[first : first + _CHUNK]
        text = between.join([form] * len(some)) % tuple(some.ravel().tolist())
        stream.write(((between if first else "") + text).encode())


def _cells(route: Route | None) -> NDArray[np.int32]:
    return route.cells if route else np.empty((0, 2), np.int32)


def write_json(stream: Stream, answer: Answer) -> None:
    stream.write(json.dumps(answer.facts())[:-1].encode() + b', "cells": [')
    write_rows(stream, _cells(answer.route), "[%d, %d]", ", ")
    stream.write(b"]}\n")


def write_csv(stream: Stream, answer: Answer) -> None:
    stream.write(b"row,col\n" if len(answer.ground.shape) == 2 else b"layer,row,col\n")
    write_rows(stream, _cells(answer.route), "%d,%d\n")


def write_moves(stream: Stream, route: Route | None) -> None:
    """Write a .npz. With no route, its start is empty too."""
    moves = route.moves if route else np.empty(0, np.uint8)
    np.savez_compressed(stream, start=_cells(route)[:1].ravel(), moves=moves)


def value_bands(maze: Maze, route: Route | None) -> Iterator[NDArray[np.uint8]]:
    """Yield the grid with 0 for wall, 1 for road and 2 for the route."""
    width = maze.shape[1]
    cells = _cells(route)
    places = np.sort(cells[:, 0].astype(np.int64) * width + cells[:, 1])
    for band in bands(maze.shape, _BAND_CELLS):
        values = maze.plane.rows(band).view(np.uint8)
        first, end = np.searchsorted(places, [band.start * width, band.stop * width])
        values.put(places[first:end] - band.start * width, ON_ROUTE)
        yield values


def as_route(route: Any, shape: Shape) -> Route:
    """Check a `Route`, or any sequence of cells, against the grid that it is shown on."""
    cells = route.cells if isinstance(route, Route) else as_cells(route, "route").reshape(-1, 2)
    if not len(cells):
        raise ValueError("the route has no cells; pass None for no route")
    if cells.min() < 0 or cells[:, 0].max() >= shape[0] or cells[:, 1].max() >= shape[1]:
        raise ValueError(f"the route leaves the maze, whose shape is {shape}")
    if isinstance(route, Route):
        return route
    return Route(cells.astype(np.int32), float(np.hypot(*np.diff(cells, axis=0).T).sum()))
