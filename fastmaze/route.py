"""`Route` and `Routes`: what searches return."""

import operator
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastmaze.kernels.support.layout import STEPS

MOVES: NDArray[np.int8] = STEPS.astype(np.int8)
MOVES.setflags(write=False)

_ITERATION_CHUNK = 4096
_MOVES_CHUNK = 1 << 15  # of a long route at a time, to stay in cache
_MOVE_OF = np.argsort(MOVES @ (3, 1)).astype(np.uint8)  # by 3 × down + right, from -4 on


class Route(Sequence[tuple[int, int]]):
    """The cells from start to goal, both included, and what walking them costs.

    `cells` is an (n, 2) int32 array, or (n, 3) in a volume. As a sequence, it gives tuples.
    """

    __slots__ = ("cells", "cost")

    def __init__(self, cells: NDArray[np.int32], cost: float) -> None:
        self.cells = cells
        self.cost = cost

    @property
    def moves(self) -> NDArray[np.uint8]:
        """An index into `MOVES` for each step."""
        if self.cells.shape[1] != 2:
            raise ValueError(
                "MOVES are those of a maze; in a volume, use np.diff(route.cells, axis=0)"
            )
        moves = np.empty(len(self) - 1, np.uint8)
        for first in range(0, len(moves), _MOVES_CHUNK):
            steps = np.diff(self.cells[first : first + _MOVES_CHUNK + 1], axis=0)
            if np.abs(steps).max() > 1:
                raise ValueError("the route has no moves, because its cells are not all neighbours")
            moves[first : first + len(steps)] = _MOVE_OF.take(3 * steps[:, 0] + steps[:, 1] + 4)
        return moves

    @property
    def waypoints(self) -> NDArray[np.int32]:
        """The ends, and the cells where it turns."""
        steps, is_kept = np.diff(self.cells, axis=0), np.ones(len(self), bool)
        is_kept[1:-1] = reduce(operator.or_, (steps[1:] != steps[:-1]).T)
        return self.cells.compress(is_kept, axis=0)

    def __len__(self) -> int:
        return len(self.cells)

    @overload
    def __getitem__(self, index: int) -> tuple[int, int]: ...
    @overload
    def __getitem__(self, index: slice) -> list[tuple[int, int]]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return list(zip(*self.cells[index].T.tolist(), strict=True))
        return tuple(self.cells[operator.index(index)].tolist())

    def __iter__(self) -> Iterator[tuple[int, int]]:
        for first in range(0, len(self), _ITERATION_CHUNK):
            yield from self[first : first + _ITERATION_CHUNK]

    def __contains__(self, cell: Any) -> bool:
        return np.shape(cell) == self.cells.shape[1:] and bool(
            (self.cells == cell).all(axis=1).any()
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence | np.ndarray):
            return NotImplemented
        return np.array_equal(self.cells, other)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.cells, dtype) if copy else np.asarray(self.cells, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return Route, (self.cells, self.cost)

    def __repr__(self) -> str:
        return f"Route({self[0]} to {self[-1]}, {len(self)} cells, cost={self.cost})"


class Routes(Sequence[Route | None]):
    """A `Route` or None for each query, in order, over flat arrays.

    Route i is `cells[offsets[i]:offsets[i + 1]]`. `costs` is inf where there is no route, and NaN
    where the query was bad; `errors` maps the index of each bad query to its message.
    """

    __slots__ = ("cells", "costs", "errors", "offsets")

    def __init__(
        self,
        cells: NDArray[np.int32],
        offsets: NDArray[np.int64],
        costs: NDArray[np.float64],
        errors: dict[int, str],
    ) -> None:
        self.cells, self.offsets, self.costs, self.errors = cells, offsets, costs, errors

    def __len__(self) -> int:
        return len(self.costs)

    @overload
    def __getitem__(self, index: int) -> Route | None: ...
    @overload
    def __getitem__(self, index: slice) -> list[Route | None]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        index = range(len(self))[index]
        first, end = self.offsets[index : index + 2]
        return Route(self.cells[first:end], self.costs.item(index)) if end > first else None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other, strict=True))

    def __reduce__(self) -> tuple[Any, ...]:
        return Routes, (self.cells, self.offsets, self.costs, self.errors)

    def __repr__(self) -> str:
        found = np.count_nonzero(np.isfinite(self.costs))
        return f"Routes({len(self)} queries, {found} found, {len(self.errors)} bad)"
