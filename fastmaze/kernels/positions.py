"""Turn many cells into positions."""

from fastmaze.kernels.compiler import kernel
from fastmaze.kernels.layout import Words, road_position


@kernel
def locate_cells(road: Words, height: int, width: int, cells: Words, positions: Words) -> None:
    for i in range(positions.size):
        positions[i] = road_position(road, height, width, cells[i, 0], cells[i, 1])
