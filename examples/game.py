"""Five hundred agents head for the nearest of several targets, while doors open and shut.

python examples/game.py game.png
"""

import sys

import numpy as np

import fastmaze as fm

rng = np.random.default_rng(1)
world = fm.generate("rooms", (1024, 1024), seed=1, size=64, doors=0.9)
road = np.asarray(world)
doors = np.argwhere(road & (np.indices(road.shape) % 64 == 0).any(axis=0))
agents, targets = rng.integers(16, size=(500, 2)) * 64 + 9, rng.integers(16, size=(6, 2)) * 64 + 32

for _ in range(30):
    world = world.with_cells(rng.choice(doors, 10), rng.random(10) < 0.5)
    flow = fm.flow(world, targets, diagonal=True)
    agents += fm.MOVES[flow.move[*agents.T]]  # one in a door that has shut waits there
routes = flow.paths(agents, on_error="record")
print(f"{np.isfinite(routes.costs).sum()} agents have a way")

# A click on a wall, or in a room that is shut, sends a unit as near as it can get.
route = fm.approach(world, targets[0], (640, 650), diagonal=True)
print(f"the unit stops at {route[-1]}, after {len(fm.straighten(world, route)) - 1} straight legs")

# A wide unit does not fit through a door.
wide = fm.approach(world.with_clearance(1.5), targets[0], (640, 650), diagonal=True)
print(f"the wide unit stops at {wide[-1]}")

fm.render(world, routes, flow=flow).save(sys.argv[1])
