"""A job is one file with its options. Its record says enough to tell when it is out of date."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from fastmaze.files.suffixes import files_behind

Record = dict[str, Any]
Options = dict[str, Any]

DEFAULTS: Options = {
    "start": None,
    "goal": None,
    "start_xy": None,
    "goal_xy": None,
    "approach": False,
    "radius": None,
    "terrain": False,
    "cut_corners": False,
    "volume": False,
    "wall": None,
    "light_walls": None,
    "open_margin": None,
    "threshold": None,
    "dfs": False,
    "diagonal": False,
    "costs": None,
    "cells": False,
}
_FOR_MAZES = {"dfs", "costs", "radius", "wall", "light_walls", "open_margin", "threshold"}


class Job(NamedTuple):
    file: str  # as the user named it
    path: str  # absolute, because a worker may run in another folder
    overrides: Options


def absolute(file: str | os.PathLike[str]) -> str:
    """Unlike `abspath`, keep `..`, which after a link is not the folder that it seems."""
    name = os.fsdecode(file)
    return os.path.join(os.getcwd(), name) if ".." in name else os.path.abspath(name)


def as_job(item: Any) -> Job:
    """Check an item of `solve_files`: a path, or a dict of `file` and its own options."""
    own = dict(item) if isinstance(item, Mapping) else {"file": item}
    file = own.pop("file", None)
    if not isinstance(file, str | os.PathLike):
        raise TypeError(f"an item must be a path, or a dict with a path as 'file', not {item!r}")
    if unknown := [name for name in own if name not in DEFAULTS]:
        raise ValueError(f"{file} has the option {unknown[0]!r}; choose from {', '.join(DEFAULTS)}")
    return Job(os.fsdecode(file), absolute(file), located(own))


def located(options: Options) -> Options:
    if isinstance(options.get("costs"), str | os.PathLike):
        return {**options, "costs": absolute(options["costs"])}
    return options


def without_defaults(options: Options) -> Options:
    return {name: value for name, value in options.items() if value is not DEFAULTS[name]}


def check_together(options: Options) -> None:
    for name in ("dfs", "diagonal", "cells", "approach", "terrain", "cut_corners", "volume"):
        if options.get(name) not in (None, False, True):
            raise TypeError(f"{name} must be true or false, not {options[name]!r}")
    if options.get("dfs") and (options.get("diagonal") or options.get("costs") is not None):
        raise ValueError("--dfs has 4 neighbours and no costs: leave out --diagonal and --costs")
    given = {name for name, value in options.items() if value is not None and value is not False}
    if {"dfs", "approach"} <= given:
        raise ValueError("--approach finds a shortest route: leave out --dfs")
    if "cut_corners" in given and "terrain" not in given:
        raise ValueError("--cut-corners is a rule of a terrain: add --terrain, or leave it out")
    if "volume" in given and (others := sorted(given & {"terrain", "approach", "radius"})):
        raise ValueError(f"--{others[0]} is not for a volume: leave one of them out")
    if "terrain" in given and (others := sorted(given & _FOR_MAZES)):
        raise ValueError(
            f"a terrain holds its own costs and walls: leave out --{others[0].replace('_', '-')}"
        )


def plain(options: Options) -> Options:
    """Return options as strict JSON holds them. An array of costs is only named."""
    if not options:
        return {}
    if not isinstance(options.get("costs"), str | None):
        options = {**options, "costs": "<array>"}
    text = json.dumps(options, default=lambda v: v.tolist() if hasattr(v, "tolist") else repr(v))
    return json.loads(text, parse_constant=str)


def _version(path: str) -> list[int]:
    """A Zarr store is a folder of chunks, and counts as one."""
    stats = (
        [os.stat(part) for part in (Path(path), *Path(path).rglob("*"))]
        if os.path.isdir(path)
        else [os.stat(path)]
    )
    return [sum(stat.st_size for stat in stats), max(stat.st_mtime_ns for stat in stats)]


def versions(job: Job, options: Options) -> list[list[int]] | None:
    """Return the size and the time of change of each file that the job reads."""
    costs = job.overrides.get("costs", options.get("costs"))
    with suppress(OSError, ValueError):
        paths = files_behind(job.path) + ([costs] if isinstance(costs, str) else [])
        return [_version(path) for path in paths]
    return None
