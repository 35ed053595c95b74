"""The questions round a route, and the mazes that are made from others."""

import math
import pickle
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import fastmaze as fm
from tests import mazes, oracles

any_grid = mazes.grids() | mazes.structured(12, 150)
seeds = st.integers(0, 2**32)
RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])


def any_cells(grid, count, seed):
    return np.random.default_rng(seed).integers(grid.shape, size=(count, 2))


@given(any_grid, mazes.rules(), st.sampled_from([1, 2, 5, 300]), seeds)
def test_nearest(grid, rules_for, count, seed):
    rules, goals, (start,) = (
        rules_for(grid),
        any_cells(grid, count, seed),
        mazes.road_cells(grid, 1, seed),
    )
    best = oracles.distances(grid, [start], **rules)[*goals.T].min()
    mask = np.zeros_like(grid)
    mask[*goals.T] = True
    route = fm.nearest(grid, start, goals, **rules)
    assert (route.cost if route else math.inf) == pytest.approx(best, rel=1e-12)
    if route:
        assert mask[route[-1]]
        assert oracles.walked_cost(grid, route, start, route[-1], **rules) == pytest.approx(best)
        assert fm.nearest(grid, start, mask, **rules).cost == pytest.approx(best, rel=1e-12)


@settings(max_examples=400)
@given(any_grid | mazes.structured(300, 700), mazes.rules(), st.sampled_from([3, 20, 999]), seeds)
def test_approach(grid, rules_for, gap, seed):
    rules, (start,) = rules_for(grid) if grid.size < 40_000 else {}, mazes.road_cells(grid, 1, seed)
    offset = np.random.default_rng(seed).integers(-gap, gap, 2)
    goal = np.abs(start + offset) % grid.shape
    field = oracles.distances(grid, [start], **rules)
    reached = np.argwhere(field < np.inf)
    squares = ((reached - goal) ** 2).sum(axis=1)
    route = fm.approach(grid, start, goal, **rules)
    assert ((route.cells[-1] - goal) ** 2).sum() == squares.min()
    assert oracles.walked_cost(grid, route, start, route[-1], **rules) == pytest.approx(route.cost)
    assert route.cost == pytest.approx(field[route[-1]])


@given(any_grid, mazes.rules(), seeds)
def test_nearest_of_whole_regions(grid, rules_for, seed):
    rules, (start,) = rules_for(grid), mazes.road_cells(grid, 1, seed)
    costs = mazes.friction(grid.shape, seed)
    mask = costs >= np.quantile(costs, 0.7)
    route, best = (
        fm.nearest(grid, start, mask, **rules),
        oracles.distances(grid, [start], **rules)[mask].min(),
    )
    assert (route.cost if route else math.inf) == pytest.approx(best, rel=1e-12)


def test_a_click_on_a_wall_stops_on_the_near_side():
    grid = np.ones((9, 9))
    grid[4, 1:] = 0
    assert fm.approach(grid, (8, 7), (4, 7))[-1] == (5, 7)
    assert fm.approach(grid, (0, 7), (4, 7))[-1] == (3, 7)


def test_near_goals_cost_what_they_touch(polls):
    grid = np.ones((6000, 6000), bool)
    grid[3000:3011, 3040:3051] = False
    grid[3003:3008, 3043:3048] = True
    maze = fm.Maze(grid)
    for diagonal in (False, True):
        assert fm.nearest(maze, (3000, 3000), [(0, 0), (3000, 2990)], diagonal=diagonal).cost == 10
        assert fm.approach(maze, (3005, 3000), (3005, 3045), diagonal=diagonal).cost == 39
    assert not polls


def touches_wall(grid, one, other):
    """Clip the line to each wall's closed square."""
    for wall in np.argwhere(~grid):
        low, high = Fraction(0), Fraction(1)
        for first, last, centre in zip(one.tolist(), other.tolist(), wall.tolist(), strict=True):
            if first == last:
                high = high if first == centre else Fraction(-1)
            else:
                ends = sorted(
                    Fraction(2 * (centre - first) + s, 2 * (last - first)) for s in (-1, 1)
                )
                low, high = max(low, ends[0]), min(high, ends[1])
        if low <= high:
            return True
    return False


@given(st.sampled_from([0.75, 0.9, 0.97]), st.booleans(), st.booleans(), seeds)
def test_straighten(share, diagonal, winds, seed):
    grid = np.random.default_rng(seed).random((14, 19)) < share
    ends = mazes.road_cells(grid, 2, seed)
    route = fm.find_path(grid, *ends) if winds else fm.shortest_path(grid, *ends, diagonal=diagonal)
    if route:
        corners = fm.straighten(grid, route)
        places = [list(route).index(tuple(cell)) for cell in corners.tolist()]
        assert (places[0], places[-1], places) == (0, len(route) - 1, sorted(set(places)))
        assert not any(touches_wall(grid, *pair) for pair in pairwise(corners))
        assert all(touches_wall(grid, *pair) for pair in zip(corners, corners[2:], strict=False))


def test_a_long_leg_is_not_looked_along_from_every_cell(polls):
    grid = np.ones((2, 1_000_000), bool)
    route = fm.shortest_path(grid, (0, 0), (1, 999_999))
    polls.clear()
    assert fm.straighten(grid, route).tolist() == [[0, 0], [1, 999_999]]
    assert len(polls) < 10


@given(mazes.queries(), st.booleans())
def test_moves_and_waypoints(query, diagonal):
    if route := fm.shortest_path(*query, diagonal=diagonal):
        assert route.moves.dtype == np.uint8
        steps = fm.MOVES[route.moves]
        assert np.array_equal(route[0] + steps.cumsum(axis=0), route.cells[1:])
        turns = [i for i in range(1, len(steps)) if (steps[i] != steps[i - 1]).any()]
        assert np.array_equal(route.waypoints, route.cells[sorted({0, *turns, len(steps)})])


def test_the_moves_are_those_of_the_manual():
    assert fm.MOVES.dtype == np.int8
    assert list(map(tuple, fm.MOVES.tolist())) == [(0, 0), *oracles.STRAIGHT, *oracles.DIAGONAL]
    route = fm.find_path(np.ones((300, 300)), (0, 0), (299, 0))
    assert np.array_equal(fm.MOVES[route.moves], np.diff(route.cells, axis=0))


@given(any_grid, st.sampled_from([0, 0.5, 1, 2**0.5, 2, 13**0.5, 4.99, 5, 31, 70, math.inf]), seeds)
def test_with_clearance(grid, radius, seed):
    grid = grid | (np.random.default_rng(seed).random(grid.shape) < min(radius / 5, 0.9995))
    expected = ndimage.distance_transform_edt(np.pad(grid, 1))[1:-1, 1:-1] > radius
    assert fm.Maze(grid).with_clearance(radius) == fm.Maze(expected)


@given(any_grid, st.booleans(), seeds)
def test_with_cells(grid, road, seed):
    maze, cells, expected = fm.Maze(grid), any_cells(grid, 9, seed), grid.copy()
    mask = np.zeros_like(grid)
    expected[*cells.T], mask[*cells.T] = road, True
    for form in (cells, mask, set(map(tuple, cells.tolist()))):
        assert maze.with_cells(form, road) == fm.Maze(expected)
    assert (
        maze.with_cells(cells, grid[*cells.T]) == maze == fm.Maze(grid) == maze.with_cells([], road)
    )


@given(any_grid, st.sampled_from([1, 0.01, 0]), seeds)
def test_nearest_road(grid, share, seed):
    grid = grid & (np.random.default_rng(seed).random(grid.shape) < share)
    one, cell = any_cells(grid, 2, seed)
    grid[*one] = True
    road = np.argwhere(grid)
    assert fm.Maze(grid).nearest_road(cell) == tuple(
        road[((road - cell) ** 2).sum(axis=1).argmin()]
    )


def test_a_new_maze_keeps_its_frame_and_the_ends_that_are_still_road():
    frame = fm.Frame((3, 3), (2, 0, 0, 0, -2, 6))
    maze = fm.Maze(RING, (0, 0), (2, 2), frame=frame)
    changed = maze.with_cells((0, 0), False)
    assert (changed.start, changed.goal) == (None, (2, 2))
    for other in (changed, maze.with_clearance(1), fm.Maze(maze), pickle.loads(pickle.dumps(maze))):
        assert other.frame == frame


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fm.nearest(RING, (0, 0), []), "goals is empty"),
        (lambda: fm.flow(RING, np.zeros((3, 3), bool)), "goals is empty"),
        (lambda: fm.nearest(RING, (0, 0), None), "goals is None"),
        (lambda: fm.nearest(RING, (0, 0), np.ones((3, 2), bool)), r"shape, \(3, 3\), not \(3, 2\)"),
        (lambda: fm.distances(RING, RING), "mask of sources must be bool"),
        (lambda: fm.distances(RING, RING == 0), r"source \(1, 1\) is on a wall"),
        (lambda: fm.flow(RING, [(0, 0), (0, -1)]), r"goal \(0, -1\) is outside"),
        (lambda: fm.nearest(RING, (1, 1), [(0, 0)]), r"start \(1, 1\) is on a wall"),
        (lambda: fm.approach(RING, (0, 0), (3, 0)), r"goal \(3, 0\) is outside"),
        (lambda: fm.approach(RING, (0, 0), (1, 1), costs=RING - 1), "cost of cell"),
        (lambda: fm.straighten(RING, None), "no route"),
        (lambda: fm.straighten(RING, [(0, 0), (1, 1)]), "on a wall"),
        (lambda: fm.straighten(RING, [(0, 0), (0, 1), (1, 2)]), r"from \(0, 1\) to \(1, 2\)"),
        (lambda: fm.Maze(RING).with_clearance(-1), "radius must be 0 or more"),
        (lambda: fm.Maze(RING).with_clearance(math.nan), "radius must be 0 or more"),
        (lambda: fm.Maze(RING).with_cells((0, 3), True), "outside"),
        (lambda: fm.Maze(RING).with_cells((0, 0), "yes"), "road must be"),
        (lambda: fm.Maze(RING).nearest_road((9, 9)), "outside"),
        (lambda: fm.Maze([[0]]).nearest_road((0, 0)), "no road"),
        (lambda: fm.Route(np.array([(0, 0), (0, 2)]), 2).moves, "not all neighbours"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
