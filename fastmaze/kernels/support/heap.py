"""A heap of (key, item) pairs of words, smallest key first. Each pair has up to four children."""

from fastmaze.kernels.support.compiler import inline
from fastmaze.kernels.support.intrinsics import choose, prefetch, u
from fastmaze.kernels.support.layout import Words


@inline
def _rise(heap: Words, hole: int, key: int, item: int) -> None:
    while hole:
        parent = hole - 1 >> 2
        if heap[u(2 * parent)] <= key:
            break
        heap[u(2 * hole)], heap[u(2 * hole + 1)] = heap[u(2 * parent)], heap[u(2 * parent + 1)]
        hole = parent
    heap[u(2 * hole)], heap[u(2 * hole + 1)] = key, item


@inline
def push(heap: Words, size: int, key: int, item: int) -> int:
    """Add a pair, and return the new size."""
    _rise(heap, size, key, item)
    return size + 1


@inline
def _lesser(heap: Words, one: int, other: int) -> tuple[int, int]:
    key, other_key = heap[u(2 * one)], heap[u(2 * other)]
    return choose(other_key < key, other, one), min(key, other_key)


@inline
def pop(heap: Words, size: int) -> int:
    """Remove the first pair, `heap[0]` and `heap[1]`, and return the new size."""
    size, hole = size - 1, 0
    while 4 * hole + 1 < size:  # sinking all the way, then rising, spares a branch at each level
        first = 4 * hole + 1
        for line in range(2, 34, 8):  # the grandchildren
            prefetch(heap, min(8 * first + line, 2 * size))
        one, key = _lesser(heap, first, first + 1)
        other, other_key = _lesser(heap, min(first + 2, size), min(first + 3, size))
        child = choose(other_key < key, other, one)
        heap[u(2 * hole)], heap[u(2 * hole + 1)] = min(key, other_key), heap[u(2 * child + 1)]
        hole = child
    _rise(heap, hole, heap[u(2 * size)], heap[u(2 * size + 1)])
    return size
