"""`load`: pick the reader for a file, and settle its ends."""

import csv
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from fastmaze.files import formats, suffixes
from fastmaze.files.binary import arrays, pbm
from fastmaze.files.checks import choosing
from fastmaze.files.checks.settling import settle
from fastmaze.files.checks.swapping import with_swap
from fastmaze.files.land import tiffs
from fastmaze.files.reading import Hints, Reading, Stream, Wall, bytes_left, check_limit
from fastmaze.files.text import kinds
from fastmaze.grid.ends import EndOnWallError
from fastmaze.maze import Maze

File = str | os.PathLike[str] | Stream

_HEAD_BYTES = 2048
_PICTURE = re.compile(rb"P[1-7](?:\s+\d|\s*#)|GIF8[79]a|(?!\xff\xfe|\xfe\xff).*\0", re.DOTALL)


class Source:
    """An open file that can be read more than once."""

    def __init__(self, stream: Stream, path: str | None) -> None:
        if not stream.seekable() or stream.tell():
            data = stream.read(kinds.MAX_BYTES + 1)
            check_limit(len(data), kinds.MAX_BYTES, "bytes from a pipe", "pass a file")
            stream = io.BytesIO(data)
        self.stream, self.path = stream, path
        self.head = stream.read(_HEAD_BYTES)
        if not isinstance(self.head, bytes):
            raise TypeError("the file must be opened in binary mode, 'rb'")
        if not self.head:
            raise ValueError("it is empty")
        formats.check_readable(self.head)
        self._size = len(self.head) + bytes_left(stream)

    def share_read(self) -> float:
        """Say how far reading has come. Any thread may ask."""
        try:
            return self.stream.tell() / self._size
        except ValueError:  # it is closed
            return 1.0

    @property
    def is_picture(self) -> bool:
        return suffixes.of(self.path or "") in {*suffixes.PICTURES, ".pbm"} or bool(
            _PICTURE.match(self.head)
        )

    def _read(self, hints: Hints) -> Reading:
        self.stream.seek(0)
        suffix = suffixes.of(self.path or "")
        if self.head.startswith(arrays.MAGIC) or suffix in (".npy", ".npz"):
            return arrays.read(self.stream, hints.wall)
        if pbm.MAGIC.match(self.head):
            return pbm.read(self.stream, bool(hints.light_walls))
        if self.path and suffix in suffixes.ROS:
            from fastmaze.files.pictures import ros

            return ros.read(Path(self.path))
        if self.is_picture:
            from fastmaze.files.pictures import polarity

            reading = polarity.read(self.stream, hints)
            if reading.is_placed and self.path:
                reading.maze = Maze(reading.maze, frame=tiffs.frame_of(self.path))
            return reading
        return kinds.read(self.stream, hints)

    def read(self, hints: Hints) -> Reading:
        reading = replace(self._read(hints.checked()), hints=hints)
        if not reading.numeric or reading.stamped:
            return reading
        other = int(not hints.wall)
        reading.swap = f"if {other} is wall in this file, pass --wall {other}"
        if hints.wall is not None:
            return reading
        return with_swap(reading, lambda: self._read(Hints(other)), "--wall 0")


@contextmanager
def named(file: File, name: str | None = None) -> Iterator[None]:
    """Put a file's name in front of what is wrong with it."""
    try:
        yield
    except (ValueError, csv.Error) as error:
        name = name or (
            getattr(file, "name", "the file") if hasattr(file, "read") else os.fsdecode(file)
        )
        kind = EndOnWallError if isinstance(error, EndOnWallError) else ValueError
        raise kind(f"{name}: {error}") from None


@contextmanager
def opened(file: File, name: str | None = None) -> Iterator[Source]:
    """Open a path or adopt a binary file, and name it in any error."""
    path = None if hasattr(file, "read") else os.fsdecode(file)
    if path and suffixes.of(path) == ".zarr":
        raise ValueError(f"{path}: Zarr is read with --terrain or --volume")
    with nullcontext(file) if path is None else open(path, "rb") as stream, named(file, name):
        yield Source(stream, path)  # type: ignore[arg-type]


def settled(reading: Reading) -> Maze:
    """Return the maze, with the ends that the file leaves no doubt about."""
    if reading.unsure:
        raise ValueError(reading.unsure)
    if reading.stamped or reading.is_map:
        return choosing.with_marks(reading)
    trial = settle(reading, None, [], None, wants_route=False)
    if trial.error:
        return choosing.with_marks(trial.reading)
    return (
        trial.maze
        if len(trial.goals) == 1
        else Maze(trial.maze.plane, trial.maze.start, frame=trial.maze.frame)
    )


def load(
    file: File,
    *,
    wall: Wall = None,
    light_walls: bool | None = None,
    open_margin: bool | None = None,
    threshold: int | None = None,
) -> Maze:
    """Read a maze from a path or a binary file: an array, text, a picture or a map.

    `wall` is the number that marks walls in an array or a number grid (0 by default), or the wall
    characters of a drawing. `light_walls`, `open_margin` and `threshold` settle what a picture
    leaves in doubt. An end is None unless the file leaves no doubt about it.

    >>> load(io.BytesIO(b"#S###\\n#...#\\n###G#"))
    Maze(shape=(3, 5), start=(0, 1), goal=(2, 3))
    """
    with opened(file) as source:
        return settled(source.read(Hints(wall, light_walls, open_margin, threshold)))
