"""Terrain in memory, in blocks, and on executors."""

import math
import multiprocessing
import pickle
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastmaze as fm
from fastmaze.grid import stores
from fastmaze.search.blocks import calls
from tests import mazes, oracles

seeds = st.integers(0, 2**32)


@st.composite
def lands(draw):
    """Costs with NaN on walls and perhaps plateaus of zero, and the rules to go with them."""
    grid, seed = draw(mazes.grids() | mazes.structured(12, 120)), draw(seeds)
    rng, costs = np.random.default_rng(seed), mazes.friction(grid.shape, seed)
    costs = draw(st.sampled_from([costs, np.maximum(costs - 1, 0), costs.round(), 0 * costs + 1]))
    costs = np.where(grid | draw(st.booleans()), costs, np.nan)
    by_row = rng.uniform(1, 3, (len(grid), 2))
    rules = {"diagonal": draw(st.booleans()), "cut_corners": draw(st.booleans())}
    return costs, rules | {"spacing": draw(st.sampled_from([1, 30, (1, 7), (2.5, 1), by_row]))}


class Spy:
    """A store that notes the areas that are read."""

    def __init__(self, values):
        self._values, self.shape, self.dtype, self.reads = values, values.shape, values.dtype, []

    def __getitem__(self, area):
        self.reads.append(area)
        return self._values[area]

    def cells_read(self):
        seen = np.zeros(self.shape, bool)
        for area in self.reads:
            seen[area] = True
        return seen.sum()


@pytest.fixture
def blocks_of(monkeypatch):
    monkeypatch.setattr(stores, "HELD_CELLS", 0)
    return lambda side: monkeypatch.setattr(calls, "SIDE", side)


@given(lands(), seeds)
def test_fields_routes_and_flows(land, seed):
    (costs, rules), terrain = land, fm.Terrain(land[0], **land[1])
    start, *goals = mazes.road_cells(costs >= 0, 4, seed)
    field, expected = (
        fm.distances(terrain, start),
        oracles.terrain_distances(costs, [start], **rules),
    )
    np.testing.assert_allclose(field, expected, rtol=1e-12)
    limit = field[goals[0]]
    assert np.array_equal(
        fm.distances(terrain, start, limit=limit), np.where(field <= limit, field, np.inf)
    )

    routes = fm.shortest_paths(terrain, start, goals)
    assert routes == [fm.shortest_path(terrain, start, goal) for goal in goals]
    assert routes.costs == pytest.approx([expected[goal] for goal in goals], rel=1e-12)
    for route in filter(None, routes):  # its own cells alone must allow a route as cheap
        own = np.full(costs.shape, np.nan)
        own[*route.cells.T] = costs[*route.cells.T]
        alone = oracles.terrain_distances(own, [start], **rules | {"cut_corners": True})
        assert alone[route[-1]] <= route.cost * (1 + 1e-12)
        assert route.moves.max(initial=0) <= (8 if rules["diagonal"] else 4)
        if not rules["cut_corners"]:
            oracles.walked_cost(costs >= 0, route, start, route[-1], diagonal=True)
    route = fm.nearest(terrain, start, goals)
    assert (route.cost if route else math.inf) == pytest.approx(routes.costs.min(), rel=1e-12)

    flow = fm.flow(terrain, goals)
    assert np.array_equal(flow.cost, fm.distances(terrain, goals))
    if route := flow.path(start):
        assert route[-1] == goals[flow.goal[start]]
        assert route.cost == pytest.approx(expected[route[-1]], rel=1e-12)


@given(lands(), seeds)
@settings(max_examples=60)
def test_approach(land, seed):
    costs, rules = land[0], land[1] | {"spacing": (1, 2)}
    (start,), goal = (
        mazes.road_cells(costs >= 0, 1, seed),
        np.random.default_rng(seed).integers(costs.shape),
    )
    field = oracles.terrain_distances(costs, [start], **rules)
    squares = (((np.argwhere(field < np.inf) - goal) * (1, 2)) ** 2).sum(axis=1)
    route = fm.approach(fm.Terrain(costs, **rules), start, goal)
    assert (((route.cells[-1] - goal) * (1, 2)) ** 2).sum() == squares.min()
    assert route.cost == pytest.approx(field[route[-1]], rel=1e-12)


@pytest.mark.parametrize("diagonal", [False, True])
@settings(max_examples=40)
@given(lands(), seeds)
def test_totals_are_those_of_scikit_image(diagonal, land, seed):
    graph = pytest.importorskip("skimage.graph")
    costs, sources = land[0], mazes.road_cells(land[0] >= 0, 2, seed)
    rival = graph.MCP_Geometric(
        np.nan_to_num(costs, nan=-1), fully_connected=diagonal, sampling=(2, 3)
    )
    terrain = fm.Terrain(costs, spacing=(2, 3), diagonal=diagonal, cut_corners=True)
    np.testing.assert_allclose(fm.distances(terrain, sources), rival.find_costs(sources)[0], 1e-9)


@settings(max_examples=150)
@given(lands(), st.sampled_from([5, 17, 40]), st.sampled_from([None, 0, 25]), seeds)
def test_blocks_change_no_bit(blocks_of, monkeypatch, land, side, limit, seed):
    monkeypatch.setattr(calls, "_MEMO_BYTES", 16 * side * side * (0, 3, 99)[seed % 3])
    costs, rules = land[0][: 7 * side, : 7 * side], land[1]
    rules = (
        rules | {"spacing": rules["spacing"][: len(costs)]}
        if np.ndim(rules["spacing"]) == 2
        else rules
    )
    costs[0, 0] = 1
    blocks_of(side)
    held, stored = fm.Terrain(costs, **rules), fm.Terrain(Spy(costs), **rules)
    start, *goals = mazes.road_cells(costs >= 0, 3, seed)
    fields = [fm.distances(terrain, goals, limit=limit, workers=2) for terrain in (held, stored)]
    assert np.array_equal(*fields)
    for search, goal in ((fm.shortest_path, goals[0]), (fm.nearest, goals)):
        one, other = search(held, start, goal), search(stored, start, goal)
        assert (one, one and one.cost) == (other, other and other.cost)


@pytest.mark.parametrize("limit", [None, 60, 250, 900])
def test_threads_change_no_bit(limit):
    costs, ends = mazes.friction((1500, 1500)), ((700, 700), (20, 1400))
    terrain, maze = fm.Terrain(costs), fm.Maze(costs < 6)
    for search in (
        lambda workers: fm.distances(terrain, ends[0], limit=limit, workers=workers),
        lambda workers: (
            fm.flow(
                maze, mazes.road_cells(costs < 1, 2), diagonal=True, limit=limit, workers=workers
            ).move
        ),
        lambda workers: fm.shortest_path(terrain, *ends, workers=workers),
    ):
        assert np.array_equal(search(1), search(5))


def test_a_store_is_read_only_where_it_must_be(blocks_of):
    blocks_of(20)
    spy = Spy(mazes.friction((400, 400)).clip(0.5, 2))
    terrain = fm.Terrain(spy)
    assert not spy.reads
    assert fm.shortest_path(terrain, (210, 210), (205, 235))
    fm.distances(terrain, (210, 210), limit=15)
    assert fm.shortest_paths(
        terrain, (210, 210), [(211, 215), (400, 0)], on_error="record"
    ).errors.keys() == {1}
    assert spy.cells_read() < 400 * 400 / 10
    assert np.array_equal(fm.flow(terrain, (0, 0)).cost, fm.distances(terrain, (0, 0)))


@pytest.mark.parametrize("side", [None, 16])
def test_a_bad_cell_is_named_wherever_it_is(blocks_of, side):
    costs = np.ones((50, 60), np.float32)
    costs[41, 57] = -9999
    if side:
        blocks_of(side)
    with pytest.raises(ValueError, match=r"cell \(41, 57\) is -9999.0.*nodata"):
        fm.distances(fm.Terrain(Spy(costs)), (0, 0))
    terrain = fm.Terrain(Spy(costs), nodata=-9999)
    for call in (fm.distances, lambda *given: fm.shortest_path(*given, (0, 0))):
        with pytest.raises(fm.EndOnWallError, match=r"\(41, 57\) is on a wall: .*nodata"):
            call(terrain, (41, 57))


@pytest.mark.parametrize(
    "dtype", ["i1", "u1", "i2", "u2", ">i4", "u4", "i8", "u8", "f2", "f4", "f8", "g"]
)
def test_every_dtype_and_kind_of_wall(dtype, blocks_of):
    values = np.random.default_rng(0).integers(0, 99, (40, 45))
    walls = values > 90
    walls[0, 0] = False
    expected = fm.distances(fm.Terrain(np.where(walls, np.inf, values)), (0, 0))
    extreme = np.iinfo(dtype).max if np.dtype(dtype).kind in "iu" else -3.4
    marked = np.where(walls, np.array(extreme, dtype), values.astype(dtype)).astype(dtype)
    blocks_of(16)
    for terrain in (
        fm.Terrain(marked, nodata=extreme),
        fm.Terrain(np.asfortranarray(marked), nodata=extreme),
        fm.Terrain(np.ma.masked_array(marked, walls)),
        fm.Terrain(Spy(marked), nodata=extreme),
    ):
        assert np.array_equal(fm.distances(terrain, (0, 0)), expected)


def test_a_terrain_outlives_changes_to_its_array():
    costs = np.ones((20, 20))
    terrain = fm.Terrain(costs, nodata=0.5)
    costs[:] = -1
    assert fm.shortest_path(pickle.loads(pickle.dumps(terrain)), (0, 0), (0, 19)).cost == 19


@settings(max_examples=30)
@given(lands())
def test_a_pickle_keeps_the_rules_and_the_first_and_last_road_are_found(blocks_of, land):
    blocks_of(64)
    costs, road = np.nan_to_num(land[0], nan=-1), np.argwhere(land[0] >= 0)
    for store in (costs, Spy(costs)):
        terrain = fm.Terrain(store, nodata=-1, **land[1])
        fields = [
            fm.distances(each, road[0]) for each in (terrain, pickle.loads(pickle.dumps(terrain)))
        ]
        assert np.array_equal(*fields)
        assert np.array_equal(
            [terrain.outermost_road(end) for end in ("first", "last")], road[[0, -1]]
        )


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield pool


def zarr_in(path, values, chunks):
    return pytest.importorskip("zarr").create_array(path, data=values, chunks=chunks)


def mapped_in(path, values):
    np.save(path, values)
    return np.load(path, mmap_mode="r+")


STORES = {
    "numpy": lambda path, values: values.copy(),
    "memory map": lambda path, values: mapped_in(f"{path}.npy", values),
    "zarr": lambda path, values: zarr_in(path, values, (13, 20)),
    "zarr in memory": lambda path, values: zarr_in({}, values, (30, 30)),
    "dask": lambda path, values: pytest.importorskip("dask.array").from_array(values, 25),
    "xarray": lambda path, values: pytest.importorskip("xarray").DataArray(values.copy()),
    "h5py": lambda path, values: (
        pytest.importorskip("h5py").File(path, "w").create_dataset("a", data=values)
    ),
}


@pytest.mark.parametrize("kind", STORES)
@pytest.mark.parametrize("place", ["here", "threads", "processes"])
def test_stores_in_and_out(kind, place, processes, blocks_of, tmp_path):
    costs = mazes.friction((70, 90)).astype(np.float32)
    expected = fm.distances(fm.Terrain(costs), (3, 4))
    blocks_of(32)
    terrain = fm.Terrain(STORES[kind](tmp_path / "in", costs))
    with ThreadPoolExecutor(3) as threads:
        executor = {"here": None, "threads": threads, "processes": processes}[place]
        for dtype in ("f4", "f8"):
            out = STORES[kind](tmp_path / dtype, np.zeros(costs.shape, dtype))
            assert fm.distances(terrain, (3, 4), out=out, executor=executor) is out
            assert np.array_equal(np.asarray(out), expected.astype(dtype))
        assert (
            fm.shortest_path(terrain, (3, 4), (69, 80), executor=executor).cost == expected[69, 80]
        )


def test_a_maze_reads_a_store_in_bands(monkeypatch):
    monkeypatch.setattr("fastmaze.grid.packing._STORE_BAND_CELLS", (1000, 2000))
    monkeypatch.setattr(stores, "HELD_CELLS", 0)
    grid = np.asarray(fm.generate("braid", (101, 101), seed=1)).astype(np.int16)
    spy = Spy(grid)
    assert fm.Maze(spy) == fm.Maze(zarr_in({}, grid, (7, 50))) == fm.Maze(grid)
    assert fm.shortest_path(spy, (1, 1), (99, 99)) == fm.shortest_path(grid, (1, 1), (99, 99))
    assert max(grid[area].size for area in spy.reads) <= 1000
    grid[77, 5] = -1
    with pytest.raises(fm.BadCellError, match=r"\(77, 5\)"):
        fm.Maze(spy)


FLAT = np.ones((3, 4))


def into_itself():
    store = zarr_in({}, FLAT, (2, 2))
    fm.distances(fm.Terrain(store), (0, 0), out=store)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fm.Terrain([[1, -np.inf]]), r"\(0, 1\) is -inf"),
        (lambda: fm.Terrain([[1, 1e300]]), "from 0 to 1e"),
        (lambda: fm.Terrain(FLAT > 0), "not bool"),
        (lambda: fm.Terrain(FLAT * 1j), "complex"),
        (lambda: fm.Terrain(FLAT[None]), "2-D"),
        (lambda: fm.Terrain("friction.tif"), "not the name"),
        (lambda: fm.Terrain(FLAT, spacing=0), "spacing must be positive"),
        (lambda: fm.Terrain(FLAT, spacing=(1, 2, 3)), "one number"),
        (lambda: fm.Terrain(FLAT, nodata="none"), "nodata must be"),
        (lambda: fm.shortest_path(fm.Terrain(FLAT), (0, 0), (1, 1), diagonal=True), "own rules"),
        (lambda: fm.flow(fm.Terrain(FLAT), (0, 0), costs=FLAT), "own rules"),
        (lambda: fm.find_path(fm.Terrain(FLAT), (0, 0), (1, 1)), "cannot be searched"),
        (
            lambda: fm.distances(fm.Terrain(FLAT), (0, 0), out=FLAT.astype(int)),
            "float32 or float64",
        ),
        (lambda: fm.distances(fm.Terrain(FLAT * 1e99), (0, 0), out=FLAT.astype("f4")), "too large"),
        (lambda: fm.distances(FLAT, (0, 0), executor=ThreadPoolExecutor()), "only a Terrain"),
        (lambda: fm.distances(fm.Terrain(FLAT), (0, 0), executor="dask"), "get_executor"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_costs_are_not_written_over(blocks_of):
    blocks_of(2)
    with pytest.raises(ValueError, match="would be lost"):
        into_itself()
    costs = np.ones((3, 3))
    with pytest.raises(ValueError, match="would be lost"):
        fm.distances(fm.Terrain(np.broadcast_to(costs, (3, 3))), (0, 0), out=costs)


def test_totals_are_those_of_grass():
    """From `r.cost` of GRASS 8.4.2, which counts a cell as 1 long."""
    nan, inf = np.nan, np.inf
    costs = [
        [1, 3, nan, 2, 5, 1],
        [2, nan, 4, 0, 0, 7],
        [6, 1, nan, 3, nan, nan],
        [0, 0, 8, 2, nan, nan],
        [4, 9, 1, 5, nan, 3],
    ]
    expected = [
        [0, 2, inf, 9.949747468306, 11.449747468306, 9.656854249492],
        [1.5, inf, 6.949747468306, 8.949747468306, 8.949747468306, 12.449747468306],
        [5.5, 3.62132034356, inf, 9.449747468306, inf, inf],
        [4.12132034356, 4.12132034356, 8.12132034356, 6.949747468306, inf, inf],
        [6.12132034356, 8.62132034356, 4.828427124746, 7.828427124746, inf, inf],
    ]
    field = fm.distances(fm.Terrain(costs, spacing=30, cut_corners=True), (0, 0))
    np.testing.assert_allclose(field / 30, expected, rtol=1e-12)


def test_a_map_whose_name_now_leads_to_another_file(blocks_of, processes, tmp_path):
    blocks_of(16)
    terrain = fm.Terrain(mapped_in(tmp_path / "costs.npy", np.ones((40, 40))))
    np.save(tmp_path / "other.npy", np.full((40, 40), 2.0))
    (tmp_path / "other.npy").replace(tmp_path / "costs.npy")
    for executor in (None, processes):
        assert fm.shortest_path(terrain, (0, 0), (0, 39), executor=executor).cost == 39


def test_blocks_grow_where_a_route_winds_between_them(blocks_of):
    blocks_of(64)
    spy = Spy(np.where(mazes.serpentine(250), 1, np.nan))
    assert fm.shortest_path(fm.Terrain(spy), (0, 0), (0, 248)).cost > 30_000
    assert len(spy.reads) < 100


def test_winding_ground_leaves_an_executor_for_our_own_threads(blocks_of, processes, tmp_path):
    class Counting(Executor):
        tasks = 0

        def submit(self, function, *given):
            self.tasks += 1
            return processes.submit(function, *given)

    costs, executor = np.where(mazes.serpentine(250), 1, np.nan), Counting()
    expected = fm.distances(fm.Terrain(costs), (0, 0))
    blocks_of(64)
    terrain = fm.Terrain(zarr_in(tmp_path / "in", costs, (64, 64)))
    out = zarr_in(tmp_path / "out", np.zeros(costs.shape), (64, 64))
    assert np.array_equal(fm.distances(terrain, (0, 0), out=out, executor=executor)[:], expected)
    assert fm.shortest_path(terrain, (0, 0), (0, 248), executor=executor).cost == expected[0, 248]
    assert 0 < executor.tasks < 250  # the corridor crosses between blocks 375 times


def test_a_memory_map_keeps_its_name_while_workers_write_to_it(tmp_path, monkeypatch):
    out = stores.unmapped(np.lib.format.open_memmap(tmp_path / "out.npy", "w+", "f8", (9, 9)))
    sent = pickle.loads(pickle.dumps(out))
    read = stores.Mapped.__getitem__

    def read_before_a_write(self, area):
        values = read(self, area)
        self.array += 1
        return values

    monkeypatch.setattr(stores.Mapped, "__getitem__", read_before_a_write)
    for store in (out, sent):
        assert pickle.loads(pickle.dumps(store)).array.filename == out.array.filename
