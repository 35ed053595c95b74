"""Five billion cells, and how the time for a cell grows with the grid."""

import json
import time
from functools import partial
from itertools import islice

import numpy as np
import pytest

import fastmaze as fm
from benchmarks.families import FAMILIES, SEEDS, corners, each_grid
from tests.commands import printed_by

pytestmark = pytest.mark.huge
SIDE = 70_001

STEPS = {
    "generate and save": "fm.save(file, fm.generate('eller', (SIDE, SIDE), seed=0)); route = []",
    "load and find_path": "route = fm.find_path(fm.load(file))",
    "load and shortest_path": "route = fm.shortest_path(fm.load(file))",
}


@pytest.fixture(scope="module")
def routes():
    return set()


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("scale") / "maze.pbm"
    yield path
    path.unlink(missing_ok=True)


@pytest.mark.parametrize("step", STEPS)
def test_five_billion_cells(timed, benchmark, file, routes, step):
    """Each step has a process of its own, whose peak counts Python, numba and the route too."""
    script = f"""
        import json, zlib, numpy as np, fastmaze as fm
        SIDE, file = {SIDE}, {str(file)!r}
        {STEPS[step]}
        from benchmarks.peak import peak_bytes
        peak = peak_bytes()
        print(json.dumps([peak, len(route), zlib.crc32(np.asarray(route))]))
    """
    printed_by(script.replace(f"= {SIDE},", "= 301,").replace(".pbm", "-small.pbm"))  # compiles
    answer = timed("five billion cells", step, "fastmaze", lambda: printed_by(script), slow=True)
    peak, cells, checksum = json.loads(answer)
    benchmark.extra_info["figures"] = {
        "peak_bytes_a_cell": peak / SIDE**2,
        "route_cells": f"{cells:,}",
    }
    if cells:
        routes.add(checksum)
    assert len(routes) <= 1  # a perfect maze has one route
    assert peak <= 0.75 * SIDE**2


def _length(route):
    return len(route) if route else 0


# Each call, and what it says of the corners: the cells of a route, or whether there is one.
CALLS = {
    "find_path": (lambda grid: fm.find_path(grid, *corners(grid)), _length),
    "shortest_path": (lambda grid: fm.shortest_path(grid, *corners(grid)), _length),
    "reachable": (lambda grid: fm.reachable(grid, *corners(grid)), bool),
    "distances": (
        lambda grid: fm.distances(grid, (1, 1)),
        lambda field: (int(field[-2, -2]) + 1) % 2**31,
    ),
    "components": (fm.components, lambda found: found[0][1, 1] == found[0][-2, -2]),
}


def time_a_call(call, summary, grid):
    began = time.perf_counter()
    answer = call(grid)
    return (time.perf_counter() - began) / grid.size, summary(answer)


def time_every_call(family, side):
    """Return the seconds a cell of each call, summed over the seeds."""
    totals = np.zeros(len(CALLS))
    for grid in islice(each_grid(family, (side, side)), SEEDS):
        seconds, answers = zip(*(time_a_call(*call, grid) for call in CALLS.values()), strict=True)
        deep, shortest, _, in_field, _ = answers
        assert set(map(bool, answers)) == {family != "blocked"}
        assert deep >= shortest == in_field
        totals += seconds
    return totals


@pytest.mark.parametrize("family", FAMILIES)
def test_growth(timed, benchmark, family):
    time_every_call(family, 301)
    before = time_every_call(family, 8001)
    whole = partial(time_every_call, family, 25_001)
    after = timed("growth", family, None, whole, slow=True)
    benchmark.extra_info["figures"] = {
        name: f"{growth:.2f}×" for name, growth in zip(CALLS, after / before, strict=True)
    }
