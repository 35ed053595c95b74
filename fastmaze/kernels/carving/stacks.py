"""Carve many mazes in one call, and choose their ends."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.kernels.carving.draws import Options, pick
from fastmaze.kernels.steps import reach
from fastmaze.kernels.support.compiler import inline, kernel_round, subroutine
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_between
from fastmaze.kernels.support.intrinsics import store_bits, u
from fastmaze.kernels.support.layout import MARGIN, Grid, Words, road_position
from fastmaze.kernels.support.protocol import JOINED, Work

_ENDS_STREAM = 0x5DEECE66D  # sets the draws for ends apart from those that carved
_FAIR_TRIES = 32  # pairs drawn from the whole grid; after those the goal is sought ever nearer


@inline
def _unpack(grid: Grid, out: NDArray[np.uint8], at: int) -> None:
    road, pitch, height, width = grid
    for row in range(height):
        for col in range(0, width, 64):
            word = road[u((row + MARGIN) * pitch + (col >> 6))]
            store_bits(out, at + row * width + col, word, min(64, width - col))


@inline
def _draw_road(
    grid: Grid, seed: int, turn: int, cell: Words, reach: int, out: Words
) -> tuple[int, int]:
    """Put in `out` a road cell within `reach` of `cell`. Return its position and the next turn."""
    road, _, height, width = grid
    top, left = max(0, cell[0] - reach), max(0, cell[1] - reach)
    rows, cols = min(height, cell[0] + reach + 1) - top, min(width, cell[1] + reach + 1) - left
    position = -1
    while position < 0:
        out[0], out[1] = top + pick(seed, turn, rows), left + pick(seed, turn + 1, cols)
        position, turn = road_position(road, height, width, out[0], out[1]), turn + 2
    return position, turn


@subroutine
def _choose_ends(grid: Grid, seed: int, work: Work, start: Words, goal: Words) -> None:
    """Draw pairs until two different cells are joined. An empty stack means that all are."""
    whole, turn, tries = max(grid.height, grid.width), 0, 0
    while True:
        source, turn = _draw_road(grid, seed, turn, start, whole, start)
        within = max(1, whole >> min(max(0, tries - _FAIR_TRIES), 63))
        target, turn = _draw_road(grid, seed, turn, start, within, goal)
        if source != target:
            if not work.stack.size:
                return
            status, _ = reach.search(grid, source, target, work, None)
            if status == JOINED:
                return
            tries += 1


def over_seeds(carve: Any) -> Callable[..., None]:
    @kernel_round(carve)
    def each(
        grid: Grid, seeds: Words, options: Options, scratch: Words, work: Work, out: Any, ends: Any
    ) -> None:
        """Write the grids to flat `out`. Unless they are empty, change `ends` to random ones."""
        cells, (starts, goals) = grid.height * grid.width, ends
        for i in range(seeds.size):
            for word in range(grid.road.size):
                grid.road[u(word)] = 0
            carve(grid, seeds[u(i)], options, scratch)
            _unpack(grid, out, i * cells)
            if starts.size:
                _choose_ends(grid, seeds[u(i)] ^ _ENDS_STREAM, work, starts[u(i)], goals[u(i)])
            poll_between(POLL_STEPS >> 1, i * cells, (i + 1) * cells)

    return each
