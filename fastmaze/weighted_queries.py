"""The items of a batch call that has diagonals or costs."""

from collections.abc import Iterator
from typing import Any

from fastmaze import weighted
from fastmaze.costs import as_costs
from fastmaze.maze import Maze
from fastmaze.method import Method
from fastmaze.queries import Group, Queries, looks_like_maze


def _is_many(costs: Any) -> bool:
    if hasattr(costs, "ndim"):
        return costs.ndim == 3
    return isinstance(costs, list | tuple) and (not costs or any(map(looks_like_maze, costs)))


class WeightedQueries(Queries):
    """`costs` is None, one array for all queries, or one for each."""

    def __init__(
        self, mazes: Any, starts: Any, goals: Any, on_error: str, diagonal: bool, costs: Any
    ) -> None:
        self.diagonal, self.costs, self.has_many_costs = diagonal, costs, _is_many(costs)
        others = {"arrays of costs": len(costs)} if self.has_many_costs else {}
        super().__init__(mazes, starts, goals, on_error, others)
        self.shared: Method | None = None
        if isinstance(self.mazes, Maze) and not self.has_many_costs:
            self.shared = weighted.method_for(self.mazes, diagonal, costs)
        elif costs is None:
            self.shared = weighted.JUMPS_ON_EACH_MAZE
        elif not self.has_many_costs:
            self.costs = as_costs(costs)

    def _method_of(self, index: int, maze: Maze) -> Method:
        costs = self.costs[index] if self.has_many_costs else self.costs
        if costs is None and self.has_many_costs:
            raise TypeError("its costs are None: give every item an array, of ones if need be")
        return self.shared or weighted.method_for(maze, self.diagonal, costs)

    def tasks(self, items: range) -> Iterator[tuple[Method | None, Group]]:
        """Yield each group with its search. An item with its own terrain is a group of one."""
        if self.shared:
            yield from ((self.shared, group) for group in self.groups(items))
            return
        for index in items:
            try:
                maze = self.maze_of(index)
                task = self._method_of(index, maze), self.group(range(index, index + 1), [maze])
            except (TypeError, ValueError):
                yield None, self.group(range(index, index + 1), [None])
            else:
                yield task

    def check(self, index: int, maze: Maze) -> None:
        super().check(index, maze)
        self._method_of(index, maze)
