"""Check a file's answer against the other ways in which the file could be read.

A reader offers *fallbacks*, for when its first reading has no route, and *rivals*, which must not
have another. Either the answer stands, or a fallback repairs it, or the error names the doubt.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any

from fastmaze.files.checks import choosing, margins, outline
from fastmaze.files.reading import Other, Reading
from fastmaze.grid.ends import Cell, EndOnWallError
from fastmaze.maze import Maze
from fastmaze.route import Route
from fastmaze.search.around import nearest
from fastmaze.search.single import shortest_path

Search = Callable[[Maze, list[Cell]], Route | None]


def _nearest(maze: Maze, start: Cell, goals: list[Cell]) -> Cell:
    route = nearest(maze, start, goals) if len(goals) > 1 else None
    return route[-1] if route else goals[0]


class Trial:
    """A reading with its margin fenced and its ends chosen, or the `error` that prevents that.

    Of several `goals`, the maze has the one that is the fewest steps away.
    """

    def __init__(
        self, reading: Reading, start: Any, goals: list[Any], search: Search | None
    ) -> None:
        self._ends = start, goals
        self.has_given_cell = not all(
            end is None or isinstance(end, str) for end in (start, *goals)
        )
        self._search, self.outline = search, outline.border(reading.maze)
        self.unfenced = reading
        if reading.drawn:
            self.outline = margins.outer_wall(reading.maze, rough=reading.rough)
            if reading.rough:
                self.outline.clear = partial(margins.clear_of_walls, reading.maze)
            if reading.hints.open_margin is not None:
                self.outline.walled = not reading.hints.open_margin
            reading = replace(reading, maze=margins.fenced(reading.maze, self.outline))
        self.reading, self.error = choosing.without_strays(reading, self.outline), None
        self.goals = self.reading.goals
        try:
            start, self.goals = choosing.ends(self.reading, self.outline, start, goals)
            self.maze = Maze(reading.maze, start, _nearest(reading.maze, start, self.goals))
        except (choosing.UnknownEndsError, EndOnWallError) as error:
            self.maze, self.error = self.reading.maze, error.with_traceback(None)

    @cached_property
    def shortest(self) -> Route | None:
        return None if self.error else shortest_path(self.maze)

    @cached_property
    def route(self) -> Route | None:
        """The answer of the search that the user asked for."""
        if self.error or not self._search:
            return self.shortest
        return self._search(self.maze, self.goals)

    def of(self, reading: Reading) -> Trial:
        """Try the same ends and search on another reading."""
        return Trial(reading, *self._ends, self._search)


def _with_margin(trial: Trial, is_open: bool) -> Reading:
    whole = trial.unfenced.with_margin if is_open and not trial.has_given_cell else None
    return replace(
        whole() if whole else trial.unfenced,
        hints=trial.reading.hints._replace(open_margin=is_open),
    )


def _open_margin(trial: Trial) -> Iterator[Other]:
    is_cut = trial.reading.maze is not trial.unfenced.maze or trial.reading.with_margin
    is_in = all(trial.outline.contains(*end) for end in (trial.maze.start, trial.maze.goal) if end)
    if is_cut and trial.reading.hints.open_margin is None and not is_in:
        yield Other(
            _with_margin(trial, True),
            "the only route goes round the outside of its outer wall; if that is open ground, "
            "pass --open-margin, and if not, --closed-margin",
        )


def _closed_margin(trial: Trial) -> Iterator[Other]:
    is_unsure = trial.outline.may_be_walled and not trial.outline.walled
    if is_unsure and trial.reading.hints.open_margin is None:
        yield Other(
            _with_margin(trial, False),
            "the shortest route goes round the outside of what may be a maze with many gaps; to "
            "keep it inside, pass --closed-margin, and to allow that, --open-margin",
            tolerance=0.1,
        )


def settle(
    reading: Reading, start: Any, goals: list[Any], search: Search | None, *, wants_route: bool
) -> Trial:
    """Return the trial to trust. No `search` stands for the shortest, with 4 neighbours."""
    trial = Trial(reading, start, goals, search)
    if trial.error or ((wants_route or reading.rough) and not trial.route):
        may_refuse = wants_route and not trial.error
        for other in chain(reading.fallbacks(trial), _open_margin(trial) if may_refuse else ()):
            if other.repairs or may_refuse:
                second = trial.of(other.reading)
                if second.shortest and other.repairs and other.repairs(second.shortest):
                    trial = second
                    break
                if second.shortest and may_refuse:
                    raise ValueError(other.doubt)
    if not trial.error:
        for other in chain(trial.reading.rivals(trial), _closed_margin(trial)):
            second = trial.of(other.reading)
            ours, theirs = trial.shortest, second.shortest
            if ours and theirs and abs(ours.cost - theirs.cost) > other.tolerance * ours.cost:
                if not other.repairs:
                    raise ValueError(other.doubt)
                if other.repairs(theirs):
                    return second
    return trial
