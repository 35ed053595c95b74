"""What runs in each worker, be it a thread, a process or part of a cluster."""

import time

from fastmaze.files.suffixes import check_regular
from fastmaze.pipeline.failures import describe
from fastmaze.pipeline.jobs import Job, Options, Record, check_together, plain, versions


def _blank_record(job: Job, options: Options) -> Record:
    record: Record = dict.fromkeys(["file", "found", "start", "goal", "cost", "error"])
    record.update(shape=None, steps=None, seconds=None)
    record.update(
        file=job.file, path=job.path, options=plain(options), overrides=plain(job.overrides)
    )
    record["versions"] = versions(job, options)  # before reading, so that a change then is seen
    if job.overrides.get("cells", options.get("cells")):
        record["cells"] = []
    return record


def fatal_record(job: Job, options: Options) -> Record:
    error = OSError(f"{job.file}: each worker that took it died, most likely at its memory limit")
    return _blank_record(job, options) | {"error": describe(error)}


def _record(job: Job, options: Options) -> Record:
    # The process that hands out the jobs imports this module, and need not wait for numba.
    from fastmaze.files import solving
    from fastmaze.runtime.threads import by_default

    record, search = _blank_record(job, options), {**options, **job.overrides}
    began = time.perf_counter()
    try:
        check_together(search)
        search.pop("cells", None)
        for file in (job.path, search.get("costs")):
            if isinstance(file, str):
                check_regular(file)
        with by_default(1):
            answer = solving.solve(job.path, job.file, **search)
        route = answer.route
        if route and "cells" in record:
            record["cells"] = route.cells.tolist()
        record.update(answer.facts(), shape=list(answer.ground.shape))
        record["steps"] = len(route) - 1 if route else None
    except Exception as error:  # no one file may stop every run at the same place
        record["error"] = describe(error)
    record["seconds"] = round(time.perf_counter() - began, 6)
    return record


def solve_chunk(jobs: list[Job], options: Options) -> list[Record]:
    return [_record(job, options) for job in jobs]
