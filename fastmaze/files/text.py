"""Split text into lines, and tell maps, number grids and drawings apart."""

import ast
import io
import re
from contextlib import suppress
from itertools import islice

from fastmaze.files import drawings, movingai, number_grids
from fastmaze.files.reading import LETTERS, Reading, Stream, Wall, bytes_left, check_limit
from fastmaze.files.stamp import apply_stamp, find_stamp

MAX_BYTES = 1 << 30
MAX_LINES = 1 << 22
_SAMPLE = 32
_NUMBER = re.compile(r"\d|true|false", re.IGNORECASE)
_DIGIT_BY_WALL = re.compile(r"[#%*X@█]\d|\d[#%*X@█]")
_WORD = re.compile(rf"[^\W\d{LETTERS}]{{2}}")
_ROUTE = re.compile(r'row,col$|\{"found": ')
_STRINGS = re.compile(r"""[^\])}]{0,200}[\[({]\s*(["'][^\[\](){}]*)[\])}][\s\])};]*""")


def read_lines(stream: Stream) -> list[str]:
    """Return the lines, without their line ends."""
    check_limit(bytes_left(stream), MAX_BYTES, "bytes of text")
    decoder = io.TextIOWrapper(stream, "utf-8-sig")
    try:
        lines = [line.rstrip("\n") for line in islice(decoder, MAX_LINES + 1)]
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text; save it as UTF-8") from None
    finally:
        decoder.detach()
    check_limit(len(lines), MAX_LINES, "lines")
    lines = ["" if line.startswith("```") else line for line in lines]  # pasted from Markdown
    if not any(map(str.strip, lines)):
        raise ValueError("it is empty")
    return lines


def _listed_rows(lines: list[str]) -> list[str] | None:
    """Return the rows of a list of strings, as JSON, Python or C writes it."""
    head = "".join(line[:256] for line in lines[:8])
    if ('"' in head or "'" in head) and (match := _STRINGS.fullmatch("\n".join(lines))):
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            rows = ast.literal_eval(f"[{match[1]}]")
            if all(isinstance(row, str) for row in rows) and any(row[1:].strip() for row in rows):
                return rows
    return None


def _holds_numbers(lines: list[str], wall: Wall) -> bool:
    """Titles hold anything, so a sample of all the lines votes."""
    filled = list(filter(None, lines))
    sample = [line[:256] for line in filled[:: len(filled) // _SAMPLE + 1]]
    if isinstance(wall, str) and set(wall) & set("".join(sample[len(sample) // 2 :])):
        return False
    numeric = drawn = 0
    for line in sample:
        if not _NUMBER.search(line):
            drawn += drawings.looks_drawn(line)
        elif _DIGIT_BY_WALL.search(line) and not _WORD.search(line):
            drawn += 1
        else:
            numeric += 1
    return numeric >= max(1, drawn)


def _drawn_in_ones(lines: list[str]) -> bool:
    """Say whether the only digit is 1, among floor that is dots, spaces or empty cells."""
    body = []
    for line in lines:
        if not line.strip("1 .,;\t" + LETTERS):
            body.append(line.strip())
        elif any(body) or not _WORD.search(line):
            return False
    cells = "\n".join(body)
    spaced = "11" in cells and " " in cells
    return spaced or any(sign in cells for sign in ("1..", "1.1", ".11", "1,,1", "1;;1", "1\t\t1"))


def _read_grid(typed: list[str], lines: list[str], wall: Wall, *, stamped: bool) -> Reading:
    if not _holds_numbers(lines, wall):
        return drawings.read(typed, wall)
    if wall in (None, 1) and not stamped and _drawn_in_ones(lines):
        if wall is None:
            raise ValueError("it has 1s and blanks, but no 0; if 1 is wall, pass --wall 1")
        return drawings.read(typed, "1")
    return number_grids.read(lines, wall, guess_labels=not stamped)


def read(stream: Stream, wall: Wall) -> Reading:
    typed = read_lines(stream)
    if _ROUTE.match(typed[0]):
        raise ValueError("it lists the cells of a route; give the maze's own file")
    typed = _listed_rows(typed) or typed
    lines = list(map(str.rstrip, typed))
    if movingai.has_header(lines):
        return movingai.read(lines)
    if stamp := find_stamp(lines[0][:256]):
        lines[0] = typed[0] = ""
    reading = _read_grid(typed, lines, wall, stamped=bool(stamp))
    if stamp and stamp.shape != reading.maze.shape:
        raise ValueError(
            f"line 1 gives the shape as {stamp.shape}, but {reading.maze.shape} follows; "
            "unless the file is truncated, correct or delete that line"
        )
    return apply_stamp(reading, stamp)
