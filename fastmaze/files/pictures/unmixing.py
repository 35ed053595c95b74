"""Take paint off a picture in which it has run into the walls."""

import numpy as np
from scipy import ndimage

from fastmaze.files.checks.outline import Flags
from fastmaze.files.pictures.shades import Shades
from fastmaze.files.pictures.thresholds import grown, near

_SMEAR = 3  # pixels to which blur and compression carry a colour


def without_paint(shades: Shades, paint: Flags) -> Shades:
    """Near paint, a pixel blends that with wall and floor. Keep the grey of its share of wall."""
    assert shades.strays is not None
    window, (wall, floor) = near(paint, 2 * _SMEAR), shades.colours
    pixels, paint = shades.pixels[window], paint[window]
    ranked = np.dstack([pixels, shades.strays[window] * paint]).view("<u4")[..., 0]
    is_near = grown(paint, _SMEAR)
    purest = ndimage.maximum_filter(ranked, 2 * _SMEAR + 3)[is_near]
    hues = purest.view(np.uint8).reshape(-1, 4)[:, :3] - floor
    hues /= np.linalg.norm(hues, axis=1, keepdims=True)
    across = wall - floor - hues * (hues @ (wall - floor))[:, None]
    ink = np.vecdot(pixels[is_near] - floor, across) / np.vecdot(across, across).clip(1)
    grey, cleaned = shades.grey.copy(), shades.grey[window]
    cleaned[is_near] = np.maximum(
        cleaned[is_near], (shades.floor - ink * (shades.floor - shades.wall)).clip(0, shades.floor)
    )
    grey[window] = cleaned
    return shades._replace(grey=grey)
