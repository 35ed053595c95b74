"""Say when a route may have come through a thin wall that noise or paint has worn away."""

import numpy as np
from scipy import ndimage

from fastmaze.files.checks.outline import Flags
from fastmaze.files.checks.settling import Trial
from fastmaze.files.corridors import corridor_width
from fastmaze.files.pictures.shades import Shades
from fastmaze.files.pictures.thresholds import FRINGE, PALE_INKS, PLAIN_INK, grown, grown_near
from fastmaze.maze import Maze

_THIN = 3  # pixels across a wall that can be worn through
# Times the floor's noise, in the greys across a wall: with fewer it may have gaps, or be gone.
_WHOLE, _SEEN = 30, 10
_QUIET = 1  # greys; a picture that was only smoothed has no more noise
_SMEARED = 4  # corridors' lengths of wall; a mark touches fewer, and a broad route more


def _passes_an_island(trial: Trial, where: Flags) -> bool:
    """A gap cuts a piece off the walls. Without one, only the openings part them."""
    if not trial.shortest:
        return False
    wall, corridor = ~np.asarray(trial.unfenced.maze), corridor_width(trial.maze)
    labels, _ = ndimage.label(wall, np.ones((3, 3)))
    way, is_long = np.zeros_like(wall), np.bincount(labels[wall]) >= corridor
    way[*trial.shortest.cells.T] = True
    beside = grown(way, corridor // 2) & wall
    passed, suspect = (is_long[np.unique(labels[at])].sum() for at in (beside, beside & where))
    return bool(suspect > 1 and passed > (2 if len(trial.outline.openings) > 1 else 1))


def _noise(shades: Shades, paint: Flags) -> float:
    """Return how many greys the floor dips by, away from even the palest line."""
    floor = shades.grey[~grown((shades.grey < shades.level(PALE_INKS[0])) | paint, FRINGE)]
    return float(np.subtract(*np.percentile(floor, [50, 1]))) if floor.size else 0.0


def may_be_worn_through(trial: Trial, shades: Shades, paint: Flags) -> bool:
    wall = shades.grey < shades.level(PLAIN_INK)
    if not wall.any() or (thickness := corridor_width(Maze(wall))) > _THIN:
        return False
    noise, corridor = _noise(shades, paint), corridor_width(Maze(~wall))
    ink, smeared = thickness * (shades.floor - shades.wall), grown_near(paint, 1) & wall
    if ink < _SEEN * noise or (corridor <= _THIN and not trial.shortest):
        return True
    if noise > _QUIET and np.count_nonzero(smeared) > _SMEARED * corridor:
        return True
    suspect = wall if ink < _WHOLE * noise else grown_near(paint, FRINGE + 1)
    return bool(suspect.any()) and _passes_an_island(trial, suspect)
