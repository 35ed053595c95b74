import io
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import fastmaze as fm
from fastmaze.cli import progress
from fastmaze.files import loading, saving, solving
from tests import oracles
from tests.commands import CLASSIC, output_of, python
from tests.mazes import CLASSIC_ROUTE

ENDS = ("--start", "1,0", "--goal", "9,8")


def test_the_four_formats(cli):
    def printed(form):
        status, out, err = cli("solve", CLASSIC, *ENDS, "--dfs", "--format", form)
        assert (status, err) == (0, "")
        return out

    assert printed("summary") == "Route from (1, 0) to (9, 8) in a 10 x 10 maze: 16 steps\n"
    cells = [list(cell) for cell in CLASSIC_ROUTE]
    assert printed("arrows") == " ->".join(map(str, cells)) + "\n"
    facts = {"found": True, "start": [1, 0], "goal": [9, 8], "cost": 16, "cells": cells}
    assert json.loads(printed("json")) == facts
    grid = np.loadtxt(CLASSIC)
    grid[tuple(np.transpose(cells))] = 2
    assert np.array_equal(np.loadtxt(printed("grid").splitlines()), grid)


def test_no_route_is_an_answer(cli):
    Path("shut.txt").write_text("#####\n#S#G#\n#####")
    status, out, err = cli("solve", "shut.txt", "--format", "json", "-o", "route.csv")
    assert (status, err) == (1, "")
    assert json.loads(out) == dict(found=False, start=[1, 1], goal=[1, 3], cost=None, cells=[])
    assert Path("route.csv").read_text() == "row,col\n"
    Path("cut.txt").write_text("0000000\n0S101G0\n0110110\n0000000")
    assert cli("solve", "cut.txt")[:2] == (1, "No route from (1, 1) to (1, 5) in a 4 x 7 maze\n")


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("11111\n10001\n12131\n11111", ["--start=2,1", "--goal=2,3"]),
        ("11111\n10001\n10101\n11111", ["--start=first", "--goal=last"]),
        ("S 0 0\n1 1 0\n0 0 G", []),
        ("000000\n0S0100\n0001G0\n000000", []),
    ],
)
def test_a_grid_whose_walls_may_be_1_is_refused_until_the_wall_is_named(cli, text, ends):
    Path("maze.txt").write_text(text)
    status, out, err = cli("solve", "maze.txt", *ends)
    assert (status, out) == (2, "")
    assert "--wall 1" in err and "--wall 0" in err
    assert cli("solve", "maze.txt", *ends, "--wall=1")[0] == 0
    assert cli("solve", "maze.txt", *ends, "--wall=0")[0] < 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["solve", "inverse.txt", *ENDS], "start (1, 0) is on a wall; if 1 is wall in this file"),
        (["solve", "inverse.txt"], "--wall 1"),
        (["solve", "twice.txt"], "more than one start, at (0, 0), (0, 2); choose with --start"),
        (["solve", "twice.txt", "--start", "0,0"], "--goal"),
        (["solve", "no\nfile"], r"no\nfile: No such file"),
        (["solve", "."], "directory"),
        (["solve", CLASSIC, "--start", "1"], "ROW,COL"),
        (["solve", CLASSIC, "--start", "-1,0"], "outside"),
        (["solve", CLASSIC, "--wall", "x"], "must be a number"),
        (["solve", CLASSIC, "--dfs", "--diagonal"], "--dfs"),
        (["solve", CLASSIC, "--costs", "twice.txt"], "twice.txt: line"),
        (["solve", CLASSIC, "--costs", "inverse.txt", "-o", "inverse.txt"], "is an input"),
        (["solve", CLASSIC, "-o", "out.doc"], ".png"),
        (["solve", CLASSIC, "-o", "nowhere/out.png"], "no folder nowhere"),
        (["solve", "inverse.txt", "--wall", "1", "-o", "./inverse.txt"], "is an input"),
        (["solve", "inverse.txt", "--wall", "1", "-o", "link.txt"], "is an input"),
        (["solve", "map.yaml", *ENDS, "-o", "map.png"], "is an input"),
        (["generate", "kruskal", "10x10", "-o", "a.png"], "odd"),
        (["generate", "kruskal", "9x9", "--loops", "0.5"], "no option 'loops'"),
        (["generate", "random", "9x9", "--density", "2"], "from 0 to 1"),
        (["generate", "eller", "70001x70001", "-o", "a.png"], ".pbm"),
        (["slove"], "No such command"),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(cli, arguments, message):
    np.savetxt("inverse.txt", 1 - np.loadtxt(CLASSIC), "%d")
    Path("link.txt").symlink_to("inverse.txt")
    Path("twice.txt").write_text("S.S\n...")
    Path("map.yaml").write_text("image: map.png\nfree_thresh: 0.2")
    fm.save("map.png", np.loadtxt(CLASSIC))
    before = {file: file.read_bytes() for file in Path().iterdir()}
    status, out, err = cli(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_other_failures_are_status_3(cli, monkeypatch):
    monkeypatch.setattr("fastmaze.runtime.memory.available_bytes", lambda: 0)
    status, _, err = cli("generate", "open", "50000x50000", "-o", "a.pbm")
    assert status == 3
    assert "MB" in err


def test_generate_takes_options_and_prints_without_an_output(cli):
    status, out, _ = cli("generate", "rooms", "20x30", "--seed", 1, "--size", 5, "--doors", 1)
    expected = fm.generate("rooms", (20, 30), seed=1, size=5, doors=1)
    assert (status, fm.load(io.BytesIO(out.encode()))) == (0, expected)


def test_generate_draws_on_a_terminal_that_it_fits(cli, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    status, out, _ = cli("generate", "kruskal", "5x39")
    assert (status, out.count("\n"), out.splitlines()[0]) == (0, 5, "██" * 39)
    assert "-o" in cli("generate", "kruskal", "5x41")[2]


def test_a_long_command_names_its_stage_on_a_terminal(cli, monkeypatch):
    def slowly(function):
        return lambda *given, **named: time.sleep(0.3) or function(*given, **named)

    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(sys.modules["fastmaze.cli.solve"], "explain_compiling", lambda: None)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    for owner, name in ((loading.Source, "read"), (solving, "settle"), (saving, "save_answer")):
        monkeypatch.setattr(owner, name, slowly(getattr(owner, name)))
    status, out, err = cli("solve", CLASSIC, "-o", "route.csv")
    assert (status, out.count("\n")) == (0, 1)
    assert re.search(r"Loading +\d+%.*Searching.*Saving", err, re.S)


def test_generate_then_solve(cli):
    assert cli("generate", "braid", "21x41", "-o", "a.png", "--seed", 5) == (0, "", "")
    maze = fm.generate("braid", (21, 41), seed=5)
    assert fm.load("a.png") == maze
    assert cli("solve", "a.png", "-o", "a.json")[0] == 0
    assert fm.shortest_path(maze) == json.loads(Path("a.json").read_text())["cells"]


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("name", [None, "costs.npy", "costs.npz", "costs.csv"])
def test_diagonal_moves_and_costs(cli, name, diagonal):
    maze = fm.generate("random", (30, 40), seed=1, density=0.15)
    costs = np.random.default_rng(0).integers(1, 40, maze.shape) / 4
    fm.save("maze.txt", maze)
    np.save("costs.npy", np.asfortranarray(costs))
    np.savez("costs.npz", costs)
    np.savetxt("costs.csv", costs, "%g", ",", header="seconds a cell")
    field = oracles.distances(maze, [maze.start], diagonal=diagonal, costs=costs if name else None)
    expected = pytest.approx(field[maze.goal])
    options = ["--diagonal"] * diagonal + ["--costs", name] * bool(name)
    assert json.loads(cli("solve", "maze.txt", "--format=json", *options)[1])["cost"] == expected
    assert cli("batch", "maze.txt", "-o", "out.jsonl", *options)[0] == 0
    assert json.loads(Path("out.jsonl").read_text())["cost"] == expected
    for given in (name, costs if name else None):
        assert (
            next(fm.solve_files(["maze.txt"], diagonal=diagonal, costs=given))["cost"] == expected
        )


def imported(stderr):
    return {line.rpartition("|")[2].strip() for line in stderr.splitlines()}


def test_help_imports_no_numba():
    status, out, err = output_of("-X", "importtime", "-m", "fastmaze", "--help")
    assert status == 0
    assert "solve" in out
    assert not imported(err) & {"numba", "numpy"}


def test_text_from_a_pipe_imports_only_what_it_needs():
    command = ("-X", "importtime", "-m", "fastmaze", "solve", "-", "--dfs")
    status, out, err = output_of(*command, given=CLASSIC.read_bytes())
    assert status == 0
    assert "16 steps" in out
    assert not imported(err) & {"PIL", "tqdm", "skimage", "scipy.ndimage", "distributed"}


def test_a_closed_pipe_is_not_no_route():
    reader, writer = os.pipe()
    os.close(reader)
    command = ("-m", "fastmaze", "solve", CLASSIC, "--dfs")
    with python(*command, stdout=writer, stderr=subprocess.PIPE) as process:
        os.close(writer)
        assert (process.stderr.read(), process.wait()) == (b"", 3)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("form", ["grid", "json", "arrows"])
def test_output_that_is_cut_short_is_a_failure(tmp_path, form, unbuffered):
    resource = pytest.importorskip("resource")
    fm.save(tmp_path / "maze.txt", fm.generate("backtracker", (101, 101), seed=1))
    with (tmp_path / "out").open("wb") as out:
        process = python(
            *("-m", "fastmaze", "solve", tmp_path / "maze.txt", "--dfs", "--format", form),
            stdout=out,
            stderr=subprocess.PIPE,
            env={"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        )
    (line,) = process.communicate()[1].splitlines()
    assert (process.returncode, b"too large" in line) == (3, True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize(
    ("stream", "arguments", "status"),
    [("stderr", ["solve", "nowhere"], 2), ("stderr", [], 2), ("stdout", ["--help"], 3)],
)
def test_a_full_stream_leaves_the_status_true(stream, arguments, status):
    with open("/dev/full", "wb") as full:
        assert python("-m", "fastmaze", *arguments, **{stream: full}).wait() == status


def test_a_terminal_gets_a_drawing_and_the_reason_for_a_first_wait(tmp_path):
    screen, terminal = pytest.importorskip("pty").openpty()
    environment = {"NUMBA_CACHE_DIR": str(tmp_path), "COLUMNS": "80", "LINES": "24"}
    for first in (True, False):
        command = ("-m", "fastmaze", "solve", CLASSIC, "--dfs")
        assert python(*command, stdout=terminal, stderr=terminal, env=environment).wait() == 0
        shown = b""
        while b"steps" not in shown:
            shown += os.read(screen, 1 << 16)
        assert shown.count(b"Compiling") == first
        assert shown.count(b"\n") >= 11
    os.close(screen)
    os.close(terminal)
