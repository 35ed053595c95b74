"""Flows, clearance, the nearest goal and generated stacks."""

from functools import cache, partial

import numba
import numpy as np
import pytest
from scipy import ndimage

import fastmaze as fm
from benchmarks.ground import ground
from tests.mazes import road_cells

pytestmark = pytest.mark.wide
TABLE = "Questions round a route"
COUNT, LOOPED = 200_000, 5_000


def tcod_field(grid, goals, diagonal=False):
    """Its diagonals slip between walls, and are whole numbers."""
    path = pytest.importorskip("tcod.path")
    field = path.maxarray(grid.shape, np.int32)
    field[goals[..., 0], goals[..., 1]] = 0
    return path.dijkstra2d(field, grid, *((70, 99) if diagonal else (1, 0)), out=field)


@pytest.mark.parametrize("solver", ["fastmaze", "tcod"])
@pytest.mark.parametrize("diagonal", [False, True])
def test_flow(timed, diagonal, solver):
    grid, _ = ground("caves")
    goals = np.array(road_cells(grid, 200))
    search = fm.flow if solver == "fastmaze" else tcod_field
    case = "flow, 200 goals on 2000² caves" + ", diagonals" * diagonal
    found = timed(TABLE, case, solver, partial(search, grid, goals, diagonal=diagonal))
    if solver == "tcod" and not diagonal:
        assert np.array_equal(found, fm.flow(grid, goals).cost)


@pytest.mark.parametrize("solver", ["fastmaze", "tcod"])
def test_a_frame_of_a_game(timed, solver):
    grid, _ = ground("open country")
    maze, cells = fm.Maze(grid), np.array(road_cells(grid, 516))
    doors, goals, agents = np.split(cells, [10, 16])

    def frame():
        return fm.flow(maze.with_cells(doors, False), goals).paths(agents)

    run = frame if solver == "fastmaze" else partial(tcod_field, grid, goals)
    timed(TABLE, "ten doors, a flow and 500 paths on 1024², against one field", solver, run)
    field = tcod_field(np.asarray(maze.with_cells(doors, False)), goals)
    assert np.array_equal(np.minimum(frame().costs, 2**31 - 1), field[*agents.T])


@cache
def data_set():
    return fm.generate_stack("backtracker", (21, 21), COUNT, seed=1, random_ends=True)


@pytest.mark.parametrize("solver", ["fastmaze", "tcod"])
def test_flows(timed, solver):
    grids, _, goals = data_set()
    runs = {
        "fastmaze": lambda: fm.flows(grids, goals, workers=1).cost[:LOOPED].copy(),
        "tcod": lambda: list(map(tcod_field, grids[:LOOPED], goals[:LOOPED], strict=True)),
    }
    per = COUNT if solver == "fastmaze" else LOOPED
    fields = timed(TABLE, "flows at 21², for one maze", solver, runs[solver], per=per)
    assert np.array_equal(fields[-1], tcod_field(grids[LOOPED - 1], goals[LOOPED - 1]))


@numba.njit
def plain_backtracker(side):
    grid, stack = np.zeros((side, side), np.uint8), np.empty((side * side // 4, 2), np.int64)
    grid[1, 1], stack[0], depth, ways = 1, 1, 1, np.empty((4, 2), np.int64)
    while depth:
        row, col, count = stack[depth - 1, 0], stack[depth - 1, 1], 0
        for down, right in ((0, -2), (0, 2), (-2, 0), (2, 0)):
            if (
                0 < row + down < side
                and 0 < col + right < side
                and not grid[row + down, col + right]
            ):
                ways[count, 0], ways[count, 1], count = down, right, count + 1
        if count:
            way = np.random.randint(count)
            down, right = ways[way, 0], ways[way, 1]
            grid[row + down // 2, col + right // 2] = grid[row + down, col + right] = 1
            stack[depth, 0], stack[depth, 1] = row + down, col + right
        depth += 1 if count else -1
    return grid


@pytest.mark.parametrize("solver", ["fastmaze", "rival"])
@pytest.mark.parametrize("rival", ["generate", "plain numba"])
def test_generate_stack(timed, rival, solver):
    makers = {
        "generate": lambda seed: np.asarray(fm.generate("backtracker", (21, 21), seed=seed)),
        "plain numba": lambda seed: plain_backtracker(21),
    }
    case = f"generate_stack at 21², against a loop over {rival}"
    if solver == "fastmaze":
        run = partial(fm.generate_stack, "backtracker", (21, 21), COUNT, seed=0, workers=1)
        grids = timed(TABLE, case, solver, lambda: run()[0][:LOOPED].copy(), per=COUNT)
    else:
        grids = timed(
            TABLE, case, rival, lambda: list(map(makers[rival], range(LOOPED))), per=LOOPED
        )
    assert np.sum(grids) == 199 * LOOPED


@pytest.mark.parametrize("solver", ["fastmaze", "scipy"])
@pytest.mark.parametrize("radius", [5, 50])
def test_clearance(timed, radius, solver):
    grid, _ = ground("caves")
    padded = np.pad(grid, 1)
    runs = {
        "fastmaze": lambda: fm.Maze(grid).with_clearance(radius),
        "scipy": lambda: ndimage.distance_transform_edt(padded)[1:-1, 1:-1] > radius,
    }
    found = timed(TABLE, f"with_clearance({radius}) at 2000²", solver, runs[solver])
    assert fm.Maze(found) == runs["fastmaze"]()


@pytest.mark.parametrize("call", ["nearest", "nearest, diagonals", "approach"])
@pytest.mark.parametrize("kind", ["braid", "caves"])
def test_a_goal_near_at_hand(timed, kind, call):
    maze = fm.generate(kind, (8001, 8001), seed=1)
    start = fm.shortest_path(maze)[4000]
    goal = np.argwhere(fm.distances(maze, start, limit=100) == 100)[0]
    if call == "approach":
        run = partial(fm.approach, maze.with_cells(goal, False), start, goal)
    else:
        run = partial(fm.nearest, maze, start, [maze.goal, goal], diagonal="diagonals" in call)
    assert timed("A goal 100 steps away on 8001²", f"{call}, {kind}", "fastmaze", run).cost < 102
