import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats

import fastmaze as fm
from fastmaze.generators import KINDS

odd_sides = st.sampled_from([3, 5, 7, 31, 63, 65, 129])
seeds = st.integers(0, 2**70)


def count_edges(grid):
    return (grid[1:] & grid[:-1]).sum() + (grid[:, 1:] & grid[:, :-1]).sum()


@pytest.mark.parametrize("kind", ["backtracker", "kruskal", "eller", "wilson", "prim"])
@given(odd_sides, odd_sides, seeds)
def test_perfect_kinds_are_spanning_trees_inside_a_wall(kind, height, width, seed):
    grid = np.asarray(fm.generate(kind, (height, width), seed=seed))
    assert grid[1::2, 1::2].all()
    assert grid[1:-1, 1:-1].sum() == grid.sum() == count_edges(grid) + 1
    assert ndimage.label(grid)[1] == 1


@given(st.integers(3, 70), st.integers(3, 70), st.integers(2, 40), seeds)
def test_rooms_with_every_door_are_all_joined(height, width, size, seed):
    maze = fm.generate("rooms", (height, width), seed=seed, size=size, doors=1)
    assert (maze.shape, maze.start, maze.goal) == ((height, width), (1, 1), (height - 2, width - 2))
    assert ndimage.label(maze)[1] == 1


def test_the_kinds_have_their_stated_shares():
    def grid(kind):
        return np.asarray(fm.generate(kind, (641, 641), seed=1))

    assert grid("open").all()
    assert grid("random").mean() == pytest.approx(0.7, abs=0.005)
    assert grid("random")[:20, :20].all() & grid("random")[-20:, -20:].all()
    opened = grid("braid").sum() - grid("backtracker").sum()
    assert opened / 319**2 == pytest.approx(0.05, abs=0.005)
    assert grid("rooms")[32:-1:32].sum() / (19 * 20) == pytest.approx(0.8, abs=0.06)


# Users rely on their seeds, so these must never change.
CHECKSUMS = {
    "backtracker": 607908603,
    "kruskal": 297154623,
    "eller": 2376971960,
    "braid": 1502636444,
    "random": 1824103321,
    "rooms": 899532857,
    "wilson": 1610064824,
    "prim": 90620939,
    "caves": 2656727591,
    "open": 3000560391,
}


@pytest.mark.parametrize("kind", KINDS)
def test_one_seed_gives_one_maze_everywhere(kind):
    maze = fm.generate(kind, (71, 101), seed=7)
    assert zlib.crc32(np.packbits(maze)) == CHECKSUMS[kind]
    assert (maze == fm.generate(kind, (71, 101), seed=8)) == (kind == "open")


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("hunt", (5, 5)), {}, "choose from"),
        (("eller", (6, 5)), {}, "odd sides"),
        (("wilson", (5, 99_999)), {}, "use eller"),
        (("open", (2, 5)), {}, "at least"),
        (("open", 5), {}, "two integers"),
        (("open", (5, 5)), {"seed": -1}, "seed"),
        (("random", (5, 5)), {"density": 30}, "from 0 to 1"),
        (("rooms", (5, 5)), {"size": 1}, "size"),
        (("braid", (5, 5)), {"size": 4}, "takes loops"),
    ],
)
def test_bad_arguments(arguments, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        fm.generate(*arguments, **options)


def test_wilson_makes_every_maze_equally_often():
    grids, _, _ = fm.generate_stack("wilson", (7, 7), 40_000, seed=0)
    counts = np.unique(np.packbits(grids.reshape(-1, 49), axis=1), axis=0, return_counts=True)[1]
    assert len(counts) == 192  # the spanning trees of three rooms by three
    assert stats.chisquare(counts).pvalue > 0.01


@given(st.integers(3, 140), st.integers(3, 140), st.sampled_from([0, 0.45, 0.55, 1]), seeds)
def test_caves_have_a_route_inside_a_wall(height, width, density, seed):
    maze = fm.generate("caves", (height, width), seed=seed, density=density)
    labels, _ = ndimage.label(maze)
    assert labels[maze.start] == labels[maze.goal] > 0
    assert np.count_nonzero(labels[1:-1, 1:-1]) == np.count_nonzero(labels)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(3, 5), (21, 21), (9, 131)])
@pytest.mark.parametrize("seed", [0, 2**32 - 20, 2**128 - 20, 3**200])
def test_a_stack_holds_the_mazes_of_consecutive_seeds(kind, shape, seed):
    grids, starts, goals = fm.generate_stack(kind, shape, 40, seed=seed)
    assert grids.dtype == np.uint8
    for i in range(40):
        assert fm.Maze(grids[i], starts[i], goals[i]) == fm.generate(kind, shape, seed=seed + i)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, {}) for kind in KINDS),
        ("random", {"density": 0.9}),
        ("rooms", {"size": 3, "doors": 0}),
    ],
)
def test_random_ends_are_different_and_joined(kind, options):
    given = {"random_ends": True, **options}
    grids, starts, goals = fm.generate_stack(kind, (25, 31), 900, seed=5, workers=3, **given)
    for grid, start, goal in zip(grids, starts, goals, strict=True):
        labels, _ = ndimage.label(grid)
        assert labels[*start] == labels[*goal] > 0
    assert (starts != goals).any(axis=1).all()
    assert len(np.unique(starts, axis=0)) > 80
    later = fm.generate_stack(kind, (25, 31), 800, seed=105, workers=1, **given)
    assert all(map(np.array_equal, later, (grids[100:], starts[100:], goals[100:]), strict=True))


def test_stacks_that_are_empty_or_cannot_be():
    assert [a.shape for a in fm.generate_stack("prim", (5, 7), 0)] == [(0, 5, 7), (0, 2), (0, 2)]
    with pytest.raises(ValueError, match="count must be"):
        fm.generate_stack("prim", (5, 7), -1)
    for kind, shape, options in (("prim", (3, 3), {}), ("rooms", (9, 9), {"size": 2})):
        with pytest.raises(ValueError, match="no two cells"):
            fm.generate_stack(kind, shape, 1, random_ends=True, **options)


@pytest.mark.parametrize("shape", [(3, 4), (4, 3), (6, 9), (41, 200)])
def test_random_ends_find_the_only_rooms_of_two_cells(shape):
    grids, *ends = fm.generate_stack("rooms", shape, 50, seed=0, random_ends=True, size=2, doors=0)
    assert set(fm.shortest_paths(grids, *ends).costs) == {1}
