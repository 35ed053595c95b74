"""Split text into lines, and tell maps, number grids and drawings apart."""

import io
import json
import re
from collections import Counter
from itertools import islice

from fastmaze.files.reading import LETTERS, Hints, Reading, Stream, Wall, bytes_left, check_limit
from fastmaze.files.stamp import apply_stamp, find_stamp
from fastmaze.files.text import drawings, literals, movingai, number_grids, room_tables, rooms
from fastmaze.files.text.end_notes import with_notes

MAX_BYTES = 1 << 30
MAX_LINES = 1 << 22
_SAMPLE = 32
_NUMBER = re.compile(r"\d|true|false", re.IGNORECASE)
_WALL = re.compile(r"[#%*X@█]")
_WORD = re.compile(rf"[^\W\dX{LETTERS}]{{2}}")
_NOTE = re.compile(rf"([^\W\d{LETTERS}])(?!\1)[^\W\d{LETTERS}]")  # two different letters
_BESIDE_BLANKS = re.compile(r"1\.\.|1\.1\.|\.\.1|1[ ,]\.[ ,]|1([,;\t])\1+1")
_ROUTE = re.compile(r'row,col$|\{"found": ')


def read_lines(stream: Stream) -> list[str]:
    """Return the lines, without their line ends. Bytes of another code page become U+FFFD."""
    check_limit(bytes_left(stream), MAX_BYTES, "bytes of text")
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    decoder = io.TextIOWrapper(stream, encoding, errors="replace")
    try:
        decoder._CHUNK_SIZE = 1 << 16  # type: ignore[attr-defined]  # noqa: SLF001
        lines = [line.rstrip("\n") for line in islice(decoder, MAX_LINES + 1)]
    finally:
        decoder.detach()
    check_limit(len(lines), MAX_LINES, "lines")
    lines = ["" if line.startswith("```") else line for line in lines]  # pasted from Markdown
    if not any(map(str.strip, lines)):
        raise ValueError("it is empty")
    return lines


def _holds_numbers(sample: list[str], wall: Wall) -> bool:
    """Titles hold anything, so a sample of all the lines votes."""
    if isinstance(wall, str) and set(wall) & set("".join(sample[len(sample) // 2 :])):
        return False
    numeric = drawn = 0
    for line in sample:
        if not _NUMBER.search(line):
            drawn += drawings.looks_drawn(line)
        elif _WALL.search(line) and not _WORD.search(line):
            drawn += 1
        else:
            numeric += 1
    return numeric >= max(1, drawn)


def _odd_wall(sample: list[str]) -> str:
    """Return the digit or unusual character that stands on dots, spaces or empty cells."""
    text = "\n".join(line.strip() for line in sample[len(sample) // 4 :] if not _NOTE.search(line))
    counts = Counter(re.sub(rf"[\s.,;{LETTERS}\ufe0f]", "", text))
    wall, count = max(counts.items(), key=lambda item: item[1], default=("", 0))
    if count < 2 and counts.keys().isdisjoint(drawings.WALLS):  # so dots are the only ink
        return "." * (".." in text and "  " in text)
    has_rival = 10 * count < 9 * counts.total() or any(map(str.isdecimal, counts.keys() - {wall}))
    if wall in drawings.WALLS or has_rival:
        return ""
    text = text.replace(wall, "1")
    is_spaced = "11" in text and re.search(r"(?<![,;]) ", text)
    return wall if is_spaced or _BESIDE_BLANKS.search(text) else ""


def _read_grid(typed: list[str], lines: list[str], hints: Hints) -> Reading:
    if (wall := hints.wall) is None:
        for reader in (room_tables.from_table, rooms.read, room_tables.from_bits):
            if reading := reader(lines):
                return reading
    filled = list(filter(None, lines))
    sample = [line[:256] for line in filled[:: len(filled) // _SAMPLE + 1]]
    if (odd := _odd_wall(sample)) and wall is None:
        return drawings.read(typed, hints, odd)
    if odd.isdecimal() and wall == int(odd):
        return drawings.read(typed, hints._replace(wall=odd))
    if not _holds_numbers(sample, wall):
        return drawings.read(typed, hints)
    return number_grids.read(lines, wall, guess_labels=True)


def read(stream: Stream, hints: Hints) -> Reading:
    typed, wall = read_lines(stream), hints.wall
    if _ROUTE.match(typed[0]):
        raise ValueError("it lists the cells of a route; give the maze's own file")
    typed, notes = literals.unwrapped(typed)
    lines = list(map(str.rstrip, typed))
    if movingai.has_header(lines):
        return movingai.read(lines, wall)
    if not (stamp := find_stamp(lines[0][:256])):
        return with_notes(_read_grid(typed, lines, hints), notes)
    lines[0] = typed[0] = ""
    if _holds_numbers([line[:256] for line in lines[1:_SAMPLE]], wall):
        reading = number_grids.read(lines, wall, guess_labels=False)
    else:
        reading = drawings.read(typed, hints)
    if stamp.shape != reading.maze.shape:
        raise ValueError(
            f"line 1 gives the shape as {stamp.shape}, but {reading.maze.shape} follows; "
            "unless the file is truncated, correct or delete that line"
        )
    return apply_stamp(reading, stamp)
