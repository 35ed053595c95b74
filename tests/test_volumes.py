import io
import json
import math
import pickle
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage, sparse
from scipy.sparse import csgraph

import fastmaze as fm
from fastmaze.kernels.support.interrupts import cancel_on
from fastmaze.runtime import memory
from tests.mazes import pores, road_cells

seeds = st.integers(0, 2**32)
STEPS = [(0, 0, -1), (0, 0, 1), (0, -1, 0), (0, 1, 0), (-1, 0, 0), (1, 0, 0)]


@st.composite
def volumes(draw):
    sides = [
        draw(st.sampled_from(some))
        for some in ([1, 2, 3, 9], [1, 2, 5, 14], [1, 2, 63, 64, 65, 129])
    ]
    shape, seed = draw(st.permutations(sides)), draw(seeds)
    grid = pores(
        shape, draw(st.sampled_from([0, 0, 1.5])), draw(st.sampled_from([0.35, 0.5, 0.8, 1])), seed
    )
    grid[0, 0, 0] |= not grid.any()
    return grid


def graph_of(grid, diagonal, costs, spacing):
    road, cells, edges = np.pad(grid, 1), np.argwhere(grid), []
    for step in [s for s in product((-1, 0, 1), repeat=3) if any(s)] if diagonal else STEPS:
        box = [road[*(cells + 1 + corner).T] for corner in product(*({0, along} for along in step))]
        tails = cells[np.all(box, axis=0)]
        prices = (
            np.linalg.norm(np.multiply(step, spacing))
            * (np.ones(grid.shape) if costs is None else costs)[*(tails + step).T]
        )
        edges.append(
            (
                prices,
                *(
                    np.ravel_multi_index(c.T, grid.shape).astype(np.int32)
                    for c in (tails, tails + step)
                ),
            )
        )
    prices, *ends = map(np.concatenate, zip(*edges, strict=True))
    return sparse.csr_array((prices, tuple(ends)), shape=(grid.size,) * 2)


def spread(graph, grid, sources):
    indices = np.ravel_multi_index(np.transpose(sources), grid.shape)
    return csgraph.dijkstra(graph, indices=indices, min_only=True).reshape(grid.shape)


def with_lists(grid, start, goal):
    free, stack = set(map(tuple, np.argwhere(grid).tolist())) - {start}, [start]
    while stack and stack[-1] != goal:
        layer, row, col = stack[-1]
        ways = [cell for a, b, c in STEPS if (cell := (layer + a, row + b, col + c)) in free]
        if ways:
            free.remove(ways[0])
            stack.append(ways[0])
        else:
            stack.pop()
    return stack or None


@given(volumes(), seeds)
def test_depth_first_reach_and_components(grid, seed):
    volume, ends = fm.Volume(grid), road_cells(grid, 2, seed)
    route = with_lists(grid, *ends)
    assert (fm.find_path(volume, *ends), fm.reachable(volume, *ends)) == (route, route is not None)
    (labels, count), (expected, expected_count) = fm.components(volume), ndimage.label(grid)
    assert (count, labels.dtype) == (expected_count, np.int32)
    assert np.array_equal(labels, expected)
    assert np.array_equal(pickle.loads(pickle.dumps(volume)), grid)


@settings(max_examples=300)
@given(volumes(), st.booleans(), st.booleans(), st.sampled_from([1, 1, 0.1, (3, 1, 2)]), seeds)
def test_routes_and_fields(grid, diagonal, has_costs, spacing, seed):
    whole = np.random.default_rng(seed).integers(1, 9, grid.shape)
    costs = (whole, whole / 3, 9.0**whole)[seed % 3] if has_costs else None
    volume, graph = fm.Volume(grid, spacing=spacing), graph_of(grid, diagonal, costs, spacing)
    rules, (start, *goals) = {"diagonal": diagonal, "costs": costs}, road_cells(grid, 4, seed)
    expected = spread(graph, grid, [start])
    for route, ends in (
        (fm.shortest_path(volume, start, goals[0], **rules), goals[:1]),
        (fm.nearest(volume, start, goals, **rules), goals),
    ):
        assert (route.cost if route else math.inf) == pytest.approx(
            min(expected[end] for end in ends)
        )
        if route and len(route) > 1:
            assert (route[0], route[-1] in ends, route.cells.dtype) == (start, True, np.int32)
            indexes = np.ravel_multi_index(route.cells.T, grid.shape)
            prices = graph[indexes[:-1], indexes[1:]]
            assert prices.all()
            assert prices.sum() == pytest.approx(route.cost)
    for limit in (None, 5.05):
        field, expected = (
            fm.distances(volume, goals, limit=limit, **rules),
            spread(graph, grid, goals),
        )
        assert field.dtype == (float if diagonal or has_costs or spacing != 1 else np.int32)
        expected[expected > (limit or np.inf)] = np.inf
        np.testing.assert_allclose(
            np.where(field == 2**31 - 1, np.inf, field), expected, rtol=1e-12
        )


@pytest.mark.parametrize(("scale", "share"), [(0, 0.4), (2, 0.4), (6, 0.7)])
def test_threads_change_nothing(scale, share):
    grid = pores((130, 140, 150), scale, share, 1)
    volume, (labels, _) = fm.Volume(grid), ndimage.label(grid)
    start, goal = np.argwhere(labels == np.bincount(labels[grid]).argmax())[[0, -1]]
    expected = np.minimum(spread(graph_of(grid, False, None, 1), grid, [start]), 2**31 - 1)
    routes = [fm.shortest_path(volume, start, goal, workers=count) for count in (1, 3)]
    assert (routes[0], routes[0].cost) == (routes[1], expected[*goal])
    assert np.array_equal(fm.distances(volume, start, workers=3), expected)
    assert np.array_equal(fm.components(volume, workers=3)[0], labels)


def test_a_search_can_be_stopped_and_says_when_memory_is_short(monkeypatch):
    volume, ends, stopped = (
        fm.Volume(np.ones((260,) * 3, bool)),
        ((0, 0, 0), (259,) * 3),
        threading.Event(),
    )
    stopped.set()
    with ThreadPoolExecutor(1, initializer=cancel_on, initargs=(stopped,)) as pool:
        futures = [
            pool.submit(
                fm.shortest_path, volume, *ends, diagonal=True, costs=np.ones(volume.shape)
            ),
            pool.submit(fm.distances, volume, ends),
        ]
    assert all(isinstance(future.exception(), CancelledError) for future in futures)
    assert fm.shortest_path(volume, *ends).cost == 3 * 259
    monkeypatch.setattr(memory, "available_bytes", lambda: 1 << 20)
    with pytest.raises(MemoryError, match="needs 70 MB"):
        fm.distances(volume, ends[0])


SCAN = pores((9, 20, 70), 1, 0.7, 0)


def write_tiff(name, values, **options):
    first, *others = map(Image.fromarray, values)
    first.save(name, save_all=True, append_images=others, **options)


WRITERS = {
    "bytes.npy": lambda name: np.save(name, SCAN.astype("u1")),
    "fortran.npy": lambda name: np.save(name, np.asfortranarray(SCAN * 0.5)),
    "bits.tif": lambda name: write_tiff(name, SCAN),
    "deep.tif": lambda name: write_tiff(name, SCAN.astype("u2") * 256, compression="tiff_lzw"),
    "scan.zarr": lambda name: pytest.importorskip("zarr").create_array(
        name, data=SCAN, chunks=(2, 9, 9)
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_files_and_commands(cli, name, monkeypatch):
    monkeypatch.setattr("fastmaze.grid.packing._STORE_BAND_CELLS", (3000, 3000))
    WRITERS[name](name)
    assert np.array_equal(fm.load_volume(name), SCAN)
    start, goal = road_cells(SCAN, 2)
    route = fm.shortest_path(fm.Volume(SCAN), start, goal)
    command = "solve", name, "--volume", "--start", str(start), "--goal", ",".join(map(str, goal))
    assert f"in a 9 x 20 x 70 volume: {len(route) - 1} steps" in cli(*command, "-o", "route.csv")[1]
    assert route == np.loadtxt("route.csv", int, delimiter=",", skiprows=1)
    assert route == json.loads(cli(*command, "--format", "json")[1])["cells"]
    turns = np.loadtxt(io.StringIO(cli(*command, "--format", "waypoints")[1]), int, delimiter=",")
    assert np.abs(np.diff(turns, axis=0)).max(axis=1).sum() == route.cost
    np.save("costs.npy", np.full(SCAN.shape, 2))
    assert f"cost {2 * route.cost:g}" in cli(*command, "--costs", "costs.npy")[1]
    for output in ("steps.npy", "steps.zarr"):
        assert cli("distances", name, "--volume", "--source", "first", "-o", output)[0] == 0
    field = fm.distances(fm.Volume(SCAN), np.argwhere(SCAN)[0])
    assert np.array_equal(np.load("steps.npy"), field)
    assert np.array_equal(pytest.importorskip("zarr").open("steps.zarr"), field)
    record = next(fm.solve_files([name], volume=True, start=start, goal=goal))
    assert (record["cost"], record["shape"]) == (route.cost, [9, 20, 70])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("bits.tif",), "pass --volume"),
        (("bits.tif", "--volume"), "no ends"),
        (("bits.tif", "--volume", "--start", "1,1"), "LAYER,ROW,COL"),
        (("flat.npy", "--start", "1,1,1"), "pass --volume"),
        (("bits.tif", "--volume", "-o", "route.png"), ".json or .csv"),
        (("bits.tif", "--volume", "--radius", 1), "not for a volume"),
        (("flat.npy", "--volume"), "3-D"),
        (("cut.npy", "--volume"), "truncated"),
        (("cut.tif", "--volume"), "truncated"),
        (("grey.tif", "--volume"), "threshold it"),
        (("colour.tif", "--volume"), "greys"),
        (("channels.tif", "--volume"), "not simply its layers"),
    ],
)
def test_files_that_are_refused(cli, arguments, message):
    np.save("flat.npy", SCAN[0])
    for whole, cut in (("bits.tif", "cut.tif"), ("bytes.npy", "cut.npy")):
        WRITERS[whole](whole)
        Path(cut).write_bytes(Path(whole).read_bytes()[:1500])
    write_tiff("grey.tif", SCAN.astype("u1") + 7)
    write_tiff("colour.tif", np.zeros((2, 4, 4, 3), "u1"))
    write_tiff("channels.tif", SCAN, description="ImageJ=1.54\nimages=9\nchannels=3\nslices=3")
    status, _, err = cli("solve", *arguments)
    assert (status, message in err) == (2, True), err


CUBE = np.ones((2, 3, 4))
CUBE[1, 2, 3] = 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fm.shortest_path(CUBE, (0, 0, 0), (1, 1, 1)), "Volume"),
        (lambda: fm.components(CUBE), "Volume"),
        (lambda: fm.Volume(CUBE[0]), "3-D"),
        (lambda: fm.Volume(CUBE[:0]), "3-D"),
        (lambda: fm.Volume(CUBE - 1), r"cell \(1, 2, 3\) is -1.0.*Volume\(grid"),
        (lambda: fm.Volume(CUBE, spacing=(1, 2)), "one each"),
        (lambda: fm.find_path(fm.Volume(CUBE), (0, 0), (1, 1)), "three integers"),
        (lambda: fm.find_path(fm.Volume(CUBE), (0, 0, 0), (2, 0, 0)), "layer from 0 to 1"),
        (
            lambda: fm.reachable(fm.Volume(CUBE), (0, 0, 0), (1, 2, 3)),
            r"goal \(1, 2, 3\) is on a wall",
        ),
        (lambda: fm.distances(fm.Volume(CUBE), (0, -1, 0)), "outside"),
        (lambda: fm.distances(fm.Volume(CUBE), CUBE[0] > 0), "shape"),
        (lambda: fm.distances(fm.Volume(CUBE), (0, 0, 0), costs=CUBE[::-1]), r"cell \(0, 2, 3\)"),
        (lambda: fm.flow(fm.Volume(CUBE), (0, 0, 0)), "no other call"),
        (lambda: fm.shortest_paths(fm.Volume(CUBE), (0, 0, 0), (0, 0, 0)), "no other call"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
