"""A raster of 40,000², in Zarr and as a tiled GeoTIFF, through the commands."""

import json
import os
import shutil
import signal
import threading
from concurrent.futures import Executor, Future
from functools import partial

import numpy as np
import pytest

import fastmaze as fm
import fastmaze.cli
from benchmarks.peak import peak_bytes
from benchmarks.surfaces import surface
from tests.commands import printed_by

pytestmark = pytest.mark.huge
TABLE = "A raster larger than memory, time a cell"
SIDE, PATCH = 40_000, 5_000


def patches():
    """Friction, mirrored over and over so that it has no seams."""
    patch = surface("friction", PATCH).astype(np.float32)
    for down, across in np.ndindex(SIDE // PATCH, SIDE // PATCH):
        area = np.s_[down * PATCH : (down + 1) * PATCH, across * PATCH : (across + 1) * PATCH]
        yield area, patch[:: (-1) ** down, :: (-1) ** across]


@pytest.fixture(scope="module", params=[".zarr", ".tif"])
def raster(request, tmp_path_factory):
    zarr, rasterio = map(pytest.importorskip, ("zarr", "rasterio"))
    path = tmp_path_factory.mktemp("raster") / f"friction{request.param}"
    if request.param == ".zarr":
        store = zarr.create_array(
            path, shape=(SIDE, SIDE), chunks=(1000, 1000), dtype="float32", compressors=None
        )
        for area, values in patches():
            store[area] = values
    else:
        tiles = {"tiled": True, "blockxsize": 512, "blockysize": 512}
        place = {"crs": "EPSG:32633", "transform": rasterio.Affine(1, 0, 5e5, 0, -1, 5e6)}
        with rasterio.open(
            path, "w", "GTiff", SIDE, SIDE, 1, dtype="float32", **tiles, **place
        ) as file:
            for area, values in patches():
                file.write(values, 1, window=tuple((side.start, side.stop) for side in area))
    yield path
    shutil.rmtree(path.parent)


@pytest.mark.parametrize("job", ["field", "route"])
def test_by_blocks(timed, benchmark, raster, job):
    options = {
        "field": ["distances", "--source", "2000,3000", "-o", str(raster.with_stem("cost"))],
        "route": ["solve", "--start", "2000,3000", "--goal", "38000,37000"],
    }
    script = f"""
        import fastmaze.cli
        from benchmarks.peak import peak_bytes
        assert fastmaze.cli.run({[*options[job], str(raster), "--terrain"]}) == 0
        print(peak_bytes())
    """
    case = f"{job}, {raster.suffix}"
    printed = timed(TABLE, case, "fastmaze", partial(printed_by, script), per=SIDE**2, slow=True)
    peak = json.loads(printed.splitlines()[-1])
    benchmark.extra_info["figures"] = {"peak_GB": peak / 1e9}
    assert peak < 1.5e9
    if job == "route":
        total = fm.load_terrain(raster.with_stem("cost")).store[38000:38001, 37000:37001].item()
        assert f"cost {total:,.10g}" in printed


@pytest.mark.parametrize("raster", [".zarr"], indirect=True)
def test_on_two_dask_workers(timed, benchmark, raster):
    """One of them is killed a minute in. The field must be that of `test_by_blocks`."""
    distributed, zarr = map(pytest.importorskip, ("distributed", "zarr"))
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    field = raster.with_stem("on_dask")
    with (
        distributed.LocalCluster(n_workers=2, memory_limit="1.5GB", **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        victim = min(client.run(os.getpid).values())
        threading.Timer(60, os.kill, (victim, signal.SIGKILL)).start()
        options = ["--source", "2000,3000", "--terrain", "--scheduler", cluster.scheduler_address]
        run = partial(fastmaze.cli.run, ["distances", str(raster), *options, "-o", str(field)])
        assert timed(TABLE, "field, .zarr, on Dask", "fastmaze", run, per=SIDE**2, slow=True) == 0
        assert victim not in client.run(os.getpid).values()
        benchmark.extra_info["figures"] = {"peak_GB": max(client.run(peak_bytes).values()) / 1e9}
    ours, expected = zarr.open(field), zarr.open(raster.with_stem("cost"))
    for top in range(0, SIDE, 1024):
        assert np.array_equal(ours[top : top + 1024], expected[top : top + 1024])


def test_in_memory(timed):
    costs = np.pad(surface("friction", PATCH).astype(np.float32), (0, PATCH), "symmetric")
    run = lambda: fm.distances(fm.Terrain(costs), (500, 750)).max()  # noqa: E731
    assert timed(TABLE, "field in memory, 10,000²", "fastmaze", run, per=costs.size) < np.inf


class InRounds(Executor):
    """Stands for a cluster with no end of workers: all that is submitted together runs together."""

    def __init__(self, monkeypatch):
        self.widths, self._waiting = [], []
        monkeypatch.setattr("fastmaze.search.blocks.workers.wait", self._run_all)

    def submit(self, *task):
        self._waiting.append((Future(), task))
        return self._waiting[-1][0]

    def _run_all(self, futures, *_):
        self.widths += [len(self._waiting)] * (self._waiting[0][1][0].__name__ == "visit")
        while self._waiting:
            future, (function, *given) = self._waiting.pop()
            future.set_result(function(*given))
        return type("Waited", (), {"done": set(futures)})


@pytest.mark.parametrize("raster", [".zarr"], indirect=True)
def test_blocks_that_are_ready_at_once(timed, benchmark, raster, monkeypatch):
    executor, ends = InRounds(monkeypatch), ((20_000, 20_000), (0, 0))
    run = partial(fm.shortest_path, fm.load_terrain(raster), *ends, executor=executor)
    assert timed("Blocks that are ready at once", "40,000², from the middle", None, run, slow=True)
    widths = executor.widths
    benchmark.extra_info["figures"] = {
        "visits": sum(widths),
        "mean": float(np.mean(widths)),
        "most": max(widths),
    }


@pytest.mark.parametrize("solver", ["fastmaze", "xarray-spatial"])
def test_beside_xarray_spatial(timed, tmp_path, solver):
    """Both read chunks of a Dask array, on this machine's threads."""
    dask, xarray = map(pytest.importorskip, ("dask.array", "xarray"))
    costs, sources = (
        surface("friction", 4000).astype(np.float32),
        np.zeros((4000, 4000), np.float32),
    )
    sources[200, 300], lazy = 1, dask.from_array(costs, 1000)
    if solver == "fastmaze":
        run = partial(fm.distances, fm.Terrain(lazy, cut_corners=True), (200, 300))
    else:
        search, place = (
            pytest.importorskip("xrspatial").cost_distance,
            dict.fromkeys("yx", np.arange(4000.0)),
        )
        given = [
            xarray.DataArray(a, place, ("y", "x")) for a in (dask.from_array(sources, 1000), lazy)
        ]
        search(*(array[:300, :400] for array in given)).compute()
        run = lambda: search(*given).to_numpy()  # noqa: E731
    field = timed(
        "A field over Dask chunks", "friction, 4000²", solver, run, slow=solver != "fastmaze"
    )
    np.testing.assert_allclose(field, fm.distances(fm.Terrain(costs), (200, 300)), 1e-4)
