"""What every engine takes and gives. An engine has a search and its trace, a flood, or all three.

`search(grid, start, goal, work, rules)` seeks a route between two positions.
`flood(grid, query, work, rules)` fills a field, or seeks a route between sets of cells.
`trace(stack, pitch, cells)` writes out the route that either has left in the stack.

`rules` is whatever the engine's row in the table prepared. Both searches and floods return an
`Outcome`, and leave the marks all zero unless they ran out of room.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from numpy.typing import NDArray

from fastmaze.kernels.support.compiler import inline
from fastmaze.kernels.support.layout import Words

Outcome = tuple[int, float]  # the number of cells on the route, or a status; and the route's cost
Search = Callable[..., Outcome]
Trace = Callable[[Words, int, Words], None]

NO_ROUTE = 0
NO_ROOM = -1  # the stack is too small
BAD_QUERY = -2  # an end is not a road cell
JOINED = -3  # there is a route, but it was not kept
FILLED = -4  # the field is written
UNSUITED = -5  # another engine must take over on this ground
UNFINISHED = -6  # a trial ended before the search did
CLIPPED = -7  # a box kept a flood from some cells
WANTS_HELP = -8  # the search is long enough to repay starting it again with more threads
SPOILED = -9  # as UNSUITED, but the field must first be made blank again


class Work(NamedTuple):
    """Scratch. `marks` is all zero between searches; `log` and `stack` hold anything."""

    marks: Words
    log: Words
    stack: Words


class Query(NamedTuple):
    """What a flood is asked. It has either goals or a field."""

    sources: Words  # positions
    totals: NDArray[
        Any
    ]  # the float, from 0 up, that each source starts at; if empty, all start at 0
    goals: Words  # positions; the cheapest is wanted
    limit: float  # no cell is reached at a greater total
    field: NDArray[Any]  # flat, and at first all the value that means "not reached"


@inline
def by_steps(count: int) -> Outcome:
    """Return the outcome of a search whose moves each cost 1."""
    return count, count - 1.0
