"""Build the index of a `Router`, within bounds on work and memory."""

import math
from functools import partial

import numpy as np

from fastmaze.grid.costs import DIAGONAL_MOVES
from fastmaze.grid.ends import locate_all
from fastmaze.grid.plane import Plane, Shape
from fastmaze.kernels.index import contract, corners, forest, graph, hierarchy
from fastmaze.kernels.index.query import Index
from fastmaze.kernels.index.words import FAR, Numbered, Numbers, count_before
from fastmaze.kernels.support.layout import Words, pitch_of, plane_size
from fastmaze.kernels.weighted import jump_points
from fastmaze.maze import Maze
from fastmaze.runtime import memory
from fastmaze.search import run
from fastmaze.search.single import shortest_path

# Positions fit 32 bits, and no route has more diagonals than `octile` can count.
MAX_CELLS = 300_000_000

# Work is counted in steps, not timed, so that one maze always gives one index.
BASE_WORK, WORK_A_CELL = 1 << 31, 128
BASE_EDGES, EDGES_A_CELL, EDGES_A_CORNER = 1 << 23, 2, 32
_WORK_A_LOOP = 1100  # what contraction takes for each loop in the graph, on the easiest clutter
_MANY_LOOPS, _SAMPLE = 30_000, 11
_DRAWS, _PAIRS = 4096, 64  # random cells, and the pairs of road that are tried out of them
_FEW_IN_SIGHT = 6  # corners, with which a query is too quick to be worth comparing
# Steps of the jump search in the time that a corner in sight adds to a query, for the square root
# of all the corners. It was fitted to 17 maps of games, streets and scattered obstacles.
_EFFORT_A_CORNER = 0.75
_TABLE_SIDE = 2040  # not a power of two, whose columns would share a few lines of cache
_PURPOSE = "the Router"


def _numbered(plane: Words) -> tuple[Numbered, int]:
    before = memory.allocate(plane.size, np.int32, _PURPOSE)
    return Numbered(plane, before), count_before(plane, before)


def _strip_dead_ends(road: Words, shape: Shape) -> tuple[forest.Forest, Words]:
    """Return the trees and the core."""
    core, pitch = road.copy(), pitch_of(shape[1])
    stripped = memory.allocate(_numbered(road)[1], np.int64, _PURPOSE)
    count = forest.strip(core, pitch, stripped)
    memory.require(28 * count, _PURPOSE)
    slots, (chains, cells) = np.empty(count, np.int32), np.empty((2, count), np.int64)
    trees = forest.Forest(_numbered(road ^ core)[0], slots, chains, cells)
    sizes, largest = np.zeros((2, count), np.int32)
    forest.arrange(stripped[:count], pitch, sizes, largest, trees)
    return trees, core


def _find_corners(core: Words, shape: Shape, diagonal: bool) -> tuple[corners.Sight, int]:
    pitch, turned_size = pitch_of(shape[1]), plane_size(*shape[::-1])
    memory.require(16 * corners.LAYERS * (core.size + turned_size), _PURPOSE)
    falling, rising = np.zeros((2, core.size), np.int64)
    corners.remove_corners(core, pitch, falling, rising)
    layers = [core, falling, rising]
    views = np.concatenate(layers + [Plane(shape, layer).transposed().words for layer in layers])
    numbered, count = _numbered(core ^ falling & rising)
    return corners.Sight(views, numbered, pitch, pitch_of(shape[0]), turned_size, diagonal), count


def _empty_graph(count: int, cells: int) -> graph.Graph:
    room = min(BASE_EDGES + min(EDGES_A_CELL * cells, EDGES_A_CORNER * count), 16 * count**2)
    memory.require(20 * room + 64 * count, _PURPOSE)
    return graph.Graph(
        np.zeros(count, graph.NODE),
        np.empty(room, graph.EDGE),
        np.empty(room // 2, np.int64),
        np.array([(0, 0, BASE_WORK + WORK_A_CELL * cells)], graph.TALLY),
    )


def _contract(net: graph.Graph, cells: Words, diagonal: bool) -> Numbers | None:
    """Return the nodes from the last removed to the first, or None if the bounds are too tight."""
    space = contract.Workspace(
        np.empty(cells.size, contract.MARK),
        np.empty(2 * contract.SEARCH_ROOM, np.int64),
        np.empty(contract.SEARCH_ROOM, np.int32),
        np.empty(math.comb(min(cells.size, contract.MAX_DEGREE) + 1, 2), np.int64),
        diagonal,
    )
    space.marks["length"], space.marks["cell"] = FAR, cells
    left, prices = np.arange(cells.size, dtype=np.int32), net.nodes["degree"] * contract.EDGE_PRICE
    rounds = [left[:0]]
    while left.size and net.tally["work_left"] >= 0:
        third = left.size // 3
        contract.remove_cheap(
            net, left, np.partition(prices[left], third).item(third), prices, space
        )
        removed = prices[left] == contract.REMOVED
        rounds.append(left[removed])
        left = left[~removed]
    return np.concatenate(rounds)[::-1].copy() if net.tally["work_left"] >= 0 else None


def _finish(net: graph.Graph, cells: Words, order: Numbers) -> hierarchy.Hierarchy:
    ranks, firsts = np.empty(order.size, np.int32), np.zeros(order.size + 1, np.int32)
    ranks[order] = np.arange(order.size)
    np.cumsum(net.nodes["degree"][order], out=firsts[1:])
    top, links = (
        min(order.size, max(_TABLE_SIDE, 4 * math.isqrt(order.size))),
        net.tally["links"].item(),
    )
    memory.require(16 * firsts.item(-1) + 8 * (order.size + links + top * top), _PURPOSE)
    edges, table = np.empty(firsts[-1], graph.EDGE), np.empty(top * top, np.int64)
    built = hierarchy.Hierarchy(
        ranks, cells[order], firsts, edges, net.links[:links].copy(), table, top
    )
    hierarchy.gather_edges(net, order, built)
    hierarchy.fill_table(built)
    return built


def _is_mostly_straight(maze: Maze, cells: Words) -> bool:
    """Say whether most of a sample of 4-neighbour routes between corners make no detour."""
    picks = np.random.default_rng(0).choice(cells, (_SAMPLE, 2))
    detours = 0
    for start, goal in picks.view(np.int32).reshape(-1, 2, 2):
        route = shortest_path(maze, start, goal)
        detours += route is None or route.cost > np.abs(start - goal).sum()
        if 2 * detours > _SAMPLE:
            return False
    return True


def _sees_too_much(maze: Maze, sight: corners.Sight, core: Plane, count: int) -> bool:
    """Say whether random ends have so many corners in sight that the jump search is the faster."""
    cells = np.random.default_rng(0).integers(maze.shape, size=(_DRAWS, 2))
    cells = cells[locate_all(core, cells) >= 0][: 2 * _PAIRS]
    legs = np.empty(corners.most_legs(maze.shape), np.int64)
    seen = corners.count_in_sight(sight, cells.astype(np.int32).view(np.int64).ravel(), legs)
    if seen <= _FEW_IN_SIGHT * len(cells):
        return False
    ends = locate_all(core, cells[: len(cells) & -2]).reshape(-1, 2).tolist()
    effort_between = partial(run.noted_between, maze, DIAGONAL_MOVES, jump_points.EFFORT)
    efforts = [effort for pair in ends if (effort := effort_between(*pair))]
    return sum(efforts) * len(cells) < _EFFORT_A_CORNER * math.sqrt(count) * seen * len(efforts)


def build_index(maze: Maze, diagonal: bool) -> Index | None:
    """Return the index, or None if it would pass the bounds, or be slower than a search."""
    shape = height, width = maze.shape
    if height * 64 * pitch_of(width) > MAX_CELLS:
        raise ValueError(
            f"a {height:,} by {width:,} maze is too large for a Router, which takes {MAX_CELLS:,} "
            "cells, with rows padded to a multiple of 64: use shortest_path or shortest_paths"
        )
    trees, core = _strip_dead_ends(maze.plane.words, shape)
    sight, count = _find_corners(core, shape, diagonal)
    if diagonal and _sees_too_much(maze, sight, Plane(shape, core), count):
        return None
    net, cells = _empty_graph(count, height * width), np.empty(count, np.int64)
    graph.join_corners(sight, np.empty(corners.most_legs(shape), np.int64), cells, net)
    # Among scattered obstacles a plain search heads straight for the goal, and beats an index.
    loops = net.tally["links"].item() - count
    if not diagonal and loops > _MANY_LOOPS and _is_mostly_straight(maze, cells):
        return None
    if _WORK_A_LOOP * loops > net.tally["work_left"].item():
        return None
    order = _contract(net, cells, diagonal)
    return None if order is None else Index(trees, sight, _finish(net, cells, order))
