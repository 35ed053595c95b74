"""The ways in which `fastmaze solve` prints an answer."""

import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click
import numpy as np

from fastmaze.files import answers
from fastmaze.files.answers import Answer
from fastmaze.files.reading import Stream
from fastmaze.files.text import number_grids
from fastmaze.maze import Maze
from fastmaze.route import Route


def drawing(maze: Maze, route: Route | None) -> str:
    """Draw two characters a cell, which is about square."""
    wall, step = ("██", "••") if sys.stdout.encoding.lower() == "utf-8" else ("##", "..")
    looks = [wall, "  ", click.style(step, fg="bright_blue")]
    cells = np.array(looks, object)[np.concatenate(list(answers.value_bands(maze, route)))]
    start, goal = (route[0], route[-1]) if route else (maze.start, maze.goal)
    cells[start] = click.style("S ", fg="green", bold=True)
    cells[goal] = click.style("G ", fg="red", bold=True)
    return "\n".join("".join(row).rstrip() for row in cells)


def _verdict(answer: Answer) -> str:
    sides, route, facts = " x ".join(map(str, answer.ground.shape)), answer.route, answer.facts()
    kind = type(answer.ground).__name__.lower()
    ends = f"from {tuple(facts['start'])} to {tuple(facts['goal'])} in a {sides} {kind}"
    if route is None:
        return f"No route {ends}"
    steps = len(route) - 1
    cost = "" if route.cost == steps else f", cost {route.cost:,.10g}"
    return f"Route {ends}: {steps:,} step{'s' * (steps != 1)}{cost}"


def _summary(stream: Stream, answer: Answer) -> None:
    (columns, lines), (height, width) = shutil.get_terminal_size(), answer.ground.shape[:2]
    fits = 2 * width <= columns and height + 2 <= lines
    if sys.stdout.isatty() and fits and isinstance(answer.ground, Maze):
        click.echo(drawing(answer.ground, answer.route))
    click.echo(_verdict(answer))


def _note_no_route(answer: Answer) -> None:
    with suppress(OSError):
        click.echo(_verdict(answer), err=True)


def _listing(rows: Callable[[Route, Any], Any], form: str, between: str) -> Callable[..., None]:
    def write(stream: Stream, answer: Answer) -> None:
        if answer.route is None:
            _note_no_route(answer)
        else:
            answers.write_rows(stream, rows(answer.route, answer.ground.frame), form, between)
            stream.write(b"\n")

    return write


def _waypoints(route: Route, frame: Any) -> Any:
    return frame.xy(route.waypoints).round(10) + 0.0 if frame else route.waypoints


def _grid(stream: Stream, answer: Answer) -> None:
    number_grids.write(stream, answers.value_bands(answer.ground, answer.route), " ")
    if answer.route is None:
        _note_no_route(answer)


FORMATS = {
    "summary": _summary,
    "arrows": _listing(lambda route, _: route.cells, "[%d, %d]", " ->"),
    "grid": _grid,
    "json": answers.write_json,
    "moves": _listing(lambda route, _: route.moves, "%d", " "),
    "waypoints": _listing(_waypoints, "%.12g,%.12g", "\n"),
}
