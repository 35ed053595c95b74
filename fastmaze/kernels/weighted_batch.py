"""The loops of `batch` and `small`, over the searches that have diagonals or costs."""

from typing import Any

from fastmaze.kernels import cheapest, dial, jump_points, small, walks
from fastmaze.kernels.batch import solve_each
from fastmaze.kernels.compiler import inline, kernel
from fastmaze.kernels.intrinsics import float_of
from fastmaze.kernels.layout import Words


@inline
def _cost(stack: Words, count: int) -> float:
    return float_of(stack[0])


@kernel
def jump_each(*arguments: Any) -> tuple[int, int]:
    return solve_each(jump_points.search, jump_points.trace, _cost, arguments)


@kernel
def turn_and_jump_each(*arguments: Any) -> tuple[int, int]:
    return solve_each(jump_points.turn_and_search, jump_points.trace, _cost, arguments)


@kernel
def whole_each(*arguments: Any) -> tuple[int, int]:
    return solve_each(dial.search_whole, walks.trace, _cost, arguments)


@kernel
def real_each(*arguments: Any) -> tuple[int, int]:
    return solve_each(dial.search_real, walks.trace, _cost, arguments)


@kernel
def cheapest_each(*arguments: Any) -> tuple[int, int]:
    return solve_each(cheapest.search, walks.trace, _cost, arguments)


@kernel
def small_jump_route(values: bytes, width: int, ends: int, room: Words) -> int:
    return small.solve(jump_points.turn_and_search, jump_points.trace, values, width, ends, room)
