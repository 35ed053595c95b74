import signal

import pytest
from hypothesis import HealthCheck, settings

import fastmaze.cli

# A background job starts with Ctrl-C ignored, and its children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The first example of a test may wait for the compiler.
settings.register_profile(
    "seeded",
    derandomize=True,
    report_multiple_bugs=False,
    deadline=None,
    database=None,
    max_examples=200,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run `fastmaze` in an empty folder, and return its exit status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = fastmaze.cli.run(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run
