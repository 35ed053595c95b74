"""Mazes drawn in text, one character a cell."""

import re
from collections import Counter
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from fastmaze.files.checks import margins, outline
from fastmaze.files.reading import LETTERS, MAX_CELLS, Hints, Reading, check_limit, check_one_maze
from fastmaze.files.text.characters import FLOOR, MARK, UNKNOWN, cells_of, classify, legend
from fastmaze.files.text.end_notes import MOST_COUNTED, MOST_MARKS, Marks, with_ends
from fastmaze.files.text.number_rows import split
from fastmaze.files.text.odd_characters import with_doubts
from fastmaze.maze import Maze

_BOXES_AND_BLOCKS = "".join(map(chr, range(0x2500, 0x25A1)))
WALLS = "#%*Xx@+-|⬛" + _BOXES_AND_BLOCKS
_FLOORS = " .·\N{NO-BREAK SPACE}⬜□"
_PALE = "░-_"  # the floor of a drawing that has no other
_LINES = "+-|"
_ALSO_MARKS = "%*Xx@+-|"  # beside commoner walls, these may draw a route or stand for an end
_UNREADABLE = "\N{REPLACEMENT CHARACTER}"
_EMOJI = "\N{VARIATION SELECTOR-16}"
_WIDEST_OPENING = 4  # characters
_WORD = re.compile(r"[^\W_]{2,}")
_QUOTED_CELLS = re.compile(r"""(["'])[^"']\1[, ]+\1[^"']\1""")


def looks_drawn(line: str) -> bool:
    """Say whether a line has something to draw with, and no words."""
    return bool(line.strip(" \t\n,;[]{}()\"'")) and not re.search(r"[^\WXx_]{3}", line)


def _is_note(line: str, walls: str, usual: set[str], width: int) -> bool:
    """A note has a word, or a number and no walls, or is a rule. Any other line could be a row."""
    if usual.issuperset(line):
        return not line.strip(" ,;\t")
    if _UNREADABLE in line and len(line) != width:
        return True
    drawn = sum(map(line.count, usual - set(" ,;\t" + LETTERS)))
    if len(line) == width < 2 * drawn:
        return False
    words = (set(word) - set(walls) for word in _WORD.findall(line))
    if any(len(word) > 1 and word - usual for word in words):
        return True
    is_rule = len(set(line.strip())) == 1 < len(line.strip())
    has_digit = any(map(str.isdecimal, line))
    return set(line).isdisjoint(walls) and (is_rule or len(line) > width or has_digit)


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
        if line.count(separator) == line[1::2].count(separator) == len(line) // 2:
            return line[::2]
        cells = [cell or " " for cell in split(line, separator)] if separator in line else []
        return "".join(cells) if set(map(len, cells)) == {1} else line

    filled = list(filter(str.strip, lines))
    sample = filled[(len(filled) - 1) // 2 :][:8]
    is_barred = len(sample) > 1 and all(set(line[1::2]) == {"|"} for line in sample)
    for separator in ",;\t" + "|" * is_barred:
        between = any(separator in line.strip() for line in sample)  # not just an indent
        if between and all(joined(line, separator) != line for line in sample):
            return [joined(line, separator) for line in lines]
    if any(_QUOTED_CELLS.search(line, 0, 256) for line in sample):
        raise ValueError("its quoted cells form no table and no list of rows; save the grid alone")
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
    middle = rows[len(rows) // 2 : 2 * len(rows) // 3 + 1][:8]  # clear of titles and legends
    low_rows = [row[:256] for row in middle if not set(walls).isdisjoint(row)]
    usual = set("".join([walls, _FLOORS, _PALE, LETTERS, ",;\t", *low_rows]))
    width = max(map(len, rows[len(rows) // 2 :][:2] + rows[len(rows) // 3 :][:2]))
    first = next((i for i, row in enumerate(rows) if not _is_note(row, walls, usual, width)), None)
    if first is None:
        raise ValueError(
            "it holds no grid of numbers and no drawn maze; if it is drawn with unusual "
            "characters, name those of the walls with --wall"
        )
    first += _is_underline(rows, first)
    end = len(rows)
    while end > first + 1 and _is_note(rows[end - 1], walls, usual, width):
        end -= 1
    filled = [i for i in range(first, end) if rows[i]]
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
    return margins.outer_wall(Maze(kinds), rough=False).walled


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


def _usual_legend(rows: list[str], walls: str, blank_floor: bool) -> tuple[str, NDArray[np.uint8]]:
    """Return the main wall characters that the drawing uses, and the kind of every character."""
    floors = _FLOORS
    if not (blank_floor or any(floor in row for floor in _FLOORS for row in rows)):
        walls, floors = walls.translate(dict.fromkeys(map(ord, _PALE))), _PALE
    counts = Counter("".join(row[:256] for row in rows[:: len(rows) // 64 | 1]))
    used = [character for character, _ in counts.most_common() if character in walls]
    if floors == _PALE and len(two := dict(counts.most_common(2)).keys() & set(walls)) == 2:
        raise ValueError(f"{min(two)!r} or {max(two)!r} could be its wall; name it with --wall")
    main = _LINES if used and used[0] in _LINES else used[:1] + ["+"] * ("|" in used)
    minors = "".join(sorted(set(_ALSO_MARKS).difference(main, floors)))
    usual = "".join(character for character in used if character not in minors)
    return usual, legend(UNKNOWN, walls, floors, LETTERS, minors)


def _marks(rows: list[str], kinds: NDArray[np.uint8], walls: str, has_odd: bool) -> Marks:
    """Return the letters, and the other odd characters: twice, if they are not lone."""
    marks = [(rows[row][col], (row, col)) for row, col in cells_of(kinds, MARK, MOST_MARKS + 1)]
    text = "".join(rows) if has_odd or (marks and kinds.size <= MOST_COUNTED) else ""
    others = set(text).difference(walls, _FLOORS, LETTERS, _BOXES_AND_BLOCKS)
    for other in sorted(others, key=lambda c: (text.find(c) != text.rfind(c), c))[:8]:
        cells = ((row, line.find(other)) for row, line in enumerate(rows) if other in line)
        marks += [(other, next(cells))] * (1 + (text.find(other) != text.rfind(other)))
    return marks


def read(typed: list[str], hints: Hints, odd_wall: str = "") -> Reading:
    """`typed` keep their trailing spaces, which may be floor. `odd_wall` must be an outer wall."""
    wall = hints.wall
    walls = wall if isinstance(wall, str) and wall else WALLS + odd_wall
    _check_unnumbered(typed)
    if sum(_UNREADABLE in line for line in typed[len(typed) // 2 :]) > 1:
        raise ValueError("it is drawn in an old code page; save it as UTF-8")
    typed = _from_sheet([line.replace(_EMOJI, "") if _EMOJI in line else line for line in typed])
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
        usual, table = wall, legend(FLOOR, wall, marks=LETTERS)
    else:
        usual, table = _usual_legend(rows, walls, blank_floor)
    kinds = classify(rows, width, table)
    if odd_wall and not _is_walled(kinds):
        raise ValueError(f"{odd_wall!r} makes no outer wall; if it is wall, pass --wall {odd_wall}")
    unsure = ""
    for index, col in cells_of(kinds, UNKNOWN, 1):
        column = indent + 1 + (col if rows is spaced else 2 * col)
        unsure = (
            f"line {numbers[index]}, column {column} has the unknown character "
            f"{rows[index][col]!r}; name every wall character, as in --wall '#W', and all others "
            "are floor"
        )
        if not usual:
            raise ValueError(unsure)
    if blank_floor and rows is not spaced and not _is_walled(kinds):
        raise ValueError(
            "every second column is blank, and could be floor or spacing; draw the floor with dots"
        )
    edges = _blank_edges(typed, numbers, indent, width)
    has_margin = blank_floor and rows is spaced and bool(np.any(edges))
    if is_open := has_margin and (hints.open_margin or not _is_walled(kinds)):
        height, width = np.sum(edges, axis=1) + kinds.shape
        check_limit(height * width, MAX_CELLS, "cells")
        kinds = np.pad(kinds, edges, constant_values=FLOOR)
        rows = [""] * edges[0][0] + [" " * edges[1][0] + row for row in rows] + [""] * edges[0][1]
    notes, has_odd = typed[: numbers[0] - 1] + typed[numbers[-1] :], int(kinds.max()) >= UNKNOWN
    reading = with_ends(Maze(kinds), _marks(rows, kinds, usual, has_odd), notes)
    if has_odd and (ends := reading.starts + reading.goals):
        unsure = unsure if set(cells_of(kinds, UNKNOWN, 3)) - set(ends) else ""
        kinds[*np.transpose(ends)] = MARK
    reading.drawn, reading.unsure = blank_floor, unsure
    if has_margin and not is_open:
        reading.with_margin = lambda: read(typed, hints._replace(open_margin=True), odd_wall)
    return with_doubts(reading, kinds, rows, usual) if has_odd else reading
