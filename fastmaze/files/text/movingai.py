"""The `.map` files of the Moving AI benchmarks."""

import re

from fastmaze.files.reading import Reading, Wall
from fastmaze.files.text.characters import FLOOR, UNKNOWN, cells_of, classify, legend
from fastmaze.maze import Maze

_TYPE = re.compile(r"\s*type\s+octile", re.IGNORECASE)
_HEADER = re.compile(r"type\s+octile\s+height\s+(\d{1,18})\s+width\s+(\d{1,18})\s+map", re.I)


def has_header(lines: list[str]) -> bool:
    return bool(_TYPE.match(next(filter(None, lines))))


def read(lines: list[str], wall: Wall) -> Reading:
    numbers = [number for number, line in enumerate(lines, 1) if line]
    rows = [lines[number - 1].strip() for number in numbers]
    if not (header := _HEADER.fullmatch(" ".join(rows[:4]))):
        raise ValueError("a .map starts with the lines 'type octile', 'height H', 'width W', 'map'")
    height, width = int(header[1]), int(header[2])
    numbers, rows = numbers[4:], rows[4:]
    if len(rows) != height:
        raise ValueError(
            f"it is truncated or damaged: its header promises {height} rows, and {len(rows)} follow"
        )
    for number, row in zip(numbers, rows, strict=True):
        if len(row) != width:
            raise ValueError(f"line {number} has {len(row)} cells, but the header says {width}")
    if isinstance(wall, str) and any(character in row for row in rows for character in wall):
        kinds = classify(rows, width, legend(FLOOR, wall))
    else:
        kinds = classify(rows, width, legend(UNKNOWN, "@OTW", ".GSE"))
    for row_index, col in cells_of(kinds, UNKNOWN, 1):
        raise ValueError(
            f"line {numbers[row_index]}, column {col + 1} has {rows[row_index][col]!r}; "
            "in a .map, road is one of .GSE and wall is one of @OTW, unless --wall names others"
        )
    return Reading(Maze(kinds), is_map=True)
