"""Each engine by name, on structured grids of medium size; and the seams of the planner."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastmaze as fm
from fastmaze import reference
from fastmaze.grid.costs import plain_moves
from fastmaze.grid.ends import locate_all
from fastmaze.kernels.steps import sample
from fastmaze.kernels.support.protocol import Query
from fastmaze.search import plan, run
from fastmaze.search.engines import FOR_MAZES
from tests import mazes, oracles
from tests.commands import ROOT

few = settings(max_examples=12)


def whole(shape):
    return np.random.default_rng(0).integers(1, 200, shape)


def narrow(shape):
    return whole(shape) / 7


def wider(shape):
    return 1.3 ** whole(shape)


# The engine, the greatest side that it is for, whether moves are diagonal, and what makes costs.
ROUTES = [
    ("wavefront_32", 32, False, None),
    ("wavefront_64", 64, False, None),
    ("jump_points", 63, True, None),
    ("dial_whole", 700, False, whole),
    ("dial_real", 700, False, narrow),
    ("cheapest", 700, False, wider),
    ("cheapest", 700, True, wider),
]
FIELDS = [("distance_field", 700, False, None), *ROUTES[3:]]


@pytest.fixture
def ran(monkeypatch):
    """The names of the engines that are run. Whoever checks them clears them."""
    names, inner = [], run.needs
    monkeypatch.setattr(run, "needs", lambda e, *rest: names.append(e.name) or inner(e, *rest))
    return names


def take(names):
    taken, names[:] = names[:], []
    return taken


def test_every_engine_has_a_test_here():
    named = {row[0] for row in ROUTES + FIELDS} | {
        "depth_first",
        "reach",
        "detours",
        "breadth_first",
        "passages",
        "tiles",
        "first_goal",
        "approach",
    }
    assert named == {engine.name for engine in FOR_MAZES}


@pytest.mark.parametrize(("name", "side", "diagonal", "make_costs"), ROUTES)
@few
@given(data=st.data())
def test_routes(name, side, diagonal, make_costs, ran, data):
    grid = data.draw(mazes.structured(min(64, side // 2 + 2), side))
    rules = {"diagonal": diagonal, "costs": make_costs and make_costs(grid.shape)}
    start, *goals = mazes.road_cells(grid, 5)
    maze, expected = fm.Maze(grid), oracles.distances(grid, [start], **rules)
    routes = [fm.shortest_path(maze, start, goal, **rules) for goal in goals]
    assert fm.shortest_paths(maze, start, goals, workers=1, **rules) == routes
    assert fm.shortest_paths([grid] * 4, start, goals, workers=1, **rules) == routes
    assert fm.shortest_paths(np.stack([grid] * 4), start, goals, workers=1, **rules) == routes
    assert set(take(ran)) == {name}
    for goal, route in zip(goals, routes, strict=True):
        walked = oracles.walked_cost(grid, route, start, goal, **rules) if route else math.inf
        assert walked == pytest.approx(expected[goal], rel=1e-12)


@pytest.mark.parametrize(("name", "side", "diagonal", "make_costs"), FIELDS)
@few
@given(data=st.data())
def test_fields(name, side, diagonal, make_costs, ran, data):
    grid = data.draw(mazes.structured(64, side))
    rules = {"diagonal": diagonal, "costs": make_costs and make_costs(grid.shape)}
    sources = mazes.road_cells(grid, 3)
    field, expected = (
        fm.distances(grid, sources, **rules),
        oracles.distances(grid, sources, **rules),
    )
    assert take(ran) == [name]
    assert np.allclose(np.where(field == 2**31 - 1, np.inf, field), expected, rtol=1e-12)


@few
@given(grid=mazes.structured(64, 700))
def test_depth_first_and_reach(grid, ran):
    ends = mazes.road_cells(grid, 2)
    route = reference.find_path(grid.tolist(), *ends)
    assert (fm.find_path(grid, *ends), fm.reachable(grid, *ends)) == (route, route is not None)
    assert take(ran) == ["depth_first", "reach"]


@pytest.mark.parametrize(
    ("kind", "engines"), [("rooms", ["detours"]), ("braid", ["detours", "distance_field"])]
)
@pytest.mark.parametrize("side", [65, 301, 699])
def test_detours_take_open_ground_and_give_up_the_rest(kind, engines, side, ran):
    maze = fm.generate(kind, (side, side), seed=side, **({"doors": 1} if kind == "rooms" else {}))
    for source in mazes.road_cells(maze, 3):
        expected = oracles.distances(maze, [source])
        assert np.array_equal(fm.distances(maze, source), np.minimum(expected, 2**31 - 1))
        assert take(ran) == engines


def test_the_engines_for_questions_round_a_route(ran):
    maze = fm.generate("caves", (300, 300), seed=1)
    cells = mazes.road_cells(maze, 9)
    fm.nearest(maze, maze.start, cells)
    fm.nearest(maze, maze.start, cells, diagonal=True)
    fm.approach(maze, maze.start, maze.goal)
    assert take(ran)[:3] == ["first_goal", "tiles", "approach"]


@pytest.mark.parametrize("diagonal", [False, True])
@settings(max_examples=25)
@given(grid=mazes.structured(12, 400), seed=st.integers(0, 99))
def test_tiles_and_the_queue_give_the_same_floats(grid, diagonal, seed, monkeypatch):
    costs, (start, *goals) = mazes.friction(grid.shape, seed) ** 2, mazes.road_cells(grid, 4, seed)
    walled = np.where(grid, np.where(costs < 0.1, 0, costs), np.nan)
    rules = {"diagonal": diagonal, "costs": costs}
    terrain = fm.Terrain(
        walled, diagonal=diagonal, spacing=(1, 1 + seed % 2), cut_corners=seed < 40
    )

    def answers(*names):
        rows = [
            replace(e, grounds=sample.ANY if e.name == "cheapest" else sample.UNJUDGED)
            for e in FOR_MAZES
            if e.name in names
        ]
        for kind in (fm.Maze, fm.Terrain):
            monkeypatch.setitem(plan.ENGINES, kind, tuple(rows))
        found = []
        for ground, own in ((grid, rules), (terrain, {})):
            routes = (
                fm.shortest_path(ground, start, goals[0], **own),
                fm.nearest(ground, start, goals, **own),
            )
            found += [route and (route.cells.tobytes(), route.cost) for route in routes]
            found += [
                fm.distances(ground, start, **own).tobytes(),
                fm.flow(ground, goals, limit=90, **own).cost.tobytes(),
            ]
        return found

    assert answers("tiles", "cheapest") == answers("cheapest")


@pytest.mark.parametrize(("between", "engines"), [(1, ["tiles"]), (np.nan, ["tiles", "cheapest"])])
@pytest.mark.parametrize("workers", [1, 3])
def test_tiles_give_up_a_spiral(between, engines, workers, ran):
    costs = np.where(mazes.spiral(1451), 1.0, between)
    terrain = fm.Terrain(costs)
    field = fm.distances(terrain, (0, 0), workers=workers)
    route = fm.shortest_path(terrain, (0, 0), (724, 724), workers=workers)
    assert take(ran) == 2 * engines
    assert route.cost == field[724, 724]
    assert np.allclose(field, oracles.terrain_distances(costs, [(0, 0)]), rtol=1e-11)


def zoomed(kind, side, zoom):
    return (
        np.asarray(fm.generate(kind, (side // zoom | 1,) * 2, seed=1))
        .repeat(zoom, 0)
        .repeat(zoom, 1)
    )


def with_a_hall(side):
    grid = zoomed("backtracker", side, 1)
    grid[1:45, 1:45] = True
    return grid


def with_clearings(side):
    grid = zoomed("backtracker", side, 1)
    grid[9:-9:20, 9:-9:20] = grid[10:-8:20, 10:-8:20] = True
    return grid


@pytest.mark.parametrize(
    ("make", "diagonal", "engines"),
    [
        (lambda side: np.ones((side, 2000)), False, ["detours"]),
        (lambda side: zoomed("random", side, 1), False, ["detours"]),
        (lambda side: zoomed("backtracker", side, 9), False, ["jump_points"]),
        (lambda side: zoomed("backtracker", side + 500, 9), False, ["detours", "jump_points"]),
        (lambda side: zoomed("backtracker", side, 2), False, ["detours", "breadth_first"]),
        (with_clearings, False, ["breadth_first"]),
        (lambda side: zoomed("braid", side, 1), True, ["passages"]),
        (with_clearings, True, ["passages"]),
        (with_a_hall, True, ["passages", "jump_points"]),
        (lambda side: zoomed("braid", side, 3), True, ["jump_points"]),
    ],
)
@pytest.mark.parametrize("side", [300, 700])
def test_the_ground_picks_the_engine(make, diagonal, engines, side, ran):
    grid = make(side)
    start, goal = np.argwhere(grid)[[0, -1]]
    route = fm.shortest_path(grid, start, goal, diagonal=diagonal)
    assert take(ran) == engines
    expected = oracles.distances(grid, [start], diagonal=diagonal)[*goal]
    assert oracles.walked_cost(grid, route, start, goal, diagonal=diagonal) == pytest.approx(
        expected
    )


@settings(max_examples=150)
@given(
    grid=mazes.structured(20, 150) | mazes.grids(),
    kind=st.sampled_from([None, "backtracker", "braid", "prim"]),
    thickness=st.integers(1, 2),
    flaws=st.sampled_from([0, 0.002, 0.02, 0.1]),
    seed=st.integers(0, 999),
)
def test_passages_are_right_on_any_ground(grid, kind, thickness, flaws, seed, ran, monkeypatch):
    if kind:
        grid = np.array(fm.generate(kind, [side // 2 * 2 + 3 for side in grid.shape], seed=seed))
        for axis, side in enumerate(grid.shape):
            grid = grid.repeat(np.resize([thickness, 1], side), axis)
    grid = grid[seed & 1 :] if len(grid) > 1 else grid
    grid = (grid != 0) ^ (np.random.default_rng(seed).random(grid.shape) < flaws)
    grid[0, 0] = True

    class Own(fm.Maze):
        pass

    first = next(engine for engine in FOR_MAZES if engine.name == "passages")
    last = [engine for engine in FOR_MAZES if engine.name == "jump_points"][-1]
    table = replace(first, suits=lambda *_: True, grounds=sample.UNJUDGED), last
    monkeypatch.setitem(plan.ENGINES, Own, table)
    start, *goals = mazes.road_cells(grid, 9, seed)
    expected = oracles.distances(grid, [start], diagonal=True)
    for goal in [*goals, *map(tuple, np.argwhere(expected < 3))]:
        route = fm.shortest_path(Own(grid), start, goal, diagonal=True)
        assert take(ran)[0] == "passages"
        walked = oracles.walked_cost(grid, route, start, goal, diagonal=True) if route else math.inf
        assert walked == pytest.approx(expected[goal], rel=1e-12)
        assert route is None or route.cost == pytest.approx(walked, rel=1e-12)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("make_costs", [whole, narrow, wider])
@settings(max_examples=20)
@given(grid=mazes.structured(12, 63) | mazes.grids())
def test_the_shortcut_with_costs_gives_the_same_route(grid, diagonal, make_costs, ran):
    grid, rules = grid[:63, :63].copy(), {"diagonal": diagonal}
    grid[0, 0] = True
    rules["costs"] = np.where(grid, make_costs(grid.shape), -1)
    start, *goals = mazes.road_cells(grid, 4)
    take(ran)
    quick = [fm.shortest_path(grid, start, goal, **rules) for goal in goals]
    assert take(ran) == []
    for goal, route in zip(goals, quick, strict=True):
        slow = fm.shortest_path(fm.Maze(grid), start, goal, **rules)
        assert (route, route and route.cost) == (slow, slow and slow.cost)


@pytest.mark.parametrize("diagonal", [False, True])
@settings(max_examples=40)
@given(grid=mazes.structured(64, 400))
def test_every_way_in_falls_back_alike(grid, diagonal):
    starts, goals = mazes.road_cells(grid, 6), mazes.road_cells(grid, 6, seed=1)
    ends = list(zip(starts, goals, strict=True))
    routes = [fm.shortest_path(grid, *pair, diagonal=diagonal) for pair in ends]
    for form in (grid, [grid] * 6, np.stack([grid] * 6)):
        assert fm.shortest_paths(form, starts, goals, diagonal=diagonal) == routes


@pytest.mark.parametrize("kind", ["backtracker", "braid", "random"])
def test_a_second_thread_changes_nothing(kind, monkeypatch):
    maze = fm.generate(
        kind, (1501, 1501), seed=2, **({"density": 0.39} if kind == "random" else {})
    )
    helpers, start_helper = [], run.start_helper
    monkeypatch.setattr(run, "start_helper", lambda *job: helpers.append(start_helper(*job)))
    cells = mazes.road_cells(maze, 24)
    for ends in zip(cells[::2], cells[1::2], strict=True):
        assert fm.shortest_path(maze, *ends, workers=2) == fm.shortest_path(maze, *ends, workers=1)
    assert len(helpers) > 2
    helpers.clear()
    for limit in (None, 900):
        fields = [fm.distances(maze, cells, limit=limit, workers=count) for count in (1, 2)]
        assert np.array_equal(*fields)
    assert len(helpers) == 2


@pytest.mark.parametrize("name", ["breadth_first", "jump_points"])
@settings(max_examples=60)
@given(grid=mazes.structured(64, 400) | mazes.grids(), posts=st.sampled_from([None, 0, 1]))
def test_another_type_brings_its_own_engines(name, grid, posts, ran, monkeypatch):
    """That also puts each of these on the ground of the other."""

    class Own(fm.Maze):
        pass

    if posts is not None:
        grid[posts::2, ::2] &= np.random.default_rng(0).random(grid[posts::2, ::2].shape) < 0.02
        grid[0, 0] = True
    engine = next(engine for engine in FOR_MAZES if engine.name == name)
    monkeypatch.setitem(
        plan.ENGINES, Own, (replace(engine, suits=lambda *_: True, grounds=sample.ANY),)
    )
    ground, (start, *goals) = Own(grid), mazes.road_cells(grid, 9)
    routes = [fm.shortest_path(ground, start, goal) for goal in goals]
    assert fm.shortest_paths(ground, start, goals) == routes
    assert set(take(ran)) == {name}
    expected = oracles.distances(grid, [start])
    for goal, route in zip(goals, routes, strict=True):
        assert (oracles.walked_cost(grid, route, start, goal) if route else math.inf) == expected[
            goal
        ]
    with pytest.raises(TypeError, match="Own cannot be searched"):
        fm.distances(ground, start)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("make_costs", [np.ones, whole])
@few
@given(grid=mazes.structured(64, 150))
def test_sources_with_totals_and_a_set_of_goals(grid, diagonal, make_costs):
    maze, cells = fm.Maze(grid), mazes.road_cells(grid, 7)
    rules = {"diagonal": diagonal, "costs": make_costs and make_costs(grid.shape)}
    totals, moves = (
        np.array([0.0, 30.5, 400.0]),
        plan.moves_on(maze, plain_moves(diagonal), rules["costs"]),
    )
    each = np.array([oracles.distances(grid, [source], **rules) for source in cells[:3]])
    expected = (each + totals[:, None, None]).min(axis=0)
    sources, goals = np.split(locate_all(maze.plane, np.array(cells)), [3])

    field = np.empty(grid.size)
    run.flood(maze, "field", moves, Query(sources, totals, goals[:0], math.inf, field), 1)
    assert np.allclose(field.reshape(grid.shape), expected)

    route = run.flood(
        maze, "shortest", moves, Query(sources, totals, goals, math.inf, field[:0]), 1
    )
    best = min(expected[goal] for goal in cells[3:])
    assert (route.cost if route else math.inf) == pytest.approx(best)
    if route:
        assert route[-1] in cells[3:]
        walked = oracles.walked_cost(grid, route, route[0], route[-1], **rules)
        assert totals[cells.index(route[0])] + walked == pytest.approx(best)


def test_wall_at_the_side_does_not_change_the_engine_of_a_batch():
    grid = np.zeros((10, 40))
    grid[:, :10] = 1
    starts, goals = mazes.road_cells(grid, 100), mazes.road_cells(grid, 100, seed=1)
    routes = fm.shortest_paths(fm.Maze(grid), starts, goals)
    for form in (grid, fm.Maze(grid)):
        assert [fm.shortest_path(form, *ends) for ends in zip(starts, goals, strict=True)] == routes


def test_a_list_that_needs_several_engines_keeps_its_order():
    sides = np.random.default_rng(0).integers(2, 50, 300) * 2 + 1
    items = [fm.generate("random", (side, side), seed=side) for side in sides.tolist()]
    items[7] = items[200] = "no maze"
    routes = fm.shortest_paths(items, on_error="record")
    assert list(routes.errors) == [7, 200]
    assert routes == [fm.shortest_path(m) if isinstance(m, fm.Maze) else None for m in items]


def test_types_refuse_a_call_that_makes_no_sense(tmp_path):
    mypy = pytest.importorskip("mypy.api")
    calls = [
        "fm.shortest_path(np.ones((2, 2)), (0, 0), np.array([1, 1]), costs=[[1, 2], [3, 4]])",
        "fm.find_paths([fm.Maze([[1]]), [[1]]], [(0, 0), None], (0, 0))",
        "fm.shortest_path('maze.png', 'a', 3.5)",
    ]
    (tmp_path / "user.py").write_text("\n".join(["import numpy as np, fastmaze as fm", *calls]))
    options = f"--config-file={ROOT / 'pyproject.toml'}", f"--cache-dir={tmp_path}"
    report, _, _ = mypy.run([*options, str(ROOT / "fastmaze"), str(tmp_path / "user.py")])
    assert [line.split(":")[1] for line in report.splitlines() if "error:" in line] == ["4"] * 3


@pytest.mark.parametrize(
    ("least", "most", "name"),
    [(3, 32, "wavefront_32"), (33, 64, "wavefront_64"), (65, 127, "wavefront_64")],
)
@settings(max_examples=40)
@given(data=st.data(), seed=st.integers(0, 2**32), loops=st.sampled_from([0, 0.05, 0.2]))
def test_wavefronts_go_from_room_to_room(least, most, name, ran, data, seed, loops):
    """Ends lie in rooms and in passages, some rooms are wall, and the first room lies anywhere."""
    rng, long = np.random.default_rng(seed), data.draw(st.integers(least, most))
    shape = rng.permutation([long, data.draw(st.integers(min(long, 40), long))])
    top, left = rng.integers(1, 5, 2)
    whole = np.asarray(fm.generate("braid", (133, 133), seed=seed, loops=loops))
    grid = whole[top:, left:][: shape[0], : shape[1]] & (rng.random(shape) > loops / 4)
    start, *goals = mazes.road_cells(grid, 9, seed)
    road = np.argwhere(grid)
    goals += map(tuple, road[np.abs(road - start).sum(axis=1) < 3].tolist())
    take(ran)
    routes = [fm.shortest_path(fm.Maze(grid), start, goal) for goal in goals]
    assert name in take(ran)
    assert fm.shortest_paths(np.stack([grid] * len(goals)), start, goals) == routes
    expected = oracles.distances(grid, [start])
    for goal, route in zip(goals, routes, strict=True):
        walked = oracles.walked_cost(grid, route, start, goal) if route else math.inf
        assert walked == expected[goal] == (route.cost if route else math.inf)


@pytest.mark.parametrize("diagonal", [False, True])
def test_a_wavefront_leaves_a_larger_maze_with_a_clearing(diagonal, ran):
    grid = with_clearings(101)
    route = fm.shortest_path(grid, (1, 1), (99, 99), diagonal=diagonal)
    assert take(ran)[:2] == ["wavefront_64", "passages" if diagonal else "breadth_first"]
    assert route.cost == pytest.approx(oracles.distances(grid, [(1, 1)], diagonal=diagonal)[99, 99])


@pytest.mark.parametrize("diagonal", [False, True])
@settings(max_examples=20)
@given(grid=mazes.structured(128, 400), seed=st.integers(0, 99))
def test_what_the_jump_search_remembers_changes_no_route(grid, diagonal, seed):
    starts, goals = np.reshape(mazes.road_cells(grid, 200, seed), (2, -1, 2))
    maze = fm.Maze(grid)
    fresh = [
        fm.shortest_path(grid, *pair, diagonal=diagonal) for pair in zip(starts, goals, strict=True)
    ]
    for workers in (2, 1):
        assert fm.shortest_paths(maze, starts, goals, diagonal=diagonal, workers=workers) == fresh
