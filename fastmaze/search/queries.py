"""Read the arguments of a batch call, and explain the items that are bad."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid import packing
from fastmaze.grid.costs import Moves, as_costs, plain_moves
from fastmaze.grid.ends import HasArray, as_cell, as_cells
from fastmaze.grid.plane import check_shape
from fastmaze.grid.terrain import Terrain
from fastmaze.kernels.support.layout import Words
from fastmaze.maze import Maze, MazeLike, locate_ends
from fastmaze.route import Route, Routes
from fastmaze.search.plan import ENGINES, as_ground, moves_on
from fastmaze.search.route_buffer import join_routes

MazesLike = (
    Terrain | HasArray | Iterable[MazeLike | Sequence[float]]
)  # many mazes, or the rows of one
Items = slice | list[int] | Words
OnError = Literal["raise", "record"]

_NOWHERE = (-1, -1)  # stands in for a bad end, so that the kernel reports it


class PackedStack:
    """Mazes of one shape at a bit a cell, each unpacked only if there is an error to explain."""

    def __init__(self, rows: NDArray[np.uint8], width: int) -> None:
        self._rows, self._width = rows, width

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, item: int) -> NDArray[np.uint8]:
        return np.unpackbits(self._rows[item], axis=1, count=self._width, bitorder="little")


def _is_nested(item: Any) -> bool:
    return hasattr(item, "__len__") and not isinstance(item, str) and getattr(item, "ndim", 1) > 0


def _looks_like_maze(item: Any) -> bool:
    if isinstance(item, Maze) or getattr(item, "ndim", 0) >= 2:
        return True
    return isinstance(item, Sequence) and len(item) > 0 and _is_nested(item[0])


def _maze_or_mazes(mazes: Any) -> Any:
    """Return one ground, an (N, H, W) array, or a list of items that are not checked yet."""
    if isinstance(mazes, tuple(ENGINES)):
        return as_ground(mazes)
    if isinstance(mazes, PackedStack):
        return mazes
    if hasattr(mazes, "__array__") and getattr(mazes, "dtype", None) != np.dtype(object):
        array = mazes if getattr(mazes, "ndim", 0) == 2 else packing.as_numbers(mazes)
        if array.ndim != 3:
            return Maze(array)
        check_shape(array.shape[1:])
        return array
    if not isinstance(mazes, Iterable) or isinstance(mazes, str):
        raise TypeError(
            f"mazes must be a maze, an (N, H, W) array or a sequence of mazes, not {mazes!r}"
        )
    items = list(mazes)
    is_rows = items and _is_nested(items[0]) and not any(map(_looks_like_maze, items))
    return Maze(items) if is_rows else items


def _is_many(costs: Any) -> bool:
    if hasattr(costs, "ndim"):
        return costs.ndim == 3
    return isinstance(costs, list | tuple) and (not costs or any(map(_looks_like_maze, costs)))


class _Ends:
    """The starts or the goals: one for all, or one each. None means the maze's own."""

    def __init__(self, given: Any, name: str) -> None:
        if hasattr(given, "__array__"):  # a DataFrame's own subscripts are not places
            given = np.asarray(given)
            given = given.tolist() if given.dtype == object else given
        self.name, self.given = name, list(given) if isinstance(given, Iterator) else given
        self.table: Words | None = None
        self.is_many = False
        if given is None:
            return
        try:
            cells = as_cells(self.given, f"{name}s")
            self.table, self.is_many = cells.reshape(-1, 2), cells.ndim == 2
        except TypeError, ValueError:
            listed = isinstance(self.given, list | tuple)
            if not listed or not any(item is None or _is_nested(item) for item in self.given):
                raise
            self.is_many = True  # some items are bad or omitted: each is read by itself

    def of(self, index: int) -> Any:
        return self.given[index] if self.is_many else self.given

    def rows(self, items: Items, mazes: Sequence[Maze | None]) -> Words:
        """Tabulate the ends of `items`, which have one of `mazes` each, or one for all."""
        if self.table is not None:
            return self.table[items] if self.is_many else self.table
        own = [getattr(maze, self.name, None) or _NOWHERE for maze in mazes]
        if not self.is_many:
            return np.array(own, np.int64)
        cells = self.given[items] if isinstance(items, slice) else [self.given[i] for i in items]
        table = np.full((len(cells), 2), _NOWHERE, np.int64)
        for row, cell in enumerate(cells):
            with contextlib.suppress(TypeError, ValueError, OverflowError):
                table[row] = as_cell(own[row % len(own)] if cell is None else cell, self.name)
        return table


class Queries:
    """The items of a batch call. Nothing about one item is checked until it is searched."""

    def __init__(
        self,
        mazes: Any,
        starts: Any,
        goals: Any,
        on_error: str,
        diagonal: Any = False,
        costs: Any = None,
    ) -> None:
        if on_error not in ("raise", "record"):
            raise ValueError(f"on_error must be 'raise' or 'record', not {on_error!r}")
        self._raises, self.moves = on_error == "raise", plain_moves(diagonal)
        self.mazes = _maze_or_mazes(mazes)
        self.has_many_mazes, self.has_many_costs = type(self.mazes) not in ENGINES, _is_many(costs)
        self.costs = costs if costs is None or self.has_many_costs else as_costs(costs)
        self.starts, self.goals = _Ends(starts, "start"), _Ends(goals, "goal")
        lengths = {f"{e.name}s": len(e.given) for e in (self.starts, self.goals) if e.is_many}
        if self.has_many_mazes:
            lengths["mazes"] = len(self.mazes)
        if self.has_many_costs:
            lengths["arrays of costs"] = len(costs)
        if len(set(lengths.values())) > 1:
            found = " and ".join(f"{length} {name}" for name, length in lengths.items())
            raise ValueError(f"there are {found}: give one for each query, or a single one for all")
        self.count = max(lengths.values(), default=1)

    def maze_of(self, index: int) -> Maze:
        return as_ground(self.mazes[index]) if self.has_many_mazes else self.mazes

    def moves_of(self, index: int, maze: Maze) -> Moves:
        costs = self.costs[index] if self.has_many_costs else self.costs
        if costs is None and self.has_many_costs:
            raise TypeError("its costs are None: give every item an array, of ones if need be")
        return moves_on(maze, self.moves, costs)

    def each_alone(self, search: Callable[[Any, Any], Route | None]) -> Routes:
        """Answer by one call for each pair of ends."""
        pieces = [np.empty(0, np.int64)]
        errors: dict[int, str] = {}
        counts, costs = np.zeros(self.count, np.int64), np.full(self.count, np.inf)
        for index in range(self.count):
            with self._recording(index, errors):
                if route := search(self.starts.of(index), self.goals.of(index)):
                    pieces.append(route.cells.view(np.int64).ravel())
                    counts[index], costs[index] = len(route), route.cost
        costs[list(errors)] = np.nan
        return join_routes([np.concatenate(pieces)], counts, costs, errors, 1)

    @contextlib.contextmanager
    def _recording(self, index: int, errors: dict[int, str]) -> Iterator[None]:
        try:
            yield
        except (TypeError, ValueError) as error:
            if self._raises:
                kind = TypeError if isinstance(error, TypeError) else ValueError
                raise kind(f"item {index}: {error}") from None
            errors[index] = str(error)

    def explain(
        self, bad: Iterable[int], check: Callable[[int, Maze], object] | None = None
    ) -> dict[int, str]:
        """Return the single call's message for each bad item, or raise the first."""
        errors: dict[int, str] = {}
        for index in bad:
            with self._recording(index, errors):
                maze = self.maze_of(index)
                locate_ends(maze, self.starts.of(index), self.goals.of(index))
                if check:
                    check(index, maze)
        return errors
