"""The options that several commands share."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

import click

from fastmaze.files.suffixes import files_behind


class Pair(click.ParamType):
    """Two integers, as people type them: `1,0`, `(1, 0)` or `21x41`."""

    def __init__(self, name: str, example: str) -> None:
        self.name, self.example = name, example

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[int, int]:
        match = re.fullmatch(r"(-?\d+)[\s,xX×]+(-?\d+)", value.strip("()[] "))
        if not match:
            self.fail(f"{value!r} is not {self.name}, such as {self.example}", param, ctx)
        return int(match[1]), int(match[2])


class _End(Pair):
    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if value.lower() in ("first", "last"):
            return value.lower()
        if match := re.fullmatch(r"(-?\d+)[\s,]+(-?\d+)[\s,]+(-?\d+)", value.strip("()[] ")):
            return tuple(map(int, match.groups()))
        return super().convert(value, param, ctx)


class _Point(click.ParamType):
    name = "X,Y"

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[float, float]:
        try:
            x, y = map(float, value.strip("()[] ").replace(",", " ").split())
        except ValueError:
            self.fail(f"{value!r} is not X,Y, such as 2.5,-1", param, ctx)
        return x, y


def _one_or_many(context: Any, option: Any, given: tuple[Any, ...]) -> Any:
    return list(given) if len(given) > 1 else given[0] if given else None


def _wall(value: str) -> float | str:
    try:
        return int(value) if value.lstrip("-").isdigit() else float(value)
    except ValueError:
        return value


def _together(*options: Any) -> Callable[[Any], Any]:
    return lambda command: reduce(lambda given, option: option(given), reversed(options), command)


CELL, POINT = _End("ROW,COL", "1,0, or first or last"), _Point()
_MANY: dict[str, Any] = {"multiple": True, "callback": _one_or_many}
route_options = _together(
    click.option("--start", type=CELL, help="Start here, counting from 0,0 at the top left."),
    click.option(
        "--goal",
        type=CELL,
        help="End here, or at the nearest of several. An end may be the first or last road cell.",
        **_MANY,
    ),
    click.option("--start-xy", type=POINT, help="Start at this point, in the map's own units."),
    click.option("--goal-xy", type=POINT, help="End at this point.", **_MANY),
    click.option(
        "--approach", is_flag=True, help="Get as near as possible to a goal out of reach."
    ),
    click.option("--dfs", is_flag=True, help="Find the depth-first route, not the shortest."),
)
place_options = _together(
    click.option("--workers", type=click.IntRange(1), help="Threads; one a core by default."),
    click.option("--scheduler", metavar="ADDRESS", help="Search a terrain on this Dask cluster."),
)
ground_options = _together(
    click.option(
        "--terrain", is_flag=True, help="Read FILE as a raster of costs, such as a GeoTIFF."
    ),
    click.option(
        "--cut-corners", is_flag=True, help="On a terrain, let diagonals pass a wall's corner."
    ),
    click.option(
        "--radius", type=float, help="Keep so far from walls, in cells or the map's units."
    ),
    click.option("--volume", is_flag=True, help="Read FILE in 3-D. A cell is then LAYER,ROW,COL."),
    click.option("--diagonal", is_flag=True, help="Allow diagonal moves that cut no corner."),
    click.option("--costs", metavar="FILE", help="A grid of what entering each cell costs."),
    click.option(
        "--wall",
        type=_wall,
        metavar="VALUE",
        help="The number that marks walls (0 by default), or a drawing's wall characters.",
    ),
    click.option(
        "--light-walls/--dark-walls", default=None, help="Which shade is wall in a picture."
    ),
    click.option(
        "--open-margin/--closed-margin",
        default=None,
        help="Whether a route may go round the outside of the walls.",
    ),
    click.option(
        "--threshold",
        type=click.IntRange(1, 255),
        metavar="GREY",
        help="The grey, from 1 to 255, that parts wall from floor in a picture.",
    ),
)


def check_files(output: str, file: str, costs: str | None) -> None:
    with suppress(io.UnsupportedOperation):
        check_output(output, [costs, sys.stdin.fileno() if file == "-" else file])


def check_output(output: str, inputs: Iterable[str | int | None] = ()) -> None:
    """Refuse, before any work, an output that has no folder or is an input under any name."""
    if not os.path.isdir(folder := os.path.dirname(output.rstrip("/")) or "."):
        raise ValueError(f"cannot write {output}: there is no folder {folder}")
    if not os.path.exists(output):
        return
    for source in inputs:
        names: list[Any] = []
        with suppress(ValueError):  # reading it will say what is wrong
            names = files_behind(source) if isinstance(source, str) else [source]
        is_within = isinstance(source, str) and Path(source).resolve().is_relative_to(
            Path(output).resolve()
        )
        if is_within or any(
            n is not None and os.path.samestat(os.stat(n), os.stat(output)) for n in names
        ):
            raise ValueError(f"{output} is an input, and would be lost; give -o another name")
