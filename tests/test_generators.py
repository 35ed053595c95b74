import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import fastmaze as fm
from fastmaze.generators import KINDS

odd_sides = st.sampled_from([3, 5, 7, 31, 63, 65, 129])
seeds = st.integers(0, 2**70)


def count_edges(grid):
    return (grid[1:] & grid[:-1]).sum() + (grid[:, 1:] & grid[:, :-1]).sum()


@pytest.mark.parametrize("kind", ["backtracker", "kruskal", "eller"])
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
        (("prim", (5, 5)), {}, "choose from"),
        (("eller", (6, 5)), {}, "odd sides"),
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
