"""Where a command's one file comes from, and where it is searched."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fastmaze.cli.status import tell


def input_of(file: str) -> Any:
    return sys.stdin.buffer if file == "-" else file


@contextmanager
def running(workers: int | None, scheduler: str | None, options: dict[str, Any]) -> Iterator[Any]:
    """Yield the executor for a terrain's blocks, or None for this machine's threads."""
    from fastmaze.pipeline.executors import cluster
    from fastmaze.runtime.threads import by_default

    if scheduler is None:
        with by_default(workers):
            yield None
    elif workers:
        raise ValueError("--workers counts local threads; with --scheduler, leave it out")
    elif not options["terrain"]:
        raise ValueError(
            "--scheduler shares out the blocks of a --terrain; for many files, use batch"
        )
    else:
        with cluster(scheduler, tell) as (executor, _):
            yield executor
