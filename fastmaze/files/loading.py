"""`load`: pick the reader for a file, and settle its ends."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from fastmaze.corridors import sampled_rows
from fastmaze.ends import EndOnWallError
from fastmaze.files import arrays, choosing, margins, number_grids, outline, pbm, suffixes, text
from fastmaze.files.reading import Reading, Stream, Wall, check_limit
from fastmaze.maze import Maze
from fastmaze.search import find_path

File = str | os.PathLike[str] | Stream

_LEAST_ROAD = 0.25  # of a maze's cells
_MOST_OPEN = 1 / 3  # of a border that can be called an outer wall
_HEAD_BYTES = 512
_PICTURE = re.compile(rb"P[1-7]\s+[#\d]|GIF8[79]a|.*\0", re.DOTALL)


class Source:
    """An open file that can be read more than once."""

    def __init__(self, stream: Stream, path: str | None) -> None:
        if not stream.seekable() or stream.tell():
            data = stream.read(text.MAX_BYTES + 1)
            check_limit(len(data), text.MAX_BYTES, "bytes from a pipe", "pass a file")
            stream = io.BytesIO(data)
        self.stream, self.path = stream, path
        self.head = stream.read(_HEAD_BYTES)
        self.numeric = False  # known once it has been read
        if not isinstance(self.head, bytes):
            raise TypeError("the file must be opened in binary mode, 'rb'")
        if not self.head:
            raise ValueError("it is empty")

    def _read(self, wall: Wall) -> Reading:
        self.stream.seek(0)
        suffix = suffixes.of(self.path or "")
        if self.head.startswith(arrays.MAGIC) or suffix in (".npy", ".npz"):
            return arrays.read(self.stream, wall)
        if pbm.MAGIC.match(self.head):
            return pbm.read(self.stream)
        if self.path and suffix in suffixes.ROS:
            from fastmaze.files import ros

            return ros.read(Path(self.path))
        if suffix in suffixes.PICTURES or suffix == ".pbm" or _PICTURE.match(self.head):
            from fastmaze.files import pictures

            return pictures.read(self.stream)
        return text.read(self.stream, wall)

    def maze(self, wall: Wall, start: Any = None, goal: Any = None, *, need_ends: bool) -> Maze:
        reading = self._read(wall)
        self.numeric = reading.numeric and not reading.stamped
        if not need_ends and (reading.stamped or reading.is_map):
            return choosing.with_marks(reading, wall)
        outer = (margins.outer_wall if reading.drawn else outline.border)(reading.maze)
        if reading.drawn:
            margins.add_fences(reading.maze, outer)
        try:
            maze = choosing.with_ends(reading, outer, wall, start, goal)
        except choosing.UnknownEndsError:
            if need_ends:
                raise
            return choosing.with_marks(reading, wall)
        if wall is None and outer.mostly_open and self._walled_in_ones(maze):
            raise ValueError(
                "its border is mostly 1, and a route would run along it; "
                f"{choosing.wall_hint(wall)}, and if 0 is, pass --wall 0"
            )
        return maze

    def otherwise(self, wall: Wall, maze: Maze) -> Maze | None:
        """Return the grid with the other of 0 and 1 as wall, if the same ends are road in it."""
        if not self.numeric:
            return None
        try:
            return Maze(self._read(choosing.other_wall(wall)).maze, maze.start, maze.goal)
        except ValueError:
            return None

    def _walled_in_ones(self, maze: Maze) -> bool:
        """Tell a maze whose walls are 1 from a field with obstacles of 0."""
        if not (other := self.otherwise(None, maze)):
            return False
        edge = outline.border(other)
        closed = edge.walled and len(edge.openings) <= 2
        if closed and sampled_rows(other).mean() >= _LEAST_ROAD:
            return True
        return edge.is_open.mean() <= _MOST_OPEN and find_path(other) is not None


@contextmanager
def opened(file: File, name: str | None = None) -> Iterator[Source]:
    """Open a path or adopt a binary file, and put its name in front of what is wrong with it."""
    path = None if hasattr(file, "read") else os.fsdecode(file)
    with nullcontext(file) if path is None else open(path, "rb") as stream:
        try:
            yield Source(stream, path)  # type: ignore[arg-type]
        except ValueError as error:
            kind = EndOnWallError if isinstance(error, EndOnWallError) else ValueError
            raise kind(f"{name or path or getattr(file, 'name', 'the file')}: {error}") from None


def load(file: File, *, wall: Wall = None) -> Maze:
    """Read a maze from a path or a binary file: an array, text, a picture or a map.

    `wall` is the number that marks walls in an array or a number grid (0 by default), or the wall
    characters of a drawing. An end is None unless the file leaves no doubt about it.

    >>> load(io.BytesIO(b"#S###\\n#...#\\n###G#"))
    Maze(shape=(3, 5), start=(0, 1), goal=(2, 3))
    """
    with opened(file) as source:
        return source.maze(wall, need_ends=False)


def load_values(file: File) -> NDArray[Any]:
    """Read the numbers of an array or a number grid, such as costs."""
    with opened(file) as source:
        source.stream.seek(0)
        if source.head.startswith(arrays.MAGIC):
            return arrays.read_values(source.stream)
        return number_grids.read_values(text.read_lines(source.stream))
