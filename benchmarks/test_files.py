"""Reading files."""

import numpy as np
import pytest
from PIL import Image

import fastmaze as fm

pytestmark = pytest.mark.wide

SIDE = 4001
TEXTS = {  # the wall, the road and the separator
    "0 and 1, spaces": ("0", "1", " "),
    "0 and 1, commas": ("0", "1", ","),
    "0 and 255, commas": ("0", "255", ","),
    "0 and 1, no separator": ("0", "1", ""),
    "drawn with # and .": ("#", ".", ""),
    "drawn with blocks": ("█", " ", ""),
    "Moving AI .map": ("@", ".", ""),
}


@pytest.fixture(scope="module")
def grid():
    grid = np.asarray(fm.generate("eller", (SIDE, SIDE), seed=0))
    grid[0, 1] = grid[-1, -2] = True
    return grid


def same_as(grid):
    def check(loaded):
        assert np.array_equal(np.asarray(loaded) != 0, grid)

    return check


def spelled(grid, wall, road, separator):
    rows = ((row + np.uint8(48)).tobytes().decode() for row in grid)
    cells = {ord("0"): wall + separator, ord("1"): road + separator}
    return "".join(row.translate(cells).removesuffix(separator) + "\n" for row in rows)


@pytest.mark.parametrize("solver", ["fastmaze", "numpy.loadtxt", "numpy.loadtxt, as uint8"])
@pytest.mark.parametrize("case", TEXTS)
def test_text(timed, grid, tmp_path, case, solver):
    """Where numpy cannot read the file, it gets the same grid as 0 and 1 split by spaces."""
    ours, file = solver == "fastmaze", tmp_path / "maze.txt"
    wall, road, separator = TEXTS[case] if ours or TEXTS[case][2] else ("0", "1", " ")
    header = f"type octile\nheight {SIDE}\nwidth {SIDE}\nmap\n" * (wall == "@")
    file.write_text(header + spelled(grid, wall, road, separator), "utf-8")
    dtype = np.uint8 if solver.endswith("uint8") else float
    read = fm.load if ours else lambda file: np.loadtxt(file, dtype, delimiter=separator)
    table = f"Loading {SIDE}² text"
    timed(
        table, case, solver, lambda: read(file), check=same_as(grid), slow=solver == "numpy.loadtxt"
    )
    file.unlink()


def decoded(file):
    with Image.open(file) as image:
        image.load()
    return image


@pytest.mark.parametrize("solver", ["fastmaze", "Pillow, decoding only"])
@pytest.mark.parametrize("mode", ["1", "P", "L", "RGB"])
def test_png(timed, grid, tmp_path, mode, solver):
    file = tmp_path / "maze.png"
    if mode == "P":
        image = Image.fromarray(grid.astype(np.uint8))
        image.putpalette([0, 0, 0, 255, 255, 255])
    else:
        image = Image.fromarray(grid).convert(mode)
    image.save(file, compress_level=3)
    read, check = (fm.load, same_as(grid)) if solver == "fastmaze" else (decoded, None)
    timed(f"Loading a {SIDE}² PNG", f"mode {mode}", solver, lambda: read(file), check=check)
