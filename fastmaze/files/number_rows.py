"""Find the rows of a number grid among titles, sizes, labels and brackets."""

import re
from typing import NamedTuple

from fastmaze.files.reading import GOAL_LETTERS, START_LETTERS

CELL = re.compile(
    rf"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)|true|false"
    rf"|[{START_LETTERS}{GOAL_LETTERS}]",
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


def _drop_labels(rows: Rows) -> Rows:
    """Leave out the numbered columns, and perhaps rows, of a table such as pandas writes."""
    numbers, texts, separator, width = rows
    if not separator or len(texts) < 2 or width < 4 or texts[0][0] not in "01":
        return rows
    first, labels = int(texts[0][0]), split(texts[0], separator)
    if labels != list(map(str, range(first, first + len(labels)))):
        return rows
    if len(labels) == width - 1:
        parts = [text.split(separator.strip() or None, 1) for text in texts[1:]]
        if all(part[0].strip() == str(index) for index, part in enumerate(parts, first)):
            return Rows(numbers[1:], [part[-1].strip() for part in parts], separator, width - 1)
    elif set(split(texts[1], separator)) <= {"0", "1", "0.0", "1.0", "True", "False"}:
        return Rows(numbers[1:], texts[1:], separator, width)
    return rows


def find_rows(lines: list[str]) -> Rows:
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line]
    last = next((line for _, line in reversed(numbered) if line.strip(_PADDING)), "")
    if any(bracket in last for bracket in "]})") or any(_LIST.match(line) for line in lines[:8]):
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
    return _drop_labels(Rows(numbers[first:], texts[first:], separator, width))
