"""Slow, obvious answers from scipy."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

STRAIGHT = [(0, -1), (0, 1), (-1, 0), (1, 0)]
DIAGONAL = [(-1, -1), (-1, 1), (1, -1), (1, 1)]


def distances(grid, sources, *, diagonal=False, costs=None):
    """Return the cost to each cell from the nearest source, inf where there is no way."""
    road = np.pad(np.asarray(grid) != 0, 1)
    height, width = np.shape(grid)
    rows, cols = np.nonzero(road)
    tails, heads, weights = [], [], []
    for down, right in STRAIGHT + DIAGONAL * diagonal:
        legal = road[rows + down, cols + right] & road[rows + down, cols] & road[rows, cols + right]
        row, col = rows[legal] - 1, cols[legal] - 1
        tails.append(row * width + col)
        heads.append((row + down) * width + col + right)
        entered = np.ones(len(row)) if costs is None else np.asarray(costs)[row + down, col + right]
        weights.append(np.hypot(down, right) * entered.astype(float))
    edges = np.concatenate(tails).astype(np.int32), np.concatenate(heads).astype(np.int32)
    graph = sparse.csr_array((np.concatenate(weights), edges), shape=(height * width,) * 2)
    indices = [row * width + col for row, col in sources]
    return csgraph.dijkstra(graph, indices=indices, min_only=True).reshape(height, width)


def walked_cost(grid, route, start, goal, *, diagonal=False, costs=None):
    """Assert that `route` is a legal walk from `start` to `goal`, and return what it costs."""
    road, cells = np.asarray(grid) != 0, np.asarray(route)
    assert (tuple(cells[0]), tuple(cells[-1])) == (tuple(start), tuple(goal))
    assert cells.min() >= 0
    assert road[tuple(cells.T)].all()
    moves = np.abs(np.diff(cells, axis=0))
    assert ((moves.max(axis=1) if diagonal else moves.sum(axis=1)) == 1).all()
    assert (road[cells[:-1, 0], cells[1:, 1]] & road[cells[1:, 0], cells[:-1, 1]]).all()
    entered = 1 if costs is None else np.asarray(costs)[tuple(cells[1:].T)].astype(float)
    return float((np.hypot(*moves.T) * entered).sum())
