import io
import json
import pprint
from pathlib import Path
from textwrap import indent

import numpy as np
import pytest
from hypothesis import given, settings

import fastmaze as fm
from fastmaze.files import solving
from fastmaze.files.text import kinds
from tests import mazes
from tests.commands import CLASSIC

GRID = np.loadtxt(CLASSIC, int)
ROWS = GRID.tolist()
NUMBERED = [[number, *row] for number, row in enumerate(ROWS, 1)]


def load(content, **options):
    return fm.load(io.BytesIO(content.encode()), **options)


def table(separator, rows=ROWS, form="{}", end="\n"):
    return "".join(separator.join(map(form.format, row)) + end for row in rows)


def drawing(wall="#", floor=".", start="S", goal="G", separator=""):
    cells = np.where(GRID, floor, wall)
    cells[1, 0], cells[9, 8] = start, goal
    return table(separator, cells)


SPELLINGS = {
    **{f"split by {s!r}": table(s) for s in (" ", "\t", ",", ";", "", ", ", "  ", " , ", " \t")},
    **{f"lines end in {e!r}": table(",", end=e) for e in ("\r\n", "\r", "\n\n", ",\n", " \n")},
    "BOM": "\ufeff" + table(","),
    "no last newline": table(" ").rstrip(),
    "floats": table(" ", form="{:.18e}"),
    "aligned": table("", form="{:4}"),
    "decimal commas": table(";", form="{},0"),
    "quoted": table(",", form='"{}"'),
    "0 and 255": table(",", GRID * 255),
    "truth values": table(",", GRID > 0),
    "title": "Level 1\n\n" + table(" "),
    "title over packed": "Maze 12\n" + table(""),
    "title with brackets": "Level 1 (easy)\n" + table(" "),
    "title in cells": "Level 1,,,\n,,,\n" + table(",") + ",,,\n",
    "fenced": "```csv\n" + table(",") + "```\n",
    "comment": "# saved 2024-01-02\n" + table(" "),
    "size": "10 10\n" + table(" "),
    "size over packed": "10 10\n" + table(""),
    "size of one number": "10\n" + table(""),
    "size on two lines": "10\n10\n" + table(","),
    "size with x": "My maze\n10x10\n" + table(" "),
    "named columns": ",".join("ABCDEFGHIJ") + "\n" + table(","),
    "numbered columns": table(",", [range(10), *ROWS]),
    "pandas": table(",", [["", *range(10)], *([i, *row] for i, row in enumerate(ROWS))]),
    "R": table(",", [["", *(f"V{i}" for i in range(10))], *NUMBERED], '"{}"'),
    "spreadsheet labels": table("\t", [["", *"ABCDEFGHIJ"], *NUMBERED]),
    "named rows": table(",", [["", *"ABCDEFGHIJ"], *([f"r{n}", *row] for n, *row in NUMBERED)]),
    "numbered rows": table(" ", NUMBERED),
    "numbered columns of 255": table(",", [range(10), *GRID * 255]),
    "pandas twice": table(
        ",", [["", "Unnamed: 0", *range(10)], *([i, i, *row] for i, row in enumerate(ROWS))]
    ),
    "named corner": table(",", [["row", *range(10)], *NUMBERED]),
    "a note below": table(" ") + "Made by hand\n",
    "JSON object": json.dumps({"name": "one", "size": [10, 10], "grid": ROWS}),
    "lists of characters": repr(list(map(list, drawing(floor=" ").splitlines()))),
    "emoji": drawing("⬛", "⬜").replace("⬛", "⬛\ufe0f"),
    "strings of digits": json.dumps(table("").split()),
    "drawn in strings": "maze = " + json.dumps(drawing("█", " ").splitlines(), indent=1),
    "drawn in empty cells": drawing("X", "", separator=","),
    "drawn with gaps and spaces": drawing(floor=" ", separator=" "),
    "underlined title": "My maze\n-------\n" + drawing(floor=" "),
    "title over a wall of dashes": "My maze\n" + drawing("-"),
    "stray spaces": " " * 20 + "\n" + indent(drawing(floor=" ").replace("\n", "  \n"), " "),
    "JSON": json.dumps(ROWS),
    "indented JSON": json.dumps(ROWS, indent=2),
    "Python": "maze = " + pprint.pformat(ROWS),
    "tuples": repr(tuple(map(tuple, ROWS))),
    "numpy": repr(GRID.astype(np.uint8)),
    "wrapped numpy": np.array2string(GRID * 1.0, max_line_width=20),
    "C": "int maze[10][10] = " + str(ROWS).replace("[", "{").replace("]", "}\n") + ";",
    **{f"drawn with {w}": drawing(w) for w in "#%*X█+|─╬"},
    "quoted decimal commas": table(",", form='"{},0"'),
    "split by bars": table("|"),
    "Markdown": "".join(f"| {row} |\n" for row in table(" | ", [["-"] * 10, *ROWS]).splitlines()),
    "MATLAB": "maze = [" + table(" ", end=";\n")[:-2] + "];",
    "MATLAB on one line": "[" + table(" ", end="; ")[:-2] + "]",
    "drawn in quoted cells": table(",", drawing(floor=" ").splitlines(), '"{}"'),
    "drawn between bars": drawing(floor=" ", separator="|"),
    "a list of characters a line": "\n".join(str(list(row)) for row in drawing().split()),
    "characters in numpy": str(np.array(list(map(list, drawing().split())))),
    "characters in a script": f"# (easy)\nmaze = {list(map(list, drawing().split()))}\nprint(maze)",
    "a long string": f'maze = """{drawing(floor=" ")}"""',
    "a string in JSON": json.dumps({"maze": drawing()}),
    "drawn over a legend": drawing() + "\n# = wall\n. = floor\nS = start\n",
    "spaces": drawing(floor=" "),
    "pale floor": drawing("█", "░"),
    "dashes for floor": drawing(floor="-"),
    "drawn with gaps": drawing(separator=" "),
    "drawn in cells": drawing(separator=","),
    "drawn under a title": "# Level 1\n10 10\n\n" + drawing(floor=" "),
    "drawn and indented": "".join("    " + row + "  \n" for row in drawing().splitlines()),
    "drawn with empty rows": drawing(floor=" ").replace("\n", "\r\n\r\n"),
    **{f"marks {s}{g}": drawing(start=s, goal=g) for s, g in ("SE", "ab", "PF", "sg")},
    **{f"letters, {s!r}": drawing("0", "1", "S", "E", s) for s in ("", " ", ", ")},
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_maze(name):
    assert load(SPELLINGS[name]) == fm.Maze(GRID, (1, 0), (9, 8))


@settings(max_examples=60)
@given(mazes.grids())
def test_any_grid_in_any_layout(grid):
    layouts = [table(s, grid * 1) for s in ("", " ", ", ")] + [table(";", grid * 2.5)]
    for content in [*layouts, str((grid * 1).tolist()), table("", np.where(grid, ".", "#"))]:
        assert np.array_equal(load(content), grid)


def test_letters_in_a_late_band_of_a_large_grid():
    grid = np.asarray(fm.generate("kruskal", (601, 501), seed=1))
    cells = np.where(grid, "1", "0")
    cells[301, 1], cells[599, 499] = "S", "G"
    assert load(table(" ", cells)) == fm.Maze(grid, (301, 1), (599, 499))


def test_a_lettered_field_is_not_taken_for_a_maze_walled_in_ones():
    assert fm.shortest_path(load("S1111\n11011\n11011\n1111G")).cost == 7


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        (",A,B,C\n1,1,1,1\n2,0,0,0\n3,1,1,1\n", "111 000 111"),
        (",A,B\n1,1,0\n2,0,0\n", "10 00"),
        ("0,1,2\n1,0,1\n1,0,1\n", "101 101"),
        ("0,1,2\n0,0,2\n0,0,2\n", "011 001 001"),
        ("S,1,1\n0,0,1\nG,1,1", "111 001 111"),
        ('["111","001","111"]', "111 001 111"),
        (" # \n", "0"),
        ("S # G\n  #  \n     \n", "11011 11011 11111"),
        (" S# \n ## \n G# \n", "1101 1001 1101"),
        ("     \nS### \n    G\n\n", "11111 10001 11111"),
        ("\tS #\n\t  G\n", "110 111"),
        ("S #  \n  #G\n", "1101 1101"),
        ("S,X,G\n,X,\n,,\n", "101 101 111"),
        ("  #####  \n  S # G  \n  #####  \n         \n", "00000 11011 00000"),
        (" S #### \n #  # # \n #### G \n", "110000 011010 000011"),
        ("Maze\n-----\n#S###\n#...#\n###G#\n", "01000 01110 00010"),
    ],
)
def test_small_files_keep_their_cells_and_no_more(content, rows):
    assert table("", np.asarray(load(content)) * 1).split() == rows.split()


@pytest.mark.parametrize(
    ("wall", "floor", "separator"),
    [
        (1, " ", ""),
        (0, ".", ""),
        (1, "", ","),
        ("W", ".", ""),
        ("w", ".", " "),
        ("🟥", " ", ""),
        (".", " ", ""),
    ],
)
def test_any_character_is_wall_if_it_makes_the_outer_wall(wall, floor, separator):
    content = "Level one\n" + drawing(str(wall), floor, separator=separator)
    assert load(content) == load(content, wall=wall) == fm.Maze(GRID, (1, 0), (9, 8))


@pytest.mark.parametrize(
    ("content", "wall"),
    [
        (drawing("#", "0"), "#"),
        (drawing("w", "o"), "w"),
        ("S.T..\n..T..\n....G", "T"),
        ("S  . G\n  .. .\n.     ", "."),
    ],
)
def test_other_drawings_need_their_wall_named(content, wall):
    assert fm.shortest_path(load(content, wall=wall)).cost in (6, 9, 16)
    with pytest.raises(ValueError, match="--wall"):
        load(content)


def test_row_numbers_are_not_floor():
    with pytest.raises(ValueError, match="rows are numbered"):
        load("1,X,S,X\n2,X,,X\n3,X,G,X\n", wall="X")


@pytest.mark.parametrize("size", [5, 7, 21])
@pytest.mark.parametrize("marks", ["  ", "SG"])
def test_stray_space_is_no_way_round_a_wall(size, marks):
    cells = np.where(fm.generate("kruskal", (size, size), seed=size), " ", "#")
    for ends in (([0, -1], [1, -2]), ([0, 1], [1, 0]), ([1, -2], [-1, -1])):
        opened = cells.copy()
        opened[ends] = list(marks)
        blank = [" " * (size + 4) + "\n"]
        padded = blank + ["  " + "".join(row) + "  \n" for row in opened] + blank
        assert load("".join(padded)) == load(table("", opened))


@pytest.mark.parametrize("name", ["route.json", "route.csv"])
def test_a_route_is_no_maze(name, tmp_path):
    fm.save(tmp_path / name, GRID, fm.shortest_path(GRID, (1, 0), (9, 8)))
    with pytest.raises(ValueError, match="cells of a route"):
        fm.load(tmp_path / name)


def test_trimmed_spaces_are_floor():
    padded = "#######\nS   #  \n### # #\n#     #\n#######\n"
    assert load(padded) == load(padded.replace("  \n", "\n"))
    assert load(padded).goal == (1, 6)


def test_wall_names_a_number_or_characters():
    expected = fm.Maze(GRID, (1, 0), (9, 8))
    assert load(table(" ", 1 - GRID), wall=1) == expected
    assert load(table(" ", GRID - 1), wall=-1) == expected
    assert load(table(" ", np.where(GRID, 0, np.nan)), wall=np.nan) == expected
    assert load(drawing("W", "o"), wall="W") == expected


def test_a_route_does_not_go_round_a_drawing():
    maze = load("   S\n  # ###\n  #   #\n  ### #\n G    #\n  #####\n")
    assert (2, 4) in fm.shortest_path(maze)


def test_a_map_has_no_ends_of_its_own():
    maze = load("type octile\r\nheight 3\r\nwidth 3\r\nmap\r\n@.T\r\nOSW\r\n@G@")
    assert maze == fm.Maze([[0, 1, 0]] * 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("hello there\n", "no grid"),
        ("1 0 1\n1 0\n1 1 1\n", "line 2 has 2 cells, but other rows have 3"),
        ("1 0 1 1\n1 0 1\n1 1 1\n", "line 1 has 4 cells"),
        ("1 ? 1\n1 0 1\n1 1 1\n", r"line 1, cell 2 is '\?'"),
        ("1,0,1\n1,,1\n1,1,1\n", "line 2, cell 2 is empty"),
        ("1,0,1,\n,1,0,1", "line 2, cell 1 is empty"),
        (",1,0,1\n1,1,0,1\n1,1,0,1", "line 1, cell 1 is empty"),
        (drawing() + "\n" + drawing(), "second maze .* line 12"),
        (table(" ") + "\n" + table(" "), "second maze .* line 12"),
        ("S # # G\n    #\n", "floor or spacing"),
        ("1 0 1\n1 -1 1\n", r"\(1, 1\) is -1.*--wall -1"),
        ("#?###\n#S.G#\n#####\n", r"line 1, column 2 has the unknown character '\?'.*--wall"),
        ("#####\n#S.G\n#####\n", "line 2 has 4 cells"),
        (drawing(floor=" ")[:-8], "truncated"),
        (table(" ")[:-8], "line 10 has 6 cells"),
        ("10 10\n" + table(" ", ROWS[:7]), "truncated"),
        (json.dumps(ROWS)[:-1], "truncated"),
        (json.dumps(ROWS, indent=1)[:300], "truncated"),
        ("# fastmaze 11x10\n" + table(" "), "truncated"),
        ("type octile\nheight 99999999\nwidth 99999999\nmap\n..\n", "truncated"),
        ("type octile\nheight 1\nwidth 2\nmap\n.x\n", "line 5, column 2"),
        ("1111111\n1S010G1\n1001001\n1111111\n", "--wall 1"),
        ("11111\n1S0G1\n11111\n", "--wall 1"),
        ("1 2 3 4 5\n4 9 7 5 6\n8 3 2 9 1\n", "first row counts up"),
        ('{"rooms": [{"x": 0}]}', "JSON object with no lists of rows"),
        ('{"grid": [[1, null, 1], [1, 1, 1]]}', "line 1, cell 2 is 'None'"),
        ("['#', 'S', '#'] and\n['#', '.', '#'] and\n['#', 'G', '#']", "quoted cells"),
        ("+##+\n++++\n#++#\n", "'#' or '.' could be its wall"),
        ("4 4 4 4\n4 1 0 4\n4 0 1 4\n4 4 4 4\n", "only its border has 4s"),
        ("8 8 8 8 8\n8 1 8 1 8\n8 1 1 1 8\n8 8 8 8 8\n", "no cell is 0.*--wall 8"),
        ("1 1 1\n1 m 1\n1 0 1\n", "'m'.*--wall"),
        (table(" ") + "1 0\n", "line 11 has 2 cells"),
    ],
)
def test_bad_text_names_the_place(content, message):
    with pytest.raises(ValueError, match=message):
        load(content)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "utf-8-sig", "cp1252", "shift_jis"])
def test_other_encodings(encoding):
    title = "迷路の一\n" if encoding == "shift_jis" else "Labyrinthe numéro un\n"
    for grid in (table("\t"), drawing()):
        assert fm.load(io.BytesIO((title + grid).encode(encoding))) == fm.Maze(GRID, (1, 0), (9, 8))


def test_walls_in_an_old_code_page_are_named():
    with pytest.raises(ValueError, match="save it as UTF-8"):
        fm.load(io.BytesIO(drawing("█").encode("cp437")))


@pytest.mark.parametrize(
    "content",
    [
        "10 10\n1 1\n8 9\n" + table(" "),
        table(" ") + "1 0\n8 9\n",
        "10 10\n" + table(" ") + "1 0\n",
        table("") + "\nstart: 1,0\n",
        drawing(start=".", goal=".") + "Start (1, 0), goal (8, 8)\n",
        json.dumps({"grid": ROWS, "start": [1, 0], "walls": [[0, 1], [0, 2]]}),
    ],
)
def test_listed_ends_are_neither_cells_nor_overruled_by_openings(cli, content):
    assert load(content) == fm.Maze(GRID)
    Path("maze.txt").write_text(content)
    assert "seems to list its ends" in cli("solve", "maze.txt")[2]


@pytest.mark.parametrize(
    "content",
    [
        "4 3\n2 2\n1 0\n0 1 0 0\n0 1 1 0\n0 0 1 0",
        "# ##\n#  #\n## #\nStart (3, 3), goal (1, 2)",
        json.dumps({"grid": ["#.##", "#..#", "##.#"], "start": [2, 2], "end": [0, 1]}),
    ],
)
def test_listed_ends_that_are_the_openings_give_the_direction(content):
    maze = load(content)
    assert (maze.shape, maze.start, maze.goal) == ((3, 4), (2, 2), (0, 1))


@pytest.mark.parametrize(
    ("rows", "wall", "ends"),
    [
        ("000000 031120 000000", None, ((1, 4), (1, 1))),
        ("11111 1e0m1 11111", 1, ((1, 3), (1, 1))),
        ("##### #$.S# #####", None, ((1, 3), (1, 1))),
        ("##### #@.X# #####", None, ((1, 1), (1, 3))),
        ("M.#.. ....C", None, ((0, 0), (1, 4))),
        ("00000 13121 00000 00000 00000", None, (None, None)),
        ("######## #M.ooC.# #.oo...# ########", "#", (None, None)),
    ],
)
def test_the_only_two_marks_are_the_ends(rows, wall, ends):
    maze = load(rows.replace(" ", "\n"), wall=wall)
    assert (maze.start, maze.goal) == ends


@pytest.mark.parametrize(
    ("rows", "outcome"),
    [
        ("####### #S.o.G# #######", "4 steps"),
        ("####### #S.~.G# #.....# #######", "whether '~' is wall"),
        ("####### #SXX..# #..XXG# #######", "5 steps"),
        ("####### #S.X.G# #..X..# #######", "whether 'X' is wall"),
        ("####### #S-.-.# ###|#|# #.-.#G# #######", "whether '-|' is wall"),
        ("####### #S.X.G# #.XX..# #.....# #######", "8 steps"),
    ],
)
def test_odd_characters_are_settled_by_the_answer(cli, rows, outcome):
    Path("maze.txt").write_text("\n".join(rows.split()))
    assert outcome in "".join(cli("solve", "maze.txt")[1:])


@pytest.mark.parametrize(
    ("wall", "cell"), [(-3.4e38, -3.4028235e38), (0.333, 1 / 3), (1, 1 - 1e-7)]
)
def test_a_wall_that_was_rounded_is_refused(wall, cell):
    grid = np.array([[5, cell, 5]])
    with pytest.raises(ValueError, match="give that in full"):
        fm.Maze(grid, wall=wall)
    with pytest.raises(ValueError, match="give that in full"):
        load(table(" ", grid), wall=wall)
    assert fm.Maze([[wall, cell]], wall=wall) == fm.Maze([[0, 1]])


def test_lone_numbers_may_be_the_ends(cli):
    cells = GRID.copy()
    cells[1, 1], cells[2, 4] = 2, 3
    Path("maze.txt").write_text(table(" ", cells))
    assert "2 at (1, 1) and 3 at (2, 4)" in cli("solve", "maze.txt")[2]
    assert "4 steps" in cli("solve", "maze.txt", "--start=1,1", "--goal=2,4")[1]
    Path("maze.txt").write_text("0 0 0 0 0\n0 2 0 3 0\n0 0 1 1 0\n0 0 0 0 0\n")
    assert "--wall 1" in cli("solve", "maze.txt", "--start=1,1", "--goal=1,3")[2]


@pytest.mark.parametrize(
    ("row", "outcome"),
    [
        ("D.F..S", "several ways: 'S' at (1, 6) and 'F' at (1, 3) and 'D' at (1, 1)"),
        ("D....A", "several ways"),
        ("S.E..G", "several ways"),
        ("S.B..B", "several ways"),
        ("S.B...", "2 steps"),
        ("P..B..", "3 steps"),
        ("S.D..G", "5 steps"),
        ("SP.P.E", "5 steps"),
        ("G..S.G", "2 steps"),
    ],
)
@pytest.mark.parametrize("style", ["drawn", "numbers"])
def test_letters_are_ends_only_if_they_have_one_meaning(cli, row, outcome, style):
    text = f"########\n#{row}#\n########\n"
    numbers = table(" ", text.replace("#", "0").replace(".", "1").split())
    Path("maze.txt").write_text(text if style == "drawn" else numbers)
    options = [] if style == "drawn" else ["--wall=0"]
    assert outcome in "".join(cli("solve", "maze.txt", *options)[1:])


@pytest.mark.parametrize(
    ("content", "goals"),
    [
        ("S..." + "G" * 20, [(0, col) for col in range(4, 24)]),
        ("S 1 E 0 E", [(0, 2), (0, 4)]),
        ("o---o---o\n| G   G |\no   o---o\n| S     |\no---o---o", [(1, 1), (1, 3)]),
        ("##G##\n....#\n##G##", [(0, 2), (2, 2)]),
    ],
)
def test_every_goal_mark_is_kept(content, goals):
    assert solving.solve(io.BytesIO(content.encode())).route[-1] == goals[0]
    assert load(content).start not in (None, *goals)
    assert load(content).goal is None


def test_the_nearest_goal_is_by_the_moves_that_are_allowed(cli):
    Path("maze.txt").write_text("S....G\n......\n......\n...G..\n")
    for options, goal in (([], [0, 5]), (["--diagonal"], [3, 3])):
        assert json.loads(cli("solve", "maze.txt", "--format=json", *options)[1])["goal"] == goal


def test_limits(monkeypatch):
    with pytest.raises(ValueError, match=r"limit of .* cells"):
        load("# " + "#" * 100_000 + "\n#" * 20_000)
    monkeypatch.setattr(kinds, "MAX_BYTES", 100)
    with pytest.raises(ValueError, match="limit of 100 bytes"):
        fm.load(CLASSIC)
