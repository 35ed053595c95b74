"""`Router` against scipy, the plain searches and the published scenarios."""

import _thread
import math
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastmaze as fm
from fastmaze.kernels.index import contract
from fastmaze.router import indexing
from fastmaze.runtime import memory
from tests import mazes, oracles, scenarios

both_moves = pytest.mark.parametrize("diagonal", [False, True])
RING = [[1, 1, 1, 0, 1], [1, 0, 1, 0, 1], [1, 1, 1, 0, 0]]


def build(grid, diagonal=False, **settings):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setattr(indexing, name, value)
        return fm.Router(grid, diagonal=diagonal)


def assert_walks(grid, routes, starts, goals, diagonal):
    for route, start, goal, cost in zip(routes, starts, goals, routes.costs, strict=True):
        walked = (
            oracles.walked_cost(grid, route, start, goal, diagonal=diagonal) if route else np.inf
        )
        assert math.isclose(walked, cost, rel_tol=1e-12)


def assert_exact(router, grid, diagonal, seed=0):
    """Compare the costs from one cell to every other, and the routes of some random pairs."""
    starts, goals = np.reshape(mazes.road_cells(grid, 24, seed), (2, -1, 2))
    expected = oracles.distances(grid, starts[:1], diagonal=diagonal)[grid]
    np.testing.assert_allclose(router.costs(starts[0], np.argwhere(grid)), expected, rtol=1e-12)
    routes = router.paths(starts, goals)
    plain = fm.shortest_paths(grid, starts, goals, diagonal=diagonal, workers=1)
    np.testing.assert_array_equal(routes.costs, plain.costs)
    assert_walks(grid, routes, starts, goals, diagonal)
    assert router.path(starts[0], goals[0]) == routes[0]
    assert router.cost(starts[0], goals[0]) == routes.costs[0]


@st.composite
def blocks(draw):
    """Open ground with rectangles and slanting walls, where a corner sees many others."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, cols = np.indices(rng.integers(4, 90, size=2))
    grid = np.ones(rows.shape, bool)
    for _ in range(rng.integers(1, 25)):
        down, across = rows - rng.integers(rows.shape[0]), cols - rng.integers(rows.shape[1])
        slant, (tall, wide) = rng.choice([0, 0, 1, -1, 0.4, -2.5]), rng.integers(1, 9, size=2)
        grid[(abs(down) < tall) & (abs(across - slant * down) < wide / 2)] = False
    grid[0, 0] = True
    return grid


@both_moves
@given(mazes.grids() | blocks(), st.sampled_from([0, 100]), st.integers(0, 2**32))
def test_agrees_with_scipy_and_the_plain_search(diagonal, grid, table_side, seed):
    router = build(grid, diagonal, _TABLE_SIDE=table_side, _EFFORT_A_CORNER=0)
    assert router.indexed
    assert_exact(router, grid, diagonal, seed)


@both_moves
@pytest.mark.parametrize("shape", mazes.EXTREMES)
def test_extreme_shapes(shape, diagonal):
    grid = shape(131)
    assert_exact(fm.Router(grid, diagonal=diagonal), grid, diagonal)


@both_moves
@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 1), (3, 3000), (3000, 3)])
def test_thin_grids(shape, diagonal):
    grid = np.ones(shape, bool)
    grid[1::700, 1::700] = False
    assert_exact(fm.Router(grid, diagonal=diagonal), grid, diagonal)


@pytest.mark.parametrize("name", scenarios.MAPS)
def test_published_scenarios(data, name, monkeypatch):
    monkeypatch.setattr(indexing, "_EFFORT_A_CORNER", 0)  # index even where that does not pay
    scenario = grid, starts, goals, lengths = scenarios.read_scenario(data, name)
    router = fm.Router(grid, diagonal=True)
    assert router.indexed
    np.testing.assert_allclose(router.paths(starts, goals).costs, lengths, rtol=scenarios.TOLERANCE)
    _, starts, goals, _ = scenario.every(20)
    assert_walks(grid, router.paths(starts, goals), starts, goals, True)


@both_moves
@pytest.mark.parametrize(
    "bound",
    [
        {"BASE_WORK": 0, "WORK_A_CELL": 1},
        {"BASE_WORK": 10_000, "WORK_A_CELL": 40, "_WORK_A_LOOP": 0},
        {"BASE_EDGES": 0, "EDGES_A_CORNER": 1},
        {"BASE_EDGES": 0, "EDGES_A_CORNER": 6, "EDGES_A_CELL": 9},
    ],
)
def test_stays_exact_when_the_build_runs_out(bound, diagonal):
    grid = np.random.default_rng(1).random((50, 70)) < 0.75
    grid[40] = False
    router = build(grid, diagonal, **bound)
    assert not router.indexed
    assert_exact(router, grid, diagonal)
    assert_exact(pickle.loads(pickle.dumps(router)), grid, diagonal, seed=1)


def test_scattered_obstacles_are_left_to_the_plain_search():
    rng = np.random.default_rng(0)
    sparse, dense = rng.random((2, 400, 400)) > np.reshape([0.04, 0.3], (2, 1, 1))
    for grid, indexed in ((sparse, False), (dense, True)):
        router = fm.Router(grid)
        assert router.indexed == indexed
        assert_exact(router, grid, False)


def test_a_pickle_may_come_back_read_only():
    buffers = []
    pickled = pickle.dumps(fm.Router(RING), 5, buffer_callback=buffers.append)
    router = pickle.loads(pickled, buffers=[bytes(buffer) for buffer in buffers])
    assert_exact(router, np.array(RING, bool), False)


@pytest.fixture(params=[True, False], ids=["indexed", "unindexed"])
def ring(request):
    bound = {} if request.param else {"BASE_WORK": -1, "WORK_A_CELL": 0}
    router = build(fm.Maze(RING, (0, 0), (1, 2)), **bound)
    assert router.indexed == request.param
    return router


def test_simple_answers(ring):
    assert ring.path() == [(0, 0), (0, 1), (0, 2), (1, 2)]
    assert (ring.cost(), ring.costs().tolist(), ring.cost(goal=(0, 0))) == (3, [3], 0)
    assert ring.path((1, 0), (1, 0)) == [(1, 0)]
    assert (ring.path((0, 0), (0, 4)), ring.cost((0, 0), (0, 4))) == (None, math.inf)
    assert ring.paths((0, 4), [(0, 0), (1, 4)]) == [None, [(0, 4), (1, 4)]]
    assert ring.paths([], (0, 0)).cells.shape == (0, 2)
    assert ring.costs([], []).shape == (0,)


def test_bad_items_are_reported_as_by_the_plain_search(ring):
    starts = [(0, 0), (1, 1), (9, 9), (0, 4), (-1, 0), (0.5, 1), (2, 2)]
    plain = fm.shortest_paths(RING, starts, (0, 2), on_error="record")
    routes = ring.paths(starts, (0, 2), on_error="record")
    assert routes == plain
    assert routes.errors == plain.errors
    assert list(routes.errors) == [1, 2, 4, 5]
    np.testing.assert_array_equal(routes.costs, plain.costs)
    np.testing.assert_array_equal(ring.costs(starts, (0, 2), on_error="record"), plain.costs)
    for ask in (ring.paths, ring.costs):
        with pytest.raises(ValueError, match=r"item 1: start \(1, 1\) is on a wall"):
            ask(starts, (0, 2))
        with pytest.raises(ValueError, match="2 starts and 3 goals"):
            ask([(0, 0)] * 2, [(0, 0)] * 3)
        with pytest.raises(ValueError, match="workers"):
            ask(workers=0)
    for ask in (ring.path, ring.cost):
        with pytest.raises(ValueError, match="outside"):
            ask((0, 0), (3, 0))
    with pytest.raises(TypeError, match="diagonal"):
        fm.Router(RING, diagonal="yes")


def test_threads_pickles_and_changes_to_the_grid_leave_the_answers_alone():
    grid = np.asarray(fm.generate("random", (150, 150), seed=3))
    starts, goals = np.reshape(mazes.road_cells(grid, 20_000), (2, -1, 2))  # many stacks of plans
    router = fm.Router(grid, diagonal=True)
    expected = router.paths(starts, goals, workers=1)
    grid[:] = False
    askers = [router, router, pickle.loads(pickle.dumps(router))]
    with ThreadPoolExecutor(3) as pool:
        for routes in pool.map(lambda asker: asker.paths(starts, goals, workers=3), askers):
            for name in ("cells", "offsets", "costs"):
                np.testing.assert_array_equal(getattr(routes, name), getattr(expected, name))


def test_refuses_what_is_too_large(monkeypatch):
    with pytest.raises(ValueError, match="too large for a Router"):
        fm.Router(np.ones((5_000_000, 1), bool))
    maze = fm.generate("eller", (3001, 3001), seed=0)
    monkeypatch.setattr(memory, "available_bytes", lambda: 1 << 26)
    with pytest.raises(MemoryError, match="the Router needs"):
        fm.Router(maze)


def test_ctrl_c_stops_a_build(monkeypatch):
    """A kernel is given far more passes than it needs, and must be left before it ends them."""
    fm.Router(RING)
    remove_cheap, work_done = contract.remove_cheap, []

    def interrupted(graph, nodes, most, prices, space):
        before = graph.tally["work_left"] = 1 << 40
        passes = np.tile(nodes, 400)
        try:
            threading.Timer(0.005, _thread.interrupt_main).start()
            remove_cheap(graph, passes, -1, prices, space)
        finally:
            work_done.append((before - graph.tally["work_left"].item()) / (16 * passes.size))

    monkeypatch.setattr(contract, "remove_cheap", interrupted)
    with pytest.raises(KeyboardInterrupt):
        fm.Router(fm.generate("random", (701, 701), seed=0))
    assert work_done[0] < 1


def test_open_ground_with_many_corners_in_sight_is_left_to_the_jump_search():
    rows, cols = np.indices((600, 600)) % 150 - 75
    grid = np.hypot(rows, cols) > 30
    router, ends = fm.Router(grid, diagonal=True), ((0, 0), (599, 590))
    assert (router.indexed, fm.Router(grid).indexed) == (False, True)
    assert router.path(*ends) == fm.shortest_path(grid, *ends, diagonal=True)


def test_a_few_dots_are_indexed_though_all_are_in_sight():
    assert fm.Router(np.random.default_rng(0).random((512, 512)) > 0.001, diagonal=True).indexed
