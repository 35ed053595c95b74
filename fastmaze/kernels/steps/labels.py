"""Label connected regions by joining runs.

A *run* is an unbroken stretch of road within one word. Runs are numbered in raster order, and a
set's root is its lowest run, so numbering the roots in turn gives labels in raster order too.
Bands of rows use separate runs, so threads can join and paint them at once.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.kernels.support.compiler import inline, kernel
from fastmaze.kernels.support.fused import pack_into, parts_of
from fastmaze.kernels.support.interrupts import POLL_STEPS, poll_every
from fastmaze.kernels.support.intrinsics import (
    choose,
    count_ones,
    shift_down,
    store_where,
    trailing_zeros,
    u,
    without_lowest_bit,
    wrapping_subtract,
)
from fastmaze.kernels.support.layout import (
    MARGIN,
    Grid,
    Words,
    dense_row,
    layer_rows,
    run_rightwards,
    run_starts,
    without_first_run,
)
from fastmaze.kernels.support.sets import find_root

Labels = NDArray[Any]  # int32 or int64

_POLL_WORDS = POLL_STEPS >> 5


@inline
def _run_at(first_run: int, starts: int, cells: int) -> int:
    """Return the number of the run that holds the lowest bit of `cells`."""
    return first_run - 1 + count_ones(starts & (cells ^ wrapping_subtract(cells, 1)))


@inline
def _unite(parents: Labels, first: int, second: int) -> None:
    # Two hops without a branch nearly always arrive, which makes the loop after them predictable.
    one = find_root(parents, parents[u(parents[u(first)])])
    other = find_root(parents, parents[u(parents[u(second)])])
    root = choose(one < other, one, other)
    parents[u(one + other - root)] = parents[u(first)] = parents[u(second)] = root


@inline
def _unite_touching(
    parents: Labels, above: int, run_above: int, here: int, run: int, touches: int
) -> None:
    while touches:
        upper = _run_at(run_above, run_starts(above), touches)
        _unite(parents, upper, _run_at(run, run_starts(here), touches))
        touches = without_lowest_bit(touches)


@kernel
def count_runs(road: Words, first_word: int, end_word: int) -> int:
    runs = 0
    for word in range(first_word, end_word):
        runs += count_ones(run_starts(road[u(word)]))
    return runs


@kernel
def join_band(
    road: Words, pitch: int, first_word: int, end_word: int, run: int, parents: Labels
) -> None:
    """Join the runs of some rows among themselves. `run` is the number of their first."""
    run_above = run
    for word in range(first_word, end_word):
        here = road[u(word)]
        above = road[u(word - pitch)] if word - pitch >= first_word else 0
        starts, starts_above = run_starts(here), run_starts(above)
        touches = run_starts(here & above)
        # A run's first touch just adopts a parent. Only later ones have two sets to unite.
        adoptions = touches & ~(run_rightwards(touches, here) << 1)
        touches ^= adoptions
        for i in range(run, run + count_ones(starts)):
            parents[u(i)] = i
        while adoptions:
            parent = parents[u(_run_at(run_above, starts_above, adoptions))]
            parents[u(_run_at(run, starts, adoptions))] = parent
            adoptions = without_lowest_bit(adoptions)
        _unite_touching(parents, above, run_above, here, run, touches)
        if here & shift_down(road[u(word - 1)], 63):
            _unite(parents, run - 1, run)
        run, run_above = run + count_ones(starts), run_above + count_ones(starts_above)
        poll_every(_POLL_WORDS, word)


@kernel
def join_seam(
    road: Words, stride: int, first_word: int, end_word: int, run: int, parents: Labels
) -> None:
    """Join the runs of some words to those a `stride` before them: a row, or a layer."""
    run_above = run - count_runs(road, first_word - stride, first_word)
    for word in range(first_word, end_word):
        here, above = road[u(word)], road[u(word - stride)]
        poll_every(_POLL_WORDS, word)
        _unite_touching(parents, above, run_above, here, run, run_starts(here & above))
        run += count_ones(run_starts(here))
        run_above += count_ones(run_starts(above))


@kernel
def number_roots(parents: Labels) -> int:
    """Replace each run's parent with its label, and return the count of labels."""
    count = 0
    for run in range(parents.size):
        parent = parents[u(run)]
        count += parent == run
        parents[u(run)] = choose(parent == run, count, parents[u(parent)])
        poll_every(POLL_STEPS, run)
    return count


@inline
def _paint_runs(out: Labels, at: int, cells: int, labels: Labels, run: int, painted: int) -> None:
    """Paint the runs of one word whose label is not the one already `painted`."""
    while cells:
        rest = without_first_run(cells)
        if labels[u(run)] != painted:
            first = at + trailing_zeros(cells)
            for i in range(count_ones(cells ^ rest)):
                out[u(first + i)] = labels[u(run)]
        cells, run = rest, run + 1


@kernel
def paint_band(
    grid: Grid, first_word: int, end_word: int, run: int, labels: Labels, out: Labels
) -> None:
    """Write the labels of some rows to flat `out`, with 0 on walls."""
    road, pitch, width, layer = grid.road, grid.pitch, grid.width, layer_rows(grid)
    for row in range(first_word // pitch, end_word // pitch):
        if layer and not MARGIN <= row % layer < layer - MARGIN:
            continue
        for across in range(pitch):
            word, at = row * pitch + across, dense_row(grid, row) * width + 64 * across
            cells = road[u(word)]
            runs = count_ones(run_starts(cells))
            painted = differing = 0
            if across < pitch - 1:  # most words hold one label, which takes a few vector stores
                painted = labels[u(run)] if runs else 0
                store_where(out, at, cells, painted)
            else:
                for i in range(width & 63):
                    out[u(at + i)] = 0
            for i in range(run, run + runs):
                differing |= labels[u(i)] ^ painted
            if differing:
                _paint_runs(out, at, cells, labels, run, painted)
            run += runs
            poll_every(_POLL_WORDS, word)


@kernel
def label_at_once(values: bytes, width: int, room: Words, out: Labels) -> int:
    """Label a tiny grid into flat int32 `out`, as `fused` searches one. Return the count."""
    grid, work = parts_of(room, pack_into(room, values, width), width)
    road, first, end = grid.road, MARGIN, MARGIN + grid.height
    parents = work.stack.view(np.int32)[: count_runs(road, first, end)]
    join_band(road, 1, first, end, 0, parents)
    count = number_roots(parents)
    paint_band(grid, first, end, 0, parents, out)
    return count
