"""The command line. Commands import the library when they run, so that `--help` is quick."""

import gc
import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from fastmaze import __version__
from fastmaze.cli.batch import batch
from fastmaze.cli.distances import distances
from fastmaze.cli.generate import generate
from fastmaze.cli.solve import solve
from fastmaze.cli.status import BAD_INPUT, FAILURE, INTERRUPTED, explain_compiling, tell
from fastmaze.pipeline.failures import describe, is_bad_input

_OBJECTS_A_COLLECTION = 100_000  # at the usual 700, a tenth of importing and compiling is spent so


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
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
commands.add_command(distances)
commands.add_command(generate)
commands.add_command(batch)


def _invoke(arguments: Sequence[str] | None) -> int:
    """Run a command without click's own handling, which exits 1 for a closed pipe."""
    try:
        given = list(sys.argv[1:] if arguments is None else arguments)
        with commands.make_context("fastmaze", given) as context:
            status = commands.invoke(context) or 0
    except click.exceptions.Exit as stop:
        status = stop.exit_code
    sys.stdout.flush()
    return status


def run(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A failure is one line on stderr."""
    try:
        return _invoke(arguments)
    except click.exceptions.NoArgsIsHelpError as error:
        with suppress(OSError):
            error.show()
        return BAD_INPUT
    except BrokenPipeError:  # the reader has had enough
        return FAILURE
    except KeyboardInterrupt:
        message, status = "interrupted", INTERRUPTED
    except click.ClickException as error:
        message, status = " ".join(error.format_message().split()), BAD_INPUT
    except Exception as error:
        message, status = describe(error), BAD_INPUT if is_bad_input(error) else FAILURE
    tell(message)
    return status


def _leave(number: int, frame: object) -> NoReturn:
    """Unwind, so that drafts are removed and workers stopped. The status is the shell's."""
    raise SystemExit(128 + number)


def main() -> NoReturn:
    # A failure is one line, but Dask logs a stop as a crash, and Pillow warns of odd tags.
    logging.disable()
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    if isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):
        # Under PYTHONUNBUFFERED a write may stop short and say nothing.
        sys.stdout = open(sys.stdout.fileno(), "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
    signal.signal(signal.SIGTERM, _leave)
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    status = run()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and change the status
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
