"""`fastmaze solve`."""

import io
import sys
from contextlib import suppress
from typing import Any

import click

from fastmaze.cli.options import check_output, search_options
from fastmaze.cli.status import FOUND, NO_ROUTE, explain_compiling
from fastmaze.pipeline.jobs import check_together


@click.command()
@click.argument("file")
@search_options
@click.option(
    "--format",
    "form",
    type=click.Choice(["summary", "arrows", "grid", "json"]),
    default="summary",
    help="How to print the answer.",
)
@click.option("-o", "--output", metavar="OUT", help="Save the route: a picture, .json or .csv.")
def solve(file: str, form: str, output: str | None, **options: Any) -> int:
    """Find the shortest route through FILE.

    FILE is a picture, a text grid or drawing, a .npy, .npz, .pbm, .map or ROS .yaml, or - for
    standard input. Without --start and --goal, the ends are the file's marks or its two openings.
    """
    from fastmaze.cli import printing
    from fastmaze.files import choosing, loading, saving, solving
    from fastmaze.search import find_path

    check_together(options)
    if output is not None:
        saving.checked_suffix(output, solved=True)
        with suppress(io.UnsupportedOperation):
            check_output(output, [options["costs"], sys.stdin.fileno() if file == "-" else file])
    explain_compiling()
    with loading.opened(sys.stdin.buffer if file == "-" else file) as source:
        maze, route = solving.solve(source, **options)
        other = None if route else source.otherwise(options["wall"], maze)
    if output is not None:
        saving.save_answer(output, maze, route)
    printing.FORMATS[form](sys.stdout.buffer, maze, route)
    sys.stdout.flush()
    if other and find_path(other):
        click.echo(f"fastmaze: {choosing.wall_hint(options['wall'])}: that has a route", err=True)
    return FOUND if route else NO_ROUTE
