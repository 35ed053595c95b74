"""Find the rows of a number grid among titles, sizes, labels and brackets."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from fastmaze.files.reading import LETTERS, check_one_maze

_NUMBER = r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)"
CELL = re.compile(rf"{_NUMBER}|true|false|[{LETTERS}]", re.IGNORECASE | re.ASCII)
_WORD = re.compile(r"[^\W\d_]{2}")
_SIZE = re.compile(r"\d{1,10}(?:[\s,;xX×*]+\d{1,10}){0,5}")  # or the places of the ends
_LIST = re.compile(r"([^=]{0,80}=)?\s*(?:[\w.]{0,20}\()?[\[{]\s*(?:[\[{(\d]|$)")
_DECIMAL_COMMA = re.compile(r'"(\d+),(\d\d?)"')
_PADDING = " \t\n,;|"
_PLAIN = 0.8  # of the cells of a maze, unlike a table of costs, have one of two values
_SAMPLE = 256  # characters of a row that are enough to tell what it is


class Rows(NamedTuple):
    numbers: list[int]  # of the lines
    texts: list[str]
    separator: str  # " " is any white space, and "" is one character a cell
    width: int
    notes: Sequence[str] = ()  # the lines above and below


def split(text: str, separator: str) -> list[str]:
    if separator in ("", " "):
        return text.split() if separator else list(text)
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    return list(map(str.strip, cells)) or [""]


def _bracketed(lines: list[str]) -> list[tuple[int, str]]:
    """Return what the innermost brackets hold, however it is spread over lines."""
    text = "\n".join([line.partition("#")[0] for line in lines])
    for other, square in zip("{}()", "[][]", strict=True):
        text = text.replace(other, square)
    *pieces, tail = text.split("]")
    rows, number, depth = [], 1, 0
    for piece in pieces:
        before, bracket, row = piece.rpartition("[")
        if bracket:
            rows.append((number + before.count("\n"), row))
        number += piece.count("\n")
        depth += before.count("[") + len(bracket) - 1
    if depth or "[" in tail:
        raise ValueError("it is truncated or damaged: its brackets do not pair up")
    if len(pieces) == len(rows) == 1:  # MATLAB
        return list(enumerate(re.split(r";\s*|\n", rows[0][1]), rows[0][0]))
    return [(number, row.replace("\n", " ")) for number, row in rows]


def _separator(row: str) -> str:
    for separator in ";\t,|":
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
    if len(cells) > 3 and _counts(cells[1:]):  # labels after a named corner
        return True
    if len(split(text, separator)) != width and _WORD.search("".join(wrong)):
        return True
    return 2 * len(wrong) > len(cells) or (len(cells) == 2 and bool(_WORD.search(wrong[0])))


def _past_titles(texts: list[str], first: int, separator: str, width: int) -> int:
    while first < len(texts) - 1 and _is_title(texts[first], separator, width):
        first += 1
    return first


def _is_stray_numbers(text: str, separator: str, width: int) -> bool:
    """Say whether a line is a few numbers that cannot be a row."""
    cells = split(text[:_SAMPLE], separator)
    return bool(_SIZE.fullmatch(text)) and not (
        len(cells) == width and all(map(CELL.fullmatch, cells))
    )


def _size_lines(rows: Rows) -> int:
    """Return how many lines at the top give the size of the rest, and perhaps its ends."""
    _, texts, separator, width, _ = rows
    strays = takewhile(lambda text: _is_stray_numbers(text, separator, width), texts[:5])
    count = len(list(strays)) or int(width == 2 and len(texts) > 3 and bool(separator))
    sizes = [int(n) for n in re.findall(r"\d{1,10}", " ".join(texts[:count]))]
    height = len(texts) - count
    if sorted(sizes[:2]) == sorted((height, width)) or (len(sizes) % 2 and sizes[0] == height):
        return count
    if len(sizes) > 1 and width in sizes[:2] and min(sizes[:2]) > 2 < width:
        raise ValueError(
            f"line {rows.numbers[0]} gives the size as {sizes[0]} by {sizes[1]}, but {height} "
            f"rows of {width} follow; unless the file is truncated, correct that line"
        )
    return count if count == 2 and len(sizes) == 4 < width else 0


def _last_row(numbers: list[int], texts: list[str], separator: str, width: int) -> int:
    """Skip notes at the bottom. One short line straight after the grid is a row that was cut."""
    last = len(texts) - 1
    while last and (
        (_WORD.search(texts[last]) and _is_title(texts[last], separator, width))
        or (width > 4 and _is_stray_numbers(texts[last], separator, width))
    ):
        last -= 1
    is_whole = sorted(texts[0][:_SAMPLE].split()) == sorted([str(last), str(width)])  # by its size
    is_next = last == len(texts) - 2 and numbers[-1] == numbers[last] + 1
    return last + (is_next and not is_whole and not _WORD.search(texts[-1]))


def _counts(labels: Iterable[str]) -> bool:
    """Say whether labels count up from 0 or from 1."""
    rest = iter(labels)
    if not re.fullmatch("0{0,8}[01]", first := next(rest)):
        return False
    return all(label.lstrip("0") == str(n) for n, label in enumerate(rest, int(first) + 1))


def _first_cells(rows: Rows) -> Iterator[str]:
    return (t[:_SAMPLE].split(rows.separator.strip() or None, 1)[0].strip() for t in rows.texts)


def _are_labels(cells: list[str], others: list[str], separator: str, where: str) -> bool:
    """Cells that count up are labels only if they go past the few values that the maze uses."""
    if len(cells) < 3 or not _counts(cells):
        return False
    sample = others[:: len(others) // _SAMPLE + 1]
    rows = (split(text[: 4 * _SAMPLE], separator) for text in sample)
    used = Counter(cell for row in rows for cell in row[min(2, len(row) - 1) :])  # past any labels
    is_plain = sum(count for _, count in used.most_common(2)) >= _PLAIN * used.total()
    is_long = len(cells) > 3 or cells[0] == "0"
    if is_long and cells[-1] not in used and (is_plain or len(used) <= 4 < len(cells)):
        return True
    if len(cells) > 4:
        raise ValueError(
            f"its first {where} counts up, and could be labels or cells; delete it, or keep it by "
            "putting the grid's size on a line above, as in 10 20"
        )
    return False


def _drop_labels(rows: Rows, title: str, margins: dict[int, int], guess: bool) -> Rows:
    """Leave out the labels of a table. Without `guess`, only an empty corner shows them."""
    numbers, texts, separator, width, _ = rows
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
        if guess and len(top) == width and _are_labels(top, below.texts, separator, "row"):
            rows = below
    while cornered or (
        guess
        and rows.width > 1
        and _counts(_first_cells(rows))
        and _are_labels(list(_first_cells(rows)), rows.texts, separator, "column")
    ):
        cut = ["".join(text.split(separator.strip() or None, 1)[1:]).strip() for text in rows.texts]
        rows, cornered = Rows(rows.numbers, cut, separator, rows.width - 1), False
    return rows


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
    is_closed = any(bracket in last for bracket in "]})") and not _WORD.match(last)
    listed = is_closed or any(map(_LIST.match, lines[:8]))
    if listed:
        numbered = _bracketed(lines)
    numbers, texts = [], []
    for number, line in numbered:
        if '"' in line or "'" in line:  # `replace` is slow even when there is nothing to do
            if _DECIMAL_COMMA.search(line, 0, _SAMPLE):
                line = _DECIMAL_COMMA.sub(r"\1.\2", line)
            line = line.replace('"', "").replace("'", "")
        if text := line.strip(_PADDING):
            numbers.append(number)
            texts.append(text)
    if not texts:
        raise ValueError("it is empty")

    # Notes are at either end and a cut falls at the last, so the most text outvotes them all.
    votes: Counter[tuple[str, int]] = Counter()
    for text in texts[:-6:-1] + texts[len(texts) // 3 :: len(texts) // 8 + 1]:
        cells = split(text, separator := _separator(text))
        is_word = _WORD.search(cells[0]) and not CELL.fullmatch(cells[0])
        votes[separator, len(cells)] += 1 if is_word else len(cells) + 2
    separator, width = max(votes, key=votes.__getitem__)
    end = _last_row(numbers, texts, separator, width) + 1
    first = _past_titles(texts[:end], 0, separator, width)
    if sizes := _size_lines(Rows(numbers[first:end], texts[first:end], separator, width)):
        first = _past_titles(texts[:end], first + sizes, separator, width)
    rows = Rows(numbers[first:end], texts[first:end], separator, width)
    if not listed:
        margins, above = _margins(numbered, separator), " ".join(texts[:first])
        is_sized = {str(end - first), str(width)} <= set(re.findall(r"\d+", above[: 4 * _SAMPLE]))
        title = texts[first - 1] if first else ""
        rows = _drop_labels(rows, title, margins, guess_labels and not is_sized)
        _check_layout(rows, margins)
    return rows._replace(notes=texts[:first] + texts[end:])
