"""Split text into lines, and tell maps, number grids and drawings apart."""

import io
import re
from itertools import islice

from fastmaze.files import drawings, movingai, number_grids
from fastmaze.files.reading import Reading, Stream, Wall, bytes_left, check_limit
from fastmaze.files.stamp import apply_stamp, find_stamp

MAX_BYTES = 1 << 30
MAX_LINES = 1 << 22
_SAMPLE = 32
_NUMBER = re.compile(r"\d|true|false", re.IGNORECASE)


def read_lines(stream: Stream) -> list[str]:
    """Return the lines, without the white space at their ends."""
    check_limit(bytes_left(stream), MAX_BYTES, "bytes of text")
    decoder = io.TextIOWrapper(stream, "utf-8-sig")
    try:
        lines = list(map(str.rstrip, islice(decoder, MAX_LINES + 1)))
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text; save it as UTF-8") from None
    finally:
        decoder.detach()
    check_limit(len(lines), MAX_LINES, "lines")
    lines = ["" if line.startswith("```") else line for line in lines]  # pasted from Markdown
    if not any(lines):
        raise ValueError("it is empty")
    return lines


def _holds_numbers(lines: list[str]) -> bool:
    """Titles hold anything, so a sample of all the lines votes."""
    filled = list(filter(None, lines))
    sample = [line[:256] for line in filled[:: len(filled) // _SAMPLE + 1]]
    without = [line for line in sample if not _NUMBER.search(line)]
    return len(sample) - len(without) >= max(1, sum(map(drawings.looks_drawn, without)))


def read(stream: Stream, wall: Wall) -> Reading:
    lines = read_lines(stream)
    if movingai.has_header(lines):
        return movingai.read(lines)
    if stamp := find_stamp(lines[0][:256]):
        lines[0] = ""
    reading = (number_grids if _holds_numbers(lines) else drawings).read(lines, wall)
    if stamp and stamp.shape != reading.maze.shape:
        raise ValueError(
            f"line 1 gives the shape as {stamp.shape}, but {reading.maze.shape} follows; "
            "unless the file is truncated, correct or delete that line"
        )
    return apply_stamp(reading, stamp)
