"""Route a robot across a ROS map, keeping clear of walls where it can, and draw the result.

python examples/ros_route.py depot.yaml route.png
"""

import argparse

import numpy as np

import fastmaze as fm

CLEARANCE = 12  # cells; nearer than this to a wall, a move costs more
PENALTY = 8  # what a move would cost extra at the wall itself


def wall_costs(free):
    walled = np.pad(free, 1)
    clearance = fm.distances(np.ones_like(walled), np.argwhere(~walled), diagonal=True)[1:-1, 1:-1]
    return 1 + PENALTY * np.clip(1 - clearance / CLEARANCE, 0, 1) ** 2


def furthest(maze, cell):
    field = fm.distances(maze, cell, diagonal=True)
    return np.unravel_index(np.where(field < np.inf, field, -1).argmax(), maze.shape)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("map", help="a map_server .yaml file")
    parser.add_argument("picture", help="the picture to write")
    for end in ("--start", "--goal"):
        parser.add_argument(end, nargs=2, type=int, metavar=("ROW", "COL"), help="default: far off")
    args = parser.parse_args()

    maze = fm.load(args.map)
    free = np.asarray(maze)
    labels, _ = fm.components(maze)
    in_largest_area = np.argwhere(labels == np.bincount(labels[free]).argmax())[0]
    start = args.start or furthest(maze, args.goal or in_largest_area)
    goal = args.goal or furthest(maze, start)

    route = fm.shortest_path(maze, start, goal, diagonal=True, costs=wall_costs(free))
    if route is None:
        parser.exit(1, "No route\n")
    fm.save(args.picture, maze, route)
    print(route)


if __name__ == "__main__":
    main()
