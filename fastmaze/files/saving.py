"""`save`: write a maze, or its route, in the format that the suffix names."""

import json
import os
from typing import Any

from fastmaze.files import answers, suffixes
from fastmaze.files.answers import Answer, as_route
from fastmaze.files.atomic import replacing
from fastmaze.files.binary import arrays, pbm
from fastmaze.files.checks import margins
from fastmaze.files.land import earth, tiffs
from fastmaze.files.reading import MAX_CELLS, Stream
from fastmaze.files.stamp import stamp_of
from fastmaze.files.text import kinds, number_grids
from fastmaze.grid.ends import CellsLike
from fastmaze.grid.plane import Shape
from fastmaze.maze import Maze
from fastmaze.route import Route
from fastmaze.runtime import memory
from fastmaze.search.plan import Ground, as_ground

Target = str | os.PathLike[str]

# Exact enough that each pixel of a maze stays on its side of the threshold.
_PICTURE_OPTIONS: dict[str, Any] = {
    "JPEG": {"quality": 100, "subsampling": 0},
    "WEBP": {"lossless": True},
}
_LONGEST_SIDE = {".jpg": 65_500, ".jpeg": 65_500, ".gif": 65_535, ".webp": 16_383}


def checked_suffix(file: Target, *, solved: bool) -> str:
    if not isinstance(file, str | os.PathLike):
        raise TypeError(
            f"save needs a path, whose suffix names the format, not {type(file).__name__}"
        )
    suffix = suffixes.of(file)
    known = suffixes.WRITTEN - {".pbm"} | {".npz", ".geojson"} if solved else suffixes.WRITTEN
    if suffix not in known:
        raise ValueError(
            f"cannot write {'a route' if solved else 'a maze'} to {file}: "
            f"end its name with one of {' '.join(sorted(known))}"
        )
    return suffix


def check_size(file: Target, shape: Shape) -> None:
    """Refuse to write a grid that `load` would refuse to read."""
    suffix, cells = suffixes.of(file), shape[0] * shape[1]
    if suffix in suffixes.PICTURES:
        fits = cells <= MAX_CELLS and max(shape) <= _LONGEST_SIDE.get(suffix, MAX_CELLS)
    else:
        cell_bytes = 2 * cells + 4 * shape[0] + 256
        as_text = cell_bytes <= kinds.MAX_BYTES and shape[0] < kinds.MAX_LINES
        fits = as_text or suffix in (".pbm", ".npy")
    if not fits:
        raise ValueError(
            f"a maze of shape {shape} is past the limit for {suffix}; use .pbm or .npy"
        )


def write_picture(stream: Stream, suffix: str, image: Any, **options: Any) -> None:
    from PIL import Image

    name = Image.registered_extensions()[suffix]
    image.save(stream, name, **_PICTURE_OPTIONS.get(name, {}), **options)


def _write_pixels(stream: Stream, suffix: str, maze: Maze) -> None:
    from PIL import Image, PngImagePlugin

    memory.require(2 * maze.shape[0] * maze.shape[1], "the picture")
    rows = maze.plane.packed_rows
    image = Image.frombytes("1", maze.shape[::-1], rows.tobytes(), "raw", "1;R", rows.shape[1])
    if suffix == ".png":
        comments = PngImagePlugin.PngInfo()
        comments.add_text("Comment", stamp_of(maze))
        write_picture(stream, suffix, image, pnginfo=comments)
    elif len(margins.fences(maze, margins.outer_wall(maze, rough=suffix in (".jpg", ".jpeg")))):
        raise ValueError(
            f"this maze has a margin, which loading a {suffix} file would fence off; "
            "save it as PNG (.png), which loads exactly as it was saved"
        )
    else:
        write_picture(stream, suffix, image.convert("L"))


def write_grid(stream: Stream, suffix: str, maze: Maze, route: Route | None) -> None:
    bands = answers.value_bands(maze, route)
    if suffix == ".npy":
        arrays.write(stream, maze.shape, bands)
    elif suffix == ".json":
        rows = (json.dumps(row.tolist(), separators=",:") for band in bands for row in band)  # type: ignore[arg-type]
        stream.writelines(f"{',' if i else '['}\n{row}".encode() for i, row in enumerate(rows))
        stream.write(b"\n]\n")
    else:
        stream.write(f"# {stamp_of(maze)}\n".encode())
        number_grids.write(stream, bands, suffixes.SEPARATORS[suffix])


def save_answer(file: Target, answer: Answer) -> None:
    """Write the outcome of a search. A picture is drawn on the one that the maze came from."""
    suffix, (maze, _, _, route, picture) = checked_suffix(file, solved=True), answer
    if suffix == ".geojson" and not maze.frame:
        raise ValueError(
            f"cannot write {file}: the maze has no frame, as a GeoTIFF or a ROS map has"
        )
    is_placed = suffix in suffixes.TIFF and maze.frame and maze.frame.crs
    with replacing(file) as stream:
        if suffix in suffixes.PICTURES:
            from fastmaze.files.drawing.rendering import draw_on, render
            from fastmaze.files.pictures.decoding import flattened

            image = draw_on(flattened(picture), maze, route) if picture else render(maze, route)
            if is_placed:
                tiffs.write_picture(stream, image, maze.frame)
            else:
                write_picture(stream, suffix, image)
        elif suffix == ".json":
            answers.write_json(stream, answer)
        elif suffix == ".csv":
            answers.write_csv(stream, answer)
        elif suffix == ".npz":
            answers.write_moves(stream, route)
        elif suffix == ".geojson":
            earth.write_geojson(stream, maze.frame, route)
        else:
            check_size(file, maze.shape)
            write_grid(stream, suffix, Maze(maze.plane, maze.start, maze.goal), route)
    if is_placed:
        tiffs.drop_sidecars(os.fspath(file))


def save(file: Target, maze: Ground, route: CellsLike | None = None) -> None:
    """Write `maze` in the format of the file's suffix, replacing any old file in one step.

    Without a route, `load` gives the same grid back, and from PNG, PBM and text the same ends.
    With one, a picture is what `render` draws, `.json` and `.csv` list its cells, `.npz` its moves
    and `.geojson` its places, and other grids have 2 on it.
    """
    maze = as_ground(maze)
    if route is not None:
        save_answer(file, Answer(maze, None, None, as_route(route, maze.shape)))
        return
    if not isinstance(maze, Maze):
        raise TypeError("a Terrain is saved only with a route; for its picture, use render")
    suffix = checked_suffix(file, solved=False)
    check_size(file, maze.shape)
    with replacing(file) as stream:
        if suffix == ".pbm":
            pbm.write(stream, maze)
        elif suffix in suffixes.PICTURES:
            _write_pixels(stream, suffix, maze)
        else:
            write_grid(stream, suffix, maze, None)
