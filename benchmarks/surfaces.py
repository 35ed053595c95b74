"""Cost surfaces like those of real land, and ones that are hard on a search."""

from functools import lru_cache

import numpy as np
from scipy import ndimage

import fastmaze as fm
from benchmarks.ground import UNTUNED
from tests.mazes import spiral


@lru_cache(maxsize=1)
def heights(side, seed):
    """Smooth noise at scales from 4 to 256 cells, with deviation 1."""
    rng, total = np.random.default_rng(seed), np.zeros((side, side))
    for scale in (4, 8, 16, 32, 64, 128, 256):
        coarse = rng.standard_normal((side // scale + 2,) * 2)
        total += ndimage.zoom(coarse, scale, order=3)[:side, :side] * scale**0.5
    return (total - total.mean()) / total.std()


def _classes(side, seed):
    bands = np.digitize(heights(side, seed), [-1.3, -0.7, -0.2, 0.2, 0.7, 1.3])
    return np.array([1000, 30, 2, 10, 5, 100, 300], np.uint16)[bands]


def _maze(side, seed):
    return np.asarray(fm.generate("braid", (side + 3 | 1,) * 2, seed=seed))[
        1 : side + 1, 1 : side + 1
    ]


def _noise(side, seed):
    return np.random.default_rng(seed).uniform(1, 9, (side, side))


LAND = {
    "friction": lambda side, seed: np.exp(heights(side, seed)),
    "slope": lambda side, seed: 1 + 400 * np.square(np.gradient(heights(side, seed))).sum(axis=0),
    "classes": _classes,
}
HARD = {
    "noise": _noise,
    "a spiral of dear cells": lambda side, seed: np.where(spiral(side), 1.0, 1e4),
    "a maze of dear cells": lambda side, seed: np.where(_maze(side, seed), 1.0, 1e4),
    "a maze with costs": lambda side, seed: np.where(_maze(side, seed), _noise(side, seed), np.nan),
    "plateaus of zero": lambda side, seed: np.maximum(heights(side, seed), 0),
}


@lru_cache(maxsize=1)
def surface(name, side=2000, seed=UNTUNED):
    return (LAND | HARD)[name](side, seed)
