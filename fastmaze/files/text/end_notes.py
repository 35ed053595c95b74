"""What a text says about its ends, in its cells and in the lines above and below them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import permutations, product

from fastmaze.files.checks.outline import border
from fastmaze.files.reading import GOAL_LETTERS, LETTERS, START_LETTERS, Reading
from fastmaze.grid.ends import Cell
from fastmaze.maze import Maze

Marks = list[tuple[str, Cell]]

MOST_MARKS = 1 << 12  # with more, the letters are ground
MOST_COUNTED = 1 << 16  # cells; looking for lone ones in a larger grid would slow it
_NAMED_END = re.compile(r"\b(?:start|goal|end|exit|entr|finish|source|target|dest)\D{0,20}\d", re.I)
_NUMBERS = re.compile(r"[\W\d]*")


def with_notes(reading: Reading, notes: Iterable[str]) -> Reading:
    """Lines that may place the ends are a doubt, unless they name the two openings."""
    filled = [note.strip() for note in notes if note.strip()]
    bare = [number for n in filled if _NUMBERS.fullmatch(n) for number in re.findall(r"\d+", n)]
    if reading.other_ends or not (4 <= len(bare) <= 6 or any(map(_NAMED_END.search, filled))):
        return reading
    numbers, edge = " ".join(["", *re.findall(r"\d+", " ".join(filled)), ""]), border(reading.maze)
    doors = edge.middles if edge.is_open.sum() == 2 and not reading.starts + reading.goals else ()
    for (start, goal), axes, first in product(permutations(doors, 2), (1, -1), (0, 1)):
        if " {} {} {} {} ".format(*start[::axes] + first, *goal[::axes] + first) in numbers:
            return replace(reading, starts=[tuple(start.tolist())], goals=[tuple(goal.tolist())])
    doubt = "it seems to list its ends, but not whether x or the row comes first"
    return replace(reading, other_ends=doubt)


def _listed(marks: Marks) -> str:
    named = (f"{name if name[-1].isdecimal() else repr(name)} at {cell}" for name, cell in marks)
    return " and ".join(named)


def _are_only_ways_in(maze: Maze, cells: list[Cell]) -> bool:
    """Say whether no opening in an outer wall is a rival to some marks."""
    edge = border(maze)
    doors = set(map(tuple, edge.middles.tolist()))
    return not edge.walled or (len(doors) == len(edge.openings) and doors <= set(cells))


def with_ends(maze: Maze, marks: Marks, notes: Iterable[str]) -> Reading:
    """Take the ends from `marks`: the letters that name ends, and any cell that is like no other.

    D is départ or destination, so beside it S may be sortie and A arrivée; only G is beyond doubt.
    Among other letters B is an end only after A, and goals in two letters are not all goals.
    """
    counts, (height, width) = Counter(name for name, _ in marks), maze.shape
    starts = [mark for mark in marks if mark[0] in START_LETTERS]
    goals = [mark for mark in marks if mark[0] in GOAL_LETTERS]
    if counts["S"] == 1:  # so several P are pits, not players
        starts = [mark for mark in starts if counts[mark[0]] == 1]
    used = {name.upper() for name, _ in starts + goals}
    lone = [mark for mark in marks if mark[0] not in LETTERS and counts[mark[0]] == 1]
    odd = [(name, (r, c)) for name, (r, c) in lone if 0 < r < height - 1 and 0 < c < width - 1]
    doubt = f"its lone {_listed(odd[:4])} may mark an end" if odd else ""

    has_d = bool(used) and "G" not in used and any(name in "Dd" for name, _ in lone)
    may_be_box = "B" in used and starts and "A" not in used and len(marks) > 2
    is_mixed = len({name for name, _ in goals}) > 1 or may_be_box
    if has_d or is_mixed or len(marks) > MOST_MARKS:
        firsts = list(dict(reversed(starts + goals + lone)).items())[:-6:-1]
        doubt = f"its letters could mark the ends in several ways: {_listed(firsts)}"
        starts, goals = [] if has_d else starts, []
    elif lone and len(marks) == 2 and _are_only_ways_in(maze, [at for _, at in marks]):
        lone.sort(key=lambda mark: (float(mark[0]) if mark[0][-1].isdecimal() else 0, mark[1]))
        starts, goals, doubt = starts or lone[:1], goals or lone[-1:], ""
    reading = Reading(maze, [at for _, at in starts], [at for _, at in goals], other_ends=doubt)
    return with_notes(reading, notes)
