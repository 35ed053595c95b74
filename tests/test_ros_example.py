"""examples/ros_route.py, run as a user would."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fastmaze as fm

EXAMPLE = Path(__file__).parents[1] / "examples" / "ros_route.py"
YAML = """image: room.pgm
resolution: 0.05
origin: [0, 0, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Return what the example prints, having checked that it drew something on the map."""

    def run_example(yaml, *options):
        picture = tmp_path / "route.png"
        monkeypatch.setattr("sys.argv", [str(EXAMPLE), str(yaml), str(picture), *options])
        runpy.run_path(str(EXAMPLE), run_name="__main__")
        with Image.open(picture) as drawn:
            plain = fm.render(fm.load(yaml))
            assert drawn.size == plain.size
            assert not np.array_equal(drawn.convert("RGB"), plain.convert("RGB"))
        return capsys.readouterr().out

    return run_example


def test_the_route_swings_wide_of_a_wall(run, tmp_path):
    pixels = np.full((60, 90), 254, np.uint8)
    pixels[:30, 45] = 0
    Image.fromarray(pixels).save(tmp_path / "room.pgm")
    (tmp_path / "room.yaml").write_text(YAML)
    printed = run(tmp_path / "room.yaml", "--start", "15", "25", "--goal", "15", "65")
    assert printed.startswith("Route((15, 25) to (15, 65), ")
    shortest = fm.shortest_path(pixels, (15, 25), (15, 65), diagonal=True)
    assert int(printed.split()[-3]) > len(shortest) + 10


@pytest.mark.parametrize("name", ["depot", "tb3_sandbox", "testmap"])
def test_real_maps(run, data, name):
    assert run(data / "ros" / f"{name}.yaml").startswith("Route((")
