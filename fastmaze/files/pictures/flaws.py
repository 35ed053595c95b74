"""Say when an answer may rest on thin walls that noise or paint has worn away, or joined."""

import numpy as np
from scipy import ndimage

from fastmaze.files.checks.outline import Flags
from fastmaze.files.checks.settling import Trial
from fastmaze.files.corridors import corridor_width
from fastmaze.files.pictures.shades import PAINT, Shades
from fastmaze.files.pictures.thresholds import (
    FRINGE,
    PALE_INKS,
    PLAIN_INK,
    grown,
    grown_near,
    piece_sizes,
)
from fastmaze.maze import Maze

_THIN = 3  # pixels across a wall that noise can wear through; paint can hide one a pixel thicker
# Times the floor's noise, in the greys across a wall: with fewer it may have gaps, or be gone.
_WHOLE, _SEEN = 30, 10
_FAINT = 128  # greys from floor to wall, below which paint or specks near it can hide a wall
_SPECKS = 16  # fewer may be dust, or the dots of a title
_PALE_SHARE = 0.15  # of the walls' edges
_SMEARED = 3  # corridors' lengths of wall; a mark touches fewer, and a broad route more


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


def _is_speckled(trial: Trial) -> bool:
    """Noise that makes walls out of nothing can as well take them away."""
    sizes = piece_sizes(~np.asarray(trial.unfenced.maze))
    return bool(np.count_nonzero(sizes <= _THIN) > _SPECKS)


def _noise(shades: Shades, paint: Flags) -> float:
    """Return how many greys the floor dips by, away from even the palest line."""
    floor = shades.grey[~grown((shades.grey < shades.level(PALE_INKS[0])) | paint, FRINGE)]
    return float(np.subtract(*np.percentile(floor, [50, 1]))) if floor.size else 0.0


def may_be_worn_through(trial: Trial, shades: Shades, paint: Flags) -> bool:
    wall = shades.grey < shades.level(PLAIN_INK)
    if not wall.any() or (thickness := corridor_width(Maze(wall))) > _THIN + 1:
        return False
    corridor, contrast = corridor_width(Maze(~wall)), shades.floor - shades.wall
    near_paint, smeared = (grown_near(paint, reach) & wall for reach in (FRINGE + 1, 1))
    is_faint = contrast * max(thickness, _THIN) < _FAINT * _THIN
    if is_faint and (near_paint.any() or _is_speckled(trial)):
        return True
    if np.count_nonzero(smeared) > _SMEARED * corridor or not trial.shortest:
        return True
    if thickness > _THIN:
        return False
    ink, noise = thickness * contrast, _noise(shades, paint)
    suspect = wall if ink < _WHOLE * noise else near_paint
    return ink < _SEEN * noise or (bool(suspect.any()) and _passes_an_island(trial, suspect))


def may_be_a_route(trial: Trial, shades: Shades) -> bool:
    """Say whether coloured walls are outdone by pale ones, as a bold drawn route would be."""
    if np.ptp(shades.colours[0]) <= PAINT:
        return False
    wall, bold = ~np.asarray(trial.unfenced.maze), shades.grey < shades.level(PLAIN_INK)
    edges = wall & grown(~wall, 1)
    return bool(np.count_nonzero(edges & ~grown(bold, 2 * FRINGE)) > _PALE_SHARE * edges.sum())
