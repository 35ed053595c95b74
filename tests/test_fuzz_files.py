"""Damaged files end in a maze or in one clear line. FASTMAZE_FUZZ sets the number of rounds."""

import dis
import os
import random
import time
import tracemalloc

import numpy as np
import pytest

import fastmaze as fm
from tests import test_frames, test_volumes
from tests.test_pictures import askew, scan
from tests.test_text_files import GRID, SPELLINGS

ROUNDS = int(os.environ.get("FASTMAZE_FUZZ", 150))
SECONDS, BYTES = 20, 200e6  # caps that only a runaway meets
RAISE = dis.opmap["RAISE_VARARGS"]  # a message that we wrote, not one that escaped from a library
PIECES = [
    *(bytes([byte]) for byte in b'\0\xff\n\r\t ,;#[]()"-.eSG019'),
    *(b"9" * 12, b"9" * 5000, b"nan", b"1e999", b"\n" * 50, "█²٣\x1c\u2028".encode()),
]


def samples(kind, folder):
    if kind == "text":
        header = "type octile\nheight 2\nwidth 3\nmap\n"
        return [text.encode() for text in (*SPELLINGS.values(), header + ".@.\n...\n")]
    fm.save(folder / "map.png", GRID)
    if kind == "yaml":
        return [b"image: map.png\nmode: scale\nnegate: 0\nfree_thresh: 0.2\noccupied_thresh: 0.6\n"]
    if kind == "pictures":
        for suffix in ("png", "gif", "bmp", "jpg", "tif", "pgm"):
            askew(5).reduce(4).save(folder / f"sample.{suffix}")
        scan().convert("RGBA").reduce(4).save(folder / "sample.rgba.png")
    else:
        fm.save(folder / "sample.pbm", fm.Maze(GRID, (1, 0), (9, 8)))
        np.save(folder / "sample.npy", GRID.astype("i1", "F"))
        np.savez_compressed(folder / "sample.npz", GRID)
    return [file.read_bytes() for file in sorted(folder.glob("sample.*"))]


def damaged(content, rng):
    for _ in range(rng.choice([1, 1, 2, 6])):
        at = rng.randrange(min(len(content), rng.choice([40, 200, 1 << 20])) + 1)
        piece = rng.choice([rng.choice(PIECES), rng.randbytes(1), content[at : at + 30], b""])
        content = content[:at] + piece + content[at + rng.choice([0, 1, len(piece), 9, 1 << 20]) :]
    return content


@pytest.mark.filterwarnings("ignore::UserWarning")  # numpy and Pillow remark on odd headers
@pytest.mark.parametrize("kind", ["text", "arrays", "pictures", "yaml"])
def test_damaged_files(kind, tmp_path):
    rng, originals = random.Random(kind), samples(kind, tmp_path)
    path = tmp_path / ("fuzzed.yaml" if kind == "yaml" else "fuzzed")
    for content in originals:  # compile and import before the caps apply
        path.write_bytes(content)
        fm.load(path)
    tracemalloc.start()
    try:
        for _ in range(ROUNDS * (10 if kind == "text" else 1)):
            content = damaged(rng.choice(originals), rng)
            path.write_bytes(content)
            began = time.process_time()
            try:
                maze = fm.load(path)
                assert maze == fm.Maze(np.asarray(maze), maze.start, maze.goal)  # clean padding
            except ValueError as error:
                assert str(error).startswith(f"{path}: ") and "\n" not in str(error)
                cause = error.__context__.__traceback__
                while cause.tb_next:
                    cause = cause.tb_next
                ours = cause.tb_frame.f_globals["__name__"].startswith("fastmaze")
                assert ours and cause.tb_frame.f_code.co_code[cause.tb_lasti] == RAISE, content
            assert time.process_time() - began < SECONDS
            assert tracemalloc.get_traced_memory()[1] < BYTES
    finally:
        tracemalloc.stop()


def search_terrain(path):
    terrain = fm.load_terrain(path)
    fm.distances(terrain, terrain.outermost_road("first"), limit=50)


def search_volume(path):
    fm.components(fm.load_volume(path))


RASTERS = {name: (search_terrain, write) for name, write in test_frames.FILES.items()} | {
    name: (search_volume, lambda name=name, write=write: (write(name), name)[1])
    for name, write in test_volumes.WRITERS.items()
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", RASTERS)
def test_damaged_rasters_and_volumes(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("fastmaze.runtime.memory.available_bytes", lambda: int(BYTES))
    rng, (search, write) = random.Random(kind), RASTERS[kind]
    path, files = write(), sorted(file for file in tmp_path.rglob("*") if file.is_file())
    search(path)
    for _ in range(ROUNDS // 5):
        victim = rng.choice(
            [file for file in files if rng.random() < 0.5 and not file.name.isdigit()] or files
        )
        original, began = victim.read_bytes(), time.process_time()
        victim.write_bytes(damaged(original, rng))
        try:
            search(path)
        except (ValueError, MemoryError) as error:
            assert str(error)
        assert time.process_time() - began < SECONDS
        victim.write_bytes(original)
