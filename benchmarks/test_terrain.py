"""Least-cost fields and routes with diagonals, from the user's array."""

from functools import partial

import numpy as np
import pytest

import fastmaze as fm
from benchmarks.surfaces import HARD, LAND, surface
from tests import oracles

pytestmark = pytest.mark.wide
ENDS = (100, 100), (1900, 1900)


def rival_costs(costs):
    """It has no walls, and its diagonals cost no more than a step."""
    return np.asfortranarray(
        costs if costs.dtype.kind == "u" else np.nan_to_num(costs, nan=1e9).astype("f4")
    )


@pytest.mark.parametrize("solver", ["fastmaze", "fastmaze, one worker", "dijkstra3d"])
@pytest.mark.parametrize("name", [*LAND, *HARD])
def test_field(timed, name, solver):
    costs, table = surface(name), "A field over " + ("land" if name in LAND else "hard ground")
    if solver == "dijkstra3d":
        search = pytest.importorskip(solver).distance_field
        timed(table, name, solver, partial(search, rival_costs(costs), ENDS[0], connectivity=8))
        return
    workers = None if solver == "fastmaze" else 1
    field = timed(
        table, name, solver, lambda: fm.distances(fm.Terrain(costs), ENDS[0], workers=workers)
    )
    if solver == "fastmaze":
        np.testing.assert_allclose(
            field, oracles.terrain_distances(costs.astype(float), ENDS[:1]), 1e-10
        )


@pytest.mark.parametrize("solver", ["fastmaze", "dijkstra3d"])
@pytest.mark.parametrize("way_in", ["a Terrain", "costs="])
@pytest.mark.parametrize("name", LAND)
def test_route(timed, name, way_in, solver):
    costs, table = surface(name), f"A route over land, by {way_in}"
    if solver == "dijkstra3d":
        search = partial(pytest.importorskip(solver).dijkstra, connectivity=8, bidirectional=True)
        timed(table, name, solver, partial(search, rival_costs(costs), *ENDS))
    elif way_in == "costs=":
        grid, rules = np.ones(costs.shape, np.uint8), {"costs": costs, "diagonal": True}
        route = timed(table, name, solver, partial(fm.shortest_path, grid, *ENDS, **rules))
        assert route.cost == pytest.approx(oracles.distances(grid, ENDS[:1], **rules)[ENDS[1]])
    else:
        route = timed(table, name, solver, lambda: fm.shortest_path(fm.Terrain(costs), *ENDS))
        assert route.cost == fm.distances(fm.Terrain(costs), ENDS[0])[ENDS[1]]
