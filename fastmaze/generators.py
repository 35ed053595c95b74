"""`generate` and `generate_stack`: seeded mazes of several kinds."""

import inspect
import operator
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastmaze.grid.costs import as_flag
from fastmaze.grid.ends import CellLike
from fastmaze.grid.plane import MAX_SIDE, Plane, Shape, check_shape
from fastmaze.kernels.carving import patterns, perfect, stacks
from fastmaze.kernels.carving.draws import CHANCE_SCALE, Options
from fastmaze.kernels.support.compiler import fixed_types
from fastmaze.kernels.support.layout import plane_size
from fastmaze.kernels.support.marks import LINE
from fastmaze.kernels.support.protocol import Work
from fastmaze.maze import Maze
from fastmaze.runtime import memory, seeds
from fastmaze.runtime.threads import map_in_threads, shares, worker_count

_CLEARING = 20  # the side of the open square at each end of a `random` maze
_LONGEST_STRIP, _THINNEST = 1 << 15, 64  # along a strip, a random walk takes its length squared
_FLOOD_WORDS = 1 << 12  # of stack, besides some for each word of the plane
_CELLS_A_THREAD = 1 << 17  # fewer are carved before a thread could start


class _Recipe(NamedTuple):
    carve: Any
    scratch_words: int = 0
    options: Options = Options()
    is_joined: bool = True  # all its road is one region


def _chance(name: str, probability: float) -> int:
    if not 0 <= probability <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {probability}")
    return int(probability * CHANCE_SCALE)


def _rooms_in(shape: Shape) -> int:
    return (shape[0] // 2) * (shape[1] // 2)


def _trail_words(shape: Shape) -> int:
    return (_rooms_in(shape) + shape[1]) // 8 + 1


def _wilson(shape: Shape) -> _Recipe:
    if max(shape) > max(_LONGEST_STRIP, _THINNEST * min(shape)):
        raise ValueError(
            f"a wilson maze longer than {_LONGEST_STRIP:,} is at most {_THINNEST} times as long as "
            "it is wide, because its time grows as the length squared; use eller for a strip"
        )
    return _Recipe(perfect.wilson, _rooms_in(shape) // 32 + 1)


def _braid(shape: Shape, *, loops: float = 0.05) -> _Recipe:
    return _Recipe(perfect.braid, _trail_words(shape), Options(_chance("loops", loops)))


def _random(shape: Shape, *, density: float = 0.3) -> _Recipe:
    clearing = max(2, min(_CLEARING, min(shape) // 5))
    return _Recipe(patterns.scatter, 0, Options(_chance("density", density), clearing), False)


def _caves(shape: Shape, *, density: float = 0.48) -> _Recipe:
    words = patterns.CAVE_PLANES * plane_size(*shape) + _FLOOD_WORDS
    return _Recipe(patterns.caves, words, Options(_chance("density", density)), False)


def _rooms(shape: Shape, *, size: int = 32, doors: float = 0.8) -> _Recipe:
    if not 2 <= operator.index(size) <= MAX_SIDE:
        raise ValueError(f"size must be from 2 to {MAX_SIDE:,}, not {size}")
    return _Recipe(patterns.rooms, 0, Options(_chance("doors", doors), operator.index(size)), False)


KINDS: dict[str, Callable[..., _Recipe]] = {
    "backtracker": lambda shape: _Recipe(perfect.backtracker, _trail_words(shape)),
    "kruskal": lambda shape: _Recipe(perfect.kruskal, 3 * _rooms_in(shape)),
    "eller": lambda shape: _Recipe(perfect.eller, shape[1]),
    "wilson": _wilson,
    "prim": lambda shape: _Recipe(perfect.prim, plane_size(*shape) + _rooms_in(shape) + 1),
    "braid": _braid,
    "random": _random,
    "caves": _caves,
    "rooms": _rooms,
    "open": lambda shape: _Recipe(patterns.open_field),
}
_ANY_SIDED = ("random", "caves", "rooms", "open")


@cache
def _option_names(kind: str) -> list[str]:
    return inspect.getfullargspec(KINDS[kind]).kwonlyargs


def _checked(kind: str, shape: Any, options: dict[str, Any]) -> tuple[Shape, _Recipe]:
    if kind not in KINDS:
        raise ValueError(f"there is no kind {kind!r}; choose from {', '.join(KINDS)}")
    known = _option_names(kind)
    if unknown := sorted(set(options) - set(known)):
        raise TypeError(
            f"{kind} has no option {unknown[0]!r}; it takes {', '.join(known) or 'none'}"
        )
    try:
        height, width = map(operator.index, shape)
    except TypeError, ValueError:
        raise TypeError(f"shape must be two integers, (rows, cols), not {shape!r}") from None
    if min(height, width) < 3:
        raise ValueError(f"a generated maze is at least 3x3, not {height}x{width}")
    check_shape((height, width))
    if kind not in _ANY_SIDED and not height & width & 1:
        raise ValueError(
            f"a {kind} maze needs odd sides, not {height}x{width}; try {height | 1}x{width | 1}"
        )
    return (height, width), KINDS[kind]((height, width), **options)


def _scratch(kind: str, recipe: _Recipe) -> NDArray[np.int64]:
    return memory.allocate(
        recipe.scratch_words, np.int64, f"the {kind} generator (eller needs least)"
    )


_once = cache(fixed_types)


@cache
def _over_seeds(carve: Any) -> Callable[..., None]:
    return fixed_types(stacks.over_seeds(carve))


def generate(kind: str, shape: CellLike, *, seed: int | None = None, **options: float) -> Maze:
    """Return a new maze with its start at (1, 1) and its goal at (rows - 2, cols - 2).

    The kinds are backtracker, kruskal, eller, wilson, prim, braid (`loops=0.05`), random
    (`density=0.3`), caves (`density=0.48`), rooms (`size=32, doors=0.8`) and open. One seed gives
    one maze on every platform.

    >>> generate("kruskal", (5, 9), seed=1)
    Maze(shape=(5, 9), start=(1, 1), goal=(3, 7))
    """
    (height, width), recipe = _checked(kind, shape, options)
    state, plane = seeds.state_of(seeds.checked_seed(seed)), Plane((height, width))
    _once(recipe.carve)(plane.grid, state, recipe.options, _scratch(kind, recipe))
    return Maze(plane, (1, 1), (height - 2, width - 2))


def _check_has_a_pair(kind: str, shape: Shape, recipe: _Recipe) -> None:
    """Refuse where no two cells need be joined. Any other kind has a passage or a clearing."""
    is_bare = kind == "rooms" and recipe.options.size == 2 and min(shape) * max(shape) & 1
    if (shape == (3, 3) and kind not in ("open", "random")) or is_bare:
        cure = "make its size 3 or more" if is_bare else "make it larger"
        raise ValueError(f"such a {kind} maze may have no two cells that a route joins; {cure}")


def generate_stack(
    kind: str,
    shape: CellLike,
    count: int,
    *,
    seed: int | None = None,
    random_ends: bool = False,
    workers: int | None = None,
    **options: float,
) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.int64]]:
    """Return `count` grids as (N, H, W), and their starts and goals as (N, 2).

    Item i is `generate(kind, shape, seed=seed + i)`. Random ends are two different cells that a
    route joins.

    >>> grids, starts, goals = generate_stack("prim", (5, 7), 100, seed=1)
    >>> grids.shape, goals[0].tolist()
    ((100, 5, 7), [3, 5])
    """
    (height, width), recipe = _checked(kind, shape, options)
    if operator.index(count) < 0:
        raise ValueError(f"count must be 0 or more, not {count}")
    if as_flag(random_ends, "random_ends"):
        _check_has_a_pair(kind, (height, width), recipe)
    first, count = seeds.checked_seed(seed), operator.index(count)
    grids = memory.allocate((count, height, width), np.uint8, "the stack")
    starts, goals = np.ones((count, 2), np.int64), np.full((count, 2), (height - 2, width - 2))

    def carve_share(share: range) -> None:
        part, plane = slice(share.start, share.stop), Plane((height, width))
        words = plane.words.size if random_ends and not recipe.is_joined else 0
        stack = np.empty(words and 2 * words + _FLOOD_WORDS, np.int64)
        work = Work(
            np.zeros(words + 2 * LINE, np.int64), np.zeros(words // LINE + 1, np.int64), stack
        )
        ends = (starts[part], goals[part]) if random_ends else (starts[:0], goals[:0])
        given = seeds.states_of(first + share.start, len(share)), recipe.options
        out = grids[part].reshape(-1)
        _over_seeds(recipe.carve)(plane.grid, *given, _scratch(kind, recipe), work, out, ends)

    threads = min(worker_count(workers), grids.size // _CELLS_A_THREAD + 1)
    map_in_threads(carve_share, shares(count, threads), threads)
    return grids, starts, goals
