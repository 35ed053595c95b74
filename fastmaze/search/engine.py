"""`Engine`: a row of the table, which says what some kernels are good for and what they need."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property
from typing import Any, Literal

import numpy as np

from fastmaze.grid.costs import Moves
from fastmaze.grid.plane import Shape
from fastmaze.kernels.steps import sample
from fastmaze.kernels.support import fused, loops
from fastmaze.kernels.support.compiler import entry_point, fixed_types
from fastmaze.kernels.support.protocol import Outcome, Search, Trace
from fastmaze.kernels.weighted import walks

NO_WORDS = np.empty(0, np.int64)

# The route of the classic solver; only whether there is a route; a cheapest one; every total; or
# the cells within reach that are closest to the goal.
Want = Literal["depth-first", "any", "shortest", "field", "closest"]


class Ends(IntEnum):
    """How general a question is. An engine that takes one kind takes those before it."""

    ONE = auto()  # a source, at most one goal, and no limit
    MANY = auto()
    TOTALS = auto()  # sources that start at totals of their own


def _no_rules(ground: Any, moves: Moves) -> None:
    return None


@dataclass(eq=False)
class Engine:
    """The kernels follow `kernels.support.protocol`.

    `rules` prepares their last argument. It is given None for a ground that will not be searched
    again, unless the search is a flood.
    """

    name: str
    want: Want
    suits: Callable[[Shape, Moves], Any]  # a bool, or with a stack of costs, perhaps one for each
    ends: Ends = Ends.ONE
    search: Any = None
    trace: Any = None
    flood: Any = None
    grounds: int = sample.ANY  # with fewer, it may also leave a query to the next engine that suits
    assist: Any = None  # what other threads run, if the search asks for help
    threads: int = 2  # that it can use
    rules: Callable[[Any, Moves], Any] = _no_rules
    weighs: bool = False  # it takes costs
    planes: int = 1  # of marks
    depth: int = 1  # of stack, as a multiple of the usual

    @cached_property
    def once(self) -> Search:
        """The search, with its types fixed by the first call."""

        def first_call(*given: Any) -> Outcome:
            self.__dict__["once"] = entry_point(self.search, *given)
            return self.once(*given)

        return first_call

    @cached_property
    def write(self) -> Trace:
        """The trace, without numba's look at its types."""
        return entry_point(self.trace, NO_WORDS, 0, NO_WORDS)

    def or_else(self, other: Engine) -> Engine:
        """Return an engine that falls back on `other` in compiled code."""
        search, trace = loops.or_else(
            sample.judge, self.grounds, self.search, self.trace, other.search, other.trace
        )
        return Engine(
            f"{self.name} or {other.name}",
            self.want,
            self.suits,
            search=search,
            trace=trace,
            rules=lambda ground, moves: (self.rules(ground, moves), other.rules(ground, moves)),
            planes=max(self.planes, other.planes),
            depth=max(self.depth, other.depth),
        )

    @cached_property
    def over_many(self) -> Callable[..., tuple[int, int]]:
        return fixed_types(loops.over_many(self.search, self.trace, loops.same_rules))

    @cached_property
    def over_own_costs(self) -> Callable[..., tuple[int, int]]:
        return fixed_types(loops.over_many(self.search, self.trace, walks.rules_of))

    @cached_property
    def at_once(self) -> Callable[..., Any]:
        """The one kernel that answers for a tiny array."""
        if self.want == "field":
            return fused.flood_at_once(self.flood)
        return fused.search_at_once(self.search, self.trace)
