"""The kernel cache, and life inside other people's pools."""

import multiprocessing
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import fastmaze as fm
from tests.commands import ROOT, printed_by

SOLVE = """
    import fastmaze as fm
    from fastmaze.kernels import depth_first
    route = fm.find_path(fm.Maze([[1, 1], [1, 1]]), (0, 0), (1, 0))
    print(route[1], len(depth_first.trace.stats.cache_hits))
"""


@pytest.fixture
def copy(tmp_path):
    """A folder with a copy of the package that has never been compiled."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "fastmaze", tmp_path / "fastmaze", ignore=ignore)
    return tmp_path


def test_an_edit_to_another_file_never_leaves_a_stale_kernel(copy):
    assert printed_by(SOLVE, cwd=copy) == "(0, 1) 0"
    assert printed_by(SOLVE, cwd=copy) == "(0, 1) 1"
    layout = copy / "fastmaze" / "kernels" / "layout.py"
    layout.write_bytes(layout.read_bytes().replace(b"NEXT_COL = 1 << 32", b"NEXT_COL = 16 << 32"))
    assert printed_by(SOLVE, cwd=copy) == "(0, 16) 0"


def test_it_runs_where_no_folder_is_writable(copy):
    blocked = copy / "fastmaze" / "kernels" / "__pycache__"
    blocked.touch()  # a file in the folder's place stops even root
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert printed_by(SOLVE, cwd=copy, env=folders) == "(0, 1) 0"
    assert not list(copy.rglob("*.nbc"))


def test_eight_workers_start_at_once_on_a_cold_cache(tmp_path):
    cold = {"NUMBA_CACHE_DIR": str(tmp_path)}
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: printed_by(SOLVE, env=cold), range(8)))
    assert all(answer.startswith("(0, 1)") for answer in answers)
    assert printed_by(SOLVE, env=cold) == "(0, 1) 1"


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_process_pools_after_the_parent_has_solved(method):
    batches = [[fm.generate("braid", (71, 71), seed=9 * i + j) for j in range(9)] for i in range(4)]
    expected = [fm.shortest_paths(batch, workers=2) for batch in batches]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(fm.shortest_paths, batches).get(300) == expected
