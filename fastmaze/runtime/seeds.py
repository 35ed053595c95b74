"""Turn the seeds that users give into well-mixed words, as numpy's `SeedSequence` does."""

import operator
from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np

from fastmaze.kernels.support.layout import Words

_POOL, _MASK = 4, 2**32 - 1


def checked_seed(seed: int | None) -> int:
    if seed is None:
        return np.random.SeedSequence().entropy  # type: ignore[return-value]
    if operator.index(seed) < 0:
        raise ValueError(f"seed must be 0 or more, not {seed}")
    return operator.index(seed)


def state_of(seed: int) -> int:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).view(np.int64).item()


def _keys(key: int, factor: int) -> Iterator[tuple[int, int]]:
    while True:
        yield key, (key := key * factor & _MASK)


def _hashed(words: Any, keys: Iterator[tuple[int, int]]) -> Any:
    key, factor = next(keys)
    words = (words ^ np.uint32(key)) * np.uint32(factor)
    return words ^ words >> 16


def _mixed(one: Any, other: Any) -> Any:
    words = one * np.uint32(0xCA01F9DD) - other * np.uint32(0x4973F715)
    return words ^ words >> 16


def states_of(first: int, count: int) -> Words:
    """Return `state_of` consecutive seeds, which one by one would take longer than their mazes."""
    low = first & _MASK
    if low + count > _MASK + 1:
        fit = _MASK + 1 - low
        return np.concatenate([states_of(first, fit), states_of(first + fit, count - fit)])
    highs = range(32, max(32 * _POOL, first.bit_length()), 32)
    words = [np.arange(low, low + count, dtype=np.uint32)]
    words += [np.full(1, first >> shift & _MASK, np.uint32) for shift in highs]
    keys = _keys(0x43B0D7E5, 0x931E8875)
    pool = [_hashed(word, keys) for word in words[:_POOL]]
    for source, target in permutations(range(_POOL), 2):
        pool[target] = _mixed(pool[target], _hashed(pool[source], keys))
    for word in words[_POOL:]:
        pool = [_mixed(part, _hashed(word, keys)) for part in pool]
    keys = _keys(0x8B51F9DD, 0x58F38DED)
    lower, upper = (_hashed(part, keys).astype(np.int64) for part in pool[:2])
    return lower | upper << 32
