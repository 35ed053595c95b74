"""What a text says about its ends, in its cells and in the lines above and below them."""

import re
from collections import Counter
from collections.abc import Iterable

from fastmaze.files.reading import GOAL_LETTERS, LETTERS, START_LETTERS, Reading
from fastmaze.grid.ends import Cell
from fastmaze.maze import Maze

Marks = list[tuple[str, Cell]]

MOST_MARKS = 1 << 12  # with more, the letters are ground
MOST_COUNTED = 1 << 16  # cells; looking for lone ones in a larger grid would slow it
_NAMED_END = re.compile(r"\b(?:start|goal|end|exit|entr|finish|source|target|dest)\D{0,20}\d", re.I)
_NUMBERS = re.compile(r"[\W\d]*")


def about_ends(notes: Iterable[str]) -> str:
    """If some lines may place the ends, say why they cannot be used."""
    filled = [note.strip() for note in notes if note.strip()]
    bare = [number for n in filled if _NUMBERS.fullmatch(n) for number in re.findall(r"\d+", n)]
    if 4 <= len(bare) <= 6 or any(map(_NAMED_END.search, filled)):
        return "it seems to list its ends, but not whether x or the row comes first"
    return ""


def _listed(marks: Marks) -> str:
    named = (f"{name if name[-1].isdecimal() else repr(name)} at {cell}" for name, cell in marks)
    return " and ".join(named)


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
    doubt = f"its lone {_listed(odd[:4])} may mark an end" if odd else about_ends(notes)

    has_d = bool(used) and "G" not in used and any(name in "Dd" for name, _ in lone)
    is_pair = len(starts) == len(goals) == 1 and sum(name.isalpha() for name, _ in marks) == 2
    may_be_box = "B" in used and starts and "A" not in used and not is_pair
    is_mixed = len({name for name, _ in goals}) > 1 or may_be_box
    if has_d or is_mixed or len(marks) > MOST_MARKS:
        firsts = list(dict(reversed(starts + goals + lone)).items())[:-6:-1]
        doubt = f"its letters could mark the ends in several ways: {_listed(firsts)}"
        starts, goals = [] if has_d else starts, []
    return Reading(maze, [at for _, at in starts], [at for _, at in goals], other_ends=doubt)
