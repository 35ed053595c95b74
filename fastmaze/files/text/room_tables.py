"""Mazes that list the sides of each room. They give the same grid as a drawing of rooms."""

import csv
import re
from itertools import groupby, permutations

import numpy as np
from numpy.typing import NDArray

from fastmaze.files.reading import Reading
from fastmaze.files.text.end_notes import with_notes
from fastmaze.files.text.rooms import grid_of
from fastmaze.maze import Maze

_LEAST_KINDS = 5  # of room; a grid of fewer values is walls, floor and marks
_PACKED = re.compile(r"[\dA-Fa-f]+")
_PAIR = re.compile(r"\W*(\d{1,9})\W+(\d{1,9})\W*")


def _from_sides(walls: NDArray[np.bool_]) -> Maze | None:
    """Take each room's walls to the north, south, west and east. Neighbours must agree on them."""
    north, south, west, east = walls
    if (north[1:] != south[:-1]).any() or (west[:, 1:] != east[:, :-1]).any():
        return None
    return Maze(grid_of(np.vstack([north, south[-1:]]), np.hstack([west, east[:, -1:]])))


def _numbers(line: str) -> list[str]:
    return list(line) if _PACKED.fullmatch(line) else re.findall(r"[\w.-]+", line)


def from_bits(lines: list[str]) -> Reading | None:
    """Read a number a room, with a bit for each side, in whatever order fits the whole grid."""
    kinds = {number for line in lines[:32] for number in _numbers(line.strip()[:256])[:-1]}
    fitting = sum(bool(re.fullmatch(r"1[0-5]|[\dA-Fa-f]", kind)) for kind in kinds)
    if fitting < _LEAST_KINDS or len(kinds) > 32:
        return None
    rows = enumerate(_numbers(line.strip()) for line in lines)
    runs = [list(run) for _, run in groupby(rows, lambda row: len(row[1]))]
    run = max(runs, key=lambda run: len(run) * len(run[0][1]))
    values = {f"{value:{form}}": value for value in range(16) for form in "dxX"}
    if min(len(run), len(run[0][1])) < 3 or not all(values.keys() >= set(row) for _, row in run):
        return None
    rooms = np.array([[values[number] for number in row] for _, row in run], np.uint8)
    for bits in permutations([1, 2, 4, 8]):
        north, south, west, east = sides = np.array([rooms & bit != 0 for bit in bits])
        is_wall = np.concatenate([north[0], south[-1], west[:, 0], east[:, -1]]).mean() > 0.5
        if sides.any(axis=(1, 2)).all() and (maze := _from_sides(sides == is_wall)):
            below = list(filter(None, lines[run[-1][0] + 1 :]))
            reading = with_notes(Reading(maze), lines[: run[0][0]] + below)
            pairs = [_PAIR.fullmatch(line) for line in below[:2]]
            if _PACKED.fullmatch(lines[run[0][0]]) and len(pairs) == 2 and all(pairs):
                start, goal = ((2 * int(p[2]) + 1, 2 * int(p[1]) + 1) for p in pairs if p)  # x, y
                reading.starts, reading.goals = [start], [goal]
            return reading
    return None


def from_table(lines: list[str]) -> Reading | None:
    """Read pyamaze's table: a line a room, with 1 for each side that is open."""
    if not re.fullmatch(r"\W*cell\W+E\W+W\W+N\W+S\W*", lines[0]):
        return None
    rows = list(filter(any, csv.reader(lines[1:], delimiter=";" if ";" in lines[0] else ",")))
    places = [_PAIR.fullmatch(row[0]) for row in rows if len(row) == 5 and {*row[1:]} <= {"0", "1"}]
    cells = np.array([place.groups() for place in places if place], np.int64).reshape(-1, 2) - 1
    if rows and cells.min(initial=0) == 0 and len(rows) == len(np.unique(cells, axis=0)):
        height, width = cells.max(axis=0) + 1
        if height * width == len(rows):
            walls = np.empty((4, height, width), bool)
            walls[:, *cells.T] = np.array(rows).T[[3, 4, 2, 1]] == "0"
            if maze := _from_sides(walls):
                return Reading(maze)
    raise ValueError(
        "it is a table of each room's open sides, but a room is missing or disagrees with the next"
    )
