"""Replace a file all at once, or not at all."""

import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


@contextmanager
def drafted(file: str | os.PathLike[str], *, is_folder: bool = False) -> Iterator[Path]:
    """Yield a hidden name beside `file`. What is there takes its place if the block succeeds."""
    target = Path(os.path.realpath(file))
    if target.exists() and not (target.is_dir() if is_folder else target.is_file()):
        kind = "folder" if is_folder else "regular file"
        raise ValueError(f"{file} is not a {kind}, so it cannot be replaced")
    draft, old = (target.with_name(f".{uuid.uuid4().hex}.tmp") for _ in range(2))
    try:
        yield draft
        if not is_folder:
            with draft.open("rb+") as stream:
                os.fsync(stream.fileno())
        with suppress(OSError):
            shutil.copymode(target, draft)
        if is_folder and target.exists():
            target.rename(old)
        draft.replace(target)
    except OSError as error:
        if error.errno and str(error.filename or draft).startswith(str(draft)):
            error.filename = os.fspath(file)
        raise
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        _remove(draft)
        _remove(old)


@contextmanager
def replacing(file: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    with drafted(file) as draft, draft.open("xb") as stream:
        with suppress(OSError):  # Private as the file is, yet writable until it is synced.
            draft.chmod(Path(file).stat().st_mode | stat.S_IRUSR | stat.S_IWUSR)
        yield stream
