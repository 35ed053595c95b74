"""The searches of a `Volume`: voxels become cells of its plane, and the answers go back."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid.costs import STRAIGHT_MOVES, Costs, Moves, as_costs, readable_dtype
from fastmaze.grid.ends import cell_inside, some_cells
from fastmaze.grid.plane import bands
from fastmaze.grid.volume import Volume
from fastmaze.kernels.support.layout import Words
from fastmaze.route import Route
from fastmaze.runtime import memory
from fastmaze.search import floods, outputs, run
from fastmaze.search.engine import Want
from fastmaze.search.grounds.on_mazes import OnMazes


def _moves(volume: Volume, plain: Moves, costs: Any, workers: int | None) -> Moves:
    """Steps that are all of one length are counted, and scaled afterwards."""
    diagonal = plain.diagonal
    if costs is None:
        is_even = not diagonal and len(set(volume.spacing)) == 1
        return STRAIGHT_MOVES if is_even else Moves(diagonal, lengths=volume.lengths)
    if (costs := as_costs(costs)).shape != volume.shape:
        raise ValueError(f"costs must have the volume's shape, {volume.shape}, not {costs.shape}")
    padded, voxels = volume.padded(readable_dtype(costs.dtype), "a copy of the costs")
    voxels[...] = costs
    return Moves(diagonal, Costs(volume.plane, padded, None, workers), lengths=volume.lengths)


def _end(volume: Volume, cell: Any, name: str) -> int:
    return volume.positions(np.array([cell_inside(cell, volume.shape, name)]), name).item()


def _in_voxels(volume: Volume, moves: Moves, route: Route | None) -> Route | None:
    if route is None or not len(route):
        return route
    cells = volume.voxels(route.cells)
    return Route(cells, volume.length_of(cells) if moves is STRAIGHT_MOVES else route.cost)


def _fill_scaled(
    volume: Any, sources: Words, limit: float, out: NDArray[Any], workers: int | None
) -> None:
    size = volume.spacing[0]
    steps = memory.allocate(out.size, floods.count_dtype(volume.shape), "the steps")
    floods.fill(volume, STRAIGHT_MOVES, sources, limit / size + 1, steps, workers)
    for part in bands((out.size, 1)):
        lengths = np.multiply(steps[part], size, out=out[part])
        lengths[(steps[part] == floods.never_in(steps.dtype)) | (lengths > limit)] = math.inf


class OnVolumes(OnMazes):
    def packed(self, ground: Any, workers: int | None) -> Any:
        return ground

    def route(
        self, want: Want, ground: Any, start: Any, goal: Any, moves: Moves, costs: Any, workers: Any
    ) -> Route | None:
        ends = _end(ground, start, "start"), _end(ground, goal, "goal")
        moves = _moves(ground, moves, costs, workers) if want == "shortest" else STRAIGHT_MOVES
        return _in_voxels(ground, moves, run.between(ground, want, moves, *ends, workers))

    def nearest(
        self, ground: Any, start: Any, goals: Any, moves: Moves, costs: Any
    ) -> Route | None:
        source, moves = _end(ground, start, "start"), _moves(ground, moves, costs, None)
        targets = ground.positions(some_cells(goals, ground.shape, "goal"))
        return _in_voxels(ground, moves, floods.route_to_any(ground, moves, source, targets))

    def field_dtype(self, ground: Any, moves: Moves, costs: Any) -> np.dtype[Any]:
        is_steps = not moves.diagonal and costs is None and set(ground.spacing) == {1}
        return floods.field_dtype(ground.shape, is_steps)

    def distances(
        self,
        ground: Any,
        sources: Any,
        moves: Moves,
        costs: Any,
        limit: float,
        out: Any,
        workers: int | None,
    ) -> NDArray[Any]:
        positions = ground.positions(some_cells(sources, ground.shape, "source"), "source")
        moves = _moves(ground, moves, costs, workers)
        out = outputs.given_or_new(out, ground.shape, self.field_dtype(ground, moves, costs))
        if moves is not STRAIGHT_MOVES:
            padded, voxels = ground.padded(np.float64, "the totals")
            floods.fill(ground, moves, positions, limit, padded.reshape(-1), workers)
            out[...] = voxels
            return out
        with outputs.flattened(out) as flat:
            if out.dtype.kind == "i":
                floods.fill(ground, moves, positions, limit, flat, workers)
            else:
                _fill_scaled(ground, positions, limit, flat, workers)
        return out
