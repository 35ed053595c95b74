"""Choose a file's start and goal: given ends, else its marks, else the openings in its wall."""

from typing import Any

from fastmaze.ends import Cell, EndOnWallError, as_cell, locate
from fastmaze.files.outline import Outline
from fastmaze.files.reading import Reading, Wall
from fastmaze.maze import Maze

_BOTH = "pass --start ROW,COL and --goal ROW,COL"


class UnknownEndsError(ValueError):
    """The file does not say where the route starts or ends."""


def other_wall(wall: Wall) -> int:
    return int(not wall)


def wall_hint(wall: Wall) -> str:
    return f"if {other_wall(wall)} is wall in this file, pass --wall {other_wall(wall)}"


def _listed(cells: list[Cell]) -> str:
    return ", ".join(map(str, cells[:4])) + (", ..." if len(cells) > 4 else "")


def _only(marks: list[Cell], name: str) -> Cell | None:
    if len(marks) > 1:
        raise UnknownEndsError(
            f"it marks more than one {name}, at {_listed(marks)}; choose with --{name} ROW,COL"
        )
    return marks[0] if marks else None


def _openings(reading: Reading, outline: Outline, wall: Wall, known: Cell | None) -> list[Cell]:
    """Return the middles of the openings, top and left first, but for the one at `known`."""
    if outline.mostly_open:
        hint = f"{wall_hint(wall)}; otherwise " if reading.numeric else ""
        raise UnknownEndsError(
            f"its border is mostly road, so no openings show where the ends are; {hint}{_BOTH}"
        )
    height, width = reading.maze.shape
    firsts, lengths = outline.openings[:5].T
    middles = [(row, col) for row, col in outline.at(firsts + (lengths - 1) // 2).tolist()]
    if known and len(middles) <= 2:
        middles = [
            (row, col)
            for (row, col), length in zip(middles, lengths, strict=True)
            if max(abs(row - known[0]), abs(col - known[1])) > length
        ]
    return sorted({*middles}, key=lambda cell: (min(cell[0] / height, cell[1] / width), cell))


def _from_openings(
    reading: Reading, outline: Outline, wall: Wall, start: Cell | None, goal: Cell | None
) -> tuple[Cell, Cell]:
    known = start or goal
    missing = "ends" if not known else "goal" if start else "start"
    cure = f"pass --{missing} ROW,COL" if known else _BOTH
    if reading.is_map:
        raise UnknownEndsError(f"a map has no {missing} of its own; {cure}")
    found = _openings(reading, outline, wall, known)
    if len(found) == (1 if known else 2):
        return start or found[0], goal or found[-1]
    count = len(outline.openings)
    places = f", at {_listed(found)}" if len(found) >= min(count, 5) > 0 else ""
    raise UnknownEndsError(
        f"it marks no {missing}, and its outer wall has {count or 'no'} "
        f"opening{'s' * (count != 1)}{places}; {cure}"
    )


def _on_road(reading: Reading, wall: Wall, cell: Any, name: str) -> Cell | None:
    if cell is None:
        return None
    cell = as_cell(cell, name)
    try:
        locate(reading.maze._plane, reading.maze.shape, cell, name)
    except EndOnWallError:
        cure = wall_hint(wall) if reading.numeric else f"choose a road cell with --{name} ROW,COL"
        raise EndOnWallError(f"{name} {cell} is on a wall; {cure}") from None
    return cell


def with_ends(reading: Reading, outline: Outline, wall: Wall, start: Any, goal: Any) -> Maze:
    """Return the maze with both ends, or raise `UnknownEndsError` to say why it has not."""
    start = _on_road(
        reading, wall, _only(reading.starts, "start") if start is None else start, "start"
    )
    goal = _on_road(reading, wall, _only(reading.goals, "goal") if goal is None else goal, "goal")
    if not (start and goal):
        start, goal = _from_openings(reading, outline, wall, start, goal)
    outside = not (outline.contains(*start) or outline.contains(*goal))
    if outside and len(outline.openings) < 2:
        raise UnknownEndsError(
            f"{start} and {goal} are both outside a wall that has no way in and out, so a route "
            f"could only go round the maze; {_BOTH} within it"
        )
    return _ended(reading, start, goal)


def with_marks(reading: Reading, wall: Wall) -> Maze:
    """Return the maze with only those ends that the file marks once."""
    start, goal = (
        _on_road(reading, wall, marks[0] if len(marks) == 1 else None, name)
        for name, marks in (("start", reading.starts), ("goal", reading.goals))
    )
    return _ended(reading, start, goal)


def _ended(reading: Reading, start: Cell | None, goal: Cell | None) -> Maze:
    maze = Maze(reading.maze, start, goal)
    maze._derived.update(reading.maze._derived)
    return maze
