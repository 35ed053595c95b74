"""Every 4-neighbour search against its oracle."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import ndimage

import fastmaze as fm
from fastmaze import reference
from fastmaze.runtime import memory
from tests import mazes, oracles

FAR = np.iinfo(np.int32).max


@pytest.fixture(autouse=True)
def scratch_is_left_clean():
    yield
    assert not any(idle.work.marks.any() for idle in memory.idle)


def check_every_search(grid, start, goal):
    expected = oracles.distances(grid, [start])
    assert fm.find_path(grid, start, goal) == reference.find_path(grid.tolist(), start, goal)
    for form in (grid, fm.Maze(grid)):  # a small array takes another way
        assert fm.reachable(form, start, goal) is bool(np.isfinite(expected[goal]))
    route = fm.shortest_path(grid, start, goal)
    assert route == fm.shortest_path(fm.Maze(grid), start, goal)
    if np.isfinite(expected[goal]):
        assert oracles.walked_cost(grid, route, start, goal) == route.cost == expected[goal]
    else:
        assert route is None
    assert np.array_equal(fm.distances(grid, start), np.minimum(expected, FAR))


@given(mazes.queries())
def test_searches_agree_with_their_oracles(query):
    check_every_search(*query)


@pytest.mark.parametrize("make", mazes.EXTREMES)
@pytest.mark.parametrize("turned", [False, True])
def test_shapes_where_fronts_and_labels_peak(make, turned):
    grid = make(255).T if turned else make(255)
    first, last = map(tuple, np.argwhere(grid)[[0, -1]].tolist())
    centre = (127, 127) if grid[127, 127] else mazes.road_cells(grid, 1)[0]
    for start, goal in [(first, last), (last, first), (centre, last)]:
        check_every_search(grid, start, goal)
    assert np.array_equal(fm.components(grid)[0], ndimage.label(grid)[0])


@pytest.mark.parametrize(
    "shape",
    [
        (32, 32),
        (31, 32),
        (32, 31),
        (33, 32),
        (32, 33),
        (1, 32),
        (32, 1),
        (64, 64),
        (64, 1),
        (63, 64),
    ],
)
def test_grids_at_the_edge_of_the_vector_registers(shape):
    rng = np.random.default_rng(0)
    for grid in [mazes.serpentine(65)[: shape[0], : shape[1]], *(rng.random((20, *shape)) < 0.75)]:
        cells = mazes.road_cells(grid, 8)
        for start, goal in zip(cells[:4], cells[4:], strict=True):
            check_every_search(grid, start, goal)


@pytest.mark.parametrize("seed", range(20))
def test_reachable_down_long_shafts(seed):
    rng = np.random.default_rng(seed)
    heights, widths = rng.integers(1, 4, 61), rng.integers(1, 4, 61)
    heights[::2] = rng.integers(1, 60 if seed else 1500, 31)
    grid = (rng.random((61, 61)) < 0.62).repeat(heights, 0).repeat(widths, 1)
    labels, maze, cells = ndimage.label(grid)[0], fm.Maze(grid), mazes.road_cells(grid, 200, seed)
    for start, goal in zip(cells[:100], cells[100:], strict=True):
        assert fm.reachable(maze, start, goal) == (labels[start] == labels[goal])


@pytest.mark.parametrize("kind", ["backtracker", "braid", "random", "rooms", "open"])
@pytest.mark.parametrize("walled", [False, True])
def test_grids_large_enough_to_switch_method(kind, walled):
    grid = np.array(fm.generate(kind, (301, 451), seed=5))
    if walled:
        grid[150, 1:] = False
    cells = mazes.road_cells(grid, 6)
    for start, goal in [((1, 1), (299, 449)), *zip(cells[:3], cells[3:], strict=True)]:
        check_every_search(grid, start, goal)


@given(mazes.grids(), st.integers(0, 3), st.integers(0, 2**32))
def test_far_ends_among_posts(grid, posts, seed):
    """These take two cells a step, from rooms, openings and passages alike."""
    grid[posts >> 1 :: 2, posts & 1 :: 2] = False
    road, rng = np.argwhere(grid), np.random.default_rng(seed)
    assume(len(road))
    road = road[np.argsort(road.sum(axis=1), kind="stable")].tolist()
    for near, far in rng.integers(min(len(road), 12), size=(4, 2)):
        check_every_search(grid, tuple(road[near]), tuple(road[-1 - far]))


@given(mazes.grids(), st.integers(1, 40), st.none() | st.floats(0, 50))
def test_distances_from_many_sources_within_a_limit(grid, count, limit):
    sources = mazes.road_cells(grid, count)
    expected = oracles.distances(grid, sources)
    expected[expected > (FAR if limit is None else limit)] = FAR
    found = fm.distances(grid, sources, limit=limit)
    assert found.dtype == np.int32
    assert np.array_equal(found, expected)


def test_every_cell_can_be_a_source_more_than_once():
    grid = np.ones((300, 300), bool)
    assert not fm.distances(grid, np.tile(np.argwhere(grid), (4, 1))).any()


@given(mazes.grids())
def test_components_agree_with_scipy(grid):
    labels, count = fm.components(grid)
    expected, expected_count = ndimage.label(grid)
    assert (count, labels.dtype) == (expected_count, np.int32)
    assert np.array_equal(labels, expected)


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_components_are_the_same_on_any_number_of_threads(workers):
    grid = np.random.default_rng(1).random((2300, 1900)) < 0.6
    assert np.array_equal(fm.components(grid, workers=workers)[0], ndimage.label(grid)[0])


def test_a_grid_of_walls_has_no_components():
    labels, count = fm.components(np.zeros((3, 70)))
    assert (count, labels.any()) == (0, False)


@pytest.mark.parametrize("order", "CF")
def test_out_may_be_a_memory_map(tmp_path, order):
    maze = fm.generate("random", (40, 90), seed=1)
    out = np.memmap(tmp_path / "out", np.int32, "w+", shape=maze.shape, order=order)
    assert fm.distances(maze, maze.start, out=out) is out
    assert np.array_equal(out, fm.distances(maze, maze.start))
    assert fm.components(maze, out=out)[0] is out
    assert np.array_equal(out, fm.components(maze)[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"out": np.empty((3, 2), np.int32)}, r"shape \(2, 3\)"),
        ({"out": np.empty((2, 3), np.int16)}, "dtype int32"),
        ({"out": np.broadcast_to(np.int32(0), (2, 3))}, "read-only"),
        ({"limit": -1}, "limit"),
        ({"limit": float("nan")}, "limit"),
        ({"sources": []}, "empty"),
        ({"sources": [(0, 0), (1, 1)]}, r"source \(1, 1\) is on a wall"),
        ({"sources": [(0, 0), (0, -1)]}, r"source \(0, -1\) is outside"),
    ],
)
def test_distances_refuses_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        fm.distances([[1, 1, 1], [1, 0, 1]], **{"sources": (0, 0)} | options)
