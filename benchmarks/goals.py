"""The speed goals, and where each is read from the benchmark tables."""

from typing import NamedTuple


class Goal(NamedTuple):
    label: str
    table: str
    target: float
    rival: str | None = None  # by default, the fastest in each case
    case: str | None = None  # by default, the geometric mean; or LEAST
    ours: str = "fastmaze"
    headline: bool = False


LEAST = "least"
_DIAGONAL, _COSTS = "Diagonal moves, Moving AI maps", "Costs, 2001 × 2001"
_ROUTER = "Router and plain search, 4 neighbours, random pairs"

# fmt: off
GOALS = [
    Goal("Depth-first, against the list version, 2001²", "find_path at 2001", 200, "reference", headline=True),
    Goal("Depth-first, against a plain numba port, 8001²", "find_path at 8001", 3, headline=True),
    Goal("Shortest route, against the best rival, 2001²", "shortest_path at 2001", 35, headline=True),
    Goal("Shortest route, its worst family, 2001²", "shortest_path at 2001", 10, case=LEAST),
    Goal("Shortest route, against the best rival, 8001²", "shortest_path at 8001", 35, headline=True),
    Goal("Shortest route, its worst family, 8001²", "shortest_path at 8001", 10, case=LEAST),
    Goal("Reachable, against OpenCV and cc3d, 2001²", "reachable at 2001", 6, headline=True),
    Goal("Distances, against tcod, 2001²", "distances at 2001", 25, headline=True),
    Goal("Components, against OpenCV and cc3d, 2001²", "components at 2001", 2, headline=True),
    Goal("Components, against OpenCV and cc3d, 11²", "components, untuned", 0, case="braid 11²", headline=True),
    Goal("Stacks of small mazes, against pyastar2d", "shortest_paths on stacks", 10, headline=True),
    Goal("Stacks, two workers against one", "shortest_paths on stacks", 1.7, "fastmaze", ours="fastmaze, 2 workers"),
    Goal("One find_path at 11², against pyastar2d", "find_path on small arrays", 2, case="11²"),
    Goal("One shortest_path at 11², against pyastar2d", "shortest_path on small arrays", 2, case="11²"),
    Goal("Diagonal moves on real maps, against nano-astar", _DIAGONAL, 110, headline=True),
    Goal("Diagonal moves, their worst family", "Diagonal moves, 2001 × 2001", 5, case=LEAST),
    Goal("Integer costs, against the best rival", _COSTS, 15, case="integers 1 to 9", headline=True),
    Goal("Float costs, against the best rival", _COSTS, 6, case="floats 1 to 10"),
    Goal("Router.costs in a perfect maze, against pyastar2d", "Router.costs, random pairs in a 2001 × 2001 maze", 100_000),
    Goal("Router.paths on real maps, against nano-astar", "Router.paths with diagonals, Moving AI maps", 500, headline=True),
    Goal("Router.costs, against shortest_paths", _ROUTER, 20),
    Goal("Router.paths, its worst case against shortest_paths", _ROUTER, 0.9, case=LEAST, ours="fastmaze, Router.paths"),
]
# fmt: on
