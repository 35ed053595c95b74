"""`Router`: its queries beside rivals and the plain searches, and what its build costs."""

import pickle
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest

import fastmaze as fm
from benchmarks import families
from benchmarks.octile_rival import nano_astar_lengths, sample
from tests import mazes, scenarios
from tests.commands import ROOT

SIDE = 2001
PAIRS = 2000
SEARCHED_PAIRS = 200  # the first of the same pairs, where each takes a search or megabytes
BUILD, COSTS, PATHS = "fastmaze, Router build", "fastmaze", "fastmaze, Router.paths"
PLAIN = "fastmaze, no index"


@pytest.fixture(scope="module", autouse=True)
def compiled():
    for diagonal in (False, True):
        fm.Router([[1]], diagonal=diagonal).path((0, 0), (0, 0))
        fm.shortest_paths([[1]], (0, 0), (0, 0), diagonal=diagonal)


def family_grid(family, side=SIDE):
    return next(families.each_grid(family, (side, side)))


def random_pairs(grid, count):
    return np.reshape(mazes.road_cells(grid, 2 * count), (count, 2, 2)).swapaxes(0, 1).copy()


def seconds_and_result(run):
    began = time.perf_counter()
    result = run()
    return time.perf_counter() - began, result


def equal_to(expected, tolerance=0):
    return lambda costs: np.testing.assert_allclose(costs[: len(expected)], expected, tolerance)


@pytest.mark.wide
@pytest.mark.parametrize("solver", ["fastmaze", BUILD, "pyastar2d"])
@pytest.mark.parametrize("family", ["kruskal", "backtracker"])
def test_costs_in_a_perfect_maze(timed, family, solver):
    grid = family_grid(family)
    starts, goals = random_pairs(grid, 100_000)
    few = starts[:12], goals[:12]
    cell = f"Router.costs, random pairs in a {SIDE} × {SIDE} maze", family, solver
    check = equal_to(fm.shortest_paths(grid, *few).costs)
    if solver == BUILD:
        timed(*cell, lambda: fm.Router(grid), check=lambda router: check(router.costs(*few)))
    elif solver == "fastmaze":
        router = fm.Router(grid)
        timed(*cell, lambda: router.costs(starts, goals, workers=1), check=check, per=len(starts))
    else:
        astar = pytest.importorskip("pyastar2d").astar_path
        weights = np.where(grid, 1, np.inf).astype(np.float32)

        def run():
            return [len(astar(weights, *ends)) - 1 for ends in zip(*few, strict=True)]

        timed(*cell, run, check=check, per=len(few[0]), slow=True)


@pytest.mark.wide
@pytest.mark.parametrize("solver", ["fastmaze", BUILD, PLAIN, "nano-astar"])
@pytest.mark.parametrize("name", scenarios.TIMING_MAPS)
def test_paths_with_diagonals(timed, data, name, solver):
    scenario = scenarios.read_scenario(data, name)
    grid, starts, goals, lengths = sample(scenario, 100) if solver == "nano-astar" else scenario
    cell = "Router.paths with diagonals, Moving AI maps", name, solver
    check = equal_to(lengths, scenarios.TOLERANCE)
    if solver == BUILD:
        router = timed(*cell, lambda: fm.Router(grid, diagonal=True), slow=True)
        check(router.costs(starts, goals))
    elif solver != "nano-astar":
        plain = partial(fm.shortest_paths, fm.Maze(grid), diagonal=True)
        ask = plain if solver == PLAIN else fm.Router(grid, diagonal=True).paths
        timed(
            *cell,
            lambda: ask(starts, goals, workers=1).costs,
            check=check,
            per=len(starts),
        )
    else:
        timed(
            *cell, nano_astar_lengths(grid, starts, goals), check=check, per=len(starts), slow=True
        )


@pytest.fixture(scope="module", params=[*scenarios.TIMING_MAPS, *families.FAMILIES])
def case(request):
    """A name, a `Maze`, many and few pairs, and with their times, a `Router` and the few costs."""
    name = request.param
    if name in families.FAMILIES:
        grid = family_grid(name)
    else:
        grid = scenarios.read_scenario(request.getfixturevalue("data"), name).grid
    maze, pairs = fm.Maze(grid), random_pairs(grid, PAIRS)
    few = pairs[:, :SEARCHED_PAIRS]
    built = seconds_and_result(lambda: fm.Router(maze))
    searched = seconds_and_result(lambda: fm.shortest_paths(maze, *few, workers=1).costs)
    return name, maze, pairs, few, built, searched


@pytest.mark.wide
@pytest.mark.parametrize("solver", [COSTS, PATHS, "shortest_paths", BUILD])
def test_four_neighbours(timed, case, solver):
    """`queries_to_repay` is the build's time over what `paths` saves on each query."""
    name, maze, (starts, goals), few, (building, router), (searching, expected) = case
    cell = "Router and plain search, 4 neighbours, random pairs", name, solver
    check = equal_to(router.costs(*few) if solver == "shortest_paths" else expected)
    if solver == COSTS:
        timed(*cell, lambda: router.costs(starts, goals, workers=1), check=check, per=PAIRS)
    elif solver == BUILD:
        saved = searching - seconds_and_result(lambda: router.paths(*few, workers=1))[0]
        repay = round(building / saved * SEARCHED_PAIRS) if saved > 0 else "never"
        timed(*cell, lambda: fm.Router(maze), slow=True, queries_to_repay=repay)
    else:
        ask = router.paths if solver == PATHS else lambda *a, **k: fm.shortest_paths(maze, *a, **k)
        timed(*cell, lambda: ask(*few, workers=1).costs, check=check, per=SEARCHED_PAIRS)


_PEAK_OF_A_BUILD = """
import pickle, sys
import fastmaze as fm
from benchmarks.peak import peak_bytes
maze = pickle.load(sys.stdin.buffer)
fm.Router([[1]])
before = peak_bytes()
router = fm.Router(maze)
print(peak_bytes() - before, len(pickle.dumps(router)), int(router.indexed))
"""


def time_growth(timed, family, side):
    """Time a build, with the memory that it takes at most, in a process of its own, and keeps."""
    if sys.platform != "linux":
        pytest.skip("Linux, whose /proc gives the peak of memory")
    grid = family_grid(family, side)
    maze, ends = fm.Maze(grid), random_pairs(grid, 10)
    command = [sys.executable, "-c", _PEAK_OF_A_BUILD]
    peak, kept, indexed = map(
        int, subprocess.check_output(command, input=pickle.dumps(maze), cwd=ROOT).split()
    )
    timed(
        "Router build, as the cells grow tenfold",
        f"{family}, {side} × {side}",
        "fastmaze",
        lambda: fm.Router(maze),
        check=lambda router: equal_to(fm.shortest_paths(maze, *ends).costs)(router.costs(*ends)),
        slow=True,
        peak_megabytes=round(peak / 1e6),
        kept_megabytes=round(kept / 1e6),
        indexed=bool(indexed),
    )


@pytest.mark.wide
@pytest.mark.parametrize("side", [633, SIDE])
@pytest.mark.parametrize("family", ["kruskal", "braid", "rooms", "random"])
def test_growth(timed, family, side):
    time_growth(timed, family, side)


@pytest.mark.huge
@pytest.mark.parametrize("family", ["kruskal", "braid", "rooms", "random"])
def test_growth_to_forty_million_cells(timed, family):
    time_growth(timed, family, 6327)
