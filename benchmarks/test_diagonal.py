"""Routes with 8 neighbours, against nano-astar."""

import numpy as np
import pytest

import fastmaze as fm
from benchmarks import families
from benchmarks.octile_rival import nano_astar_lengths, sample
from tests import mazes, oracles, scenarios

pytestmark = pytest.mark.wide

SAMPLE = 200  # queries for the solvers that take one at a time
SIDE = 2001
BATCH = "fastmaze, one batch"


def costs_of(routes):
    return np.array([route.cost if route else np.inf for route in routes])


def in_one_batch(grid, starts, goals):
    return lambda: fm.shortest_paths(grid, starts, goals, diagonal=True, workers=1).costs


def in_single_calls(maze, starts, goals):
    ends = list(zip(starts.tolist(), goals.tolist(), strict=True))
    return lambda: costs_of(fm.shortest_path(maze, *pair, diagonal=True) for pair in ends)


SOLVERS = {
    "fastmaze": in_single_calls,
    BATCH: in_one_batch,
    "nano-astar": nano_astar_lengths,
}


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("name", scenarios.TIMING_MAPS)
def test_moving_ai_maps(timed, data, name, solver):
    """The time of one query. The batch has every query, and the others an even sample."""
    scenario = scenarios.read_scenario(data, name)
    grid, starts, goals, lengths = scenario if solver == BATCH else sample(scenario, SAMPLE)
    grid = grid.view(np.uint8)
    SOLVERS[solver](grid, starts[:1], goals[:1])()
    timed(
        "Diagonal moves, Moving AI maps",
        name,
        solver,
        SOLVERS[solver](grid, starts, goals),
        check=lambda costs: np.testing.assert_allclose(costs, lengths, rtol=scenarios.TOLERANCE),
        per=len(lengths),
        slow=solver == "nano-astar" or len(lengths) > 10_000,
    )


@pytest.mark.parametrize("solver", ["fastmaze", "nano-astar"])
@pytest.mark.parametrize("family", families.FAMILIES)
def test_families(timed, family, solver):
    grids = families.grids(family, SIDE)
    starts, goals = np.array(families.corners(grids[0]))[:, None]
    expected = [oracles.distances(grid, starts, diagonal=True)[*goals.T] for grid in grids]
    prepare = in_single_calls if solver == "fastmaze" else nano_astar_lengths
    runs = [prepare(grid, starts, goals) for grid in grids]
    timed(
        f"Diagonal moves, {SIDE} × {SIDE}",
        family,
        solver,
        lambda: [run() for run in runs],
        check=lambda costs: np.testing.assert_allclose(costs, expected, rtol=scenarios.TOLERANCE),
        slow=solver != "fastmaze",
    )


@pytest.mark.parametrize("solver", ["fastmaze", "4 neighbours"])
@pytest.mark.parametrize("clearings", [0, 1, 100, 1000])
@pytest.mark.parametrize("kind", ["backtracker", "kruskal"])
def test_narrow_mazes(timed, kind, clearings, solver):
    grid = np.array(fm.generate(kind, (513, 513), seed=77))
    for row, col in np.random.default_rng(77).integers(1, 510, (clearings, 2)):
        grid[row : row + 2, col : col + 2] = True
    starts, goals = np.split(np.array(mazes.road_cells(grid, 200, seed=77)), 2)
    maze, diagonal = fm.Maze(grid), solver == "fastmaze"
    routes = timed(
        "Diagonal moves in narrow mazes",
        f"{kind}, {clearings} clearing{'s' * (clearings != 1)}",
        solver,
        lambda: fm.shortest_paths(maze, starts, goals, diagonal=diagonal, workers=1),
        per=len(starts),
    )
    expected = oracles.distances(grid, starts[:1], diagonal=diagonal)[*goals[0]]
    assert routes.costs[0] == pytest.approx(expected)
