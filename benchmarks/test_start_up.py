"""Whole commands, beside a script that imports numba and calls one cached function."""

import itertools

import pytest

from tests.commands import CLASSIC, output_of

pytestmark = pytest.mark.wide
SCRIPT = "import numba\n@numba.njit(cache=True)\ndef one(): return 1\nprint(one())\n"
COMMANDS = {
    "solve": ["solve", CLASSIC],
    "solve --dfs": ["solve", CLASSIC, "--dfs"],
    "solve, first run ever": ["solve", CLASSIC],
    "generate": ["generate", "kruskal", "301x301", "-o", "maze.png"],
    "--help": ["--help"],
}


@pytest.mark.parametrize("solver", ["fastmaze", "numba script"])
@pytest.mark.parametrize("case", COMMANDS)
def test_start_up(timed, tmp_path, case, solver):
    (tmp_path / "script.py").write_text(SCRIPT)
    arguments = ["-m", "fastmaze", *COMMANDS[case]] if solver == "fastmaze" else ["script.py"]
    cold = solver == "fastmaze" and "first" in case
    caches = itertools.count() if cold else itertools.repeat(0)

    def run():
        cache = {"NUMBA_CACHE_DIR": str(tmp_path / str(next(caches)))}
        return output_of(*arguments, cwd=tmp_path, env=cache)[0]

    run()
    assert timed("start-up", case, solver, lambda: [run(), run()], per=2, slow=True) == [0, 0]
