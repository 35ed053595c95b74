"""Every way to write walls between rooms gives one grid."""

import io
import unicodedata
from functools import partial

import numpy as np
import pytest

import fastmaze as fm


def posts(grid, post="+", width=3, height=1, dash="-"):
    lines = []
    for row, cells in enumerate(grid):
        if row % 2:
            line = "".join(" " * width if c % 2 else " |"[not road] for c, road in enumerate(cells))
        else:
            line = "".join(
                (" " if road else dash) * width if c % 2 else post for c, road in enumerate(cells)
            )
        lines += [line.rstrip()] * (height if row % 2 else 1)
    return lines


def underscores(grid, width=1):
    lines = posts(grid, " ", width, dash="_")
    pairs = zip(["", *lines[1::2]], lines[::2], strict=True)
    size = max(map(len, lines))
    return [
        "".join(map(max, bars.ljust(size), floor.ljust(size), strict=True)) for bars, floor in pairs
    ]


def boxes(grid, width=1, spaced=False):
    characters = {frozenset(): " "}
    for character in "─│┌┐└┘├┤┬┴┼╴╵╶╷":
        name = unicodedata.name(character).replace("HORIZONTAL", "LEFT RIGHT")
        arms = set(name.replace("VERTICAL", "UP DOWN").split()) & {"LEFT", "RIGHT", "UP", "DOWN"}
        characters[frozenset(arms)] = character
    wall, steps = (
        np.pad(~grid, 1),
        {"LEFT": (0, -1), "RIGHT": (0, 1), "UP": (-1, 0), "DOWN": (1, 0)},
    )

    def drawn(row, col):
        arms = [arm for arm, (r, c) in steps.items() if wall[row + 1 + r, col + 1 + c]]
        return characters[frozenset(() if grid[row, col] else arms)] * (width if col % 2 else 1)

    rows = range(0, len(grid), 1 if spaced else 2)
    return ["".join(drawn(row, col) for col in range(grid.shape[1])) for row in rows]


def sides(grid):
    """Whether each room is open to the north, east, south and west."""
    return np.array([grid[:-1:2, 1::2], grid[1::2, 2::2], grid[2::2, 1::2], grid[1::2, :-1:2]])


def hex_digits(grid):
    return ["".join(f"{n:X}" for n in row) for row in np.tensordot([1, 2, 4, 8], ~sides(grid), 1)]


def open_bits(grid):
    return [",".join(map(str, row)) for row in np.tensordot([1, 4, 2, 8], sides(grid), 1)]


def table(grid):
    north, east, south, west = sides(grid) * 1
    return ["  cell  ,E,W,N,S"] + [
        f'"({r + 1}, {c + 1})",{east[r, c]},{west[r, c]},{north[r, c]},{south[r, c]}'
        for r, c in np.ndindex(north.shape)
    ]


STYLES = {
    "+---+": posts,
    "+-+": partial(posts, width=1),
    "o---o": partial(posts, post="o"),
    "no posts": partial(posts, post=" ", width=2),
    "tall": partial(posts, width=5, height=2),
    "underscores": underscores,
    "wide underscores": partial(underscores, width=2),
    "boxes": boxes,
    "tight boxes": partial(boxes, width=0),
    "spaced boxes": partial(boxes, width=3, spaced=True),
    "hex digits": hex_digits,
    "open bits": open_bits,
    "table": table,
}


def load(lines, **options):
    return fm.load(io.BytesIO("\n".join(lines).encode()), **options)


def opened(seed):
    height, width = 2 * np.random.default_rng(seed).integers(4, 14, 2) + 1
    grid = np.array(fm.generate(["kruskal", "braid"][seed % 2], (height, width), seed=seed))
    grid[(0, 1) if seed % 3 else (1, 0)] = grid[(-1, -2) if seed % 5 else (-2, -1)] = True
    return grid


@pytest.mark.parametrize("style", STYLES)
def test_every_style_gives_the_grid_that_it_was_drawn_from(style):
    for seed in range(25):
        grid = opened(seed)
        maze = load(STYLES[style](grid))
        assert np.array_equal(maze, grid), seed
        assert maze.start in ((0, 1), (1, 0))


def test_titles_indents_and_what_rooms_hold_are_not_walls():
    lines = ["Maze 2 - easy", "=============", "  +---+---+---+", "  | S   * | 7 |"]
    lines += ["  +---+   +   +", "  |###| *  End|", "  +---+---+---+", "", "Length: 3"]
    maze = load(lines)
    assert (maze.shape, maze.start, maze.goal) == ((5, 7), (1, 1), (3, 5))
    assert fm.shortest_path(maze).cost == 6
    assert not np.asarray(maze)[3, 1]


def test_naming_the_walls_keeps_one_character_a_cell():
    lines = ["+--+--+", "|S    |", "+--+  +", "|G    |", "+--+--+"]
    assert fm.shortest_path(load(lines)).cost == 6
    assert fm.shortest_path(load(lines, wall="+-|")).cost == 8


def test_a_frame_of_lines_round_a_field_is_no_room():
    assert fm.shortest_path(load(["+-----+", "|S.#..|", "|....G|", "+-----+"])).cost == 5


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (posts(opened(1))[:-1], "do not line up"),
        ([*posts(opened(1)), "", "", *posts(opened(2))], "second maze"),
        (table(opened(1))[:-1], "room is missing"),
    ],
)
def test_damage_is_named(lines, message):
    with pytest.raises(ValueError, match=message):
        load(lines)
