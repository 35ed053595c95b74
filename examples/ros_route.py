"""Route a round robot across a ROS map, print straight legs in metres, and draw them.

python examples/ros_route.py examples/room.yaml route.png --start -1 4 --goal 7 0 --radius 0.3
"""

import argparse

import fastmaze as fm

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("map", help="a map_server .yaml file")
parser.add_argument("picture", help="the picture to write")
for end in ("--start", "--goal"):
    parser.add_argument(end, nargs=2, type=float, metavar=("X", "Y"), required=True)
parser.add_argument("--radius", type=float, default=0.3, help="of the robot, in metres")
args = parser.parse_args()

maze = fm.load(args.map)
frame = maze.frame
fits = maze.with_clearance(args.radius / frame.resolution)
start = fits.nearest_road(frame.cell(*args.start))
route = fm.approach(fits, start, frame.cell(*args.goal), diagonal=True)
legs = fm.straighten(fits, route)
fm.render(maze, legs).save(args.picture)
for x, y in frame.xy(legs):
    print(f"{x:.2f} {y:.2f}")
