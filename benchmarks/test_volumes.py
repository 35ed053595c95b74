"""Porous volumes of 256³, between far ends in the largest region, from the user's array."""

import json
from functools import lru_cache, partial

import numpy as np
import pytest
from scipy import ndimage

import fastmaze as fm
from benchmarks.ground import UNTUNED
from tests.commands import printed_by
from tests.mazes import pores

KINDS = {"wide pores": (5, 0.4), "fine pores": (1.5, 0.4), "40% road at random": (0, 0.4)}
SIDE, HUGE = 256, 1700


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    return request.param


@lru_cache(maxsize=1)
def sample(kind, seed=UNTUNED):
    grid = pores((SIDE,) * 3, *KINDS[kind], seed)
    labels, _ = ndimage.label(grid)
    cells = np.argwhere(labels == np.bincount(labels[grid]).argmax())
    start, goal = cells[[cells.sum(axis=1).argmin(), cells.sum(axis=1).argmax()]].tolist()
    costs = np.random.default_rng(seed).integers(1, 10, grid.shape, np.uint8)
    return grid, costs, tuple(start), tuple(goal)


def weights_of(grid, costs):
    """dijkstra3d has no walls but in its binary search, so they are made very dear."""
    return np.asfortranarray(np.where(grid, costs, np.inf), np.float32)


@pytest.mark.wide
@pytest.mark.parametrize("solver", ["fastmaze", "dijkstra3d"])
@pytest.mark.parametrize("rules", ["6 neighbours", "26 neighbours", "costs"])
def test_routes(timed, kind, rules, solver):
    """dijkstra3d's diagonals slip between walls, so only its other routes are compared."""
    (grid, costs, *ends), diagonal = sample(kind), rules == "26 neighbours"
    given = {"diagonal": diagonal, "costs": costs if rules == "costs" else None}

    def run():
        return fm.shortest_path(fm.Volume(grid), *ends, **given).cells

    expected = fm.distances(fm.Volume(grid), ends[0], **given)[ends[1]]
    if solver == "dijkstra3d":
        rival = pytest.importorskip(solver)
        search = rival.dijkstra if rules == "costs" else rival.binary_dijkstra
        array = weights_of(grid, costs) if rules == "costs" else np.asfortranarray(grid)
        run = partial(search, array, *ends, connectivity=26 if diagonal else 6)
    table = f"A route through a volume, {rules}"
    cells = timed(table, kind, solver, run, slow=solver != "fastmaze").astype(int)
    prices = np.linalg.norm(np.diff(cells, axis=0), axis=1) * (
        costs[*cells[1:].T] if rules == "costs" else 1
    )
    assert (diagonal and solver != "fastmaze") or prices.sum() == pytest.approx(expected)


def dijkstra3d_field(grid, start):
    search = pytest.importorskip("dijkstra3d").distance_field
    return partial(search, weights_of(grid, 1), start, connectivity=6)


def tcod_field(grid, start):
    path = pytest.importorskip("tcod.path")
    graph = path.CustomGraph(grid.shape)
    graph.add_edges(
        edge_map=ndimage.generate_binary_structure(3, 1) ^ np.pad([[[True]]], 1),
        cost=grid.view("i1"),
    )

    def run():
        finder = path.Pathfinder(graph)
        finder.add_root(start)
        finder.resolve()
        return finder.distance

    return run


def scikit_image_field(grid, start):
    graph, costs = pytest.importorskip("skimage.graph"), np.where(grid, 1.0, -1.0)
    return lambda: graph.MCP_Geometric(costs, fully_connected=False).find_costs([start])[0]


FIELDS = {
    "fastmaze": lambda grid, start: lambda: fm.distances(fm.Volume(grid), start),
    "dijkstra3d": dijkstra3d_field,
    "tcod": tcod_field,
    "scikit-image": scikit_image_field,
}


@pytest.mark.wide
@pytest.mark.parametrize("solver", FIELDS)
def test_distances(timed, kind, solver):
    grid, _, start, goal = sample(kind)
    run = FIELDS[solver](grid, start)
    field = timed("Distances in a volume", kind, solver, run, slow=solver != "fastmaze")
    assert field[goal] == fm.shortest_path(fm.Volume(grid), start, goal).cost


@pytest.mark.wide
@pytest.mark.parametrize("solver", ["fastmaze", "cc3d"])
def test_components(timed, kind, solver):
    grid = sample(kind)[0]
    if solver == "cc3d":
        run = partial(
            pytest.importorskip(solver).connected_components, grid, connectivity=6, return_N=True
        )
    else:
        run = lambda: fm.components(fm.Volume(grid))  # noqa: E731
    assert timed("Components of a volume", kind, solver, run)[1] == ndimage.label(grid)[1]


@pytest.mark.huge
def test_five_billion_voxels(timed, benchmark, tmp_path):
    """The fine pores, mirrored over and over, with a tube from each corner."""
    block, path = np.pad(sample("fine pores")[0], (0, SIDE), "symmetric"), tmp_path / "scan.npy"
    scan, along = (
        np.lib.format.open_memmap(path, "w+", np.uint8, (HUGE,) * 3),
        np.arange(HUGE) % len(block),
    )
    for layer in range(HUGE):
        scan[layer] = block[along[layer]][along][:, along]
    scan[0, 0, :50] = scan[-1, -1, -50:] = 1
    del scan
    script = f"""
        import numpy as np, fastmaze as fm
        volume = fm.Volume(np.load({str(path)!r}, mmap_mode="r"))
        route = fm.shortest_path(volume, (0, 0, 0), {(HUGE - 1,) * 3})
        from benchmarks.peak import peak_bytes
        peak = peak_bytes()
        print([peak, len(route)])
    """
    printed = timed(
        "1700³ voxels", "load and shortest_path", "fastmaze", partial(printed_by, script), slow=True
    )
    path.unlink()
    peak, cells = json.loads(printed)
    benchmark.extra_info["figures"] = {
        "peak_bytes_a_voxel": peak / HUGE**3,
        "route_cells": f"{cells:,}",
    }
    assert peak <= 0.75 * HUGE**3
