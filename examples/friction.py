"""Make up a GeoTIFF of friction, with a lake of nodata, to try the commands for terrain on.

python examples/friction.py friction.tif
"""

import sys

import numpy as np
import rasterio
from scipy import ndimage

rng = np.random.default_rng(3)
noise = sum(
    ndimage.gaussian_filter(rng.standard_normal((400, 600)), s) * s**1.5 for s in (3, 9, 27)
)
friction = np.exp(noise / noise.std()).astype(np.float32)
friction[ndimage.gaussian_filter(friction, 6) > 5] = -9999
place = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 500_000, 0, -30, 4_650_000)}
with rasterio.open(
    sys.argv[1], "w", "GTiff", 600, 400, 1, dtype="float32", nodata=-9999, **place
) as file:
    file.write(friction, 1)
