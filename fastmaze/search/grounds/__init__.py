"""How each type of ground is searched, so that no public call needs to tell them apart."""

from typing import Any

from fastmaze.grid.terrain import Terrain
from fastmaze.grid.volume import Volume
from fastmaze.search.grounds.on_mazes import OnMazes
from fastmaze.search.grounds.on_terrain import OnTerrain
from fastmaze.search.grounds.on_volumes import OnVolumes

_USUAL = OnMazes()
_OTHERS: dict[type, OnMazes] = {Terrain: OnTerrain(), Volume: OnVolumes()}


def searches_on(ground: Any, executor: Any = None) -> OnMazes:
    searches = _OTHERS.get(type(ground), _USUAL)
    if executor is not None and not searches.takes_executor:
        raise TypeError("only a Terrain is searched on an executor; for threads, pass workers")
    return searches
