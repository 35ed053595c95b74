"""Characters in a drawing that could be wall or floor: a drawn route, a player, a coin."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fastmaze.files.checks.settling import Trial
from fastmaze.files.reading import Other, Reading
from fastmaze.files.text.characters import FLOOR, MINOR, UNKNOWN, WALL, cells_of, classify, legend
from fastmaze.maze import Maze
from fastmaze.route import Route
from fastmaze.search.single import shortest_path

_ON_ROUTE = 0.9  # of the minor characters, if they draw a route


def _doubt(walls: str, odd: str) -> str:
    return (
        f"its answer depends on whether {odd!r} is wall; name every wall character, as in "
        f"--wall '{walls}' or --wall '{walls}{odd}', and all others are floor"
    )


def with_doubts(lenient: Reading, kinds: NDArray[np.uint8], rows: list[str], walls: str) -> Reading:
    """Take a reading in which both kinds are floor, and whose usual wall is `walls`.

    A minor wall character is wall, unless it draws the route or stands on its ends. An unknown
    character is floor, unless the route crosses it and need not.
    """
    is_minor, road = kinds == MINOR, (kinds != WALL) & (kinds != MINOR)
    minors = "".join(sorted({rows[row][col] for row, col in cells_of(kinds, MINOR, 64)}))
    reading = replace(lenient, maze=Maze(road), rough=True)

    def is_drawn(route: Route) -> bool:
        line = is_minor.copy()
        line[route[0]] = line[route[-1]] = True
        along = shortest_path(line, route[0], route[-1])
        return along is not None and len(along) >= _ON_ROUTE * int(line.sum())

    def is_drawn_or_ends(route: Route) -> bool:
        return is_drawn(route) or not is_minor[tuple(route.cells[1:-1].T)].any()

    def fallbacks(trial: Trial) -> Iterator[Other]:
        if minors:
            yield Other(lenient, _doubt(walls, minors), repairs=is_drawn_or_ends)

    def rivals(trial: Trial) -> Iterator[Other]:
        if minors:
            yield Other(lenient, "", repairs=is_drawn)
        cells = [cell for cell in trial.shortest or () if kinds[cell] == UNKNOWN]
        for odd in sorted({rows[row][col] for row, col in cells}):
            walled = road & classify(rows, road.shape[1], legend(FLOOR, odd)).view(bool)
            walled[trial.maze.start] = walled[trial.maze.goal] = True
            if not all(walled[cell] for cell in cells):
                yield Other(replace(lenient, maze=Maze(walled)), _doubt(walls + minors, odd), -1)

    return reading.doubting(fallbacks, rivals)
