"""`Method`: a search, as the single calls and the batch calls both run it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Method(NamedTuple):
    """The kernels of a search, the scratch it needs, and what it takes after the stack."""

    search: Callable[..., int]
    solve_each: Callable[..., tuple[int, int]]
    trace: Callable[..., None]
    planes: int  # of marks
    depth: int = 1  # of stack, as a multiple of the usual
    extra: tuple[Any, ...] = ()


def is_weighted(diagonal: Any, costs: Any) -> bool:
    """Check `diagonal`, and return whether some moves may cost other than 1."""
    if not isinstance(diagonal, int | np.integer | np.bool_) or diagonal not in (0, 1):
        raise TypeError(f"diagonal must be True or False, not {diagonal!r}")
    return bool(diagonal) or costs is not None
