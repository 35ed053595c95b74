"""Mazes drawn in text, one character a cell."""

import re
from collections import Counter

from fastmaze.files.characters import FLOOR, GOAL, START, UNKNOWN, cells_of, classify, legend
from fastmaze.files.reading import GOAL_LETTERS, START_LETTERS, Reading, Wall
from fastmaze.maze import Maze

_BOXES_AND_BLOCKS = "".join(map(chr, range(0x2500, 0x25A1)))
_WALLS = "#%*Xx@+-|⬛" + _BOXES_AND_BLOCKS
_FLOORS = " .·\N{NO-BREAK SPACE}⬜□"
_PALE = "░-_"  # the floor of a drawing that has no other
_LETTERS = START_LETTERS + GOAL_LETTERS
_WIDEST_OPENING = 4  # characters
_WORD = re.compile(r"[^\W_]{2,}")


def looks_drawn(line: str) -> bool:
    """Say whether a line has something to draw with, and no words."""
    return bool(line.strip(" \t\n,;[]{}()\"'")) and not re.search(r"[^\WXx_]{3}", line)


def _is_title(line: str, walls: str, usual: set[str]) -> bool:
    """A title has a word, or no walls; a row with a wrong character is not taken for one."""
    if usual.issuperset(line):
        return not line.strip(" ,;\t")
    words = (set(word) - set(walls) for word in _WORD.findall(line))
    return set(line).isdisjoint(walls) or any(len(word) > 1 and word - usual for word in words)


def _without_separators(rows: list[str]) -> list[str]:
    """Read `# . #` and `#,.,#` as three cells."""
    separator = rows[0][1:2]
    spaced = separator and separator in " ,;\t"
    if spaced and not any(row[1::2].strip(separator) for row in rows):
        return [row[::2] for row in rows]
    return rows


def _body(rows: list[str], walls: str) -> tuple[list[int], list[str], int]:
    """Return the line numbers and the text of the rows, and the indent that was removed."""
    low_rows = [row[:256] for row in rows[len(rows) // 2 :][:8] if not set(walls).isdisjoint(row)]
    usual = set("".join([walls, _FLOORS, _PALE, _LETTERS, ",;\t", *low_rows]))
    first = next((i for i, row in enumerate(rows) if not _is_title(row, walls, usual)), None)
    if first is None:
        raise ValueError(
            "it holds no grid of numbers and no drawn maze; if it is drawn with unusual "
            "characters, name those of the walls with --wall"
        )
    filled = [i for i in range(first, len(rows)) if rows[i]]
    indent = min(len(rows[i]) - len(rows[i].lstrip()) for i in filled)
    walled = 2 * sum(rows[i][indent] in walls for i in filled) > len(filled)
    if not walled and any(" " in rows[i][indent:] for i in filled):
        filled = list(range(first, filled[-1] + 1))  # an empty line is a row of trimmed floor
    return [i + 1 for i in filled], [rows[i][indent:] for i in filled], indent


def _width(numbers: list[int], rows: list[str], walls: str, blank_floor: bool) -> int:
    """Short rows are trimmed floor, if spaces are floor and it is not just the last that is cut."""
    widths = Counter(map(len, rows))
    usual = widths.most_common(1)[0][0]
    if len(widths) > 1 and not blank_floor:
        number, row = next((n, r) for n, r in zip(numbers, rows, strict=True) if len(r) != usual)
        raise ValueError(
            f"line {number} has {len(row)} cells, but other rows have {usual}; make them equal"
        )
    lost = usual - len(rows[-1])
    closed = 0 < len(rows) - widths[usual] <= 3 < widths[usual]  # but for two openings
    if closed and lost > _WIDEST_OPENING and {rows[0][-1], rows[-1][-1]} <= set(walls):
        raise ValueError(
            f"it looks truncated: line {numbers[-1]} has {len(rows[-1])} cells, but other rows "
            f"have {usual}; if the rest is floor, fill it with dots"
        )
    return max(widths)


def read(lines: list[str], wall: Wall) -> Reading:
    walls = wall if isinstance(wall, str) else _WALLS
    numbers, spaced, indent = _body(lines, walls)
    rows = _without_separators(spaced)
    blank_floor = any(" " in row for row in rows)
    width = _width(numbers, rows, walls, blank_floor)
    if isinstance(wall, str):
        table = legend(wall, "", START_LETTERS, GOAL_LETTERS, FLOOR)
    elif any(floor in row for floor in _FLOORS for row in rows):
        table = legend(walls, _FLOORS, START_LETTERS, GOAL_LETTERS, UNKNOWN)
    else:
        dark = walls.translate(dict.fromkeys(map(ord, _PALE)))
        table = legend(dark, _PALE, START_LETTERS, GOAL_LETTERS, UNKNOWN)
    kinds = classify(rows, width, table)
    for index, col in cells_of(kinds, UNKNOWN, 1):
        column = indent + 1 + (col if rows is spaced else 2 * col)
        raise ValueError(
            f"line {numbers[index]}, column {column} has the unknown character "
            f"{rows[index][col]!r}; name every wall character, as in --wall '#W', and all others "
            "are floor"
        )
    return Reading(Maze(kinds), cells_of(kinds, START), cells_of(kinds, GOAL), drawn=blank_floor)
