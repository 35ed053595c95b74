"""`fastmaze generate`."""

import shutil
import sys
from typing import Any

import click

from fastmaze.cli.options import Pair, check_output
from fastmaze.cli.progress import showing
from fastmaze.cli.status import explain_compiling

_MOST_DRAWN_ROWS = 10_000


def _check_printable(shape: tuple[int, int]) -> None:
    rows, cols = _MOST_DRAWN_ROWS, shutil.get_terminal_size().columns // 2
    if sys.stdout.isatty() and (shape[0] > rows or shape[1] > cols):
        raise ValueError(f"this terminal can show {rows}x{cols}; save a larger maze with -o")


@click.command()
@click.argument("kind")
@click.argument("shape", type=Pair("ROWSxCOLS", "21x41"), metavar="ROWSxCOLS")
@click.option("-o", "--output", metavar="OUT", help="A .png, .txt, .npy or .pbm.")
@click.option("--seed", type=int, help="One seed gives one maze.")
@click.option("--loops", type=float, help="braid: the share of inner walls to open (0.05).")
@click.option("--density", type=float, help="random, caves: the share of wall (0.3, 0.48).")
@click.option("--size", type=int, help="rooms: the cells from one wall to the next (32).")
@click.option("--doors", type=float, help="rooms: the share of walls that have a door (0.8).")
def generate(kind: str, shape: tuple[int, int], output: str | None, **options: Any) -> None:
    """Make a maze, and save it or print it.

    KIND is backtracker, kruskal, eller, wilson, prim, braid, random, caves, rooms or open. Without
    -o, the maze is drawn on a terminal, and otherwise written as text for `solve -`.
    """
    from fastmaze import generators
    from fastmaze.cli import printing
    from fastmaze.files import saving

    if output is None:
        _check_printable(shape)
    else:
        check_output(output)
        saving.checked_suffix(output, solved=False)
    saving.check_size(output or "maze.txt", shape)
    explain_compiling()
    given = {name: value for name, value in options.items() if value is not None}
    with showing() as progress:
        progress.stage("Generating")
        try:
            maze = generators.generate(kind, shape, **given)
        except TypeError as error:  # an option of another kind
            raise ValueError(error) from None
        if output is not None:
            progress.stage("Saving")
            saving.save(output, maze)
    if output is None and sys.stdout.isatty():
        click.echo(printing.drawing(maze, None))
    elif output is None:
        saving.write_grid(sys.stdout.buffer, ".txt", maze, None)
