"""The command line. Commands import the library when they run, so that `--help` is quick."""

import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from fastmaze import __version__
from fastmaze.cli.batch import batch
from fastmaze.cli.generate import generate
from fastmaze.cli.solve import solve
from fastmaze.cli.status import BAD_INPUT, FAILURE, INTERRUPTED, explain_compiling
from fastmaze.failures import describe, is_bad_input


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click's status for this is 1, which here means "no route"
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return FAILURE


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="fastmaze")
def commands() -> None:
    """Solve grid mazes fast.

    The exit status is 0 for a route, 1 for no route, 2 for bad input and 3 for any other failure.
    """


@commands.command()
def warmup() -> None:
    """Compile and cache every kernel, so that no later run waits."""
    import fastmaze

    explain_compiling()
    fastmaze.warmup()


commands.add_command(solve)
commands.add_command(generate)
commands.add_command(batch)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A failure is one line on stderr."""
    try:
        return commands.main(arguments, "fastmaze", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return BAD_INPUT
    except click.Abort:
        message, status = "interrupted", INTERRUPTED
    except click.ClickException as error:
        message, status = " ".join(error.format_message().split()), BAD_INPUT
    except Exception as error:
        message, status = describe(error), BAD_INPUT if is_bad_input(error) else FAILURE
    click.echo(f"fastmaze: {message}", err=True)
    return status


def main() -> NoReturn:
    sys.exit(run())
