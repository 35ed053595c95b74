"""Mazes drawn in text, one character a cell."""

import re
from collections import Counter
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from fastmaze.files import margins, outline
from fastmaze.files.characters import FLOOR, GOAL, START, UNKNOWN, cells_of, classify, legend
from fastmaze.files.reading import (
    GOAL_LETTERS,
    LETTERS,
    MAX_CELLS,
    START_LETTERS,
    Reading,
    Wall,
    check_limit,
    check_one_maze,
)
from fastmaze.maze import Maze

_BOXES_AND_BLOCKS = "".join(map(chr, range(0x2500, 0x25A1)))
_WALLS = "#%*Xx@+-|⬛" + _BOXES_AND_BLOCKS
_FLOORS = " .·\N{NO-BREAK SPACE}⬜□"
_PALE = "░-_"  # the floor of a drawing that has no other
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


def _is_underline(lines: list[str], index: int) -> bool:
    """Tell a rule below a title from the top wall of the maze."""
    rule, below = lines[index].strip(), [line for line in lines[index + 1 :] if line]
    if not (index and lines[index - 1] and below and len(set(rule)) == 1) or rule[0] in _FLOORS:
        return False
    if rule[0] in "-─═":
        misfit = len(lines[index]) != max(map(len, below))
        if misfit or below[0].lstrip()[0] in "+┌╔":
            return True
    return rule[0] in "-─═*_" and not any(rule[0] in line for line in below)


def _from_sheet(lines: list[str]) -> list[str]:
    """Read `#,.,#` and `#,,#` as three cells."""

    def joined(line: str, separator: str) -> str:
        cells = [cell.strip() or " " for cell in line.split(separator)]
        row = "".join(cells)
        return row if separator in line and len(row) == len(cells) else line

    filled = list(filter(str.strip, lines))
    sample = filled[(len(filled) - 1) // 2 :][:8]
    for separator in ",;\t":
        between = any(separator in line.strip() for line in sample)  # not just an indent
        if between and all(joined(line, separator) != line for line in sample):
            return [
                line[::2]
                if line.count(separator) == line[1::2].count(separator) == len(line) // 2
                else joined(line, separator)
                for line in lines
            ]
    return lines


def _without_gaps(rows: list[str], walls: str) -> list[str]:
    """Read `# . #` as three cells, but `S # G` among blank floor as five."""
    if rows[0][1:2] != " " or any(row[1::2].strip() for row in rows):
        return rows
    cells = [row[::2] for row in rows]
    if any(map(re.compile(f"[{re.escape(walls)}]{{2}}").search, cells)):
        return cells
    used = set().union(*cells)
    return rows if " " in used or used <= set(walls + LETTERS) - set(_PALE) else cells


def _check_unnumbered(lines: list[str]) -> None:
    """Once the walls are named, row numbers would pass for floor."""
    last = list(filter(str.strip, lines))[-3:]
    labels = [int(match[1]) for line in last if (match := re.match(r"\s*(\d{1,9})", line))]
    if len(labels) == 3 and labels[0] + 2 == labels[1] + 1 == labels[2]:
        raise ValueError("its rows are numbered; delete the numbers, and any column labels")


def _body(rows: list[str], walls: str) -> tuple[list[int], list[str], int]:
    """Return the line numbers and the text of the rows, and the indent that was removed."""
    low_rows = [row[:256] for row in rows[len(rows) // 2 :][:8] if not set(walls).isdisjoint(row)]
    usual = set("".join([walls, _FLOORS, _PALE, LETTERS, ",;\t", *low_rows]))
    first = next((i for i, row in enumerate(rows) if not _is_title(row, walls, usual)), None)
    if first is None:
        raise ValueError(
            "it holds no grid of numbers and no drawn maze; if it is drawn with unusual "
            "characters, name those of the walls with --wall"
        )
    first += _is_underline(rows, first)
    filled = [i for i in range(first, len(rows)) if rows[i]]
    indent = min(len(rows[i]) - len(rows[i].lstrip()) for i in filled)
    walled = 2 * sum(rows[i][indent] in walls for i in filled) > len(filled)
    if not walled and any(" " in rows[i][indent:] for i in filled):
        filled = list(range(first, filled[-1] + 1))  # an empty line is a row of trimmed floor
    numbers, body = [i + 1 for i in filled], [rows[i][indent:] for i in filled]
    check_one_maze(numbers, lambda row: [cell in walls for cell in body[row]])
    return numbers, body, indent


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


def _is_walled(kinds: NDArray[np.uint8]) -> bool:
    """A small maze's openings are much of its border, so whole corners count as a wall too."""
    corners = kinds[[0, 0, -1, -1], [0, -1, 0, -1]]
    framed = kinds[1:-1, 1:-1].any() and not (corners == FLOOR).any()
    if framed and not outline.border(Maze(kinds == FLOOR)).mostly_open:
        return True
    return margins.outer_wall(Maze(kinds)).walled


def _blank_edges(
    typed: list[str], numbers: list[int], indent: int, width: int
) -> tuple[tuple[int, int], tuple[int, int]]:
    """Count the whole rows of spaces above and below, and the whole columns left and right."""
    shortest = min(len(typed[number - 1]) for number in numbers if typed[number - 1])
    row = " " * (indent + width)

    def count(lines: list[str]) -> int:
        return len(list(takewhile(lambda line: line.isspace() and line.startswith(row), lines)))

    above, below = count(typed[: numbers[0] - 1][::-1]), count(typed[numbers[-1] :])
    left = typed[numbers[0] - 1][:indent]
    return (above, below), (0 if "\t" in left else indent, max(0, shortest - len(row)))


def read(typed: list[str], wall: Wall) -> Reading:
    """`typed` are the lines with their trailing spaces, which may be floor."""
    walls = wall if isinstance(wall, str) and wall else _WALLS
    _check_unnumbered(typed)
    typed = _from_sheet(typed)
    numbers, spaced, indent = _body(list(map(str.rstrip, typed)), walls)
    rows = _without_gaps(spaced, walls)
    solid = "".join(set(walls + LETTERS) - set(_PALE))
    blank_floor = any(" " in row for row in rows) or (
        any(" " in typed[number - 1] for number in numbers)
        and rows is spaced
        and not any(row.strip(solid) for row in rows)
    )
    width = _width(numbers, rows, walls, blank_floor)
    if isinstance(wall, str):
        table = legend(wall, "", START_LETTERS, GOAL_LETTERS, FLOOR)
    elif blank_floor or any(floor in row for floor in _FLOORS for row in rows):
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
    if blank_floor and rows is not spaced and not _is_walled(kinds):
        raise ValueError(
            "every second column is blank, and could be floor or spacing; draw the floor with dots"
        )
    edges = _blank_edges(typed, numbers, indent, width)
    if blank_floor and rows is spaced and np.any(edges) and not _is_walled(kinds):
        height, width = np.sum(edges, axis=1) + kinds.shape
        check_limit(height * width, MAX_CELLS, "cells")
        kinds = np.pad(kinds, edges, constant_values=FLOOR)
    return Reading(Maze(kinds), cells_of(kinds, START), cells_of(kinds, GOAL), drawn=blank_floor)
