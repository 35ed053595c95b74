"""Routes and fields over terrain costs."""

import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastmaze as fm
from fastmaze.kernels.support.interrupts import cancel_on
from fastmaze.kernels.weighted import survey
from fastmaze.runtime import memory, scratch
from tests import mazes, oracles

TERRAINS = {
    "digits": lambda rng, shape: rng.integers(1, 10, shape),
    "bytes": lambda rng, shape: rng.choice(np.array([1, 2, 254, 255], np.uint8), shape),
    "past a byte": lambda rng, shape: rng.choice([2, 255, 256, 506], shape),
    "ones": lambda rng, shape: np.ones(shape, np.float32),
    "tenths": lambda rng, shape: rng.integers(1, 4, shape) / 10,
    "floats": lambda rng, shape: rng.uniform(1, 10, shape),
    "nearly flat": lambda rng, shape: 1 + rng.random(shape) / 1e6,
    "below one": lambda rng, shape: 1 - rng.random(shape),
    "ten orders": lambda rng, shape: 10 ** rng.uniform(-5, 5, shape),
    "barriers": lambda rng, shape: rng.choice([1e-9, 1e15], shape, p=[0.6, 0.4]),
    "every order": lambda rng, shape: 10 ** rng.uniform(-320, 287, shape),
    "tiny": lambda rng, shape: rng.uniform(1, 3, shape) * 1e-305,
}
each_terrain = pytest.mark.parametrize("terrain", TERRAINS)
either_moves = pytest.mark.parametrize("diagonal", [False, True])


def assert_cheapest(grid, route, start, goal, expected, **rules):
    if route is None:
        assert expected == np.inf
    else:
        walked = oracles.walked_cost(grid, route, start, goal, **rules)
        np.testing.assert_allclose([route.cost, walked], expected, rtol=1e-11)


def check_everything(grid, start, goal, **rules):
    expected = oracles.distances(grid, [start], **rules)
    route = fm.shortest_path(grid, start, goal, **rules)
    assert_cheapest(grid, route, start, goal, expected[goal], **rules)
    goals = [goal, start, *mazes.road_cells(grid, 3)]
    routes = fm.shortest_paths(grid, start, goals, workers=1, **rules)
    assert routes[0] == route
    for route, end in zip(routes, goals, strict=True):
        assert_cheapest(grid, route, start, end, expected[end], **rules)

    field = fm.distances(grid, goals, **rules)
    np.testing.assert_allclose(field, oracles.distances(grid, goals, **rules), rtol=1e-11)
    limit = np.sort(field[np.isfinite(field)])[np.isfinite(field).sum() // 2]
    near = fm.distances(grid, goals, limit=limit, **rules)
    np.testing.assert_array_equal(near, np.where(field <= limit, field, np.inf))


@each_terrain
@either_moves
@settings(max_examples=30)
@given(mazes.queries(), st.integers(0, 2**32))
def test_against_the_oracle(terrain, diagonal, query, seed):
    costs = TERRAINS[terrain](np.random.default_rng(seed), query[0].shape)
    check_everything(*query, diagonal=diagonal, costs=costs)


@pytest.mark.parametrize("terrain", ["digits", "ones", "floats", "ten orders"])
@pytest.mark.parametrize("make", mazes.EXTREMES)
def test_extreme_shapes(terrain, make):
    grid = make(255)
    costs = TERRAINS[terrain](np.random.default_rng(0), grid.shape)
    check_everything(grid, *mazes.road_cells(grid, 2, seed=3), costs=costs)


@pytest.mark.parametrize("terrain", ["digits", "floats", "ten orders"])
@either_moves
@pytest.mark.parametrize("shape", [(300, 300), (1, 40_000), (40_000, 1)])
def test_half_of_all_cells_as_sources(terrain, diagonal, shape):
    grid, costs = np.ones(shape, bool), TERRAINS[terrain](np.random.default_rng(0), shape)
    sources = np.argwhere(np.indices(shape).sum(axis=0) % 2 == 0)
    field = fm.distances(grid, np.tile(sources, (2, 1)), diagonal=diagonal, costs=costs)
    np.testing.assert_allclose(field, np.where(field == 0, 0, costs))
    assert np.count_nonzero(field == 0) == len(sources)


@pytest.mark.parametrize("dtype", ["u1", "i1", ">i4", "u8", "f2", "f4", ">f8", "g"])
@pytest.mark.parametrize("scale", [1, 0.75])
def test_every_form_of_costs_gives_one_route(dtype, scale):
    grid = np.ones((70, 90), bool)
    costs = (np.random.default_rng(0).integers(2, 10, grid.shape) * scale).astype(dtype)
    expected = fm.shortest_path(grid, (0, 0), (69, 89), costs=costs.astype(float))
    frozen = np.frombuffer(b"\0" + costs.tobytes(), dtype, offset=1).reshape(grid.shape)
    for form in (costs, np.asfortranarray(costs), costs.repeat(2, 1)[:, ::2], frozen, list(costs)):
        route = fm.shortest_path(grid, (0, 0), (69, 89), costs=form)
        assert (route, route.cost) == (expected, expected.cost)
    assert costs.flags.writeable


@each_terrain
@either_moves
def test_costs_on_walls_are_ignored(terrain, diagonal):
    maze, rng = fm.generate("braid", (41, 131), seed=0), np.random.default_rng(0)
    costs = TERRAINS[terrain](rng, maze.shape)
    junk = np.where(maze, costs, rng.choice([0, -1, np.nan, np.inf, 0.1], maze.shape))
    clean, dirty = (fm.shortest_path(maze, diagonal=diagonal, costs=c) for c in (costs, junk))
    assert (dirty, dirty.cost) == (clean, clean.cost)


@pytest.mark.parametrize("bad", [0, -0.0, -3, np.nan, -np.nan, np.inf, -np.inf, 1e300])
def test_the_first_bad_cost_is_named(bad):
    grid, costs = np.ones((400, 300), bool), np.ones((400, 300))
    grid[0, 5], costs[0, 5] = False, bad
    costs[250, 299] = costs[251, 0] = costs[399, 1] = bad
    out = np.full(grid.shape, 7.0)
    for call in (
        lambda: fm.shortest_path(grid, (0, 0), (0, 1), costs=costs),
        lambda: fm.shortest_paths(grid, (0, 0), (0, 1), costs=costs, diagonal=True),
        lambda: fm.distances(grid, (0, 0), costs=costs, out=out),
    ):
        with pytest.raises(ValueError, match=r"cost of cell \(250, 299\) is"):
            call()
    assert (out == 7).all()


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        (2, "maze's shape"),
        ([[1, 1]], "maze's shape"),
        ([[1, 1], [1]], "ragged"),
        (np.ones((2, 2), bool), "not bool"),
        ([[1j, 1], [1, 1]], "complex"),
        ("costs.npy", "must be an array"),
    ],
)
def test_costs_of_the_wrong_kind(costs, message):
    with pytest.raises((TypeError, ValueError), match=message):
        fm.shortest_path([[1, 1], [1, 1]], (0, 0), (1, 1), costs=costs)


def test_out_may_be_a_memory_map_or_the_costs_themselves(tmp_path):
    grid, costs = np.ones((30, 40)), np.random.default_rng(0).uniform(1, 9, (30, 40))
    expected = fm.distances(grid, (3, 4), costs=costs)
    mapped = np.memmap(tmp_path / "field", np.float64, "w+", shape=grid.shape)
    for out in (mapped, np.empty((40, 30)).T, costs):
        assert fm.distances(grid, (3, 4), costs=costs, out=out) is out
        np.testing.assert_array_equal(out, expected)
    with pytest.raises(ValueError, match="float64"):
        fm.distances(grid, (3, 4), diagonal=True, out=np.empty(grid.shape, np.int32))


class Wrapped:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


@either_moves
@pytest.mark.parametrize("through", ["a wrapper", "a memoryview", "a second map"])
def test_out_may_share_memory_with_the_costs_unseen(tmp_path, through, diagonal):
    grid, values = np.ones((30, 40)), np.random.default_rng(0).uniform(1, 9, (30, 40))
    out = np.memmap(tmp_path / "field", np.float64, "w+", shape=grid.shape)
    out[:] = values
    costs = {
        "a wrapper": Wrapped(out),
        "a memoryview": memoryview(out),
        "a second map": np.memmap(tmp_path / "field", np.float64, "r", shape=grid.shape),
    }[through]
    fm.distances(grid, (3, 4), costs=costs, diagonal=diagonal, out=out)
    expected = oracles.distances(grid, [(3, 4)], costs=values, diagonal=diagonal)
    np.testing.assert_allclose(out, expected)


@either_moves
def test_batches_take_one_array_of_costs_or_one_each(diagonal):
    rng = np.random.default_rng(0)
    grids = np.array([fm.generate("braid", (21, 21), seed=seed) for seed in range(len(TERRAINS))])
    costs = np.array([make(rng, (21, 21)) for make in TERRAINS.values()])
    ends, many = ((1, 1), (19, 19)), (len(grids), 21, 21)
    for grid, cost in [(grids, costs), (grids, list(costs)), (grids, costs[5]), (grids[0], costs)]:
        routes = fm.shortest_paths(grid, *ends, diagonal=diagonal, costs=cost, workers=2)
        items = zip(np.broadcast_to(grid, many), np.broadcast_to(cost, many), strict=True)
        expected = [fm.shortest_path(g, *ends, diagonal=diagonal, costs=c) for g, c in items]
        assert routes == expected
        assert routes.costs.tolist() == [route.cost for route in expected]


def test_bad_items_in_a_batch_with_costs():
    good = [[1, 2]]
    grids, costs = [good, good, [[1, -1]], good, good], [good, [[1, 0]], good, [[1]], None]
    routes = fm.shortest_paths(grids, (0, 0), (0, 1), costs=costs, on_error="record")
    np.testing.assert_array_equal(routes.costs, [2, *[np.nan] * 4])
    causes = "cost of cell (0, 1)", "cell (0, 1) is -1", "shape", "None"
    assert all(cause in routes.errors[i] for i, cause in enumerate(causes, 1))
    with pytest.raises(ValueError, match=r"item 1: the cost of cell \(0, 1\)"):
        fm.shortest_paths(grids, (0, 0), (0, 1), costs=costs)
    with pytest.raises(ValueError, match="5 mazes and 2 arrays of costs"):
        fm.shortest_paths(grids, (0, 0), (0, 1), costs=costs[:2])


SEARCHES = {
    "jumps": {"diagonal": True},
    "whole": {"costs": 2},
    "real": {"costs": 1.5},
    "general": {"costs": 1.5, "diagonal": True},
}


def cluttered(search, side):
    """Return a grid with no route between its corners, and the options that choose `search`."""
    grid = np.random.default_rng(0).random((side, side)) < 0.8
    grid[:9, :9], grid[-2], grid[-1] = True, False, True
    options = dict(SEARCHES[search])
    if "costs" in options:
        options["costs"] = np.full(grid.shape, options["costs"])
    return (grid, (0, 0), (side - 1, side - 1)), options


@pytest.mark.parametrize("search", SEARCHES)
def test_a_long_search_can_be_cancelled(search):
    query, options = cluttered(search, 1500)
    cancelled = threading.Event()
    cancelled.set()
    with ThreadPoolExecutor(1, initializer=cancel_on, initargs=(cancelled,)) as pool:
        error = pool.submit(fm.shortest_path, *query, **options).exception()
    assert isinstance(error, CancelledError)
    assert fm.shortest_path(*query[:2], (8, 8), **options)


@pytest.mark.parametrize("search", SEARCHES)
def test_a_stack_of_any_size_grows_to_give_the_same_answer(search, monkeypatch):
    (grid, start, _), options = cluttered(search, 300)
    goal = np.argwhere(fm.distances(grid, start) == 500)[0]
    sources = np.argwhere(grid)[::3]
    calls = [
        lambda: fm.shortest_path(grid, start, goal, **options),
        lambda: fm.shortest_paths(grid, start, [goal] * 2, workers=1, **options)[1],
        lambda: fm.distances(grid, sources, **options),
    ]
    answers = [call() for call in calls]
    monkeypatch.setattr(memory, "keep", lambda work: None)
    for words in np.geomspace(1 << 16, 1 << 20, 30).astype(int):
        for call, answer in zip(calls, answers, strict=True):
            lent = scratch.Scratch(2 * grid.size, 0)
            guarded = np.full(words + 4096, 7)
            lent.work = lent.work._replace(stack=guarded[:words])
            monkeypatch.setattr(scratch, "borrow", lambda *sizes, lent=lent: lent)
            assert np.array_equal(call(), answer)
            assert not lent.work.marks.any()
            assert (guarded[words:] == 7).all()


@either_moves
@pytest.mark.parametrize("usual", [190.5, 200])
def test_totals_too_large_to_hold_a_move_cost_no_more_work(usual, diagonal, polls):
    grid, rules = np.ones((700, 700)), {"diagonal": diagonal}
    rules["costs"] = usual + np.random.default_rng(0).random(grid.shape)
    rules["costs"][:3, :3] = 1e18
    route = fm.shortest_path(grid, (1, 1), (699, 699), **rules)
    assert len(polls) < 20
    assert route.cost == pytest.approx(oracles.distances(grid, [(1, 1)], **rules)[-1, -1], 1e-12)


@either_moves
@pytest.mark.parametrize("period", [2, 3])
@pytest.mark.parametrize("dear", [1e6, 1e200])
def test_many_dear_cells_can_wait_at_once(diagonal, period, dear, monkeypatch):
    """Cheap lanes touch every dear cell several times before the first of those is due."""
    monkeypatch.setattr(memory, "idle", [])  # a larger stack from another test would hide a lack
    costs = 1 - np.random.default_rng(0).random((400, 400))
    costs[np.arange(400) % period != 0, 1:] *= dear
    grid, rules = np.ones(costs.shape), {"diagonal": diagonal, "costs": costs}
    for sources in ([(0, 0)], np.argwhere(grid)[::2]):
        field = fm.distances(grid, sources, **rules)
        np.testing.assert_allclose(field, oracles.distances(grid, sources, **rules), rtol=1e-11)


def test_threads_read_their_costs_side_by_side(monkeypatch):
    both, narrow = threading.Barrier(2, timeout=30), survey.narrow
    grid = np.ones((3, 3))
    fm.shortest_path(grid, (0, 0), (2, 2), costs=grid)

    def narrow_together(*given):
        both.wait()
        return narrow(*given)

    monkeypatch.setattr("fastmaze.grid.costs.narrow", narrow_together)
    with ThreadPoolExecutor(2) as pool:
        routes = pool.map(lambda _: fm.shortest_path(grid, (0, 0), (2, 2), costs=grid), range(2))
    assert [route.cost for route in routes] == [4, 4]


@pytest.mark.parametrize("terrain", ["digits", "floats", "ten orders"])
@pytest.mark.parametrize("kind", ["kruskal", "braid"])
@either_moves
def test_mazes_whose_dead_ends_are_pruned(terrain, kind, diagonal):
    rng, grid = np.random.default_rng(1), np.array(fm.generate(kind, (201, 301), seed=2))
    grid[*rng.integers(1, 200, (2, 300))] = True  # clearings, in which diagonals are legal
    costs, cells = TERRAINS[terrain](rng, grid.shape), mazes.road_cells(grid, 6)
    for start, goal in zip(cells[:3], cells[3:], strict=True):
        check_everything(grid, start, goal, diagonal=diagonal, costs=costs)
