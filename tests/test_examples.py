"""The programs and files in examples/, run as a user would."""

import json
import re
import runpy

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import fastmaze as fm
from tests import oracles
from tests.commands import ROOT

EXAMPLES = ROOT / "examples"


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Return an example's variables, and what it printed."""
    monkeypatch.chdir(tmp_path)

    def run_example(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *map(str, arguments)])
        return runpy.run_path(str(EXAMPLES / name)), capsys.readouterr().out

    return run_example


def test_the_game(run):
    names, printed = run("game.py", "game.png")
    world, targets = np.asarray(names["world"]), names["targets"]
    expected = oracles.distances(world, targets, diagonal=True)[*names["agents"].T]
    assert np.allclose(np.nan_to_num(names["routes"].costs, nan=np.inf, posinf=np.inf), expected)
    assert f"{np.isfinite(expected).sum()} agents" in printed
    assert np.abs(names["route"].cells[-1] - (640, 650)).sum() == 1
    assert np.array_equal(names["wide"].cells[-1] // 64, targets[0] // 64)
    assert Image.open("game.png").width == 1024


def test_the_robot(run):
    options = "--start", -1, 4, "--goal", 7, 0
    _, printed = run("ros_route.py", EXAMPLES / "room.yaml", "route.png", *options)
    points = np.array(printed.split(), float).reshape(-1, 2)
    assert np.allclose(points[[0, -1]], [(-0.95, 4.05), (7.05, 0.05)])
    assert len(points) < 9
    assert points[:, 1][points[:, 0] > 4].max() > 2.8  # round the wall, not through its gap


@pytest.mark.parametrize("name", ["depot", "tb3_sandbox"])
def test_a_robot_on_real_maps(cli, data, name):
    maze = fm.load(path := data / "ros" / f"{name}.yaml")
    clearance = ndimage.distance_transform_edt(np.pad(maze, 1))[1:-1, 1:-1] * maze.frame.resolution
    labels, _ = ndimage.label(clearance > 0.3 + 1e-9)
    ends = np.argwhere(labels == np.bincount(labels[labels > 0]).argmax())[[0, -1]]
    start, goal = (f"{x},{y}" for x, y in maze.frame.xy(ends))
    options = "--radius", 0.3, "--diagonal", "--format", "waypoints"
    status, out, _ = cli("solve", path, "--start-xy", start, "--goal-xy", goal, *options)
    points = np.array(re.split(r"[,\n]", out.strip()), float).reshape(-1, 2)
    metres = np.hypot(*np.diff(points, axis=0).T).sum() / maze.frame.resolution
    expected = oracles.distances(labels, ends[:1], diagonal=True)[*ends[1]]
    assert (status, metres) == (0, pytest.approx(expected))


def test_the_data_set(run):
    run("data_set.py", 300, "mazes.npz")
    with np.load("mazes.npz") as saved:
        for i in (0, 150, 299):
            grid, start, goal = (saved[name][i] for name in ("grids", "starts", "goals"))
            assert np.array_equal(grid, fm.generate("wilson", (21, 21), seed=i))
            field = oracles.distances(grid, [goal])
            assert np.array_equal(saved["cost_to_go"][i], np.minimum(field, 2**31 - 1))
            route = saved["cells"][slice(*saved["offsets"][i : i + 2])]
            assert oracles.walked_cost(grid, route, start, goal) == field[*start]
            assert np.array_equal(start + fm.MOVES[saved["best_move"][i][*start]], route[1])


def test_the_huge_route(run):
    _, printed = run("huge_route.py", 1001, "route.npz")
    cells, size = (int(number.replace(",", "")) for number in re.findall(r"[\d,]+", printed))
    assert size < cells / 4


def test_the_micromouse(cli):
    answer = json.loads(cli("solve", EXAMPLES / "micromouse.txt", "--format", "json")[1])
    field = oracles.distances(fm.load(EXAMPLES / "micromouse.txt"), [(11, 1)])
    assert (answer["goal"], answer["cost"]) == ([7, 7], field[5:8:2, 5:8:2].min())


def test_tortuosity(run):
    names, printed = run("tortuosity.py")
    assert 1.2 < float(printed.split()[-1]) < 3
    ends = [names["route"][0], names["route"][-1]]
    assert [end[0] for end in ends] == [0, names["volume"].shape[0] - 1]
