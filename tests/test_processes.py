"""The kernel cache, and life inside other people's pools."""

import multiprocessing
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import fastmaze as fm
from tests.commands import ROOT, printed_by

SOLVE = """
    import fastmaze as fm
    from fastmaze.kernels.steps import depth_first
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
    layout = copy / "fastmaze" / "kernels" / "support" / "layout.py"
    layout.write_bytes(layout.read_bytes().replace(b"NEXT_COL = 1 << 32", b"NEXT_COL = 16 << 32"))
    assert printed_by(SOLVE, cwd=copy) == "(0, 16) 0"


def test_a_damaged_kernel_is_compiled_again(tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed_by(SOLVE, env=cache)
    for file in tmp_path.rglob("*.nbc"):
        code = file.read_bytes()
        file.write_bytes(code[:1024] + bytes(1024) + code[2048:])
    assert [printed_by(SOLVE, env=cache) for _ in range(2)] == ["(0, 1) 0", "(0, 1) 1"]


def test_a_cache_that_cannot_be_written_is_still_read(tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "XDG_CACHE_HOME": str(tmp_path / "own")}
    printed_by(SOLVE, env=cache)
    read_only = """
    import os, sys
    def refuse(event, arguments):  # permissions would not stop root
        writes = event == "os.mkdir" or (event == "open" and arguments[2] & os.O_CREAT)
        if writes and str(arguments[0]).startswith(os.environ["NUMBA_CACHE_DIR"]):
            raise PermissionError
    sys.addaudithook(refuse)"""
    assert (
        printed_by(read_only + SOLVE + "    fm.generate('eller', (3, 3))", env=cache) == "(0, 1) 1"
    )
    assert list((tmp_path / "own").rglob("*.nbc"))


def test_an_upgraded_zip_never_runs_stale_kernels(copy):
    folders = {"PYTHONPATH": str(copy / "app.zip"), "XDG_CACHE_HOME": str(copy / "cache")}
    layout, elsewhere = copy / "fastmaze" / "kernels" / "support" / "layout.py", copy / "cache"
    elsewhere.mkdir()
    for step in (1, 16):
        layout.write_text(re.sub(r"COL = \d+", f"COL = {step}", layout.read_text("utf-8")), "utf-8")
        shutil.make_archive(copy / "app", "zip", copy, "fastmaze")
        assert printed_by(SOLVE, cwd=elsewhere, env=folders) == f"(0, {step}) 0"


CALLS = """
    import gc, sys, numba, numpy as np, fastmaze as fm
    grid, ends = np.ones((21, 21)), ((0, 0), (5, 5))
    rules = [{}, {"diagonal": True}, {"costs": grid}, {"costs": grid * 1.5}]
    rules.append({"costs": grid, "diagonal": True})
    routes = [lambda rule=rule: fm.shortest_path(grid, *ends, **rule) for rule in rules]
    routes += [lambda rule=rule: fm.shortest_paths(grid, *ends, **rule) for rule in rules]
    fields = [lambda rule=rule: fm.distances(grid, ends[0], **rule) for rule in rules]
    others = [
        *(lambda f=f: f(grid, *ends) for f in (fm.find_path, fm.find_paths, fm.reachable)),
        lambda: fm.components(grid),
        lambda: fm.Router(grid).paths(*ends),
        lambda: fm.render(fm.generate("braid", (9, 9))),
    ]
    calls = {order}
    for call in calls:
        call()
    loads = []
    cache = sys.modules["fastmaze.kernels.support.cache"].KernelCache
    cache.load_overload = lambda self, *_: loads.append(self)
    for call in calls * 300:
        call()
    gc.collect(), sys._clear_type_cache()
    before = sys.getallocatedblocks()
    for call in calls * 300:
        call()
    gc.collect(), sys._clear_type_cache()
    print(len(loads), sys.getallocatedblocks() - before < 300)
"""


@pytest.mark.parametrize("order", ["routes + fields + others", "others + fields + routes"])
def test_no_call_loads_a_kernel_twice_or_leaks(order):
    assert printed_by(CALLS.replace("{order}", order)) == "0 True"


def test_signatures_that_print_alike_have_files_of_their_own(tmp_path):
    (tmp_path / "starred.py").write_text(
        "from fastmaze.kernels.support.compiler import kernel\n"
        "inner = kernel(lambda *words: words[0])\n"
        "@kernel\ndef outer(word): return inner(word, word)\n"
    )
    script = (
        "import starred as s; s.outer(1), s.inner(1, 1); print(s.inner.stats.cache_hits.total())"
    )
    options = {"cwd": tmp_path, "env": {"NUMBA_CACHE_DIR": str(tmp_path)}}
    assert [printed_by(script, **options) for _ in range(2)] == ["0", "1"]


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


def test_nothing_is_compiled_after_warmup():
    fm.warmup()
    script = """
    import sys, numpy as np, fastmaze as fm
    from fastmaze.kernels.support.cache import KernelCache
    KernelCache.save_overload = lambda self, *_: print(self._kernel)
    for side, zoom in ((9, 1), (63, 1), (64, 1), (333, 1), (99, 9), (801, 2), (1601, 1)):
        for kind in ("kruskal", "random"):
            maze = fm.generate(kind, (side | 1, side | 1), seed=3)
            grid = np.asarray(maze).repeat(zoom, 0).repeat(zoom, 1)[: side * zoom, : side * zoom]
            ends = np.argwhere(grid)[[0, -1]]
            for rules in ({}, {"diagonal": True}, {"costs": grid * 1.5}):
                fm.shortest_path(grid, *ends, **rules), fm.distances(grid, ends[0], **rules)
                fm.shortest_paths(np.stack([grid] * 2), *ends, **rules)
                fm.nearest(grid, ends[0], ends, **rules), fm.approach(grid, *ends, **rules)
                fm.flow(grid, ends, **rules).paths(ends), fm.flows(grid[None], ends[0], **rules)
            fm.find_path(grid, *ends), fm.reachable(grid, *ends), fm.components(grid)
            fm.distances(fm.Terrain(grid + np.float32(1)), ends, limit=99)
            volume, ends = fm.Volume(np.stack([grid] * 2)), np.insert(ends, 0, 1, axis=1)
            fm.shortest_path(volume, *ends), fm.distances(volume, ends[0]), fm.components(volume)
    """
    assert printed_by(script) == ""
