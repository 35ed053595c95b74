"""Find the rows of a number grid among titles, sizes, labels and brackets."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fastmaze.files.reading import LETTERS, check_one_maze

CELL = re.compile(
    rf"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)|true|false"
    rf"|[{LETTERS}]",
    re.IGNORECASE | re.ASCII,
)
_WORD = re.compile(r"[^\W\d_]{2}")
_SIZE = re.compile(r"(\d{1,10})(?:[\s,;xX×*]+(\d{1,10}))?")
_LIST = re.compile(r"([^=]{0,80}=)?\s*(?:[\w.]{0,20}\()?[\[{]\s*(?:[\[{(\d]|$)")
_PADDING = " \t\n,;"
_SAMPLE = 256  # characters of a row that are enough to tell what it is


class Rows(NamedTuple):
    numbers: list[int]  # of the lines
    texts: list[str]
    separator: str  # " " is any white space, and "" is one character a cell
    width: int


def split(text: str, separator: str) -> list[str]:
    if separator == " ":
        return text.split()
    return [cell.strip() for cell in text.split(separator)] if separator else list(text)


def _bracketed(lines: list[str]) -> list[tuple[int, str]]:
    """Return what the innermost brackets hold, however it is spread over lines."""
    text = "\n".join([line.partition("#")[0] for line in lines])
    for other, square in zip("{}()", "[][]", strict=True):
        text = text.replace(other, square)
    *pieces, tail = text.split("]")
    rows, number, depth = [], 1, 0
    for piece in pieces:
        before, bracket, row = piece.rpartition("[")
        number += before.count("\n")
        depth += before.count("[") + len(bracket) - 1
        if depth < 0:
            raise ValueError(
                f"line {number + row.count(chr(10))} closes a bracket that is not open"
            )
        if bracket:
            rows.append((number, row.replace("\n", " ")))
        number += row.count("\n")
    if depth or "[" in tail:
        raise ValueError("it is truncated: a bracket is never closed")
    return rows


def _separator(row: str) -> str:
    for separator in ";\t,":
        if separator in row:
            return " " if separator == "\t" and " " in row and "," not in row else separator
    return "" if row.isalnum() and row.lower() not in ("true", "false") else " "


def _is_title(text: str, separator: str, width: int) -> bool:
    """A row with one wrong cell is not taken for a title."""
    cells = split(text[:_SAMPLE], separator)
    wrong = [c for c in cells if not (c.isdecimal() or CELL.fullmatch(c.replace(",", ".")))]
    if not wrong or _SIZE.fullmatch(text):
        return False
    if not re.search(r"\d|true|false", text, re.IGNORECASE):
        return True
    if text.startswith(("#", "//")) and not CELL.fullmatch(cells[-1]):
        return True
    if len(split(text, separator)) != width and _WORD.search("".join(wrong)):
        return True
    return 2 * len(wrong) > len(cells) or (len(cells) == 2 and bool(_WORD.search(wrong[0])))


def _past_titles(texts: list[str], first: int, separator: str, width: int) -> int:
    while first < len(texts) - 1 and _is_title(texts[first], separator, width):
        first += 1
    return first


def _size_lines(rows: Rows) -> int:
    """Return how many lines at the top give the size of the rest."""
    sizes: list[int] = []
    for count, text in enumerate(rows.texts[:2], 1):
        if not (match := _SIZE.fullmatch(text)):
            break
        sizes += [int(size) for size in match.groups() if size]
        height = len(rows.texts) - count
        fits_as_row = len(split(text, rows.separator)) == rows.width and CELL.fullmatch(text[-1])
        if fits_as_row and (rows.width != 2 or height < 3 or not rows.separator):
            break
        if sorted(sizes) == sorted((height, rows.width)) or sizes == [height]:
            return count
        if len(sizes) == 2 and not fits_as_row and rows.width in sizes and min(sizes) > 2:
            raise ValueError(
                f"line {rows.numbers[0]} gives the size as {sizes[0]} by {sizes[1]}, but {height} "
                f"rows of {rows.width} follow; unless the file is truncated, correct that line"
            )
    return 0


def _counts(labels: Iterable[str]) -> bool:
    """Say whether labels count up from 0 or from 1."""
    offsets = (
        int(label) - index if label.isdecimal() and len(label) < 10 else None
        for index, label in enumerate(labels)
    )
    first = next(offsets)
    return first in (0, 1) and all(offset == first for offset in offsets)


def _first_cells(rows: Rows) -> Iterator[str]:
    return (
        text[:_SAMPLE].split(rows.separator.strip() or None, 1)[0].strip() for text in rows.texts
    )


def _are_labels(cells: list[str], others: list[str], separator: str) -> bool:
    """Three cells may count up by chance, if the last is a value that the grid uses."""
    if len(cells) < 3 or not _counts(cells):
        return False
    return len(cells) > 3 or not any(cells[-1] in split(text, separator)[1:] for text in others)


def _drop_labels(rows: Rows, title: str, margins: dict[int, int], guess: bool) -> Rows:
    """Leave out the labels of a table. Without `guess`, only an empty corner shows them."""
    numbers, texts, separator, width = rows
    if not separator or len(texts) < 2 or width < 2:
        return rows
    top = split(texts[0], separator)
    below = Rows(numbers[1:], texts[1:], separator, width)
    if len(top) == width - 1 and (_counts(top) or top == ["A", "B"]):
        indented = margins.get(numbers[0], 0) > margins.get(numbers[1], 0)
        if not (cornered := (indented and width > 2) or _counts(_first_cells(below))):
            return rows
        rows = below
    else:
        indented = margins.get(numbers[0] - 1, 0) > margins.get(numbers[0], 0)
        cornered = indented and len(split(title, separator)) == width - 1 > 1
        if guess and len(top) == width and _are_labels(top, below.texts, separator):
            rows = below
    if not cornered:
        counted = guess and _counts(_first_cells(rows))
        if not (counted and _are_labels(list(_first_cells(rows)), rows.texts, separator)):
            return rows
    cut = [text.split(separator.strip() or None, 1)[1:] for text in rows.texts]
    return Rows(rows.numbers, ["".join(rest).strip() for rest in cut], separator, width - 1)


def _margins(numbered: list[tuple[int, str]], separator: str) -> dict[int, int]:
    """Return how many empty cells each line starts with."""
    if separator in ("", " "):
        return {}
    return {
        number: line[: len(line) - len(line.lstrip(_PADDING + '"'))].count(separator)
        for number, line in numbered
        if line[0] in _PADDING or line[0] == '"'
    }


def _check_layout(rows: Rows, margins: dict[int, int]) -> None:
    """Refuse a row that an empty cell would shift, and a second grid below the first."""
    least = min(margins.get(number, 0) for number in rows.numbers)
    for number in rows.numbers:
        if margins.get(number, 0) > least:
            raise ValueError(f"line {number}, cell {least + 1} is empty; fill it in")

    def walls_in(row: int) -> list[bool]:
        cells = split(rows.texts[row], rows.separator)
        usual = Counter(cells).most_common(1)[0][0]
        return [cell == usual for cell in cells]

    if rows.width > 4:
        check_one_maze(rows.numbers, walls_in)


def find_rows(lines: list[str], guess_labels: bool) -> Rows:
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line]
    last = next((line for _, line in reversed(numbered) if line.strip(_PADDING)), "")
    listed = any(bracket in last for bracket in "]})") or any(map(_LIST.match, lines[:8]))
    if listed:
        numbered = _bracketed(lines)
    numbers, texts = [], []
    for number, line in numbered:
        if '"' in line or "'" in line:  # `replace` is slow even when there is nothing to do
            line = line.replace('"', "").replace("'", "")
        if text := line.strip(_PADDING):
            numbers.append(number)
            texts.append(text)
    if not texts:
        raise ValueError("it is empty")

    # Titles are at the top and a cut falls at the end, so the rows near the end outvote both.
    shapes = [(sep := _separator(text), len(split(text, sep))) for text in texts[:-6:-1]]
    separator, width = max(shapes, key=shapes.count)
    first = _past_titles(texts, 0, separator, width)
    if sizes := _size_lines(Rows(numbers[first:], texts[first:], separator, width)):
        first = _past_titles(texts, first + sizes, separator, width)
    rows = Rows(numbers[first:], texts[first:], separator, width)
    if listed:
        return rows
    margins = _margins(numbered, separator)
    rows = _drop_labels(rows, texts[first - 1] if first else "", margins, guess_labels)
    _check_layout(rows, margins)
    return rows
