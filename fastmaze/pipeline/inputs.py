"""List the jobs that `fastmaze batch` is given, in files, folders and a manifest."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NoReturn

from fastmaze.files import suffixes
from fastmaze.pipeline.jobs import Job, absolute, as_job


def _refuse(error: OSError) -> NoReturn:
    raise error


def _walk(folder: str, left_out: set[str], known: frozenset[str]) -> list[Job]:
    jobs = []
    images: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        names += [name for name in folders if suffixes.of(name) == ".zarr"]
        folders[:] = sorted(name for name in set(folders) - set(names) if not name.startswith("."))
        place, real = absolute(parent), os.path.realpath(parent)
        for name in sorted(names):
            if name.startswith(".") or suffixes.of(name) not in known:
                continue
            job = Job(os.path.join(parent, name), os.path.join(place, name), {})
            jobs.append((job, os.path.join(real, name)))
            with suppress(OSError, ValueError):  # its record will say what is wrong
                images.update(map(os.path.realpath, suffixes.files_behind(job.path)[1:]))
    skipped = left_out | images
    return [job for job, real in jobs if real not in skipped]


def _manifest(file: str) -> Iterator[Job]:
    """A manifest's paths are relative to the working folder, like those of `solve_files`."""
    with open(file, "rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                yield as_job(json.loads(line))
            except json.JSONDecodeError as error:
                raise ValueError(f"{file}, line {number} is not JSON: {error.msg}") from None
            except (ValueError, TypeError, RecursionError) as error:
                raise ValueError(f"{file}, line {number}: {error}") from None


def list_jobs(
    names: Iterable[str], manifest: str | None, others: Iterable[str | None], known: frozenset[str]
) -> list[Job]:
    """`others` are files that hold no maze, wherever they lie: the output and the costs."""
    jobs = [] if manifest is None else list(_manifest(manifest))
    not_mazes = {manifest, *others, *(str(job.overrides.get("costs") or "") for job in jobs)}
    left_out = {os.path.realpath(name) for name in not_mazes if name}
    for name in names:
        if os.path.isdir(name) and suffixes.of(name) != ".zarr":
            jobs += _walk(name, left_out, known)
        elif os.path.realpath(name) not in left_out:  # as in `batch * -o results.jsonl`
            jobs.append(as_job(name))
    if not jobs:
        raise ValueError(
            "found no files to solve; name files, a --manifest, or folders that hold "
            + " ".join(sorted(known))
        )
    return jobs
