"""How each type of ground is searched, so that no public call needs to tell them apart."""

from typing import Any

from fastmaze.grid.terrain import Terrain
from fastmaze.grid.volume import Volume
from fastmaze.search.grounds.on_mazes import OnMazes
from fastmaze.search.grounds.on_terrain import OnTerrain
from fastmaze.search.grounds.on_volumes import OnVolumes

_ON_MAZES, _ON_VOLUMES = OnMazes(), OnVolumes()


def searches_on(ground: Any, executor: Any = None) -> OnMazes:
    if type(ground) is Terrain:
        return OnTerrain(executor)
    if executor is not None:
        raise TypeError("only a Terrain is searched on an executor; for threads, pass workers")
    return _ON_VOLUMES if type(ground) is Volume else _ON_MAZES
