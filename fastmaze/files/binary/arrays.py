"""numpy's `.npy` and `.npz`, a band at a time and never with pickle."""

import io
import os
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from fastmaze.files.reading import (
    Reading,
    Stream,
    Wall,
    bytes_left,
    check_complete,
    check_limit,
    from_bands,
    wall_number,
)
from fastmaze.grid.plane import Shape, bands, check_shape
from fastmaze.runtime import memory

MAGIC = (npy.MAGIC_PREFIX, b"PK\x03\x04", b"PK\x05\x06")
MAX_UNZIPPED_BYTES = 1 << 34
_HEADER_BYTES = 1 << 13
_BAND_BYTES = 1 << 20


class _Array(NamedTuple):
    shape: Shape
    dtype: np.dtype[Any]
    sideways: bool  # Fortran order: the bands are of columns
    bands: Iterator[NDArray[Any]]


@contextmanager
def explained() -> Iterator[None]:
    """Turn all that numpy raises for a bad .npy into one message."""
    try:
        yield
    except (ValueError, TypeError, EOFError, SyntaxError, tokenize.TokenError) as error:
        raise ValueError(f"it is a truncated or damaged .npy ({error})") from None


def _parse(stream: Stream, size: int) -> _Array:
    head = io.BytesIO(stream.read(_HEADER_BYTES))  # whatever length the header claims
    with explained():
        first_version = npy.read_magic(head) == (1, 0)
        read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
        shape, sideways, dtype = read_header(head)
    if dtype.kind not in "biuf":
        raise ValueError(f"it holds {dtype.name} values, and a maze is a grid of numbers")
    check_shape(shape)
    height, width = shape[::-1] if sideways else shape
    check_complete(height * width * dtype.itemsize, size - stream.seek(head.tell()))

    def read_bands() -> Iterator[NDArray[Any]]:
        for band in bands((height, width), _BAND_BYTES // dtype.itemsize):
            values = memory.allocate((band.stop - band.start, width), dtype, "a row of the file")
            check_complete(values.nbytes, stream.readinto(values.view(np.uint8)))  # type: ignore[attr-defined]
            yield values

    return _Array((shape[0], shape[1]), dtype, sideways, read_bands())


@contextmanager
def _opened(stream: Stream) -> Iterator[_Array]:
    zipped = stream.read(2) == b"PK"
    stream.seek(0)
    if not zipped:
        yield _parse(stream, bytes_left(stream))
        return
    try:
        with zipfile.ZipFile(stream) as archive:
            members = archive.infolist()
            if len(members) != 1 or not members[0].filename.endswith(".npy"):
                raise ValueError(
                    f"it is an archive of {archive.namelist()[:5]}, not of one array; "
                    "save the maze alone, as .npy, .npz or .csv"
                )
            check_limit(members[0].file_size, MAX_UNZIPPED_BYTES, "bytes once unzipped")
            with archive.open(members[0]) as member:
                yield _parse(member, members[0].file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, UnicodeError) as error:
        raise ValueError(f"it is a truncated or damaged .npz ({error})") from None


def read(stream: Stream, wall: Wall) -> Reading:
    with _opened(stream) as array:
        maze = from_bands(array.shape, array.bands, wall_number(wall), sideways=array.sideways)
    return Reading(maze, numeric=True)


def read_values(stream: Stream, path: str | None) -> NDArray[Any]:
    """Map a .npy that has a `path`, once its header has passed. Read any other."""
    is_zipped = stream.read(2) == b"PK"
    stream.seek(0)
    with _opened(stream) as array:
        if path and os.path.isfile(path) and not is_zipped:
            return np.load(path, mmap_mode="r")
        memory.require(2 * array.shape[0] * array.shape[1] * array.dtype.itemsize, "the array")
        values = np.concatenate(list(array.bands))
    return values.T if array.sideways else values


def write(stream: Stream, shape: Shape, bands: Iterator[NDArray[np.uint8]]) -> None:
    npy.write_array_header_1_0(stream, {"descr": "|u1", "fortran_order": False, "shape": shape})
    stream.writelines(band.data for band in bands)
