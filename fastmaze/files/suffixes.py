"""The suffixes that name each family of formats."""

import os
import stat
from pathlib import Path

PICTURES = frozenset(
    {".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}
)
TIFF = frozenset({".tif", ".tiff"})
VOLUMES = TIFF | {".zarr", ".npy"}
TERRAINS = VOLUMES | {".asc", ".npz", ".txt", ".csv", ".tsv"}
ROS = frozenset({".yaml", ".yml"})
SEPARATORS = {".txt": " ", ".maze": " ", ".csv": ",", ".tsv": "\t"}
READ = PICTURES | ROS | {*SEPARATORS, ".json", ".npy", ".npz", ".pbm", ".map"}
WRITTEN = PICTURES | {*SEPARATORS, ".json", ".npy", ".pbm"}


def of(file: str | os.PathLike[str]) -> str:
    return os.path.splitext(os.fspath(file).rstrip("/"))[1].lower()


def check_regular(file: str | os.PathLike[str]) -> None:
    """Refuse a pipe or a device where nobody may be there to write to it."""
    if stat.S_IFMT(os.stat(file).st_mode) not in (stat.S_IFREG, stat.S_IFDIR):
        raise ValueError(f"{file} is a pipe or a device, not a regular file")


def files_behind(file: str) -> list[str]:
    """Return the files that loading `file` reads: itself, then the image if it is a ROS map."""
    if of(file) not in ROS:
        return [file]
    from fastmaze.files.pictures import ros

    return [file, str(ros.image_of(Path(file)))]
