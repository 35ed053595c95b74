"""`fastmaze generate`."""

import click

from fastmaze.cli.options import Pair, check_output
from fastmaze.cli.status import explain_compiling


@click.command()
@click.argument("kind")
@click.argument("shape", type=Pair("ROWSxCOLS", "21x41"), metavar="ROWSxCOLS")
@click.option("-o", "--output", metavar="OUT", required=True, help="A .png, .txt, .npy or .pbm.")
@click.option("--seed", type=int, help="One seed gives one maze.")
def generate(kind: str, shape: tuple[int, int], output: str, seed: int | None) -> None:
    """Make a maze and save it.

    KIND is backtracker, kruskal, eller, braid, random, rooms or open.
    """
    from fastmaze import generators
    from fastmaze.files import saving

    check_output(output)
    saving.checked_suffix(output, solved=False)
    saving.check_size(output, shape)
    explain_compiling()
    saving.save(output, generators.generate(kind, shape, seed=seed))
