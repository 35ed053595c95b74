"""Open a picture with Pillow, under our size limit instead of its own, and show it on a page."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from fastmaze.files.reading import MAX_CELLS, Stream, bytes_left, check_complete, check_limit
from fastmaze.runtime import memory

_PALE = 200  # no ink is darker than this in a drawing that is meant for a dark page
_SUBFILE_TYPE, _PREVIEW_OR_MASK, _PHOTOMETRIC, _WHITE_IS_ZERO = 254, 5, 262, 0  # TIFF's tags

_decoding = ContextVar("decoding", default=False)
_pillows_check = Image._decompression_bomb_check


def _check_size(size: tuple[int, int], *others: Any, **options: Any) -> None:
    """Pillow's limit is a global. This lifts it for us alone, and needs no lock."""
    if not _decoding.get():
        _pillows_check(size, *others, **options)
    elif size[0] * size[1] > MAX_CELLS:
        raise Image.DecompressionBombError


Image._decompression_bomb_check = _check_size


@contextmanager
def explained() -> Iterator[None]:
    token = _decoding.set(True)
    try:
        yield
    except Image.UnidentifiedImageError:
        raise ValueError(
            "it is not text, an array or a whole picture of a kind that Pillow reads"
        ) from None
    except Image.DecompressionBombError:
        check_limit(MAX_CELLS + 1, MAX_CELLS, "pixels")
    except MemoryError:
        raise
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise ValueError(f"it is a truncated or damaged picture ({error})") from None
    finally:
        _decoding.reset(token)


def _has_more_pages(image: Any) -> bool:
    for page in range(1, image.n_frames if image.format == "TIFF" else 0):
        image.seek(page)
        if not image.tag_v2.get(_SUBFILE_TYPE, 0) & _PREVIEW_OR_MASK:
            return True
    image.seek(0)
    return False


def opened(stream: Stream) -> Any:
    with explained():
        return Image.open(stream)


def page_of(image: Image.Image, number: int) -> Image.Image:
    with explained():
        image.seek(number)
        image.load()
    return image


def decode(stream: Stream) -> Image.Image:
    magic = stream.read(3)
    if re.fullmatch(rb"P[1-6]#", magic):  # Netpbm allows a comment here, and Pillow does not
        stream = io.BytesIO(magic[:2] + b" #" + stream.read())
    stream.seek(0)
    size = bytes_left(stream)
    image = opened(stream)
    with explained():
        has_more_pages = _has_more_pages(image)
    if has_more_pages:
        raise ValueError(
            "it is a TIFF of several pages; for a maze save one alone, and for 3-D pass --volume"
        )
    pixels = image.width * image.height
    if image.tile and all(tile[0] in ("raw", "ppm", "ppm_plain") for tile in image.tile):
        whole_bytes = image.format == "PPM" and image.mode != "1"
        check_complete(pixels if whole_bytes else pixels // 8, size - min(t[2] for t in image.tile))
    memory.require(pixels * (1 if image.mode in ("1", "L", "P") else 4), "the picture")
    with explained():
        image.load()
    return image


def upright(image: Image.Image) -> Image.Image:
    """Return the picture as a viewer shows it."""
    with explained():
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode[0] == "I" and getattr(image, "tag_v2", {}).get(_PHOTOMETRIC) == _WHITE_IS_ZERO:
        return Image.fromarray(~np.asarray(image))  # Pillow inverts only shallow pixels
    return image


def _stretched(image: Image.Image) -> Image.Image:
    """Pillow clips deep pixels when it converts them, and forgets which is clear."""
    values = np.array(image, np.float32)
    values[values == image.info.get("transparency")] = 0xFFFF
    low, high = float(values.min()), float(values.max())
    if low == high:
        return Image.new("L", image.size, 255 * (high > 0))
    return Image.fromarray(((values - low) / (high - low) * 255).astype(np.uint8))


def flattened(image: Image.Image) -> Image.Image:
    """Return the picture in mode L or RGB, on a white page. Ink that this would hide turns dark."""
    if image.mode[0] == "I":
        return _stretched(image)
    if not image.has_transparency_data:
        return image.convert("L" if image.mode in ("1", "L") else "RGB")
    image = image.convert("RGBA")
    page, alpha = Image.new("RGB", image.size, "white"), image.getchannel("A")
    page.paste(image, mask=alpha)
    is_dark, drawn = np.asarray(page.convert("L")) <= _PALE, np.asarray(alpha) >= 128
    if drawn.all() or 4 * np.count_nonzero(is_dark) > np.count_nonzero(drawn):
        return page
    if (np.ptp(np.asarray(page)[is_dark], axis=1) < 30).any():  # grey ink, unlike a mark
        return page
    page.paste("black", mask=Image.fromarray(np.asarray(alpha) * ~is_dark))
    return page
