"""Run Python in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parent.parent


def start_python(code, cwd=ROOT, **variables):
    return subprocess.Popen(
        [sys.executable, "-c", dedent(code)],
        cwd=cwd,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        text=True,
    )


def finish(process):
    try:
        output, _ = process.communicate(timeout=900)
    finally:
        process.kill()
    assert process.returncode == 0
    return output.strip()


def run_python(code, **options):
    return finish(start_python(code, **options))
