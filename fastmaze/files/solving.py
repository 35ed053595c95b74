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
from fastmaze.grid.ends import Cell, cell_inside
from fastmaze.grid.terrain import Terrain
from fastmaze.route import Route
from fastmaze.search import around
from fastmaze.search.blocks import calls
from fastmaze.search.single import find_path, shortest_path


def read_costs(costs: Any, axes: int = 2) -> Any:
    if not isinstance(costs, str | os.PathLike):
        return costs
    if axes == 2:
        return load_values(costs)
    with open_scan(costs) as store:
        return np.array(store[:, :, :] if len(store.shape) == 3 else store)


def _given_ends(ground: Any, start: Any, goals: list[Any]) -> tuple[Any, list[Any]]:
    if start is None or not goals:
        raise ValueError("it has no ends of its own; pass --start and --goal")
    return cell_inside(given.resolved(ground, start), ground.shape, "start"), [
        cell_inside(given.resolved(ground, goal), ground.shape, "goal") for goal in goals
    ]


def _on_terrain(
    terrain: Terrain, start: Any, goals: list[Any], approach: bool, executor: Any
) -> Answer:
    start, goals = _given_ends(terrain, start, goals)
    cells = np.array(goals)
    if len(goals) == 1 and not approach:
        route = shortest_path(terrain, start, goals[0], executor=executor)
    elif approach or executor or not terrain.is_held:
        route = calls.route(terrain, start, cells, None, executor, approaches=approach)
    else:
        route = around.nearest(terrain, start, cells)
    return Answer(terrain, start, goals[0], route)


class _Asked(NamedTuple):
    radius: Any
    approach: bool
    dfs: bool
    diagonal: bool
    costs: Any

    def search(self, maze: Any, goals: list[Cell], start: Any = None) -> Route | None:
        """Depth-first, the route goes to the goal that is the fewest steps away."""
        if self.approach:
            return around.approach(maze, start, goals[0], diagonal=self.diagonal, costs=self.costs)
        if self.dfs and len(goals) == 1:
            return find_path(maze, start, goals[0])
        route = around.nearest(maze, start, goals, diagonal=self.diagonal, costs=self.costs)
        return find_path(maze, start, route[-1]) if self.dfs and route else route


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
    fits = given.cleared(maze, asked.radius)
    given.usable(trial.reading, fits, maze.start, [] if asked.approach else goals)
    return Answer(maze, maze.start, maze.goal, asked.search(fits, goals), trial.reading.picture)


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

    if volume:
        stage("Loading")
        scan, asked = (
            load_volume(file, wall=hints.get("wall")),
            _Asked(None, False, dfs, diagonal, read_costs(costs, 3)),
        )
        with loading.named(file, name):
            start, goals = _given_ends(scan, *ends(scan))
            if len(goals) == 1:  # only among several is a goal on a wall passed over
                scan.positions(np.array(goals), "goal")
            return Answer(scan, start, goals[0], asked.search(scan, goals, start))
    if terrain:
        stage("Loading")
        land = load_terrain(file, cut_corners=cut_corners)
        with loading.named(file, name):
            return _on_terrain(land, *ends(land), approach, executor)
    with loading.opened(file, name) as source:
        stage("Loading", source.share_read)
        reading = source.read(Hints(**hints))
        asked = _Asked(radius, approach, dfs, diagonal, read_costs(costs))
        return _on_maze(reading, *ends(reading.maze), asked)
