"""Maps and rasters in their own units, in the library and through the commands."""

import json
import math
import os
import re
import signal
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fastmaze as fm
from fastmaze.cli import progress
from fastmaze.grid import stores
from fastmaze.search.blocks import calls, visits
from tests import mazes, oracles
from tests.commands import CLASSIC, ROOT, printed_by

rasterio, zarr, pyproj = map(pytest.importorskip, ("rasterio", "zarr", "pyproj"))
pytest.importorskip("rasterio.warp")
pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

ROOM = ROOT / "examples" / "room.yaml"
UTM = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 500_000, 0, -20, 4_650_000)}
COSTS = mazes.friction((70, 90)).astype(np.float32)
COSTS[20:50, 40] = -9999
FIELD = oracles.terrain_distances(
    np.where(COSTS < 0, np.nan, COSTS.astype(float)), [(30, 5)], spacing=(20, 30)
)
SOURCE, GOAL = "500165,4649390", "502415,4649190"  # the cells (30, 5) and (40, 80)


def write_tiff(path, values, driver="GTiff", **profile):
    values = values.reshape(-1, *values.shape[-2:])
    count, height, width = values.shape
    with rasterio.open(
        path, "w", driver, width, height, count, dtype=values.dtype, **profile
    ) as file:
        file.write(values)
    return path


def write_group(path):
    xarray = pytest.importorskip("xarray")
    place = {"y": 4_649_990 - 20.0 * np.arange(70), "x": 500_015 + 30.0 * np.arange(90)}
    grid = xarray.DataArray(COSTS[None], {"band": [1], **place}, attrs={"_FillValue": -9999})
    crs = xarray.DataArray(0, attrs={"crs_wkt": pyproj.CRS(UTM["crs"]).to_wkt()})
    xarray.Dataset({"friction": grid, "spatial_ref": crs}).to_zarr(path, consolidated=False)
    return path


def write_array(path):
    place = {"spatial:transform": UTM["transform"][:6], "proj:code": UTM["crs"], "nodata": -9999}
    zarr.create_array(path, data=COSTS, chunks=(16, 16), attributes=place)
    return path


TILED = {"tiled": True, "blockxsize": 16, "blockysize": 16, "compress": "deflate"}
FILES = {
    "strips": lambda: write_tiff("in.tif", COSTS, nodata=-9999, **UTM),
    "tiles": lambda: write_tiff("in.tif", COSTS, nodata=-9999, **UTM, **TILED),
    "esri": lambda: write_tiff("in.asc", COSTS.astype(float), "AAIGrid", nodata=-9999, **UTM),
    "zarr": lambda: write_array("in.zarr"),
    "xarray": lambda: write_group("in.zarr"),
    "one of a group": lambda: write_group("in.zarr") + "/friction",
}


@pytest.fixture(params=["whole", "in blocks"])
def either_way(request, monkeypatch):
    if request.param == "in blocks":
        monkeypatch.setattr(stores, "HELD_CELLS", 0)
        monkeypatch.setattr(calls, "SIDE", 32)


@pytest.mark.parametrize("kind", FILES)
def test_from_a_raster_to_a_route_and_a_field_in_the_right_place(cli, kind, either_way):
    path, ends = FILES[kind](), ("--start-xy", SOURCE, "--goal-xy", GOAL)
    assert cli("solve", path, "--terrain", *ends, "-o", "route.geojson")[0] == 0
    (feature,) = json.loads(Path("route.geojson").read_text())["features"]
    assert feature["properties"]["cost"] == pytest.approx(FIELD[40, 80], rel=1e-12)
    (xs, ys) = rasterio.warp.transform(
        "OGC:CRS84", UTM["crs"], *zip(*feature["geometry"]["coordinates"], strict=True)
    )
    assert np.allclose(
        [xs[0], ys[0], xs[-1], ys[-1]], json.loads(f"[{SOURCE},{GOAL}]"), rtol=0, atol=1e-3
    )

    for name in ("cost.tif", "cost.zarr", "cost.zarr/", "cost.npy", "cost.png"):
        assert cli("distances", path, "--terrain", "--source-xy", SOURCE, "-o", name) == (0, "", "")
    with rasterio.open("cost.tif") as file:
        assert (file.transform, file.crs.to_epsg()) == (UTM["transform"], 32633)
        assert np.array_equal(file.read(1, masked=True).mask, COSTS < 0)
        for field in (file.read(1), zarr.open("cost.zarr")[:], np.load("cost.npy")):
            np.testing.assert_allclose(field, FIELD, rtol=1e-12)
    assert fm.load_terrain("cost.zarr").frame.transform == UTM["transform"][:6]
    assert not [name for name in os.listdir() if name.startswith(".")]


@pytest.mark.parametrize("shape", [(70, 90), (30, 4500)])
def test_the_picture_of_a_route_opens_in_its_place(cli, shape):
    write_tiff("land.tif", np.ones(shape, "f4"), **UTM)
    ends = "--start", "15,5", "--goal", f"15,{shape[1] - 9}"
    status, _, said = cli("solve", "land.tif", "--terrain", *ends, "-o", "route.tif")
    assert status == 0, said
    with rasterio.open("land.tif") as land, rasterio.open("route.tif") as file:
        assert (file.crs, file.bounds) == (land.crs, pytest.approx(land.bounds, abs=1e-6))
        ((red, green, _),) = file.sample([land.xy(15, shape[1] - 9)])
        assert red > 200 > green


def test_batch_takes_the_same_options(cli):
    os.mkdir("land")
    write_array("land/a.zarr")
    write_tiff("land/b.tif", COSTS, nodata=-9999, **UTM)
    command = (
        "batch",
        "land",
        "--terrain",
        "--start-xy",
        SOURCE,
        "--goal",
        "40,80",
        "--goal",
        "69,89",
    )
    assert cli(*command, "--workers", 1, "-o", "out.jsonl")[:2] == (
        0,
        "2 solved, 0 unsolvable, 0 bad\n",
    )
    costs = [json.loads(line)["cost"] for line in Path("out.jsonl").read_text().splitlines()]
    assert costs == pytest.approx([min(FIELD[40, 80], FIELD[69, 89])] * 2)
    zarr.open("land/a.zarr")[0, 0] = 7
    assert "1 kept" in cli(*command, "--workers", 1, "-o", "out.jsonl")[1]
    item = {"file": ROOM, "start_xy": [-1, 4], "goal_xy": [7, 4.5], "radius": 0.3, "approach": True}
    assert next(fm.solve_files([item]))["goal"] == [4, 80]


@pytest.mark.parametrize("top", [0.05, 60, -80])
def test_lengths_in_latitude_and_longitude_are_metres(top, tmp_path):
    place = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.001, 0, 10, 0, -0.001, top)}
    terrain = fm.load_terrain(write_tiff(tmp_path / "in.tif", np.ones((101, 3), "u1"), **place))
    for start, goal in (((0, 0), (100, 0)), ((70, 0), (70, 2)), ((70, 0), (71, 1))):
        *_, metres = pyproj.Geod(ellps="WGS84").inv(*terrain.frame.xy([start, goal]).ravel())
        assert fm.shortest_path(terrain, start, goal).cost == pytest.approx(metres, rel=1e-7)


def test_scaled_and_masked_rasters(tmp_path):
    with rasterio.open(
        write_tiff(tmp_path / "in.tif", np.array([[4, 6, 8, 9]], "u1")), "r+"
    ) as file:
        file.scales, file.offsets = [0.5], [1]
        file.write_mask(np.array([[1, 1, 1, 0]], bool))
    terrain = fm.load_terrain(tmp_path / "in.tif")
    assert (terrain.frame, fm.distances(terrain, (0, 0)).tolist()) == (
        None,
        [[0, 3.5, 8, math.inf]],
    )


def test_a_maze_and_its_costs_from_geotiffs(cli):
    write_tiff("maze.tif", (COSTS > 0).astype("u1"), **UTM)
    assert fm.load("maze.tif").frame.xy((30, 5)).tolist() == [500_165, 4_649_390]
    ends = "--start-xy", SOURCE, "--goal-xy", GOAL
    for costs in (FILES["tiles"](), FILES["zarr"]()):
        answer = json.loads(
            cli("solve", "maze.tif", *ends, "--costs", costs, "--format", "json")[1]
        )
        assert answer["cost"] == pytest.approx(
            oracles.distances(COSTS > 0, [(30, 5)], costs=COSTS)[40, 80]
        )
    assert cli("distances", "maze.tif", "--source", "30,5", "--limit", 9, "-o", "steps.tif")[0] == 0
    with rasterio.open("steps.tif") as file:
        assert np.array_equal(file.read(1), fm.distances(COSTS > 0, (30, 5), limit=9))


@pytest.mark.parametrize("name", ["cost.tif", "cost.zarr", "cost.npy"])
@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_a_stop_midway_leaves_the_old_file(cli, name, error, monkeypatch):
    command = "distances", FILES["tiles"](), "--terrain", "-o", name, "--source"
    cli(*command, "0,0")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    monkeypatch.setattr(stores, "HELD_CELLS", 0)
    monkeypatch.setattr(calls, "_MOST_SIDE", 32)
    monkeypatch.setattr(calls, "SIDE", 32)
    write = visits.write

    def write_until_stopped(block, out, area, dtype):
        if area[0].start and area[1].start:
            raise error
        return write(block, out, area, dtype)

    monkeypatch.setattr(visits, "write", write_until_stopped)
    assert cli(*command, "9,9")[0] in (3, 130)
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


def test_on_dask_when_a_worker_is_killed_midway(cli, monkeypatch):
    distributed = pytest.importorskip("distributed")
    costs = mazes.friction((600, 600)).astype("f4")
    zarr.create_array("in.zarr", data=costs, chunks=(64, 64))
    out = zarr.create_array(
        os.path.abspath("out.zarr"), shape=costs.shape, chunks=(64, 64), dtype="f8"
    )
    expected = fm.distances(fm.Terrain(costs), (300, 300))
    monkeypatch.setattr(stores, "HELD_CELLS", 0)
    monkeypatch.setattr(calls, "SIDE", 64)
    options = {
        "threads_per_worker": 1,
        "memory_limit": "1.5GB",
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(2, **options) as cluster, distributed.Client(cluster) as client:
        victim, executor, sizes = (
            min(client.run(os.getpid).values()),
            client.get_executor(pure=False),
            [],
        )
        submit = executor.submit

        def submit_and_kill(*task):
            future = submit(*task)
            future.add_done_callback(
                lambda done: sizes.append(len(distributed.protocol.pickle.dumps(done.result())))
            )
            if len(sizes) > 40 and not killed.is_set():
                killed.set()
                os.kill(victim, signal.SIGKILL)
            return future

        executor.submit, killed = submit_and_kill, threading.Event()
        fm.distances(fm.load_terrain("in.zarr"), (300, 300), out=out, executor=executor)
        assert killed.is_set()
        assert np.array_equal(out[:], expected)
        assert max(sizes) < 64 * 64 * 8 / 4  # edges, and never a block

        lazy = fm.Terrain(pytest.importorskip("dask.array").from_array(costs, 300))
        assert fm.shortest_path(lazy, (300, 300), (0, 0), executor=executor).cost == expected[0, 0]
        on_cluster = "in.zarr", "--terrain", "--scheduler", cluster.scheduler_address
        assert cli("distances", *on_cluster, "--source", "300,300", "-o", "cost.tif")[0] == 0
        answer = cli(
            "solve", *on_cluster, "--start", "300,300", "--goal", "9,9", "--format", "json"
        )
    assert json.loads(answer[1])["cost"] == expected[9, 9]
    with rasterio.open("cost.tif") as file:
        assert np.array_equal(file.read(1), expected)


@pytest.mark.parametrize("turn", [0, 1, -2.5])
def test_a_ros_frame_runs_upwards_from_its_origin(tmp_path, turn):
    Image.new("L", (8, 5), 254).save(tmp_path / "map.png")
    settings = f"image: map.png\nresolution: 0.1\norigin: [2, 3, {turn}]\nfree_thresh: 0.2"
    (tmp_path / "map.yaml").write_text(settings)
    frame, cells = fm.load(tmp_path / "map.yaml").frame, np.argwhere(np.ones((5, 8)))
    corners = 0.1 * (cells[:, 1] + 1j * (4 - cells[:, 0]))
    points = [2 + 3j + (corners + shift) * np.exp(1j * turn) for shift in (0.05 + 0.05j, 0)]
    assert np.allclose(frame.xy(cells) @ [1, 1j], points[0])
    for some in points:
        assert [frame.cell(point.real, point.imag) for point in some] == list(map(tuple, cells))
    assert frame.resolution == pytest.approx(0.1)


def test_several_goals_approach_and_moves(cli):
    ends = "--start", "1,0", "--goal", "9,8", "--goal", "2,0", "--goal", "2,2"
    assert cli("solve", CLASSIC, *ends, "--format", "moves")[:2] == (0, "2 4 2\n")
    assert (
        cli("solve", CLASSIC, *ends, "--dfs", "--format", "waypoints")[1] == "1,0\n1,1\n2,1\n2,2\n"
    )
    assert (
        cli("solve", CLASSIC, "--start", "1,0", "--goal", "0,2", "--approach", "--format", "moves")[
            1
        ]
        == "2\n"
    )
    wide = "--start", "first", "--goal", "last", "--radius"
    assert "from (4, 4) to (55, 95)" in cli("solve", ROOM, *wide, 0.3)[1]
    assert cli("solve", ROOM, "--start", "10,10", "--goal", "45,80", "--radius", 0.0)[0] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            (ROOM, "--start-xy", "-1,4", "--goal-xy", "7,4.5"),
            "unknown cell, which counts as a wall; the nearest free cell is (4, 83) at 6.35,4.55",
        ),
        (
            (ROOM, "--start-xy", "1.05,4", "--goal-xy", "7,0"),
            "start (9, 30) at 1.05,4.05 is on a wall",
        ),
        (
            (ROOM, "--start-xy", "-1.8,4", "--goal-xy", "7,0", "--radius", 0.3),
            "with that clearance is (9, 4)",
        ),
        (
            (ROOM, "--start-xy", "-1,4", "--goal-xy", "7,0", "--radius", 30),
            "no cell has that clearance",
        ),
        (
            (ROOM, "--start-xy", "-1,4", "--goal-xy", "7,0", "--radius", -1),
            "radius must be 0 or more, not -1",
        ),
        ((ROOM, "--start-xy", "99,4", "--goal-xy", "7,0"), "x from -2 to 8 and y from -1 to 5"),
        ((ROOM, "--start-xy", "1;4"), "is not X,Y"),
        ((ROOM, "--start-xy", "-1,4", "--start", "1,1"), "give one start"),
        ((CLASSIC, "--start-xy", "1,1"), "has no frame"),
        ((CLASSIC, "-o", "route.geojson"), "has no frame"),
        ((CLASSIC, "--cut-corners"), "add --terrain"),
        ((CLASSIC, "--scheduler", "tcp://127.0.0.1:1"), "--terrain"),
        ((CLASSIC, "--terrain"), "no ends of its own"),
        ((CLASSIC, "--terrain", "--radius", 1), "leave out --radius"),
        (("in.tif", "--start", "0,0", "--goal", "1,1"), "pass --terrain"),
        (("in.zarr", "--start", "0,0", "--goal", "1,1"), "with --terrain"),
        (
            ("in.tif", "--terrain", "--start", "0,0", "--goal", "30,40"),
            "goal (30, 40) is on a wall",
        ),
        (("bands.tif", "--terrain"), "several bands"),
        (("cut.tif", "--terrain"), "truncated or damaged"),
        ((ROOM.with_suffix(".png"), "--terrain"), "it is a picture"),
        ((".", "--terrain"), "not a Zarr store"),
    ],
)
def test_what_solve_refuses(cli, arguments, message):
    FILES["zarr"](), write_tiff("bands.tif", np.stack([COSTS] * 2))
    Path("cut.tif").write_bytes(Path(FILES["tiles"]()).read_bytes()[:9000])
    status, _, err = cli("solve", *arguments)
    assert (status, message in err) == (2, True), err


def test_distances_loses_no_input_and_no_other_folder(cli):
    os.makedirs("notes.zarr/mine")
    kept = ("notes.zarr", "would be lost"), (write_group("group.zarr"), "would be lost")
    for output, message in ((FILES["zarr"](), "is an input"), *kept):
        status, _, err = cli("distances", "in.zarr", "--terrain", "--source", "0,0", "-o", output)
        assert (status, message in err) == (2, True)


def test_without_the_extra_the_error_says_what_to_install(tmp_path):
    script = f"""
    import sys, fastmaze as fm
    sys.modules["rasterio"] = None
    try:
        fm.load_terrain({str(write_tiff(tmp_path / "in.tif", COSTS))!r})
    except ValueError as error:
        print(error)
    """
    assert "pip install 'fastmaze[geo]'" in printed_by(script)


def test_a_zarr_that_gdal_wrote_keeps_its_degrees(tmp_path):
    place = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.25, 0, 200, 0, -0.25, 60)}
    tiff = write_tiff(tmp_path / "in.tif", np.ones((4, 5), "f4"), **place)
    pytest.importorskip("rasterio.shutil").copy(tiff, tmp_path / "in.zarr", driver="Zarr")
    terrains = [fm.load_terrain(path) for path in (tiff, tmp_path / "in.zarr")]
    assert np.allclose(*(fm.distances(terrain, (0, 0)) for terrain in terrains))
    fm.save(tmp_path / "route.geojson", terrains[1], [(0, 0)])
    assert "[-159.875, 59.875]" in (tmp_path / "route.geojson").read_text()


@pytest.mark.parametrize(
    ("nodata", "cells", "outcome"),
    [
        ("NA", "0 NA 1\n0 0\n2", [[0, math.inf, 25], [0, 0, 10]]),
        ("-9999", "0 -9999.0 1\r\n0 0 2,0", [[0, math.inf, 25], [0, 0, 10]]),
        ("-9999", "1 * 1\n1 1 1", "line 7 has a cell"),
        ("-9999", "1 1 1\n1 1", "but 5 cells follow"),
        ("-9999", "1 1 1 9\n1 1 1 9", "but 8 cells follow"),
    ],
)
def test_esri_grids_as_people_save_them(tmp_path, nodata, cells, outcome):
    header = f"ncols 3\nnrows 2\nxllcenter 5\nyllcenter 5\ncellsize 10\nNODATA_value {nodata}\n"
    (path := tmp_path / "in.asc").write_text(header + cells)
    if isinstance(outcome, str):
        with pytest.raises(ValueError, match=outcome):
            fm.load_terrain(path)
    else:
        assert fm.distances(fm.load_terrain(path), (0, 0)).tolist() == outcome


def test_a_geotiff_that_is_cut_short_replaces_nothing(tmp_path):
    np.save(tmp_path / "in.npy", np.ones((600, 600)))
    (old := tmp_path / "cost.tif").write_text("old")
    (sidecar := tmp_path / "cost.tif.aux.xml").write_text("old")
    script = f"""
    import resource, signal, fastmaze.cli
    command = ["distances", {str(tmp_path / "in.npy")!r}, "--terrain", "--source", "0,0", "-o"]
    fastmaze.cli.run([*command, {str(tmp_path / "warm.npy")!r}])
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (MOST, MOST))
    print(fastmaze.cli.run([*command, {str(old)!r}]))
    """
    assert (printed_by(script.replace("MOST", "8_300_000")), old.read_text()) == ("3", "old")
    assert (printed_by(script.replace("MOST", "9_000_000")), sidecar.exists()) == ("0", False)


def test_a_terminal_shows_the_share_of_blocks_that_are_done(cli, monkeypatch):
    write = visits.write
    monkeypatch.setattr(visits, "write", lambda *given: time.sleep(0.1) or write(*given))
    monkeypatch.setattr(stores, "HELD_CELLS", 0)
    monkeypatch.setattr(calls, "SIDE", 32)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.modules["fastmaze.cli.distances"], "explain_compiling", lambda: None)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    options = "--terrain", "--source", "0,0", "--workers", 1, "-o", "cost.npy"
    assert re.search(r"Searching +[1-9]\d%", cli("distances", FILES["zarr"](), *options)[2])


def test_a_terrain_has_diagonals_with_or_without_the_flag(cli):
    np.save("flat.npy", np.ones((3, 3)))
    for flag in ([], ["--diagonal"]):
        given = "flat.npy", "--terrain", *flag
        _, out, _ = cli("solve", *given, "--start", "0,0", "--goal", "2,2", "--format", "json")
        assert cli("distances", *given, "--source", "0,0", "-o", "field.npy")[0] == 0
        assert json.loads(out)["cost"] == np.load("field.npy")[2, 2] == pytest.approx(8**0.5)
