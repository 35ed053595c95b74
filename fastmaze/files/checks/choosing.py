"""Choose a file's start and goal: given ends, else its marks, else the openings in its wall."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.files.checks.outline import LISTED, Outline
from fastmaze.files.reading import Reading
from fastmaze.grid.ends import Cell, EndOnWallError, as_cell, locate
from fastmaze.maze import Maze

_BOTH = (
    "pass --start ROW,COL and --goal ROW,COL, or --start first --goal last for the first and last "
    "road cell"
)
_NEAR_OPENING = 4  # of its widths: a mark so near points at it
LONGEST_ARROW = 3  # times the width of its opening or corridor; longer colour is a drawn route


class UnknownEndsError(ValueError):
    """The file does not say where the route starts or ends."""


def _listed(cells: list[Cell]) -> str:
    return ", ".join(map(str, cells[:4])) + (", ..." if len(cells) > 4 else "")


def _openings_near(outline: Outline, cells: Any, reach: float) -> NDArray[np.intp]:
    """Return which of the first openings are within `reach` of their widths, nearest first."""
    gaps = np.abs(outline.middles[:, None] - cells).max(axis=2).min(axis=1)
    order = gaps.argsort()
    return order[(gaps <= reach * outline.openings[:LISTED, 1])[order]]


def _is_at_openings(outline: Outline, spot: NDArray[np.intp]) -> bool:
    """Say whether a patch of colour is an arrow in one opening, or a route between two."""
    near = outline.openings[_openings_near(outline, spot, 0.75), 1]
    return len(near) > 1 or bool((np.ptp(spot, axis=0).max() < LONGEST_ARROW * near).any())


def without_strays(reading: Reading, outline: Outline) -> Reading:
    """Leave out a picture's titles and keys, and doubt colour within it that is at no opening."""
    if not reading.picture:
        return reading
    inner = [cut for spot in reading.spots if len(cut := spot[outline.contains(*spot.T)]) > 2]
    reading = replace(reading, spots=inner)
    spots = [spot for spot in inner if not _is_at_openings(outline, spot)]
    if places := [(row, col) for row, col in (spot[len(spot) // 2].tolist() for spot in spots)]:
        reading = replace(reading, other_ends=f"its colour at {_listed(places)} may mark an end")
    marks = reading.starts + reading.goals
    if not outline.walled:
        return reading
    if len(reading.starts) == len(reading.goals) == 1 and not any(
        outline.contains(*m) for m in marks
    ):
        start, goal = np.array(marks)
        walk = outline.at(np.arange(len(outline.is_open)))
        if np.abs(start - goal).max() >= np.abs(walk - start).max(axis=1).min():
            return reading  # two that are nearer each other than the maze are a key, or buttons

    def kept(own: list[Cell]) -> list[Cell]:
        if (inside := [mark for mark in own if outline.contains(*mark)]) or len(own) != 1:
            return inside
        may_point = len(marks) > 1 and not places
        return own if may_point and len(_openings_near(outline, own, _NEAR_OPENING)) else []

    return replace(reading, starts=kept(reading.starts), goals=kept(reading.goals))


def _openings(reading: Reading, outline: Outline, known: list[Cell]) -> list[Cell]:
    """Return the middles of the openings, top and left first, but for those at `known` ends."""
    height, width = reading.maze.shape
    places, taken = outline.middles, set[int]()
    for cell in known if len(places) <= len(known) + 1 else ():
        reach = 1 if outline.contains(*cell) else _NEAR_OPENING
        taken.update(_openings_near(outline, [cell], reach)[:1])
    middles = [(row, col) for i, (row, col) in enumerate(places.tolist()) if i not in taken]
    return sorted({*middles}, key=lambda cell: (min(cell[0] / height, cell[1] / width), cell))


def _from_openings(
    reading: Reading, outline: Outline, known: list[Cell], missing: str
) -> list[Cell]:
    cure = f"pass --{missing} ROW,COL" if known else _BOTH
    if reading.swap and (reading.picture or not outline.walled):
        cure = f"{reading.swap}; {'also' if reading.other_ends else 'otherwise'} {cure}"
    if reading.is_map:
        raise UnknownEndsError(f"a map has no {missing} of its own; {cure}")
    if reading.other_ends:
        raise UnknownEndsError(f"{reading.other_ends}; {cure}")
    if outline.mostly_open:
        raise UnknownEndsError(
            f"its border is mostly road, so no openings show where the ends are; {cure}"
        )
    found = _openings(reading, outline, known)
    if len(found) == (1 if known else 2) and len(outline.openings) <= LISTED:
        return found
    count = len(outline.openings)
    places = f", at {_listed(found)}" if len(found) >= min(count, LISTED) > 0 else ""
    raise UnknownEndsError(
        f"it marks no {missing}, and its outer wall has {count or 'no'} "
        f"opening{'s' * (count != 1)}{places}; {cure}"
    )


def _on_road(reading: Reading, cell: Any, name: str) -> Cell:
    if isinstance(cell, str) and cell in ("first", "last"):
        return reading.maze.plane.outermost_road(cell)
    cell = as_cell(cell, name)
    try:
        locate(reading.maze.plane, cell, name)
    except EndOnWallError:
        hint = f"{reading.swap}; otherwise " if reading.swap else ""
        raise EndOnWallError(
            f"{name} {cell} is on a wall; {hint}choose a road cell with --{name} ROW,COL"
        ) from None
    return cell


def ends(
    reading: Reading, outline: Outline, start: Any, given: list[Any]
) -> tuple[Cell, list[Cell]]:
    """Return the start and the goals, or raise `UnknownEndsError` to say why there are none."""
    if start is None and len(reading.starts) > 1:
        doubt = f"it marks more than one start, at {_listed(reading.starts)}"
        raise UnknownEndsError(f"{doubt}; choose with --start ROW,COL")
    starts = [_on_road(reading, c, "start") for c in (reading.starts if start is None else [start])]
    goals = [_on_road(reading, c, "goal") for c in given or reading.goals]
    if not (starts and goals):
        missing = "goal" if starts else "start" if goals else "ends"
        found = _from_openings(reading, outline, starts + goals, missing)
        starts = starts or [_on_road(reading, found[0], "start")]
        goals = goals or [_on_road(reading, found[-1], "goal")]
    start, goal = starts[0], goals[0]
    outside = not any(outline.contains(*end) for end in starts + goals)
    if outside and outline.walled and len(outline.openings) < 2:
        raise UnknownEndsError(
            f"{start} and {goal} are both outside a wall that has no way in and out, so a route "
            "could only go round the maze; choose ends within it, or pass --open-margin"
        )
    return start, goals


def with_marks(reading: Reading) -> Maze:
    """Return the maze with only those ends that the file marks once."""
    start, goal = (
        _on_road(reading, marks[0], name) if len(marks) == 1 else None
        for name, marks in (("start", reading.starts), ("goal", reading.goals))
    )
    return Maze(reading.maze, start, goal)
