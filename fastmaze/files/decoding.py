"""Open a picture with Pillow, under our size limit instead of its own."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from PIL import Image, ImageOps

from fastmaze import memory
from fastmaze.files.reading import MAX_CELLS, Stream, bytes_left, check_complete, check_limit

_settings = threading.Lock()


@contextmanager
def _our_limit() -> Iterator[None]:
    """Pillow's limit is a global, so it is raised for as short a time as can be."""
    with _settings, warnings.catch_warnings(action="ignore"):
        theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_CELLS
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = theirs


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Image.UnidentifiedImageError:
        raise ValueError(
            "it is not a whole picture, an array or UTF-8 text; if it is text, save it as UTF-8"
        ) from None
    except Image.DecompressionBombError:
        check_limit(MAX_CELLS + 1, MAX_CELLS, "pixels")
    except MemoryError:
        raise
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise ValueError(f"it is a truncated or damaged picture ({error})") from None


def decode(stream: Stream) -> Image.Image:
    """Return the first frame, the way up that a viewer shows it."""
    size = bytes_left(stream)
    with _explained(), _our_limit():
        image = Image.open(stream)
    pixels = image.width * image.height
    check_limit(pixels, MAX_CELLS, "pixels")
    if image.tile and all(tile[0] in ("raw", "ppm", "ppm_plain") for tile in image.tile):
        whole_bytes = image.format == "PPM" and image.mode != "1"
        check_complete(pixels if whole_bytes else pixels // 8, size - min(t[2] for t in image.tile))
    memory.require(pixels * (1 if image.mode in ("1", "L", "P") else 4), "the picture")
    ordinary = pixels <= (Image.MAX_IMAGE_PIXELS or MAX_CELLS)
    with _explained(), nullcontext() if ordinary else _our_limit():
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
    return image
