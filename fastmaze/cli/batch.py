"""`fastmaze batch`."""

import sys
from contextlib import closing
from typing import Any

import click

from fastmaze.cli.options import check_output, ground_options, route_options
from fastmaze.cli.status import BAD_INPUT, tell
from fastmaze.files import suffixes


@click.command()
@click.argument("files", nargs=-1, metavar="FILE_OR_FOLDER...")
@click.option("-o", "--output", metavar="OUT.jsonl", required=True, help="One record a file.")
@click.option("--manifest", metavar="FILE.jsonl", help='One {"file": ..., options} a line.')
@click.option("--cells", is_flag=True, help="Record each route's cells.")
@click.option("--workers", type=click.IntRange(1), help="Local processes; one a core by default.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead.")
@route_options
@ground_options
def batch(
    files: tuple[str, ...],
    output: str,
    manifest: str | None,
    workers: int | None,
    scheduler: str | None,
    **given: Any,
) -> int:
    """Solve many files, and write the results as JSON Lines.

    Run it again to go on after a stop, or to redo the files that changed or failed.
    """
    from tqdm import tqdm

    from fastmaze.pipeline import executors, inputs, journal, streaming
    from fastmaze.pipeline.jobs import check_together, located, without_defaults
    from fastmaze.runtime.threads import worker_count

    if workers and scheduler is not None:
        raise ValueError("--workers counts local processes; with --scheduler, leave it out")
    options = located(without_defaults(given))
    check_together(options)
    check_output(output, [manifest, given["costs"]])
    known = (
        suffixes.VOLUMES
        if given["volume"]
        else suffixes.TERRAINS
        if given["terrain"]
        else suffixes.READ
    )
    jobs = inputs.list_jobs(files, manifest, [output, given["costs"]], known)
    with journal.exclusive(output):
        jobs, counts = journal.resume(output, jobs, options)
        kept, first_error = counts.total(), None
        if scheduler is not None and jobs:
            place = executors.cluster(scheduler, tell)
        else:
            place = executors.local(max(1, min(worker_count(workers), len(jobs))))
        with place as (executor, width), open(output, "ab") as lines:
            window = max(streaming.CHUNKS_IN_FLIGHT, 4 * width)
            records = streaming.stream(jobs, options, executor, window)
            progress = tqdm(
                total=kept + len(jobs), initial=kept, unit="file", disable=not sys.stderr.isatty()
            )
            with closing(records), progress:
                for record in records:
                    lines.write(journal.line_of(record))
                    lines.flush()
                    counts[journal.outcome(record)] += 1
                    first_error = first_error or record["error"]
                    progress.update()
    tally = ", ".join(f"{counts[name]:,} {name}" for name in ("solved", "unsolvable", "bad"))
    click.echo(tally + (f" ({kept:,} kept from an earlier run)" if kept else ""))
    if first_error:
        tell(f'see "error" in {output} for each bad file; the first is {first_error}')
    return BAD_INPUT if counts["bad"] else 0
