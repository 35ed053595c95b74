"""Run the command line, in this process or in another."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parent.parent
CLASSIC = ROOT / "examples" / "classic.txt"


def python(*arguments, **options):
    """Start Python with this checkout on its path."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **options.pop("env", {})}
    return subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, **options)


def output_of(*arguments, given=None, **options):
    """Return the exit status, stdout and stderr of Python."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with python(*arguments, **pipes, **options) as process:
        out, err = process.communicate(given, timeout=600)
    return process.returncode, out.decode(), err.decode()


def printed_by(code, **options):
    """Return what a script prints. It must succeed."""
    status, out, err = output_of("-c", dedent(code), **options)
    assert status == 0, err
    return out.strip()
