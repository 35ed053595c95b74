"""Grids of numbers in text."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.files.reading import LETTERS, Reading, Stream, Wall, from_bands, wall_number
from fastmaze.files.text.end_notes import MOST_COUNTED, MOST_MARKS, Marks, with_ends
from fastmaze.files.text.number_rows import CELL, Rows, find_rows, split
from fastmaze.grid.plane import bands

_FEW_VALUES = 5  # wall, floor, a border and two marks
_MOST_WALL = 0.7  # of the cells within a maze's border
_TRUTH = {"true": "1", "false": "0"}


def _single_digits(texts: list[str], separator: str, width: int) -> NDArray[np.uint8] | None:
    """Read rows whose cells are digits at fixed places, as a difference from a row of zeros."""
    for gap in (separator, separator + " "):
        length = (len(gap) + 1) * (width - 1) + 1
        if all(len(text) == length and text.isascii() for text in texts):
            zeros = np.frombuffer(f"0{gap}".encode() * width, np.uint8)[:length]
            values = np.frombuffer("".join(texts).encode(), np.uint8).reshape(-1, length) - zeros
            if (values <= (zeros == ord("0")) * np.uint8(9)).all():
                return np.ascontiguousarray(values[:, :: len(gap) + 1])
    return None


def _plain(texts: list[str], separator: str, width: int) -> NDArray[Any] | None:
    """Read rows that hold nothing but `width` numbers each, or return None."""
    values: NDArray[Any] | None = _single_digits(texts, separator, width)
    if values is not None or not separator:
        return values
    if separator in ";\t":
        texts = [text.replace(",", ".") for text in texts]
    whole = not any(sign in text for sign in ".eEnN" for text in texts)  # far quicker to parse
    try:
        delimiter = None if separator == " " else separator
        values = np.loadtxt(texts, np.int64 if whole else float, None, delimiter, ndmin=2)
    except ValueError:
        return None
    return values if values.shape == (len(texts), width) else None


def _spelled_out(rows: Rows, index: int, letters: Marks, wall: Wall) -> NDArray[Any]:
    """Read a row that has letters or words in it, or say what is wrong with it."""
    cells, place = split(rows.texts[index], rows.separator), f"line {rows.numbers[index]}"
    if len(cells) != rows.width:
        raise ValueError(
            f"{place} has {len(cells)} cells, but other rows have {rows.width}; make them equal"
        )
    meanings = {}
    for cell in dict.fromkeys(cells):
        number = cell.replace(",", ".") if rows.separator in (";", "\t") else cell
        is_letter = len(cell) == 1 and (cell in LETTERS or (wall is not None and cell.isalpha()))
        if not (is_letter or CELL.fullmatch(number)):
            raise ValueError(
                f"{place}, cell {cells.index(cell) + 1} is {repr(cell[:20]) if cell else 'empty'}; "
                "a cell is a number, S or G, or with --wall NUMBER, any letter"
            )
        meanings[cell] = int(not wall) if is_letter else float(_TRUTH.get(cell.lower(), number))
        if is_letter and len(letters) <= MOST_MARKS:
            letters += [(cell, (index, col)) for col, c in enumerate(cells) if c == cell]
    return np.fromiter(map(meanings.__getitem__, cells), float)[None]


def _bands(rows: Rows, letters: Marks, wall: Wall) -> Iterator[NDArray[Any]]:
    """Yield the values, with road for each letter, and add the letters to `letters`."""
    for band in bands((len(rows.texts), rows.width)):
        if (values := _plain(rows.texts[band], rows.separator, rows.width)) is not None:
            yield values
            continue
        for index in range(band.start, band.stop):
            values = _plain([rows.texts[index]], rows.separator, rows.width)
            yield _spelled_out(rows, index, letters, wall) if values is None else values


def _checked_rows(lines: list[str], guess_labels: bool) -> Rows:
    """Refuse rows too short for their cells before a grid of that width is allocated."""
    rows = find_rows(lines, guess_labels)
    for index, text in enumerate(rows.texts):
        if len(text) < rows.width:
            _spelled_out(rows, index, [], None)
    return rows


def _lone_values(values: NDArray[Any], wall: Wall) -> Marks:
    """Return the values that occur once. Refuse a border that looks like wall, and cannot be."""
    kinds, counts = np.unique(values, return_counts=True)
    corner, rim, inner = values[0, 0], values == values[0, 0], values[1:-1, 1:-1]
    within, common = np.count_nonzero(inner == corner), np.count_nonzero(counts > 1)
    if wall is None and corner > 0 and 2 * (rim.sum() - within) > values.size - inner.size:
        if not within and 0 in inner and common > 2:
            raise ValueError(
                f"only its border has {corner:g}s; if they are wall, write them as the other "
                "walls, and if they are road, name the wall with --wall"
            )
        if 0 not in kinds and 1 < common <= 3 and within < _MOST_WALL * inner.size:
            raise ValueError(
                f"no cell is 0, and its border is {corner:g}; if that is wall, pass "
                f"--wall {corner:g}, and if it has no walls, --wall 0"
            )
    lone = kinds[(counts == 1) & (kinds != (wall or 0))] if 2 < len(kinds) <= _FEW_VALUES else []
    return [(f"{values[r, c]:g}", (r, c)) for r, c in np.argwhere(np.isin(values, lone)).tolist()]


def read(lines: list[str], wall: Wall, *, guess_labels: bool) -> Reading:
    rows, value = _checked_rows(lines, guess_labels), wall_number(wall)
    marks: Marks = []
    shape, bands = (len(rows.texts), rows.width), _bands(rows, marks, wall)
    if 0 < shape[0] * shape[1] <= MOST_COUNTED:
        values = np.concatenate(list(bands))
        bands = iter([values])
        marks += _lone_values(values, wall)
    return replace(with_ends(from_bands(shape, bands, value), marks, rows.notes), numeric=True)


def read_values(lines: list[str]) -> NDArray[Any]:
    rows = _checked_rows(list(map(str.rstrip, lines)), guess_labels=False)  # costs may count up
    letters: Marks = []
    values = np.concatenate(list(_bands(rows, letters, None)))
    for letter, (row, col) in letters:
        raise ValueError(f"line {rows.numbers[row]}, cell {col + 1} is {letter!r}, not a number")
    return values


def write(stream: Stream, bands: Iterator[NDArray[np.uint8]], separator: str) -> None:
    """Write single digits."""
    for band in bands:
        characters = np.full((len(band), 2 * band.shape[1]), ord(separator), np.uint8)
        characters[:, ::2] = band + ord("0")
        characters[:, -1] = ord("\n")
        stream.write(characters.data)
