"""Mazes drawn with thin walls between rooms: `+--+`, `o---o`, `_` and `|`, or box lines.

Whatever a room's size in characters, r by c rooms become a grid of 2r + 1 by 2c + 1. Cells of odd
row and column are the rooms, those of even row and column are *posts*, and the rest are *sides*.
"""

import re
import unicodedata
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fastmaze.files.reading import LETTERS, Reading
from fastmaze.files.text.characters import classify, legend
from fastmaze.files.text.end_notes import with_ends
from fastmaze.maze import Maze

Places = NDArray[np.intp]

# What a character holds: arms of line from its middle, or something else.
_LEFT, _RIGHT, _UP, _DOWN, _POST, _SOLID, _OTHER = (1 << bit for bit in range(7))
_ACROSS, _UPRIGHT = _LEFT | _RIGHT, _UP | _DOWN
_ARMS = {"LEFT": _LEFT, "RIGHT": _RIGHT, "UP": _UP, "DOWN": _DOWN}
_ARMS |= {"HORIZONTAL": _ACROSS, "VERTICAL": _UPRIGHT}
_MARK = re.compile(rf"\b(?:[{LETTERS}D]|(?i:start|goal|end|exit|finish))\b|[SG]|E(?![a-z])")
_WORD = re.compile(r"[^\W\d_o]{3}")


@cache
def _holdings() -> dict[str, int]:
    holds = dict.fromkeys("-=—–_¯", _ACROSS) | dict.fromkeys("|¦", _UPRIGHT)
    holds |= dict.fromkeys(" \N{NO-BREAK SPACE}", 0) | dict.fromkeys("#█▓▒■X", _SOLID)
    for character in map(chr, range(0x2500, 0x2580)):
        words = set(unicodedata.name(character).split())
        holds[character] = sum(arm for word, arm in _ARMS.items() if word in words) or _OTHER
    return holds | {"+": _POST}


@cache
def _table() -> NDArray[np.uint8]:
    table = legend(_OTHER).copy()
    table[list(map(ord, _holdings()))] = list(_holdings().values())
    return table


def _is_of_lines(sample: str) -> bool:
    """Say whether most of the walls are lines, some across and some upright."""
    counts = np.bincount(classify([sample], len(sample), _table())[0], minlength=256)
    lines = counts[np.arange(256) & (_ACROSS | _UPRIGHT) != 0].sum()
    return bool(min(counts[_ACROSS], counts[_UPRIGHT]) > 0 and lines > 2 * counts[_SOLID])


def _drawing(lines: list[str]) -> list[int]:
    """Return the indexes of the longest run of lines that have walls, less a title's underline."""
    walls, runs = {c for c, holds in _holdings().items() if holds & (_POST | 15)}, [[]]  # type: ignore[var-annotated]
    spacing = 2 if not any(lines[1::2]) or not any(lines[::2]) else 1
    for index, line in enumerate(lines):
        words = bool(_WORD.search(line)) and not any(_holdings().get(c) == _UPRIGHT for c in line)
        if (not walls.isdisjoint(line) or line.startswith("o ")) and not words:
            is_open_row = index > 1 and "|" in lines[index - 2] and "|" in line and "_" not in line
            if runs[-1] and index - runs[-1][-1] > max(spacing, 2 * is_open_row):
                runs.append([])
            runs[-1].append(index)
    run = max(runs, key=len)
    if sum(len(other) > 2 for other in runs) > 1:
        second = [other for other in runs if len(other) > 2][1]
        raise ValueError(f"a second maze seems to start at line {second[0] + 1}; keep one a file")
    run = list(range(run[0], run[-1] + 1, spacing)) if run else []
    is_rule = len(run) > 1 and set(lines[run[0]].strip()) in ({"-"}, {"="}, {"─"}, {"═"})
    return run[1:] if is_rule and lines[run[1]].lstrip()[0] in "+o┌╔┏╭" else run


def _floors_apart(rows: list[str]) -> list[str]:
    """An underscore is a room and the wall below it: give the wall a line of its own."""
    halves = [half for row in rows for half in (row.replace("_", " "), re.sub("[^_]", " ", row))]
    return halves[1:]


def _evenly(seen: NDArray[np.bool_]) -> Places:
    """Return the lines of posts: those that are `seen`, and any that must lie between them."""
    places = np.flatnonzero(seen)
    if len(places) < 2:
        return places
    pitch = np.diff(places).min()
    spans = [np.linspace(a, b, (b - a) // pitch, endpoint=False) for a, b in pairwise(places)]
    return np.append(np.concatenate(spans).round().astype(np.intp), places[-1])


def _sides(
    holds: NDArray[np.uint8], lines: Places, posts: Places, arm: int
) -> NDArray[np.floating]:
    """Return the share of wall between each two `posts` on each of some `lines`."""
    totals = np.cumsum(holds[lines] & arm != 0, axis=1)
    firsts, lasts, room = posts[:-1], posts[1:] - 1, np.diff(posts) - 1
    between = (totals[:, lasts] - totals[:, firsts]) / np.maximum(room, 1)
    return np.where(room > 0, between, holds[lines][:, firsts] & arm != 0)


def _cell_of(place: int, posts: Places) -> int:
    after = int(np.searchsorted(posts, place, side="right"))
    return int(np.clip(2 * after - 1 - (place in posts), 0, 2 * len(posts) - 2))


def grid_of(across: NDArray[np.bool_], upright: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return the road, given the walls on each line of posts and beside each room."""
    road = np.zeros((2 * len(upright) + 1, 2 * across.shape[1] + 1), bool)
    road[1::2, 1::2], road[::2, 1::2], road[1::2, ::2] = True, ~across, ~upright
    return road


def read(lines: list[str]) -> Reading | None:
    """Return None unless the lines draw rooms."""
    sample = "".join(line[:256] for line in lines[:: len(lines) // 32 | 1] + lines[:3])
    if not (sample and _is_of_lines(sample)) or not (indexes := _drawing(lines)):
        return None
    rows = [lines[index].expandtabs() for index in indexes]
    if 4 * sample.count("_") > len(re.findall("[-─━═]", sample)):
        rows = _floors_apart(rows)
    holds = classify(rows, max(map(len, rows)), _table())

    is_bar, is_corner = holds == _UPRIGHT, (holds & (_POST | 15) != 0) & (holds != _ACROSS)
    has_posts = is_corner.any(axis=0)
    inside = slice(has_posts.argmax(), len(has_posts) - has_posts[::-1].argmax())
    is_dashed = (holds[:, inside] & _ACROSS != 0).any(axis=1)
    top = holds[is_dashed.argmax()]
    lettered = np.array([c in LETTERS for c in rows[is_dashed.argmax()].ljust(len(top))])
    has_posts[inside] |= ((top == _OTHER) & ~lettered & (top[inside.start] == _OTHER))[inside]
    cols = _evenly(has_posts)
    down = _evenly(is_dashed | ((holds[:, cols] != 0) & ~is_bar[:, cols]).all(axis=1))
    if min(len(down), len(cols)) < 2 or len(down) == len(cols) == 2:
        return None

    across, upright = _sides(holds, down, cols, _RIGHT), _sides(holds.T, cols, down, _DOWN).T
    is_ragged = ((upright > 0) & (upright < 1)).any() or down[0] > 1 or down[-1] < len(rows) - 1
    if is_ragged or (np.diff(cols).min() == 1 and np.isin(holds, (_ACROSS, _UPRIGHT)).mean() > 0.9):
        raise ValueError(
            "its walls do not line up into rooms; mend them, or for one character a cell, name "
            "the walls, as in --wall '+-|'"
        )
    road = grid_of(across > 0, upright > 0)
    filled = _sides(holds, down[:-1] + 1, cols, _SOLID)
    road[1::2, 1::2] = (filled < 1) | (np.diff(cols) < 3)

    marks = []
    for row, text in enumerate(rows):
        for mark in _MARK.finditer(text.replace("_", " "), cols[0], cols[-1] + 1):
            cell = _cell_of(row, down), _cell_of(mark.start(), cols)
            if not (cell[0] % 2 or cell[1] % 2):
                raise ValueError(f"its mark {mark[0]!r} is on a corner between rooms; move it")
            road[cell] = True
            marks.append((mark[0][0], cell))
    return with_ends(Maze(road), marks, lines[: indexes[0]] + lines[indexes[-1] + 1 :])
