"""What runs in each worker, be it a thread, a process or part of a cluster."""

from concurrent.futures import CancelledError

from fastmaze.failures import describe
from fastmaze.pipeline.jobs import Job, Options, Record, check_together, plain, versions


def _record(job: Job, options: Options) -> Record:
    # The process that hands out the jobs imports this module, and need not wait for numba.
    from fastmaze.files import answers, loading, solving
    from fastmaze.kernels.interrupts import raise_if_cancelled

    raise_if_cancelled()
    search = {**options, **job.overrides}
    record: Record = dict.fromkeys(["file", "found", "start", "goal", "cost", "error"])
    record.update(
        file=job.file, path=job.path, options=plain(options), overrides=plain(job.overrides)
    )
    record["versions"] = versions(job, options)  # before reading, so that a change then is seen
    route = None
    try:
        check_together(search)
        with loading.opened(job.path, job.file) as source:
            maze, route = solving.solve(source, **{k: v for k, v in search.items() if k != "cells"})
        record.update(answers.facts(maze, route))
    except CancelledError:
        raise
    except Exception as error:  # no one file may stop every run at the same place
        record["error"] = describe(error)
    if search.get("cells"):
        record["cells"] = route.cells.tolist() if route else []
    return record


def solve_chunk(jobs: list[Job], options: Options) -> list[Record]:
    return [_record(job, options) for job in jobs]
