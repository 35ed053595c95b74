"""`fastmaze distances`."""

from functools import partial
from typing import Any

import click

from fastmaze.cli.options import CELL, POINT, check_files, ground_options, place_options
from fastmaze.cli.progress import showing
from fastmaze.cli.running import input_of, running
from fastmaze.cli.status import explain_compiling
from fastmaze.pipeline.jobs import check_together


def _ground(file: Any, cells: Any, points: Any, options: dict[str, Any]) -> tuple[Any, list[Any]]:
    """Return what to search, and its sources."""
    from fastmaze.files import loading
    from fastmaze.files.checks import given
    from fastmaze.files.reading import Hints
    from fastmaze.files.solving import load_ground

    if options["terrain"] or options["volume"]:
        ground = load_ground(file, options["volume"], options["wall"], options["cut_corners"])
        return ground, [given.resolved(ground, end) for end in given.ends(ground, cells, points)]
    with loading.opened(file) as source:
        reading = source.read(Hints(*map(options.get, Hints._fields)))
        maze = given.cleared(loading.settled(reading), options["radius"])
        sources = [given.resolved(maze, end) for end in given.ends(maze, cells, points)]
        for cell in sources:
            given.check_free(reading, maze, cell, "source")
        return maze, sources


@click.command()
@click.argument("file")
@click.option(
    "--source", "cells", type=CELL, multiple=True, help="Measure from the nearest of these."
)
@click.option(
    "--source-xy", "points", type=POINT, multiple=True, help="The same, in the map's units."
)
@click.option("--limit", type=float, metavar="COST", help="Leave out the cells that cost more.")
@click.option(
    "-o", "--output", metavar="OUT", required=True, help="A .npy, .tif, .zarr or picture."
)
@ground_options
@place_options
def distances(
    file: str,
    cells: Any,
    points: Any,
    limit: float | None,
    output: str,
    workers: int | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Save the cost of reaching each cell of FILE, which is as for solve."""
    from fastmaze.files import field_files, solving
    from fastmaze.grid.costs import plain_moves
    from fastmaze.search.fields import distances
    from fastmaze.search.grounds import searches_on

    if not (cells or points):
        raise ValueError("say where to measure from, with --source ROW,COL or --source-xy X,Y")
    check_together(options)
    field_files.check_name(output, options["volume"])
    check_files(output, file, options["costs"])
    explain_compiling()
    with running(workers, scheduler, options) as executor, showing() as progress:
        progress.stage("Loading")
        ground, sources = _ground(input_of(file), cells, points, options)
        diagonal = options["diagonal"] and not options["terrain"]  # a terrain has them anyway
        costs = solving.read_costs(options["costs"], len(ground.shape))
        rules = {"diagonal": diagonal, "costs": costs, "limit": limit, "executor": executor}
        dtype = searches_on(ground).field_dtype(ground, plain_moves(diagonal), costs)
        progress.stage("Searching")
        field_files.save_field(output, ground, dtype, partial(distances, ground, sources, **rules))
