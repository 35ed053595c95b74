"""The output of `fastmaze batch`: JSON Lines that a later run can check and go on from."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import filelock

from fastmaze.files.atomic import replacing
from fastmaze.pipeline.jobs import Job, Options, Record, absolute, plain, versions

Key = tuple[str, str]

_FIELDS = {
    "file",
    "found",
    "start",
    "goal",
    "cost",
    "error",
    "path",
    "options",
    "overrides",
    "versions",
}
_KINDS = ("file", str), ("path", str), ("overrides", dict)
_OPENING = b'{"file": "'  # of every line that we write


def line_of(record: Record) -> bytes:
    return json.dumps(record).encode() + b"\n"


def outcome(record: Record) -> str:
    return "bad" if record["error"] is not None else "solved" if record["found"] else "unsolvable"


@contextmanager
def exclusive(output: str) -> Iterator[None]:
    """Keep a second run from appending the same records. The system frees a killed run's lock."""
    folder, name = os.path.split(os.path.realpath(output))
    lock = filelock.FileLock(os.path.join(folder, f".{name}.lock"))
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(f"another run is writing {output}; wait for it, or change -o") from None
    try:
        yield
    finally:
        lock.release()


def _records(output: str, options: Options) -> Iterator[Record | None]:
    """Yield each line's record, or None for a blank line or a last one that was cut short."""
    with open(output, "rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                record = json.loads(line)
            except ValueError, RecursionError:
                cut = not line.endswith(b"\n") and _OPENING.startswith(line[: len(_OPENING)])
                if cut or line.isspace():
                    yield None
                    continue
                record = None
            ours = isinstance(record, dict) and record.keys() >= _FIELDS
            if not ours or not all(isinstance(record[name], kind) for name, kind in _KINDS):
                raise ValueError(
                    f"{output} is not an output of fastmaze batch (see its line {number}), and is "
                    "left as it is; give -o another name"
                )
            if record["options"] != options:
                raise ValueError(
                    f"{output} was made with the options {json.dumps(record['options'])}, not "
                    f"{json.dumps(options)}, and is left as it is; repeat those, or change -o"
                )
            yield record if line.endswith(b"\n") else None


def resume(output: str, jobs: list[Job], options: Options) -> tuple[list[Job], Counter[str]]:
    """Drop the records that must be redone. Return the jobs left and the outcomes of the others.

    Good records of items that this run does not name are kept, and not counted, unless the
    run names their file and it has changed.
    """
    real_folder = cache(os.path.realpath)

    def key_of(path: str, overrides: Options) -> Key:
        folder, name = os.path.split(path)
        own = json.dumps(overrides, sort_keys=True) if overrides else ""
        return os.path.join(real_folder(folder), name), own

    waiting = {key_of(job.path, plain(job.overrides)): job for job in jobs}
    done: Counter[str] = Counter()
    if not os.path.exists(output):
        return list(waiting.values()), done
    if not os.path.isfile(output):
        raise ValueError(f"{output} is not a regular file; give -o the name of one")
    items, files = set(waiting), {path for path, _ in waiting}
    keep = bytearray()
    for record in _records(output, plain(options)):
        if record is None or outcome(record) == "bad":
            keep.append(False)
            continue
        path, overrides = record["path"], record["overrides"]
        key = recorded = key_of(path, overrides)
        if key[0] not in files and not os.path.exists(path):  # its folder may have been moved
            key = key_of(absolute(record["file"]), overrides)
        fresh = key in waiting and record["versions"] == versions(waiting[key], options)
        if fresh:
            del waiting[key]
            done[outcome(record)] += 1
        if fresh or recorded[0] not in files:
            keep.append(True)
        else:
            now = versions(Job(path, path, overrides), options)
            keep.append(recorded not in items and record["versions"] == now)
    if not all(keep):
        with replacing(output) as new, open(output, "rb") as old:
            new.writelines(line for line, kept in zip(old, keep, strict=True) if kept)
    return list(waiting.values()), done
