"""`Volume`: a grid of three dimensions, packed as one tall plane."""

from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmaze.grid import packing, stores
from fastmaze.grid.costs import as_spacing
from fastmaze.grid.ends import EndOnWallError, locate_all
from fastmaze.grid.plane import MAX_SIDE, Plane, bands
from fastmaze.kernels.support.layout import MARGIN, Layers, Words, plane_size
from fastmaze.kernels.support.pack import pack_rows
from fastmaze.runtime import memory
from fastmaze.runtime.threads import map_in_threads

_SLAB_CELLS = 1 << 20  # packed at a time
_STEPS = np.array([[axes >> 2, axes >> 1 & 1, axes & 1] for axes in range(1, 8)])  # as in `prices`


def _checked_shape(shape: Any) -> tuple[int, int, int]:
    if len(shape) != 3 or min(shape) < 1:
        raise ValueError(
            f"a volume must be a 3-D grid of layers, rows and columns, not of shape {tuple(shape)}"
        )
    depth, height, width = map(int, shape)
    if max(width, (depth + 2) * (height + 2 * MARGIN)) > MAX_SIDE:
        raise ValueError(f"a volume of shape {tuple(shape)} is past the limit of {MAX_SIDE:,} rows")
    return depth, height, width


class Volume:
    """An immutable grid of one bit a voxel. A cell is (layer, row, col).

    Cells equal to `wall` are wall. `spacing` is a voxel's size: one number, or one for each axis.

    >>> import fastmaze as fm
    >>> list(fm.shortest_path(Volume([[[1, 0]], [[1, 1]]]), (0, 0, 0), (1, 0, 1)))
    [(0, 0, 0), (1, 0, 0), (1, 0, 1)]
    """

    __slots__ = ("__weakref__", "_shape", "_spacing", "plane")

    frame = None

    def __init__(self, grid: Any, *, wall: float = 0, spacing: ArrayLike = 1) -> None:
        packing.check_wall(wall)
        grid = stores.unmapped(grid)
        if isinstance(grid, np.ndarray) or not stores.is_store(grid):
            grid = packing.as_numbers(grid, "volume")
        self._shape: tuple[int, int, int] = _checked_shape(grid.shape)
        depth, _, width = self._shape
        sizes = as_spacing(
            spacing, [(), (3,)], "one number, or one each for layers, rows and columns"
        )
        self._spacing: tuple[float, ...] = tuple((sizes * np.ones(3)).tolist())
        self.plane = Plane(((depth + 2) * self._layer_rows - 2 * MARGIN, width))
        self.plane.grid = cast(Any, Layers(*self.plane.grid, self._layer_rows))
        self._pack(grid, wall)

    def _pack(self, grid: Any, wall: float) -> None:
        (depth, height, width), words = self.shape, plane_size(*self.shape[1:])

        def read(slab: slice) -> NDArray[Any]:
            return packing.as_numbers(stores.read(grid, (slab, slice(None), slice(None))), "volume")

        def write(slab: slice, values: NDArray[Any]) -> None:
            try:
                road = packing.road_bytes(values, wall)
            except packing.BadCellError as error:
                raise packing.BadCellError(
                    (slab.start + error.index[0], *error.index[1:]), error.value
                ) from None
            pack_rows(road, height, width, 0, self.plane.words[(slab.start + 1) * words :])

        if isinstance(grid, np.ndarray) and not wall:
            slabs = list(bands((depth, height * width), _SLAB_CELLS))
            map_in_threads(
                lambda slab: write(slab, grid[slab]), slabs, None if len(slabs) > 8 else 1
            )
            return
        slabs = list(packing.store_bands(grid))
        for values, slab in zip(packing.watching_for(wall, map(read, slabs)), slabs, strict=True):
            write(slab, values)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self._shape

    @property
    def spacing(self) -> tuple[float, ...]:
        return self._spacing

    @property
    def _layer_rows(self) -> int:
        return self.shape[1] + 2 * MARGIN

    @property
    def lengths(self) -> NDArray[np.float64]:
        """Those of the seven kinds of move."""
        return np.linalg.norm(_STEPS * self.spacing, axis=1)

    def length_of(self, cells: NDArray[np.int32]) -> float:
        kinds = (np.diff(cells, axis=0) != 0) @ np.array([4, 2, 1], np.uint8)
        return float(np.bincount(kinds, minlength=8)[1:] @ self.lengths)

    def positions(self, cells: NDArray[np.int64], name: str | None = None) -> Words:
        """Locate cells that are inside. A wall gives -1, or if they have a `name`, an error."""
        rows = (cells[:, 0] + 1) * self._layer_rows + cells[:, 1]
        positions = locate_all(self.plane, np.column_stack([rows, cells[:, 2]]))
        if name and positions.min() < 0:
            raise EndOnWallError(
                f"{name} {tuple(cells[positions.argmin()].tolist())} is on a wall: 0 is wall "
                "unless you say otherwise, as in Volume(grid, wall=1)"
            )
        return positions

    def voxels(self, cells: NDArray[Any]) -> NDArray[Any]:
        """Turn cells of the plane into (layer, row, col)."""
        layers, rows = np.divmod(cells[:, 0], self._layer_rows)
        return np.column_stack([layers - 1, rows, cells[:, 1]])

    def padded(self, dtype: Any, purpose: str) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return a new array in the shape of the plane, and a view of its voxels."""
        depth, height, width = self.shape
        whole = memory.allocate((depth + 2, self._layer_rows, width), dtype, purpose, zeroed=True)
        return whole.reshape(-1, width)[: -2 * MARGIN], whole[1:-1, :height]

    @property
    def has_walls(self) -> bool:
        whole = np.packbits(np.ones(self.shape[2], bool), bitorder="little")
        return any((layer != whole).any() for layer in self._packed())

    def outermost_road(self, which: str) -> tuple[int, ...]:
        return tuple(self.voxels(np.array([self.plane.outermost_road(which)]))[0].tolist())

    def _packed(self) -> NDArray[np.uint8]:
        depth, height, width = self.shape
        rows = self.plane.words.view(np.uint8).reshape(depth + 2, self._layer_rows, -1)
        return rows[1:-1, MARGIN : MARGIN + height, : (width + 7) // 8]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Volume holds one bit a voxel, so an array of it is always a copy")
        memory.require(int(np.prod(self.shape)), "the volume as an array")
        road = np.unpackbits(self._packed(), axis=2, count=self.shape[2], bitorder="little")
        return np.asarray(road.view(np.bool_), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._packed(), self.shape, self.spacing)

    def __repr__(self) -> str:
        return f"Volume(shape={self.shape}, spacing={self.spacing})"


def _unpickle(rows: NDArray[np.uint8], shape: Any, spacing: Any) -> Volume:
    """Pickles name this function and hold plain packed rows, so they outlive any layout."""
    volume = Volume(np.broadcast_to(False, shape), spacing=spacing)
    volume._packed()[:] = rows  # noqa: SLF001
    return volume
