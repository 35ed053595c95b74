"""Grids to test on: random ones around the edges of words, and shapes that stress queues."""

import numpy as np
from hypothesis import strategies as st
from scipy import ndimage

import fastmaze as fm

CLASSIC_ROUTE = [
    (1, 0), (1, 1), (2, 1), (2, 2), (3, 2), (4, 2), (4, 3), (4, 4), (4, 5),
    (5, 5), (5, 6), (5, 7), (6, 7), (7, 7), (7, 8), (8, 8), (9, 8),
]  # fmt: skip

sides = st.sampled_from([1, 2, 3, 7, 8, 9, 20, 31, 32, 33, 62, 63, 64, 65, 66, 127, 128, 129, 193])


@st.composite
def grids(draw):
    """A bool grid with at least one road cell: scattered walls, or a crop of a generated maze."""
    height, width = draw(sides), draw(sides)
    seed = draw(st.integers(0, 2**32))
    rng = np.random.default_rng(seed)
    kind = draw(st.sampled_from([0.5, 0.62, 0.7, 0.8, 0.95, 1.0, "kruskal", "braid", "rooms"]))
    if isinstance(kind, str):
        options = {"size": int(rng.integers(3, 12))} if kind == "rooms" else {}
        maze = fm.generate(kind, (height + 2 | 1, width + 2 | 1), seed=seed, **options)
        top, left = rng.integers(2, size=2)
        grid = np.asarray(maze)[top : top + height, left : left + width].copy()
    else:
        grid = rng.random((height, width)) < kind
    grid[rng.integers(height), rng.integers(width)] = True
    return grid


@st.composite
def structured(draw, least, most):
    """A bool grid of a kind that people have, with corridors of some width."""
    height, width = draw(st.integers(least, most)), draw(st.integers(least, most))
    seed, zoom = draw(st.integers(0, 2**32)), draw(st.sampled_from([1, 1, 2, 3, 9]))
    kind = draw(st.sampled_from(["backtracker", "kruskal", "braid", "rooms", "random", "caves"]))
    if kind == "caves":
        noise = ndimage.gaussian_filter(np.random.default_rng(seed).random((height, width)), zoom)
        return noise > np.quantile(noise, 0.4)
    maze = fm.generate(kind, (height // zoom + 3 | 1, width // zoom + 3 | 1), seed=seed)
    return np.asarray(maze).repeat(zoom, 0).repeat(zoom, 1)[:height, :width].copy()


def friction(shape, seed=0):
    """Smooth costs of a wide range."""
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal(shape), 3)
    return np.exp((noise - noise.mean()) / (noise.std() or 1))


@st.composite
def rules(draw):
    """A function from a grid to its `diagonal` and `costs`."""
    diagonal, seed = draw(st.booleans()), draw(st.integers(0, 99))
    make_costs = draw(
        st.sampled_from(
            [
                lambda shape: None,
                lambda shape: np.random.default_rng(seed).integers(1, 4, shape, np.uint8),
                lambda shape: friction(shape, seed).astype(np.float32),
            ]
        )
    )
    return lambda grid: {"diagonal": diagonal, "costs": make_costs(grid.shape)}


def pores(shape, scale, share, seed):
    """Smooth noise, of which a share is road."""
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape, np.float32), scale)
    return noise <= np.quantile(noise, share)


def road_cells(grid, count, seed=0):
    road = np.argwhere(grid)
    picks = np.random.default_rng(seed).integers(len(road), size=count)
    return [tuple(cell) for cell in road[picks].tolist()]


@st.composite
def queries(draw):
    """A grid, a start and a goal."""
    grid = draw(grids())
    return grid, *road_cells(grid, 2, draw(st.integers(0, 2**32)))


def spiral(side):
    """One corridor that winds inwards from (0, 0)."""
    grid = np.zeros((side, side), bool)
    for low in range(0, (side + 1) // 2, 2):
        high = side - 1 - low
        grid[low, max(0, low - 2) : high + 1] = grid[low : high + 1, high] = True
        grid[high, low : high + 1] = grid[low + 2 : high + 1, low] = True
    return grid


def comb(side):
    grid = np.zeros((side, side), bool)
    grid[0] = grid[:, ::2] = True
    return grid


def h_tree(side):
    """Leaves that are all equally far from the centre: the widest front that a search can meet."""
    grid = np.zeros((side, side), bool)
    centres, arm = [(side // 2, side // 2)], (side + 1) // 4
    while arm >= 1:
        for row, col in centres:
            grid[row, col - arm : col + arm + 1] = True
            grid[row - arm : row + arm + 1, [col - arm, col + arm]] = True
        centres = [(r + a, c + b) for r, c in centres for a in (-arm, arm) for b in (-arm, arm)]
        arm //= 2
    return grid


def checkerboard(side):
    return np.indices((side, side)).sum(axis=0) % 2 == 0


def serpentine(side):
    """One corridor that runs down and up every other column."""
    grid = np.zeros((side, side), bool)
    grid[:, ::2] = grid[-1, 1::4] = grid[0, 3::4] = True
    return grid


EXTREMES = (spiral, comb, h_tree, checkerboard, serpentine)
