"""Solve grid mazes fast. A maze is a 2-D grid: 0 is wall, any positive number is road."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fastmaze.files.drawing.rendering import render as render
    from fastmaze.files.land.terrains import load_terrain as load_terrain
    from fastmaze.files.loading import load as load
    from fastmaze.files.saving import save as save
    from fastmaze.files.scans import load_volume as load_volume
    from fastmaze.generators import generate as generate
    from fastmaze.generators import generate_stack as generate_stack
    from fastmaze.grid.ends import Cell as Cell
    from fastmaze.grid.ends import CellLike as CellLike
    from fastmaze.grid.ends import CellsLike as CellsLike
    from fastmaze.grid.ends import EndOnWallError as EndOnWallError
    from fastmaze.grid.frame import Frame as Frame
    from fastmaze.grid.packing import BadCellError as BadCellError
    from fastmaze.grid.terrain import Terrain as Terrain
    from fastmaze.grid.volume import Volume as Volume
    from fastmaze.maze import Maze as Maze
    from fastmaze.maze import MazeLike as MazeLike
    from fastmaze.pipeline.streaming import solve_files as solve_files
    from fastmaze.pipeline.warming import warmup as warmup
    from fastmaze.route import MOVES as MOVES
    from fastmaze.route import Route as Route
    from fastmaze.route import Routes as Routes
    from fastmaze.router.answering import Router as Router
    from fastmaze.search.around import approach as approach
    from fastmaze.search.around import nearest as nearest
    from fastmaze.search.around import straighten as straighten
    from fastmaze.search.fields import components as components
    from fastmaze.search.fields import distances as distances
    from fastmaze.search.flows import Flow as Flow
    from fastmaze.search.flows import flow as flow
    from fastmaze.search.flows import flows as flows
    from fastmaze.search.many import find_paths as find_paths
    from fastmaze.search.many import shortest_paths as shortest_paths
    from fastmaze.search.single import find_path as find_path
    from fastmaze.search.single import reachable as reachable
    from fastmaze.search.single import shortest_path as shortest_path

__version__ = "0.1.0"

# Names load on first use, so that `fastmaze --help` does not wait for numba.
_HOMES = {
    "BadCellError": "grid.packing",
    "Cell": "grid.ends",
    "CellLike": "grid.ends",
    "CellsLike": "grid.ends",
    "EndOnWallError": "grid.ends",
    "Flow": "search.flows",
    "Frame": "grid.frame",
    "MOVES": "route",
    "Maze": "maze",
    "MazeLike": "maze",
    "Route": "route",
    "Router": "router.answering",
    "Routes": "route",
    "Terrain": "grid.terrain",
    "Volume": "grid.volume",
    "approach": "search.around",
    "components": "search.fields",
    "distances": "search.fields",
    "find_path": "search.single",
    "find_paths": "search.many",
    "flow": "search.flows",
    "flows": "search.flows",
    "generate": "generators",
    "generate_stack": "generators",
    "load": "files.loading",
    "load_terrain": "files.land.terrains",
    "load_volume": "files.scans",
    "nearest": "search.around",
    "reachable": "search.single",
    "render": "files.drawing.rendering",
    "save": "files.saving",
    "shortest_path": "search.single",
    "shortest_paths": "search.many",
    "solve_files": "pipeline.streaming",
    "straighten": "search.around",
    "warmup": "pipeline.warming",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fastmaze' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"fastmaze.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
