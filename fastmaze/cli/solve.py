"""`fastmaze solve`."""

import sys
from typing import Any

import click

from fastmaze.cli.options import check_files, ground_options, place_options, route_options
from fastmaze.cli.progress import showing
from fastmaze.cli.running import input_of, running
from fastmaze.cli.status import FOUND, NO_ROUTE, explain_compiling
from fastmaze.files import suffixes
from fastmaze.pipeline.jobs import check_together


@click.command()
@click.argument("file")
@route_options
@ground_options
@place_options
@click.option(
    "--format",
    "form",
    type=click.Choice(["summary", "arrows", "grid", "json", "moves", "waypoints"]),
    default="summary",
    help="How to print the answer.",
)
@click.option("-o", "--output", metavar="OUT", help="A picture, .json, .csv, .npz or .geojson.")
def solve(
    file: str,
    form: str,
    output: str | None,
    workers: int | None,
    scheduler: str | None,
    **options: Any,
) -> int:
    """Find the shortest route through FILE.

    FILE is a picture, a text grid or drawing, a .npy, .npz, .pbm, .map or ROS .yaml, or - for
    standard input. Without --start and --goal, the ends are the file's marks or its two openings.
    """
    from fastmaze.cli import printing
    from fastmaze.files import saving, solving

    check_together(options)
    if options["volume"] and (
        form in ("grid", "moves") or suffixes.of(output or "route.csv") not in (".csv", ".json")
    ):
        raise ValueError("a volume's route is saved as .json or .csv, and has no grid or moves")
    if output is not None:
        saving.checked_suffix(output, solved=True)
        check_files(output, file, options["costs"])
    explain_compiling()
    with running(workers, scheduler, options) as executor, showing() as progress:
        answer = solving.solve(input_of(file), None, progress.stage, executor=executor, **options)
        if output is not None:
            progress.stage("Saving")
            saving.save_answer(output, answer)
    printing.FORMATS[form](sys.stdout.buffer, answer)
    return FOUND if answer.route else NO_ROUTE
