import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastmaze as fm
from tests import mazes, oracles

seeds = st.integers(0, 2**32)


def as_floats(cost):
    return np.where(cost == 2**31 - 1, np.inf, cost)


@given(
    mazes.grids() | mazes.structured(12, 150),
    mazes.rules(),
    st.sampled_from([1, 2, 40]),
    st.sampled_from([None, None, 0, 9.5]),
    seeds,
)
def test_flow(grid, rules_for, count, limit, seed):
    rules, goals = (
        rules_for(grid),
        np.random.default_rng(seed).integers(grid.shape, size=(count, 2)),
    )
    found, open_goals = fm.flow(grid, goals, limit=limit, **rules), goals[grid[*goals.T]]
    expected = np.full(grid.shape, np.inf)
    if len(open_goals):
        expected = oracles.distances(grid, open_goals, backwards=True, **rules)
    expected[expected > (np.inf if limit is None else limit)] = np.inf
    np.testing.assert_allclose(as_floats(found.cost), expected, rtol=1e-12)
    assert found.cost.dtype == fm.distances(grid, np.argwhere(grid)[0], **rules).dtype
    assert (found.move.dtype, found.goal.dtype) == (np.uint8, np.int32)
    assert np.array_equal(found.goal < 0, expected == np.inf)
    assert np.array_equal(found.move == 0, (expected == np.inf) | (expected == 0))

    cells = np.argwhere(found.move)
    onwards = cells + fm.MOVES[found.move[*cells.T]]
    assert (grid[cells[:, 0], onwards[:, 1]] & grid[onwards[:, 0], cells[:, 1]]).all()
    assert found.move.max() <= (8 if rules["diagonal"] else 4)
    entered = 1 if rules["costs"] is None else rules["costs"][*onwards.T]
    prices = np.hypot(*(onwards - cells).T) * entered
    np.testing.assert_allclose(expected[*onwards.T] + prices, expected[*cells.T], rtol=1e-12)
    assert np.array_equal(found.goal[*onwards.T], found.goal[*cells.T])
    for goal in open_goals.tolist():
        assert found.goal[*goal] == goals.tolist().index(goal)

    starts = mazes.road_cells(grid, 5, seed)
    routes = found.paths(starts)
    assert routes == [found.path(start) for start in starts]
    assert np.array_equal(routes.costs, [as_floats(found.cost)[start] for start in starts])
    for start, route in zip(starts, routes, strict=True):
        if route:
            walked = oracles.walked_cost(grid, route, start, goals[found.goal[start]], **rules)
            assert walked == pytest.approx(route.cost)


@pytest.mark.parametrize("rules", [{}, {"diagonal": True}])
def test_threads_change_nothing_and_long_routes_fit(rules):
    maze = fm.generate("caves", (1500, 1500), seed=3)
    goals = mazes.road_cells(maze, 3)
    one, many = (fm.flow(maze, goals, workers=count, **rules) for count in (1, 3))
    for name in ("cost", "move", "goal"):
        assert np.array_equal(getattr(one, name), getattr(many, name))
    starts = mazes.road_cells(maze, 300, seed=1)
    assert pickle.loads(pickle.dumps(many)).paths(starts) == [one.path(start) for start in starts]


def test_a_mask_numbers_its_goals_in_raster_order():
    mask = np.array([[1, 0, 1, 0, 0, 1]], bool)
    assert fm.flow([[0, 1, 1, 1, 1, 1]], mask).goal.tolist() == [[-1, 1, 1, 1, 2, 2]]


def test_a_cost_that_rounding_swallows_makes_no_circle():
    costs = np.ones((20, 20))
    costs[0, 0] = 1e30
    assert all(fm.flow(costs, (0, 0), costs=costs).paths(np.argwhere(costs)))


@settings(max_examples=60)
@given(
    st.sampled_from([(1, 1), (1, 70), (9, 2), (21, 21), (40, 66)]),
    mazes.rules(),
    st.booleans(),
    seeds,
)
def test_flows(shape, rules_for, shares, seed):
    rng = np.random.default_rng(seed)
    stack = rng.random((60, *shape)) < 0.75
    stack[:, -1] &= seed % 2 == 0
    rules = rules_for(stack[0] if shares else stack)
    goals = rng.integers(shape, size=2 if shares else (60, 2))
    found = fm.flows(list(stack) if shares else stack, goals, workers=2, **rules)
    starts = rng.integers(shape, size=(60, 2))
    routes = found.paths(starts, on_error="record")
    for i, grid in enumerate(stack):
        costs = rules["costs"] if shares or rules["costs"] is None else rules["costs"][i]
        own = fm.flow(grid, goals if shares else goals[i], **rules | {"costs": costs})
        for name in ("cost", "move", "goal"):
            assert np.array_equal(getattr(found, name)[i], getattr(own, name))
        assert routes[i] == (own.path(starts[i]) if grid[*starts[i]] else None)
        assert (i in routes.errors) == math.isnan(routes.costs[i]) == (not grid[*starts[i]])


STACK = np.ones((4, 2, 3))
BAD = np.where(np.arange(24).reshape(4, 2, 3) == 16, -1, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fm.flows(STACK[0], (0, 0)), "for one maze, use flow"),
        (lambda: fm.flows([STACK[0], STACK[0].T], (0, 0)), "ragged"),
        (lambda: fm.flows(STACK, [(0, 0)] * 3), r"\(4, 2\) for each, not \(3, 2\)"),
        (lambda: fm.flows(STACK, (2, 0)), "outside"),
        (lambda: fm.flows(STACK, (0, 0), costs=STACK[:3]), "costs must have shape"),
        (lambda: fm.flows(STACK, (0, 0), costs=BAD), r"item 2: the cost of cell \(1, 1\)"),
        (lambda: fm.flows(BAD, (0, 0)), r"item 2: cell \(1, 1\)"),
        (lambda: fm.flows(STACK, (0, 0)).path((0, 0)), "use paths"),
        (lambda: fm.flows(STACK, (0, 0)).paths([(0, 0)] * 3), "3 starts"),
        (lambda: fm.flow([[1, 0]], (0, 0)).path((0, 1)), "on a wall"),
        (lambda: fm.flow([[1, 0]], (0, 0)).paths([(0, 0), (0, -1)]), "item 1: start .* outside"),
        (lambda: fm.flow([[1, 0]], (0, 0)).move.fill(3), "read-only"),
        (lambda: fm.flow([[1, 0]], (0, 0), limit=-1), "limit"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_no_mazes_and_no_starts():
    assert fm.flows(STACK[:0], (0, 0)).cost.shape == (0, 2, 3)
    assert len(fm.flow(STACK[0], (0, 0)).paths([])) == 0
