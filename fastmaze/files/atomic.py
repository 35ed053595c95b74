"""Replace a file all at once, or not at all."""

import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


@contextmanager
def drafted(file: str | os.PathLike[str], *, is_folder: bool = False) -> Iterator[Path]:
    """Yield a name in a hidden folder, as private as `file`, to take its place on success."""
    target = Path(os.path.realpath(file))
    if target.exists() and not (target.is_dir() if is_folder else target.is_file()):
        kind = "folder" if is_folder else "regular file"
        raise ValueError(f"{file} is not a {kind}, so it cannot be replaced")
    folder = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        folder.mkdir()  # on Windows, what is made in one of `tempfile`'s stays private for good
        for reading, rights in ((stat.S_IRGRP, stat.S_IRWXG), (stat.S_IROTH, stat.S_IRWXO)):
            with suppress(OSError):
                if not target.stat().st_mode & reading:
                    folder.chmod(folder.stat().st_mode & ~rights)
        yield folder / "draft"
        _put_in_place(folder / "draft", target)
    except OSError as error:
        if error.errno and str(error.filename or folder).startswith(str(folder)):
            error.filename = os.fspath(file)
        raise
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _put_in_place(draft: Path, target: Path) -> None:
    if draft.is_file():
        with draft.open("rb+") as stream:
            os.fsync(stream.fileno())
    old = draft.with_name("old")
    try:
        if target.is_dir():  # only an empty one can be replaced
            target.rename(old)
        with suppress(OSError):
            shutil.copymode(old if old.exists() else target, draft)
        draft.replace(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)


@contextmanager
def replacing(file: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    with drafted(file) as draft, draft.open("xb") as stream:
        yield stream
