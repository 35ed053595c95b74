"""What a move costs. Every search with costs adds up a total in this one way.

Rounding is monotone, so any order of relaxing moves ends at the same floats, bit for bit.
"""

from collections import namedtuple
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastmaze.kernels.support.compiler import inline
from fastmaze.kernels.support.intrinsics import u
from fastmaze.kernels.support.layout import Words, layer_rows
from fastmaze.kernels.weighted.lanes import KINDS, Lanes, every, larger, raised, value_at, values_at

Costs = NDArray[Any]  # flat, in the order of the grid's cells
Field = NDArray[np.float64]  # likewise

ENTERED, LEFT, BOTH = range(3)  # the cell whose cost a move pays
ACROSS, DOWN, SLANT = range(3)  # the lengths of a row; a volume has four more, between layers
INFINITY = 0x7FF << 52  # its bits
_KIND_BYTES = np.array([kind.itemsize for kind in KINDS])


class Rules(NamedTuple):
    board: Words  # for `team`
    costs: Costs  # or nothing, if every cell costs 1
    kind: int  # of number in its memory, as `lanes` counts them
    width: int
    least: float  # that a straight move costs
    typical: float  # about the geometric mean of that
    diagonal: bool
    cuts_corners: bool
    pays: int
    lift: int  # 1 if each move must raise a total by its last bit, so that no walk back circles
    lengths: Field  # three for each row, or for all. With BOTH they are halves


# Those of a volume. `layout.layer_rows` reads the last.
LayerRules: Any = namedtuple("LayerRules", [*Rules._fields, "layer_rows"])  # type: ignore[misc]


@inline
def length_of(rules: Rules, row: int, axis: int) -> float:
    return rules.lengths[u(3 * row * (rules.lengths.size > 3 and not layer_rows(rules)) + axis)]


@inline
def lengths_of(rules: Rules, row: int) -> tuple[float, float, float]:
    return length_of(rules, row, ACROSS), length_of(rules, row, DOWN), length_of(rules, row, SLANT)


@inline
def axis_of(down: int, right: int, deep: int) -> int:
    return (right != 0) + 2 * (down != 0) + 4 * (deep != 0) - 1


@inline
def cost_stride(rules: Rules) -> int:
    """Return the items of `costs` for each cell: more than 1 if they are bytes of a wider kind."""
    return _KIND_BYTES[u(rules.kind)] // rules.costs.itemsize


@inline
def cost_at(rules: Rules, index: int) -> float:
    return value_at(rules.costs, rules.kind, index) if rules.costs.size else 1.0


@inline
def costs_at(rules: Rules, index: int, mask: int) -> Lanes:
    return values_at(rules.costs, rules.kind, index, mask) if rules.costs.size else every(1.0)


@inline
def after(total: Any, left: Any, entered: Any, pays: int, lift: int) -> Any:
    """Return a total, or lanes of them, after a move. Each cost is already times a length."""
    paid = larger(raised(total, lift), total + (entered if pays == ENTERED else left))
    return paid + entered if pays == BOTH else paid
