"""Make a data set of mazes, with their routes, their cost-to-go and their best moves.

python examples/data_set.py 200000 mazes.npz
"""

import sys

import numpy as np

import fastmaze as fm

count, output = int(sys.argv[1]), sys.argv[2]
grids, starts, goals = fm.generate_stack("wilson", (21, 21), count, seed=0, random_ends=True)
flows = fm.flows(grids, goals)
routes = flows.paths(starts)
ends = {"starts": starts, "goals": goals, "cells": routes.cells, "offsets": routes.offsets}
np.savez(output, grids=grids, cost_to_go=flows.cost, best_move=flows.move, **ends)
print(f"{count:,} mazes, with {routes.costs.mean():.1f} steps on average")
