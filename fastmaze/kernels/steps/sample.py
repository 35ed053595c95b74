"""Judge the ground round two ends from a few words of it, to tell which search will be fastest."""

from typing import NamedTuple

from fastmaze.kernels.steps.frontier import beside
from fastmaze.kernels.support.compiler import inline, kernel, subroutine
from fastmaze.kernels.support.intrinsics import count_ones, shift_down, u
from fastmaze.kernels.support.layout import MARGIN, Grid, offsets, plane_row

EVEN_COLUMNS = 0x5555555555555555
NO_LATTICE = -1

# Kinds of ground, a bit each.
MAZE = 1  # corridors one cell wide, with dead ends
THICKET = 2  # so many scattered walls that the road is barely joined
CLUTTER = 4  # anything else that has many corners
WIDE = 8  # long runs of road
VAST = 16  # the same, on a plane that takes a while to turn on its side
ANY = 31
UNJUDGED = -1  # any too, for a search that looks for itself and may give up

_VAST_WORDS = 1 << 13
_WORDS, _SPARSENESS = 96, 8  # at most so many are sampled, and at most one in so many
_LEAST_MARGIN = 16  # cells round the ends; more, the further apart they are
_ACROSS, _DOWN = 0xC13FA9A9, 0x91E10DA5  # steps, out of 2³², that spread points evenly on a square

# Each is the number of road cells for one of something.
_CELLS_A_BLOCK = 16  # with more, corridors are one cell wide
_OPEN_CELLS_A_BLOCK = 4  # with more, scattered walls leave the road barely joined
_CELLS_A_TIP = 40  # with fewer, they have the dead ends of a maze
_CELLS_AN_EDGE, _CELLS_A_CORNER = 2, 5  # with more of both, jumping beats stepping
_CELLS_A_DIAGONAL = 32  # with more, the slow `hops` round corners are rare enough


class Sample(NamedTuple):
    cells: int
    blocks: int  # of 2 × 2 road
    edges: int  # between road and wall
    corners: int  # of walls, that stick out
    tips: int  # of dead ends
    even_diagonals: int  # pairs of cells that touch at a corner, where row + col is even
    odd_diagonals: int


@subroutine
def sample(grid: Grid, start: int, goal: int) -> Sample:
    road, pitch, height = grid.road, grid.pitch, grid.height
    rows, cols = offsets(start, goal, pitch)
    margin = _LEAST_MARGIN + (rows + cols) // 4
    first_row = plane_row(min(start, goal) >> 6, pitch)
    first_col = min(start % (64 * pitch), goal % (64 * pitch))
    top, left = max(MARGIN, first_row - margin), max(0, first_col - margin) >> 6
    rows = min(height + MARGIN, first_row + rows + margin) - top
    words = min(pitch, (first_col + cols + margin >> 6) + 1) - left
    cells = blocks = edges = corners = tips = even = odd = 0
    for i in range(min(_WORDS, rows * words // _SPARSENESS + 1)):
        row = top + ((i * _DOWN & 0xFFFFFFFF) * (rows >> 1) >> 31)
        word = row * pitch + left + ((i * _ACROSS & 0xFFFFFFFF) * words >> 32)
        above, here, below = road[u(word - pitch)], road[u(word)], road[u(word + pitch)]
        right, across = shift_down(here, 1), shift_down(below, 1)
        cells += count_ones(here)
        blocks += count_ones(here & right & below & across)
        edges += count_ones(here ^ below) + count_ones((here ^ right) << 1)
        corners += count_ones(here & right & (below ^ across) | below & across & (here ^ right))
        tips += count_ones(here & (above ^ below) & ~beside(here))
        tips += count_ones(here & (here << 1 ^ right) & ~(above | below))
        evens = EVEN_COLUMNS ^ -(row & 1)
        even += count_ones(here & across & evens | right & below & ~evens)
        odd += count_ones(here & across & ~evens | right & below & evens)
    return Sample(cells, blocks, edges, corners, tips, even, odd)


@inline
def is_narrow(ground: Sample) -> bool:
    return _CELLS_A_BLOCK * ground.blocks < ground.cells


@inline
def room_parity(ground: Sample) -> int:
    """Return the parity of row + col on which the ground has rooms, or NO_LATTICE."""
    if _CELLS_A_DIAGONAL * min(ground.even_diagonals, ground.odd_diagonals) >= ground.cells:
        return NO_LATTICE
    return int(ground.odd_diagonals < ground.even_diagonals)


@inline
def has_long_runs(ground: Sample) -> bool:
    return max(_CELLS_AN_EDGE * ground.edges, _CELLS_A_CORNER * ground.corners) < ground.cells


@kernel
def judge(grid: Grid, start: int, goal: int) -> int:
    """Return the one of MAZE, THICKET, CLUTTER, WIDE and VAST that describes the ground."""
    ground = sample(grid, start, goal)
    if has_long_runs(ground):
        return VAST if grid.road.size > _VAST_WORDS else WIDE
    if _CELLS_A_TIP * ground.tips <= ground.cells:
        return CLUTTER
    if is_narrow(ground):
        return MAZE
    return THICKET if _OPEN_CELLS_A_BLOCK * ground.blocks < ground.cells else CLUTTER
