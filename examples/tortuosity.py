"""The geometric tortuosity of a porous sample: how much longer a way through is than its depth.

python examples/tortuosity.py [scan.tif]
"""

import sys

import numpy as np
from scipy import ndimage

import fastmaze as fm

if len(sys.argv) > 1:
    volume = fm.load_volume(sys.argv[1])
else:
    noise = ndimage.gaussian_filter(np.random.default_rng(0).random((96, 96, 96)), 2)
    volume = fm.Volume(noise < np.quantile(noise, 0.3))

inlet = np.array(volume)
inlet[1:] = False
lengths = fm.distances(volume, inlet, diagonal=True)[-1]
if not np.isfinite(lengths).any():
    sys.exit("no pore leads through")

outlet = (volume.shape[0] - 1, *np.unravel_index(lengths.argmin(), lengths.shape))
route = fm.Route(fm.nearest(volume, outlet, inlet, diagonal=True).cells[::-1], lengths.min())
print(f"the shortest way is {route.cost:.1f} voxels long, from {route[0]} to {route[-1]}")
print(f"tortuosity {lengths[np.isfinite(lengths)].mean() / (volume.shape[0] - 1):.3f}")
