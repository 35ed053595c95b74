"""Tell whether wall and floor have been read the wrong way round."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from fastmaze.files.checks import outline
from fastmaze.files.checks.settling import Trial
from fastmaze.files.corridors import sampled_rows
from fastmaze.files.reading import Other, Reading
from fastmaze.maze import Maze
from fastmaze.search.fields import components

EITHER = "either colour could be wall; pass --light-walls or --dark-walls"

_LEAST_ROAD = 0.25  # of a maze's cells
_MOST_OPEN = 1 / 3  # of a border that can be called an outer wall
_MOST_ROAD = 0.8  # is joined to one end or the other, in a maze
_TOO_SMALL = 3  # a grid with no side longer than this is nearly all border, and shows nothing


def _is_closed_maze(reading: Reading) -> bool:
    edge = outline.border(reading.maze)
    closed = edge.walled and len(edge.openings) <= 2
    return closed and bool(sampled_rows(reading.maze).mean() >= _LEAST_ROAD)


def _has_outer_wall(trial: Trial) -> bool:
    """A mark in a corner is in no doorway, so the border round it may as well be floor."""
    height, width = trial.maze.shape
    marks = trial.reading.starts + trial.reading.goals
    if any(row in (0, height - 1) and col in (0, width - 1) for row, col in marks):
        return False
    is_gappy = trial.reading.numeric and trial.outline.is_open.mean() <= _MOST_OPEN
    return trial.outline.walled or bool(is_gappy)


def _is_cut_in_two(maze: Maze) -> bool:
    """Tell a maze with no answer from scattered obstacles that have been taken for its road."""
    labels, _ = components(maze)
    joined = int(np.isin(labels, [labels[maze.start], labels[maze.goal]]).sum())
    return joined >= max(_MOST_ROAD * int(np.count_nonzero(labels)), _LEAST_ROAD * labels.size)


def with_swap(reading: Reading, swapped: Callable[[], Reading], keep: str) -> Reading:
    """Doubt a reading that is no walled maze, if its ends are road the other way round too.

    `keep` is the option that confirms the reading.
    """
    other, cure = cache(swapped), f"{reading.swap}, and if not, {keep}"
    has_marks = bool(reading.starts and reading.goals)

    def fallbacks(trial: Trial) -> Iterator[Other]:
        if trial.error or not (has_marks or reading.other_ends):
            return
        if not (_has_outer_wall(trial) and _is_cut_in_two(trial.maze)):
            yield Other(other(), f"it has a route only with wall and floor swapped; {cure}")

    def rivals(trial: Trial) -> Iterator[Other]:
        if _has_outer_wall(trial) or not (has_marks or trial.outline.mostly_open):
            return
        if trial.outline.mostly_open and _is_closed_maze(other()) and not trial.of(other()).error:
            raise ValueError(f"its border is mostly road, and a route would run along it; {cure}")
        if has_marks and max(reading.maze.shape) > _TOO_SMALL:
            yield Other(other(), f"it has another route with wall and floor swapped; {cure}", -1)

    return reading.doubting(fallbacks, rivals)
