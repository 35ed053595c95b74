import io
import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from PIL import Image

import fastmaze as fm
from fastmaze.files import suffixes
from fastmaze.files.binary import pbm
from tests import mazes

MAZE = fm.generate("braid", (21, 35), seed=2)
BLUE, GREEN, RED = (20, 110, 255), (0, 170, 70), (230, 30, 40)


@pytest.mark.parametrize("suffix", [".png", ".pbm", ".txt", ".csv", ".tsv", ".npy", ".json"])
@settings(max_examples=30)
@given(query=mazes.queries())
def test_load_gives_back_what_was_saved(tmp_path, suffix, query):
    file, maze = tmp_path / f"maze{suffix}", fm.Maze(*query)
    fm.save(file, maze)
    assert np.array_equal(fm.load(file), maze)
    if suffix not in (".npy", ".json"):
        assert fm.load(file) == maze


@pytest.mark.parametrize("suffix", sorted(suffixes.PICTURES))
def test_every_picture_keeps_the_grid(tmp_path, suffix):
    fm.save(tmp_path / f"maze{suffix}", MAZE)
    assert np.array_equal(fm.load(tmp_path / f"maze{suffix}"), MAZE)


@pytest.mark.parametrize("suffix", [".png", ".pbm"])
def test_our_own_margin_is_not_fenced(tmp_path, suffix):
    grid = np.asarray(MAZE)
    grid[0, 1] = grid[-1, -2] = True
    maze = fm.Maze(np.pad(grid, 3, constant_values=True))
    fm.save(tmp_path / f"maze{suffix}", maze)
    assert fm.load(tmp_path / f"maze{suffix}") == maze


@pytest.mark.parametrize("suffix", sorted(suffixes.PICTURES - {".png"}))
def test_a_picture_that_would_load_with_fences_is_refused(tmp_path, suffix):
    file, grid = tmp_path / f"maze{suffix}", np.pad(MAZE, 3, constant_values=True)
    fm.save(file, grid)
    opened = grid.copy()
    opened[3, 4] = opened[-4, -5] = True
    with pytest.raises(ValueError, match=r"margin.*PNG"):
        fm.save(file, opened)
    assert np.array_equal(fm.load(file), grid)


@pytest.mark.parametrize("route", [None, [(1, 1)]])
def test_save_needs_a_path(route):
    with pytest.raises(TypeError, match="path, whose suffix names the format"):
        fm.save(io.BytesIO(), MAZE, route)


def test_other_programs_read_our_files(tmp_path):
    for suffix, read in {
        ".pbm": lambda file: np.asarray(Image.open(file).convert("L")) > 0,
        ".npy": np.load,
        ".txt": np.loadtxt,
        ".json": lambda file: json.loads(file.read_text()),
    }.items():
        fm.save(tmp_path / f"maze{suffix}", MAZE)
        assert np.array_equal(read(tmp_path / f"maze{suffix}"), MAZE)


def saved(save, *arrays):
    file = io.BytesIO()
    save(file, *arrays)
    return file.getvalue()


@pytest.mark.parametrize("save", [np.save, np.savez, np.savez_compressed])
@pytest.mark.parametrize("dtype", ["?", "u1", ">i4", "f2", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_arrays(save, dtype, order):
    grid = np.random.default_rng(0).random((300, 517)) < 0.6
    assert np.array_equal(fm.load(io.BytesIO(saved(save, grid.astype(dtype, order)))), grid)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (saved(np.save, np.array([[{}]])), "object"),
        (saved(np.save, np.ones((2, 2, 2))), "2-D"),
        (saved(np.save, np.ones((9, 9)))[:-1], "truncated"),
        (saved(np.save, np.ones((9, 9)))[:20], "truncated"),
        (saved(np.save, np.array([[1, 1, -1], [1, 1, 1]], order="F")), r"\(0, 2\).*--wall -1"),
        (saved(np.savez, [[1]], [[1]]), "one array"),
        (saved(np.savez, [[1]])[:-9], "truncated"),
        (b"P4 2000000000 2000000000\n\0", "truncated"),
        (b"P4 8", "truncated"),
    ],
    ids=range(9),
)
def test_bad_arrays(content, message):
    with pytest.raises(ValueError, match=message):
        fm.load(io.BytesIO(content))


def test_plain_pbm_and_stray_padding_bits():
    assert fm.load(io.BytesIO(b"P1\n# a\n3 1\n1 0 1\n")) == fm.Maze([[0, 1, 0]])
    assert fm.load(io.BytesIO(b"P4\n# a\n3 1\n\xaa")) == fm.Maze([[0, 1, 0]])


@pytest.mark.parametrize("suffix", [".pbm", ".npy"])
def test_large_files_are_streamed(tmp_path, suffix):
    file, maze = tmp_path / f"maze{suffix}", fm.generate("open", (8001, 8001))
    fm.save(file, MAZE)
    fm.load(file)
    tracemalloc.start()
    fm.save(file, maze)
    loaded = fm.load(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < maze.plane.words.nbytes + 5e6
    assert np.array_equal(loaded.plane.words, maze.plane.words)


def test_routes(tmp_path):
    route = fm.find_path(MAZE)
    for suffix in (".json", ".csv", ".png", ".npy"):
        fm.save(tmp_path / f"route{suffix}", MAZE, list(route))
    assert route == json.loads((tmp_path / "route.json").read_text())["cells"]
    assert (tmp_path / "route.csv").read_text().split() == [
        "row,col",
        *(f"{r},{c}" for r, c in route),
    ]
    assert np.array_equal(Image.open(tmp_path / "route.png"), fm.render(MAZE, route))
    assert np.argwhere(np.load(tmp_path / "route.npy") == 2).tolist() == sorted(
        route.cells.tolist()
    )
    with pytest.raises(ValueError, match="leaves the maze"):
        fm.save(tmp_path / "route.png", MAZE, [(0, 0), (-1, 0)])


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(stream, maze):
        stream.write(b"half")
        raise KeyboardInterrupt

    file = tmp_path / "maze.pbm"
    fm.save(file, MAZE)
    monkeypatch.setattr(pbm, "write", fail)
    with pytest.raises(KeyboardInterrupt):
        fm.save(file, [[1]])
    assert list(tmp_path.iterdir()) == [file]
    assert fm.load(file) == MAZE


@pytest.mark.parametrize("shape", [(11, 21), (301, 301), (1501, 901), (5001, 3001), (3, 9001)])
def test_the_route_and_its_ends_show_at_every_size(shape):
    maze = fm.generate("eller", shape, seed=1)
    route = fm.find_path(maze)
    pixels = np.asarray(fm.render(maze, route))
    assert 600 <= max(pixels.shape) <= 2048
    places = ((route.cells + 0.5) * pixels.shape[:2] / shape).astype(int)
    colours = [tuple(colour) for colour in pixels[tuple(places.T)].tolist()]
    assert (colours[0], colours[-1]) == (GREEN, RED)
    assert colours.count(BLUE) > 0.85 * len(route)


@pytest.mark.parametrize("length", [30, 5000])
def test_heat_map(length):
    grid = np.ones((3, length), bool)
    grid[:, -12:-6] = False
    pixels = np.asarray(fm.render(grid, distances=fm.distances(grid, (0, 0))))[0].astype(int)
    near, far = pixels[0], pixels[len(pixels) * (length - 14) // length - 1]
    assert near.sum() > far.sum() + 200
    assert pixels[-1].tolist() == [255, 255, 255]


def test_several_routes_take_colours_in_turn():
    grid = np.ones((9, 9))
    routes = fm.shortest_paths(grid, [(1, 0), (4, 0), (7, 0)], [(1, 8), (4, 8), (7, 8)])
    picture = fm.render(grid, routes)
    assert len({picture.getpixel((144, 32 * row + 16)) for row in (1, 4, 7, 8)}) == 4
    assert fm.render(grid, [None, *(route.cells for route in routes)]) == picture


def test_a_flow_has_arrows_and_a_legend():
    grid = np.ones((3, 3))
    flow = fm.flow(grid, (1, 1))
    arrows, heat = (
        np.asarray(fm.render(grid, **given)) for given in ({"flow": flow}, {"distances": flow.cost})
    )
    ink = (arrows != heat).any(axis=2)[:96, :96].reshape(3, 32, 3, 32)
    assert ink[1, :, 0, 16:].sum() > ink[1, :, 0, :16].sum() > 0  # the head points to the right
    assert ink[2, :16, 1].sum() > ink[2, 16:, 1].sum() > 0
    further = np.asarray(fm.render(grid, distances=flow.cost * 1000))
    assert np.array_equal(further[:96], heat[:96])
    assert not np.array_equal(further[96:], heat[96:])


def test_a_route_as_moves(tmp_path):
    route = fm.shortest_path(MAZE, diagonal=True)
    fm.save(tmp_path / "route.npz", MAZE, route)
    with np.load(tmp_path / "route.npz") as saved:
        assert np.array_equal(saved["start"] + fm.MOVES[saved["moves"]].cumsum(axis=0), route[1:])
