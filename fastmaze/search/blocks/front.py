"""Which blocks to visit next: Dijkstra's algorithm over blocks, which may come round again."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from fastmaze.grid import stores
from fastmaze.grid.ends import Cell
from fastmaze.grid.plane import Shape
from fastmaze.search.blocks.visits import NOTHING, Best, Cells, Report, Sides

Place = tuple[int, int]  # of a block, among the blocks

_TOP, _BOTTOM, _LEFT, _RIGHT = range(4)
_AROUND = [step for step in product((-1, 0, 1), repeat=2) if any(step)]
_PARTS = {-1: slice(1), 0: slice(1, -1), 1: slice(-1, None)}  # of a side of the rim
_OWN_PARTS = {**_PARTS, 0: slice(None)}  # and of the edges


class _Claim(NamedTuple):
    key: float  # the least total in the block that could improve
    horizon: float  # about where the front will be once it has crossed the block


def _facing(down: int, right: int) -> tuple[int, int]:
    """Return the side that a neighbour lies on, and the way along it."""
    return (_TOP if down < 0 else _BOTTOM, right) if down else (_LEFT if right < 0 else _RIGHT, 0)


class Tiling(NamedTuple):
    shape: Shape
    sides: Shape  # of a block

    @property
    def counts(self) -> Shape:
        return -(-self.shape[0] // self.sides[0]), -(-self.shape[1] // self.sides[1])

    def place_of(self, cell: Cell) -> Place:
        return cell[0] // self.sides[0], cell[1] // self.sides[1]

    def area(self, place: Place) -> stores.Area:
        parts = zip(place, self.sides, self.shape, strict=True)
        return tuple(slice(at * side, min((at + 1) * side, whole)) for at, side, whole in parts)

    def grouped(self, cells: Cells) -> dict[Place, Cells]:
        numbers = (cells // self.sides) @ (self.counts[1], 1)
        order = numbers.argsort(kind="stable")
        found, firsts = np.unique(numbers[order], return_index=True)
        places = (divmod(number, self.counts[1]) for number in found.tolist())
        return dict(zip(places, np.split(cells[order], firsts[1:]), strict=False))

    def neighbours(self, place: Place) -> Iterator[tuple[int, int, Place]]:
        rows, cols = self.counts
        for down, right in _AROUND:
            if 0 <= place[0] + down < rows and 0 <= place[1] + right < cols:
                yield down, right, (place[0] + down, place[1] + right)


class Front:
    def __init__(self, tiling: Tiling, seeded: list[Place], limit: float) -> None:
        self.tiling, self.limit = tiling, limit
        self.edges: dict[Place, Sides] = {}
        self.best: Best = NOTHING
        self._waiting = dict.fromkeys(seeded, _Claim(0.0, 0.0))
        self._running: dict[Place, _Claim] = {}
        self._unripe: dict[Place, float] = {}  # the greatest total on the edges of each
        self.writing: set[Place] = set()

    @property
    def is_idle(self) -> bool:
        return not (self._running or self.writing)

    def rim(self, place: Place) -> Sides:
        """Gather a block's rim. That of a neighbour which is not read yet is wall."""
        height, width = (side.stop - side.start for side in self.tiling.area(place))
        rim = [np.full((2, n + 2), [[np.nan], [np.inf]]) for n in (width, width, height, height)]
        for down, right, other in self.tiling.neighbours(place):
            if other in self.edges:
                side, way = _facing(down, right)
                rim[side][:, _PARTS[way]] = self.edges[other][side ^ 1][:, _OWN_PARTS[-way]]
        for side, end in ((_LEFT, 0), (_RIGHT, -1)):
            rim[side][:, 0], rim[side][:, -1] = rim[_TOP][:, end], rim[_BOTTOM][:, end]
        return rim

    def ready(self) -> Iterator[Place]:
        """Start each block, as it is asked for, that no nearer block is likely to change.

        Neighbours never run at once, so each sees all that the other has found.
        """
        claims = [*self._waiting.values(), *self._running.values()]
        horizon, held_up = min((claim.horizon for claim in claims), default=0), set(self._running)
        for place, claim in sorted(self._waiting.items(), key=lambda item: item[1]):
            if claim.key > min(horizon, self.limit):
                break
            others = (other for _, _, other in self.tiling.neighbours(place))
            if place not in self.writing and held_up.isdisjoint(others):
                self._running[place] = self._waiting.pop(place)
                yield place
            held_up.add(place)

    def ripe(self) -> Iterator[Place]:
        """Yield each block that the front has left behind. It may return to a walled-off part."""
        claims = self._waiting | self._running
        lowest = min((claim.key for claim in claims.values()), default=math.inf)
        for place in [p for p, top in self._unripe.items() if top <= lowest and p not in claims]:
            del self._unripe[place]
            yield place

    def take(self, place: Place, report: Report) -> None:
        """Keep what a visit found, and wake the neighbours that it could improve."""
        del self._running[place]
        self.best = min(self.best, report.best)
        if self.best[0] == 0:
            self.limit = min(self.limit, self.best[1])
        before, self.edges[place] = self.edges.get(place), report.edges
        totals = np.concatenate([side[1] for side in report.edges])
        reached = totals[totals < np.inf]
        self._unripe[place] = reached.max(initial=0)
        if before and np.array_equal(totals, np.concatenate([side[1] for side in before])):
            return
        span = (reached.max() - reached.min()) / 2 if reached.size else 0
        for down, right, other in self.tiling.neighbours(place):
            side, way = _facing(down, right)
            if other in self.edges:
                key = report.spills[side][_PARTS[way]].min()
            else:
                key = report.edges[side][1, _OWN_PARTS[way]].min()
            if key < self._waiting.get(other, (math.inf,))[0]:
                self._waiting[other] = _Claim(key, key + span)
