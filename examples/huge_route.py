"""Keep a route of millions of cells in a few megabytes, and get it back.

python examples/huge_route.py 20001 route.npz
"""

import os
import sys

import numpy as np

import fastmaze as fm

side, output = int(sys.argv[1]), sys.argv[2]
maze = fm.generate("backtracker", (side, side), seed=1)
route = fm.shortest_path(maze)
fm.save(output, maze, route)

with np.load(output) as saved:
    cells = np.vstack([saved["start"], fm.MOVES[saved["moves"]]]).cumsum(axis=0, dtype=np.int32)
assert route == cells
print(f"{len(cells):,} cells in {os.path.getsize(output):,} bytes")
