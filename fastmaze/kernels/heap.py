"""A binary heap of (key, item) pairs of words. Its size comes first, and pair i is at 2 * i."""

from fastmaze.kernels.compiler import inline
from fastmaze.kernels.intrinsics import prefetch, rarely, u
from fastmaze.kernels.layout import Words


@inline
def clear(heap: Words) -> None:
    heap[0] = 0


@inline
def size(heap: Words) -> int:
    return heap[0]


@inline
def least_key(heap: Words) -> int:
    return heap[2]


@inline
def _move(heap: Words, source: int, hole: int) -> int:
    heap[u(2 * hole)], heap[u(2 * hole + 1)] = heap[u(2 * source)], heap[u(2 * source + 1)]
    return source


@inline
def _rise(heap: Words, hole: int, key: int, item: int) -> None:
    while hole > 1 and heap[u(hole & -2)] > key:
        hole = _move(heap, hole >> 1, hole)
    heap[u(2 * hole)], heap[u(2 * hole + 1)] = key, item


@inline
def push(heap: Words, key: int, item: int) -> bool:
    """Add a pair if there is room, and say whether there was."""
    if rarely(2 * heap[0] + 4 > heap.size):
        return False
    heap[0] += 1
    _rise(heap, heap[0], key, item)
    return True


@inline
def pop(heap: Words) -> tuple[int, int]:
    """Remove and return the pair with the least key."""
    first, last, hole = (heap[2], heap[3]), heap[0], 1
    while 2 * hole < last:  # sinking all the way, then rising, spares a branch at each level
        for line in range(0, 32, 8):  # the pairs four levels down
            prefetch(heap, min(32 * hole + line, 2 * last))
        hole = _move(heap, 2 * hole + (heap[u(4 * hole + 2)] < heap[u(4 * hole)]), hole)
    _rise(heap, hole, heap[u(2 * last)], heap[u(2 * last + 1)])
    heap[0] = last - 1
    return first
