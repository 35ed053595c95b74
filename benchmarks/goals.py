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
_GROUND, _DEEP = "shortest_path on real ground", "find_path on real ground"
_DIAGONAL, _COSTS = "Diagonal moves, Moving AI maps", "Costs, 2001 × 2001"
_ROUTER, _CORES = "Router.paths with diagonals, Moving AI maps", "Two workers against one"
_AROUND = "Questions round a route"

# fmt: off
GOALS = [
    Goal("Shortest route, random ends on real ground, against the best rival", _GROUND, 45, headline=True),
    Goal("The same, on its worst kind of ground", _GROUND, 15, case=LEAST, headline=True),
    Goal("The same, overall, on one core", _GROUND, 0, ours="fastmaze, one worker"),
    Goal("Depth-first, against the list version", "Depth-first: the kernel against lists", 450, headline=True),
    Goal("Depth-first on real ground, against a plain numba port", _DEEP, 10, headline=True),
    Goal("Depth-first on real ground, its worst kind", _DEEP, 4, case=LEAST),
    Goal("Shortest route, corner to corner on the families, against the best rival", "shortest_path at 2001", 35),
    Goal("Shortest route, its worst family", "shortest_path at 2001", 10, case=LEAST),
    Goal("Reachable on the families, against OpenCV and cc3d", "reachable at 2001", 6),
    Goal("Distances on the families, against tcod", "distances at 2001", 25, headline=True),
    Goal("Components on the families, against OpenCV and cc3d", "components at 2001", 2, headline=True),
    Goal("Distances at 11², against tcod", "distances, untuned", 1, case="braid 11²"),
    Goal("Components at 11², against OpenCV and cc3d", "components, untuned", 1, case="braid 11²"),
    Goal("Reachable on a spiral, against OpenCV", "reachable, untuned", 1, case="spiral 1001²"),
    Goal("One search at 8001², two workers against one", _CORES, 1.5),
    Goal("A stack of small mazes in one call, against a loop over pyastar2d", "shortest_paths on stacks", 14, headline=True),
    Goal("Stacks, two workers against one", "shortest_paths on stacks", 1.7, "fastmaze", ours="fastmaze, 2 workers"),
    Goal("One shortest_path at 11², against pyastar2d", "shortest_path on small arrays", 2, case="11²"),
    Goal("Diagonal moves on real maps, against nano-astar", _DIAGONAL, 0, headline=True),
    Goal("Diagonal moves in narrow mazes, against 4 neighbours", "Diagonal moves in narrow mazes", 0.77, case="kruskal, 0 clearings"),
    Goal("Diagonal moves, their worst family", "Diagonal moves, 2001 × 2001", 5, case=LEAST),
    Goal("Integer costs, against the best rival", _COSTS, 15, case="integers 1 to 9", headline=True),
    Goal("Float costs, against the best rival", _COSTS, 6, case="floats 1 to 10"),
    Goal("Router.paths once built, against nano-astar", _ROUTER, 1000),
    Goal("Router.paths, its worst map against no index", _ROUTER, 1, "fastmaze, no index", LEAST),
    Goal("A flow to 200 goals, against tcod's costs alone", _AROUND, 15, case="flow, 200 goals on 2000² caves", headline=True),
    Goal("A game's frame, against one tcod field", _AROUND, 15, case="ten doors, a flow and 500 paths on 1024², against one field"),
    Goal("Flows at 21², against a loop over tcod", _AROUND, 20, case="flows at 21², for one maze"),
    Goal("generate_stack, against a loop over generate", _AROUND, 10, case="generate_stack at 21², against a loop over generate"),
    Goal("generate_stack, against a plain numba backtracker", _AROUND, 3, case="generate_stack at 21², against a loop over plain numba"),
    Goal("Clearance, against scipy", _AROUND, 100, case="with_clearance(5) at 2000²"),
    Goal("A cost surface over land, against dijkstra3d", "A field over land", 12, headline=True),
    Goal("A route over land, against dijkstra3d from both ends", "A route over land, by a Terrain", 10),
    Goal("The same through costs=", "A route over land, by costs=", 10),
    Goal("A field over Dask chunks, against xarray-spatial", "A field over Dask chunks", 20),
    Goal("A route through a volume, against dijkstra3d", "A route through a volume, 6 neighbours", 25),
    Goal("The same, on its worst kind of volume", "A route through a volume, 6 neighbours", 25, case=LEAST),
    Goal("The same with 26 neighbours, overall", "A route through a volume, 26 neighbours", 4),
    Goal("The same with costs", "A route through a volume, costs", 4),
    Goal("Distances in a volume, against the best rival", "Distances in a volume", 15, headline=True),
    Goal("Components of a volume, against cc3d", "Components of a volume", 2),
]
# fmt: on
