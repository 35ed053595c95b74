"""Slow, obvious answers from scipy."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

STRAIGHT = [(0, -1), (0, 1), (-1, 0), (1, 0)]
DIAGONAL = [(-1, -1), (-1, 1), (1, -1), (1, 1)]


def _graph(grid, diagonal, price, cut_corners=False):
    road = np.pad(np.asarray(grid) != 0, 1)
    height, width = np.shape(grid)
    rows, cols = np.nonzero(road)
    tails, heads, weights = [], [], []
    for down, right in STRAIGHT + DIAGONAL * diagonal:
        sides = road[rows + down, cols] & road[rows, cols + right] | cut_corners
        legal = road[rows + down, cols + right] & sides
        row, col = rows[legal] - 1, cols[legal] - 1
        tails.append(row * width + col)
        heads.append((row + down) * width + col + right)
        weights.append(price(row, col, down, right))
    edges = np.concatenate(tails).astype(np.int32), np.concatenate(heads).astype(np.int32)
    return sparse.csr_array((np.concatenate(weights), edges), shape=(height * width,) * 2)


def _spread(graph, shape, sources):
    indices = [row * shape[1] + col for row, col in sources]
    return csgraph.dijkstra(graph, indices=indices, min_only=True).reshape(shape)


def distances(grid, sources, *, diagonal=False, costs=None, backwards=False):
    """Return the cost to each cell from the nearest source, or back to it; inf for no way."""
    costs = np.ones(np.shape(grid)) if costs is None else np.asarray(costs)

    def price(row, col, down, right):
        return np.hypot(down, right) * costs[row + down, col + right].astype(float)

    graph = _graph(grid, diagonal, price)
    return _spread(graph.T if backwards else graph, np.shape(grid), sources)


def terrain_distances(costs, sources, *, spacing=1, diagonal=True, cut_corners=False):
    """The same over a raster of floats, in which walls are NaN. scipy drops moves that cost 0."""
    sizes = np.broadcast_to(spacing, (len(costs), 2))

    def price(row, col, down, right):
        here = costs[row, col] * np.hypot(*(sizes[row] * (down, right)).T)
        there = costs[row + down, col + right] * np.hypot(*(sizes[row + down] * (down, right)).T)
        return (here + there) / 2 + 1e-300

    field = _spread(_graph(~np.isnan(costs), diagonal, price, cut_corners), costs.shape, sources)
    return np.where(field < 1e-290, 0, field)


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
