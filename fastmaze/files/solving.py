"""Solve one file, as `fastmaze solve` and `solve_files` both do."""

import os
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np

from fastmaze.files import loading
from fastmaze.files.answers import Answer
from fastmaze.files.checks import given
from fastmaze.files.checks.settling import Trial, settle
from fastmaze.files.land.terrains import load_terrain, load_values
from fastmaze.files.reading import Hints, Reading
from fastmaze.files.scans import load_volume, open_scan
from fastmaze.grid.costs import plain_moves
from fastmaze.grid.ends import Cell, cell_inside
from fastmaze.route import Route
from fastmaze.search.engine import Want
from fastmaze.search.grounds import searches_on


def read_costs(costs: Any, axes: int = 2) -> Any:
    if not isinstance(costs, str | os.PathLike):
        return costs
    if axes == 2:
        return load_values(costs)
    with open_scan(costs) as store:
        return np.array(store[:, :, :] if len(store.shape) == 3 else store)


def load_ground(file: loading.File, is_volume: bool, wall: Any, cut_corners: bool) -> Any:
    """Read a file that has no ends and no doubts: a volume, or else a terrain."""
    if is_volume:
        return load_volume(file, wall=wall)
    return load_terrain(file, cut_corners=cut_corners)


class _Asked(NamedTuple):
    radius: Any
    approach: bool
    dfs: bool
    diagonal: bool
    costs: Any
    executor: Executor | None

    def search(self, ground: Any, goals: list[Cell], start: Any = None) -> Route | None:
        """Depth-first, the route goes to the goal that is the fewest steps away."""
        searches = searches_on(ground, self.executor)
        rules = plain_moves(self.diagonal), self.costs
        if self.approach:
            return searches.approach(ground, start, goals[0], *rules)
        if len(goals) == 1:  # only among several is a goal on a wall passed over
            want: Want = "depth-first" if self.dfs else "shortest"
            return searches.route(want, ground, start, goals[0], *rules, None)
        route = searches.nearest(ground, start, goals, *rules)
        return self.search(ground, [route[-1]], start) if self.dfs and route else route


def _between_given_ends(ground: Any, start: Any, goals: list[Any], asked: _Asked) -> Answer:
    if start is None or not goals:
        raise ValueError("it has no ends of its own; pass --start and --goal")
    start = cell_inside(given.resolved(ground, start), ground.shape, "start")
    goals = [cell_inside(given.resolved(ground, goal), ground.shape, "goal") for goal in goals]
    return Answer(ground, start, goals[0], asked.search(ground, goals, start))


def _settled(
    reading: Reading, start: Any, goals: list[Any], search: Any, wants_route: bool
) -> Trial:
    trial = settle(reading, start, goals, search, wants_route=wants_route)
    if trial.error:
        raise trial.error
    return trial


def _on_maze(reading: Reading, start: Any, goals: list[Any], asked: _Asked) -> Answer:
    if asked.radius is None and not asked.approach:
        is_plain = not (asked.dfs or asked.diagonal) and asked.costs is None
        goals = given.usable(reading, reading.maze, start, goals)
        trial = _settled(reading, start, goals, None if is_plain else asked.search, True)
        return Answer(
            trial.maze, trial.maze.start, trial.maze.goal, trial.route, trial.reading.picture
        )

    # That no route fits, or reaches the goal, casts no doubt on the file. So check it without.
    fits = given.cleared(reading.maze, asked.radius)
    start, *goals = (given.resolved(fits, end) for end in (start, *goals))
    usable = given.usable(reading, fits, start, [] if asked.approach else goals)
    if asked.approach:
        goals = [cell_inside(goal, fits.shape, "goal") for goal in goals]
        usable = [reading.maze.nearest_road(goal) for goal in goals]
    trial = _settled(reading, start, usable, None, not asked.approach)
    maze, goals = trial.maze, goals if asked.approach and goals else trial.goals
    if maze.plane is not reading.maze.plane:
        fits = given.cleared(maze, asked.radius)
    given.usable(trial.reading, fits, maze.start, [] if asked.approach else goals)
    return Answer(
        maze, maze.start, maze.goal, asked.search(fits, goals, maze.start), trial.reading.picture
    )


def solve(
    file: loading.File,
    name: str | None = None,
    stage: Callable[..., object] = lambda *_: None,
    *,
    start: Any = None,
    goal: Any = None,
    start_xy: Any = None,
    goal_xy: Any = None,
    radius: float | None = None,
    approach: bool = False,
    terrain: bool = False,
    cut_corners: bool = False,
    volume: bool = False,
    dfs: bool = False,
    diagonal: bool = False,
    costs: Any = None,
    executor: Executor | None = None,
    **hints: Any,
) -> Answer:
    """`goal` and `goal_xy` are each one or many, and `costs` may name a file."""

    def ends(ground: Any) -> tuple[Any, list[Any]]:
        starts, goals = given.ends(ground, start, start_xy), given.ends(ground, goal, goal_xy)
        if len(starts) > 1 or (approach and len(goals) > 1):
            raise ValueError(f"give one {'start' if len(starts) > 1 else 'goal to approach'}")
        stage("Searching")
        return starts[0] if starts else None, goals

    def asked() -> _Asked:
        rules = diagonal and not terrain, read_costs(costs, 2 + volume)  # a terrain has its own
        return _Asked(radius, approach, dfs, *rules, executor)

    if terrain or volume:
        stage("Loading")
        ground = load_ground(file, volume, hints.get("wall"), cut_corners)
        question = asked()
        with loading.named(file, name):
            return _between_given_ends(ground, *ends(ground), question)
    with loading.opened(file, name) as source:
        stage("Loading", source.share_read)
        reading, question = source.read(Hints(**hints)), asked()
        return _on_maze(reading, *ends(reading.maze), question)
