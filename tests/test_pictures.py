import io
import json
import multiprocessing
import os
import re
import struct
import sys
import threading
import tracemalloc
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageDraw, ImageFilter, ImageOps

import fastmaze as fm
from fastmaze import reference


def opened_maze(side=21, seed=3):
    grid = np.asarray(fm.generate("backtracker", (side, side), seed=seed))
    grid[0, 1] = grid[-1, -2] = True
    return grid


GRID = opened_maze()
MAZE = fm.Maze(GRID, (0, 1), (20, 19))
STEPS = 8 * len(reference.find_path(GRID.tolist(), (0, 1), (20, 19)))


def load(image, form="PNG", **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return fm.load(io.BytesIO(file.getvalue()))


def painted(wall, road, dtype=np.uint8):
    return Image.fromarray(np.array([wall, road], dtype)[GRID.astype(int)])


def indexed(palette, **info):
    image = painted(1, 0)
    image.putpalette(palette)
    image.info.update(info)
    return image


def scan(margin=30):
    """Corridors of 12 pixels between walls of 4."""
    sizes = np.resize([4, 12], len(GRID))
    return Image.fromarray(
        np.pad(GRID.repeat(sizes, 0).repeat(sizes, 1), margin, constant_values=1)
    )


def assert_goes_through(maze):
    assert 0.5 * STEPS < fm.shortest_path(maze).cost < 1.3 * STEPS


@pytest.mark.parametrize(
    "image",
    [
        Image.fromarray(GRID),
        painted(0, 1),
        painted(140, 200),
        painted((20, 20, 90), (250, 240, 200)),
        painted((0, 120, 0), (255, 255, 255)),
        painted((200, 0, 0), (255, 255, 255)),
        painted((0, 255), (0, 0)),
        painted((255, 255, 255, 255), (0, 0, 0, 0)),
        painted(3000, 60000, np.uint16),
        indexed([255, 255, 255, 0, 0, 0]),
        indexed([0, 0, 0, 0, 0, 0], transparency=0),
    ],
    ids=lambda image: image.mode,
)
def test_dark_is_wall_in_every_mode(image):
    assert load(image) == MAZE


@pytest.mark.parametrize("form", ["GIF", "BMP", "TIFF", "PPM", "JPEG", "WEBP"])
def test_formats(form):
    assert load(painted(0, 255), form) == MAZE


def test_data_is_never_thresholded():
    values = GRID * np.random.default_rng(0).integers(1, 255, GRID.shape, np.uint8)
    assert load(Image.fromarray(values.astype(np.float32)), "TIFF") == MAZE
    assert load(Image.fromarray(values), "TIFF", tiffinfo={33550: (30.0, 30.0, 0.0)}) == MAZE
    with pytest.raises(ValueError, match=r"raster of data.*--wall -9999"):
        load(painted(-9999, 0, np.float32), "TIFF", tiffinfo={42113: "-9999"})


def test_exif_rotation():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert load(painted(0, 255).transpose(Image.Transpose.ROTATE_90), exif=exif) == MAZE


def test_a_third_grey_far_down_is_thresholded():
    grid = opened_maze(801)
    greys = grid * np.uint8(255)
    greys[799, 1], greys[798, 2] = 230, 20
    assert np.array_equal(load(Image.fromarray(greys)), grid)


def askew(degrees):
    return scan().convert("L").rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=255)


def captioned():
    image = scan().convert("L")
    ImageDraw.Draw(image).text((30, 200), "10 by 10 orthogonal maze", 0)
    image.putpixel((3, 3), 0)
    return image


def dull():
    greys = np.asarray(askew(1).filter(ImageFilter.GaussianBlur(1))) * 0.3 + 110
    return Image.fromarray(np.random.default_rng(0).normal(greys, 5).astype(np.uint8))


@pytest.mark.parametrize(
    ("image", "form"),
    [
        (scan(), "PNG"),
        (scan(), "PPM"),
        (scan(1), "PNG"),
        (scan().crop((0, 0, 194, 194)), "PNG"),
        (askew(3), "PNG"),
        (askew(40), "PNG"),
        (captioned(), "PNG"),
        (dull(), "JPEG"),
    ],
)
def test_no_route_goes_round_the_outside(image, form):
    assert_goes_through(load(image, form))


def test_ends_may_lie_in_the_margin_and_fences_are_not_drawn():
    maze = load(scan())
    assert_goes_through(fm.Maze(maze, (0, 0), (223, 223)))
    assert fm.render(maze) == fm.render(fm.Maze(np.asarray(scan()), maze.start, maze.goal))


@pytest.mark.parametrize("kind", ["noise", "discs", "shelves", "block", "cup"])
@pytest.mark.parametrize("seed", range(3))
def test_obstacles_keep_all_free_space(kind, seed):
    rng, road = np.random.default_rng(seed), np.ones((200, 240), bool)
    if kind == "noise":
        road[10:-10, 10:-10] = rng.random((180, 220)) > 0.2 + 0.12 * seed
    elif kind == "discs":
        rows, cols = np.indices(road.shape)
        for row, col, radius in rng.integers([30, 30, 5], [170, 210, 25], (5 + 10 * seed, 3)):
            road &= np.hypot(rows - row, cols - col) > radius
    elif kind == "shelves":
        road[20:180, 30:210] = (np.arange(160) % 16 > 3 + 2 * seed)[:, None]
    else:
        road[50:150, 50:150] = False
        road[50 : 140 - 30 * seed, 60:140] = kind == "cup"
    for grid in (road, np.pad(road, 1)):
        assert load(Image.fromarray(grid)) == fm.Maze(grid)


def test_random_shapes_keep_all_free_space():
    for seed in range(60):
        rng, image = np.random.default_rng(seed), Image.new("1", (240, 200), 1)
        pen = ImageDraw.Draw(image)
        for x, y, w, h in rng.integers(
            [10, 10, 4, 4], [170, 170, 60, 60], (seed // 2 + 2, 4)
        ).tolist():
            if seed % 3 == 0:
                pen.rectangle((x, y, x + w, y + h), 0)
            elif seed % 3 == 1:
                pen.rectangle((x, y, x + w, y + h), None, 0, 2)
            else:
                pen.line((x, y, x + w * (w > h), y + h * (w <= h)), 0, 3)
        assert load(image) == fm.Maze(np.asarray(image)), seed


@pytest.mark.parametrize("form", ["PNG", "JPEG", "GIF"])
def test_marks_outrank_openings(form):
    image = scan().convert("RGB")
    pen = ImageDraw.Draw(image)
    pen.ellipse((180, 180, 188, 188), "green")
    pen.ellipse((36, 36, 44, 44), "red")
    maze = load(image, form)
    assert np.abs(np.subtract([maze.start, maze.goal], [(184, 184), (40, 40)])).max() <= 1
    assert_goes_through(maze)


def marked(wall="black", floor="white", radius=4, mode="RGB", marks=("green", "red"), thin=False):
    image = Image.new(mode, (224, 224), wall)
    image.paste(floor, mask=scan().filter(ImageFilter.MaxFilter(3)) if thin else scan())
    for middle, colour in zip((40, 184), marks, strict=False):
        ImageDraw.Draw(image).circle((middle, middle), radius, colour)
    return image


def assert_joins_the_marks(maze):
    assert np.abs(np.subtract([maze.start, maze.goal], [(40, 40), (184, 184)])).max() <= 1
    assert fm.shortest_path(maze).cost == pytest.approx(fm.shortest_path(load(marked())).cost, 0.15)


@pytest.mark.parametrize("form", ["PNG", "JPEG"])
@pytest.mark.parametrize(
    "colours",
    [
        ("saddlebrown", "white"),
        ("darkred", "white"),
        ("black", "lightgreen"),
        ("saddlebrown", "lightgreen"),
        ("white", "black"),
        ("yellow", "navy"),
    ],
)
def test_marks_show_among_any_colours(colours, form):
    assert_joins_the_marks(load(marked(*colours, radius=3), form))


@pytest.mark.parametrize("form", ["PNG", "JPEG"])
@pytest.mark.parametrize("wall", ["saddlebrown", "red", "green"])
def test_coloured_walls_are_not_marks(wall, form):
    maze = load(marked(wall, marks=()), form)
    assert maze.start[0] < 34 < 190 <= maze.goal[0]
    assert_goes_through(maze)


@pytest.mark.parametrize(("wall", "thin"), [("green", True), ("red", True), ("darkgreen", False)])
def test_a_mark_in_or_near_the_walls_own_colour(wall, thin):
    assert_joins_the_marks(load(marked(wall, thin=thin)))


def test_marks_among_white_walls_on_nothing():
    assert load(marked("white", (0, 0, 0, 0), mode="RGBA")) == load(marked())


def test_marks_that_leave_the_floor_in_doubt_are_never_misread(cli):
    outlined = marked()
    for middle in (40, 184):
        ImageDraw.Draw(outlined).circle((middle, middle), 5, None, "black", 2)
    outlined.save("outlined.png")
    assert cli("solve", "outlined.png")[0] == 2
    assert_joins_the_marks(load(marked("white", "black", radius=6, thin=True)))


def steps_in(cli, image, *options):
    """Return the steps through a picture, or the message that refuses it."""
    image.save("maze.png")
    status, out, err = cli("solve", "maze.png", "--format=json", *options)
    return err if status == 2 else json.loads(out)["cost"]


def lit(image, light):
    return Image.fromarray(((np.asarray(image.convert("L")) * 0.8 + 25) * light).astype(np.uint8))


def solved(colour, width):
    image = scan().convert("RGB")
    points = [(8 * col + 32, 8 * row + 32) for row, col in fm.shortest_path(MAZE)]
    ImageDraw.Draw(image).line(points, colour, width)
    return image


def half_pale():
    greys = np.array(scan().convert("L"))
    greys[60:160, 60:160] = greys[60:160, 60:160].clip(200)
    return Image.fromarray(greys)


def on_a_table():
    page = ImageOps.expand(scan().convert("RGB"), 30, "#503820")
    return page.rotate(8, Image.Resampling.BICUBIC, fillcolor="#503820").rotate(
        -8, Image.Resampling.BICUBIC, fillcolor="#503820"
    )


ROWS, COLS = np.indices((224, 224)) / 224
SPOILED = {
    "a slope of light": lambda: lit(scan(), 1 - 0.75 * COLS),
    "dark corners": lambda: lit(scan(), 1 - 1.8 * ((ROWS - 0.5) ** 2 + (COLS - 0.5) ** 2)),
    "a hard shadow": lambda: lit(scan(), 0.4 + 0.6 / (1 + np.exp(40 * (ROWS + COLS - 1)))),
    "a thin route": lambda: solved("red", 2),
    "a route that fills the corridors": lambda: solved("blue", 12),
    "pale walls": half_pale,
    "light on dark": lambda: ImageOps.invert(scan().convert("L")),
    "light on dark, blurred": lambda: ImageOps.invert(scan().convert("L")).filter(
        ImageFilter.GaussianBlur(1)
    ),
    "a table": on_a_table,
}


@pytest.mark.parametrize("name", SPOILED)
def test_spoiled_pictures_give_the_clean_answer(cli, name):
    clean = pytest.approx(steps_in(cli, scan()), rel=0.05)
    assert steps_in(cli, SPOILED[name]()) == clean
    assert fm.shortest_path(fm.load("maze.png")).cost == clean


@pytest.mark.parametrize("line", ["black", "white", "grey"])
def test_the_lines_of_a_tile_map_are_neither_walls_nor_cracks(cli, line):
    image = Image.fromarray(GRID.repeat(16, 0).repeat(16, 1)).convert("RGB")
    ends = "--start=8,24", "--goal=328,312"
    clean = steps_in(cli, image, *ends)
    pixels = np.array(ImageOps.colorize(image.convert("L"), "#222", "#eee"))
    pixels[::16] = pixels[:, ::16] = ImageColor.getrgb(line)
    assert steps_in(cli, Image.fromarray(pixels), *ends) == pytest.approx(clean, rel=0.05)


@pytest.mark.parametrize("grid_lines", [False, True])
def test_the_axes_and_grid_of_a_plot_are_neither_walls_nor_cracks(cli, grid_lines):
    greys = GRID.repeat(14, 0).repeat(14, 1) * np.uint8(255)
    clean = steps_in(cli, Image.fromarray(greys))
    if grid_lines:
        greys[7::70] = greys[:, 7::70] = 176
    greys[[0, -1]] = greys[:, [0, -1]] = 0
    plot = ImageOps.expand(Image.fromarray(greys), 30, 255)
    assert steps_in(cli, plot) == pytest.approx(clean, rel=0.03)


def test_a_windows_buttons_are_not_marks(cli):
    window = ImageOps.expand(scan().convert("RGB"), 60, "white")
    for left, colour in ((15, "red"), (45, "green")):
        ImageDraw.Draw(window).circle((left, 15), 6, colour)
    assert steps_in(cli, window) == steps_in(cli, scan())


@pytest.mark.parametrize("title", ["red", "green"])
@pytest.mark.parametrize("marks", [(), ("green", "red")])
def test_a_coloured_title_is_no_mark(cli, title, marks):
    image = marked(marks=marks, radius=2)
    clean = steps_in(cli, image)
    ImageDraw.Draw(image).text((50, 0), "7", title, font_size=24)
    assert steps_in(cli, image) == clean


@pytest.mark.parametrize("form", ["PNG", "JPEG"])
@pytest.mark.parametrize("marks", [("blue", "gold"), ("green", "blue"), ("blue", "red")])
def test_the_only_two_dots_are_the_ends(marks, form):
    assert_joins_the_marks(load(marked(marks=marks), form))


@pytest.mark.parametrize("colour", ["blue", "orange", "#b0d0b0"])
def test_a_spot_of_colour_is_not_overruled_by_the_openings(cli, colour):
    image = scan().convert("RGB")
    ImageDraw.Draw(image).rectangle((103, 103, 105, 105), colour)
    assert "its colour at (104, 104) may mark an end" in steps_in(cli, image)
    assert fm.load("maze.png").start is None


def compressed(image, quality):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return Image.open(file)


@pytest.mark.parametrize("wall", ["black", "#503020", "#2c3e50"])
@pytest.mark.parametrize("radius", [1, 2, 4])
@pytest.mark.parametrize("marks", [("#5a8f5a", "#a05555"), ("darkgreen", "darkred"), ("#333",) * 2])
def test_dull_or_tiny_marks_in_a_jpeg_are_not_overruled(cli, wall, radius, marks):
    image = marked(wall, marks=())
    assert_goes_through(load(compressed(image, 50)))
    for middle, colour in zip((88, 136), marks, strict=True):
        ImageDraw.Draw(image).circle((middle, middle), radius, colour)
    start = load(compressed(image, 50)).start
    assert start is None or np.abs(np.subtract(start, 88)).max() <= 2


def test_a_drawn_route_that_only_passes_an_opening_is_a_doubt(cli):
    assert steps_in(cli, solved("blue", 2)) == steps_in(cli, scan())
    grid = np.zeros((7, 15), bool)
    grid[1, 1:-1] = grid[1:6, 1] = grid[5, 1:-1] = grid[0, 7] = grid[6, 7] = True
    image = Image.fromarray(grid.repeat(12, 0).repeat(12, 1)).convert("RGB")
    ImageDraw.Draw(image).line([(160, 14), (18, 14), (18, 69), (160, 69)], "blue", 2)
    assert "its colour at (" in steps_in(cli, image)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("colour", ["red", "blue"])
def test_a_broad_route_over_thin_walls_is_never_misread(cli, seed, colour):
    grid, sizes = opened_maze(15, seed), np.resize([1, 12], 15)
    image = Image.fromarray(np.pad(grid.repeat(sizes, 0).repeat(sizes, 1), 9, constant_values=1))
    clean, image, at = steps_in(cli, image), image.convert("RGB"), sizes.cumsum() - sizes // 2 + 8
    route = fm.shortest_path(grid, (0, 1), (14, 13))
    ImageDraw.Draw(image).line(at[route.cells[:, ::-1]].ravel().tolist(), colour, 11)
    steps = steps_in(cli, compressed(image, 50))
    assert isinstance(steps, str) or steps == pytest.approx(clean, rel=0.15)


def drawn_on(grid, wall, corridor, colour, width):
    sizes = np.resize([wall, corridor], len(grid))
    image = Image.fromarray(np.pad(grid.repeat(sizes, 0).repeat(sizes, 1), 9, constant_values=1))
    route = fm.shortest_path(grid, (0, 1), (len(grid) - 1, len(grid) - 2))
    painted, at = image.convert("RGB"), sizes.cumsum() - sizes // 2 + 8
    ImageDraw.Draw(painted).line(at[route.cells[:, ::-1]].ravel().tolist(), colour, width)
    return image, painted


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("colour", ["magenta", "#4080ff", "#e06060"])
@pytest.mark.parametrize("wall", [2, 6])
def test_a_broad_blurred_route_is_no_shadow_and_hides_no_wall(cli, seed, colour, wall):
    clean, image = drawn_on(opened_maze(15, seed), wall, 17, colour, 15)
    steps = steps_in(cli, image.filter(ImageFilter.GaussianBlur(1)))
    if wall == 2 and (colour == "magenta" or (colour, seed) == ("#4080ff", 1)):
        assert "flaw of the picture" in steps  # these have run into the thin walls
    else:
        assert steps == pytest.approx(steps_in(cli, clean), rel=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_colour_that_can_hide_a_faint_wall_is_a_doubt(cli, seed):
    _, image = drawn_on(opened_maze(15, seed), 1, 8, "purple", 2)
    assert "flaw of the picture" in steps_in(cli, image.filter(ImageFilter.GaussianBlur(1)))


@pytest.mark.parametrize("length", [2, 3])
def test_a_short_route_in_the_goals_colour_is_no_mark(cli, length):
    image = drawn_on(opened_maze(25), 1, 12, "red", 1)[0].convert("RGB")
    pen, way = ImageDraw.Draw(image), [(28, 28), (28, 15), (41, 15)][:length]
    pen.line(way, "red", 2)
    pen.circle(way[0], 2, "green")
    pen.circle(way[-1], 2, "red")
    assert "may mark an end" in steps_in(cli, image)


def test_a_ragged_outer_wall_does_not_move_an_end():
    grid = opened_maze(15)
    grid[0, 1], grid[0, 7] = False, True
    image = Image.fromarray(np.pad(grid.repeat(12, 0).repeat(12, 1), 9, constant_values=1))
    ImageDraw.Draw(image).rectangle((9, 8, 60, 8), 0)
    ImageDraw.Draw(image).rectangle((105, 8, 188, 8), 0)
    start = load(image.convert("L").filter(ImageFilter.GaussianBlur(0.7))).start
    assert start[1] == pytest.approx(98.5, abs=2)


def test_a_gap_in_a_faint_noisy_wall_is_a_doubt_that_a_threshold_settles(cli):
    def noisy(grid):
        greys = 150 + 90 * np.asarray(drawn_on(grid, 1, 12, "red", 1)[0])
        return Image.fromarray(np.random.default_rng(0).normal(greys, 1.5).astype(np.uint8))

    whole, broken = opened_maze(15), opened_maze(15)
    assert steps_in(cli, noisy(whole)) == steps_in(cli, drawn_on(whole, 1, 12, "red", 1)[0])
    broken[1:-1, 7] = True
    (grey,) = re.findall(r"flaw.*--threshold (\d+)", steps_in(cli, noisy(broken)))
    clean = steps_in(cli, drawn_on(broken, 1, 12, "red", 1)[0])
    assert steps_in(cli, noisy(broken), "--threshold", grey) == clean


@pytest.mark.parametrize("colour", ["green", "darkgreen"])
def test_the_middle_of_a_blurred_mark_is_road(colour):
    image = marked(marks=(colour, "red"), thin=True).filter(ImageFilter.GaussianBlur(1.1))
    assert_joins_the_marks(load(image))


def test_a_tiny_mark_in_the_walls_own_hue_is_not_overruled(cli):
    image = marked("darkgreen", marks=(), thin=True)
    for middle, colour in ((88, "green"), (184, "red")):
        ImageDraw.Draw(image).circle((middle, middle), 1.5, colour)
    assert load(image.filter(ImageFilter.GaussianBlur(0.8))).start in (None, (88, 88))


def test_a_route_in_the_walls_own_hue_is_not_taken_for_a_wall(cli):
    pixels = np.array(solved("blue", 6))
    pixels[~pixels.any(axis=2)] = ImageColor.getrgb("navy")
    steps = steps_in(cli, Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(0.6)))
    assert isinstance(steps, str) or steps == pytest.approx(steps_in(cli, scan()), rel=0.1)


def test_a_faint_drawn_route_is_no_pale_wall(cli):
    image = solved("#a0d0a0", 1).filter(ImageFilter.GaussianBlur(0.6))
    assert steps_in(cli, image) == steps_in(cli, scan())


def test_a_letter_beside_the_maze_does_not_hide_two_dark_dots(cli):
    image = scan().convert("RGB")
    pen = ImageDraw.Draw(image)
    for middle in (88, 136):
        pen.circle((middle, middle), 1, "black")
    pen.text((40, 198), "A", "black", font_size=11)
    assert "may mark an end" in steps_in(cli, compressed(image, 50))


def test_a_short_route_from_an_opening_is_no_arrow(cli):
    grid = np.zeros((5, 6), bool)
    grid[1] = grid[3, 1:-1] = grid[2, 1] = True
    image = Image.fromarray(grid.repeat(12, 0).repeat(12, 1)).convert("RGB")
    ImageDraw.Draw(image).line([(6, 18), (48, 18)], "blue", 2)
    assert "may mark an end" in steps_in(cli, image)


def test_dull_marks_in_a_clean_picture_are_not_overruled(cli):
    image = marked("#503020", "#f8f0d8", marks=())
    for middle, colour in ((88, "#5a8f5a"), (136, "#a05555")):
        ImageDraw.Draw(image).rectangle((middle - 4, middle - 4, middle + 4, middle + 4), colour)
    assert load(image).start in (None, (88, 88))


def test_a_spot_below_a_coloured_title_is_not_overruled(cli):
    image = scan().convert("RGB")
    ImageDraw.Draw(image).rectangle((80, 15, 150, 28), "blue")
    ImageDraw.Draw(image).rectangle((103, 35, 105, 37), "blue")
    assert "its colour at (36, 104) may mark an end" in steps_in(cli, image)


def test_a_title_that_runs_off_a_dark_page_gives_no_openings(cli):
    image = ImageOps.invert(scan().convert("L"))
    for top in (8, 18):
        ImageDraw.Draw(image).rectangle((215, top, 223, top + 2), 255)
    assert "--light-walls" in steps_in(cli, image)


@pytest.mark.parametrize("turns", range(4))
def test_a_side_that_two_openings_cut_off_is_no_underline(turns):
    grid, sizes = opened_maze(), np.resize([3, 12], 21)
    grid[0, 1] = grid[-1, -2] = False
    grid[-2] = True
    road = np.pad(grid.repeat(sizes, 0).repeat(sizes, 1), 30, constant_values=1)
    maze = load(compressed(Image.fromarray(np.rot90(road, turns)).convert("L"), 75))
    assert fm.shortest_path(maze).cost == pytest.approx(152, abs=6)


def test_a_border_with_two_openings_is_the_outer_wall():
    for seed in range(60):
        grid, sizes = np.array(fm.generate("braid", (13, 13), seed=seed)), np.resize([2, 7], 13)
        grid[3, 0] = grid[11, -1] = True
        road = grid.repeat(sizes, 0).repeat(sizes, 1)
        maze = load(compressed(Image.fromarray(road).convert("L"), 75))
        assert np.array_equal(maze, road) and (maze.start[1], maze.goal[1]) == (0, 55)


def test_marks_that_fill_dark_corridors_do_not_lead_along_the_walls(cli):
    for seed in range(30):
        grid = np.array(fm.generate("kruskal", (19, 13), seed=seed))
        grid[17, 0] = grid[15, -1] = True
        image = Image.fromarray(~grid.repeat(16, 0).repeat(16, 1)).convert("RGB")
        for middle, colour in ((56, "green"), (152, "red")):
            ImageDraw.Draw(image).circle((middle, middle), 7, colour)
        image = image.filter(ImageFilter.GaussianBlur(0.6))
        steps = steps_in(cli, image)
        assert steps == steps_in(cli, image, "--light-walls") or "--light-walls" in steps


@pytest.mark.parametrize("seed", range(8))
def test_marks_that_fill_light_corridors_do_not_lead_along_the_walls(cli, seed):
    road = opened_maze(15, seed).repeat(15, 0).repeat(15, 1)
    image = Image.fromarray(np.where(road, 255, 119).astype(np.uint8)).convert("RGB")
    for middle, colour in ((52, "green"), (172, "red")):
        ImageDraw.Draw(image).circle((middle, middle), 7, colour)
    image = compressed(image.filter(ImageFilter.GaussianBlur(0.8)), 90)
    steps = steps_in(cli, image)
    assert isinstance(steps, str) or steps == steps_in(cli, image, "--dark-walls")


def test_like_red_dots_are_all_goals(cli):
    image = marked()
    ImageDraw.Draw(image).circle((104, 104), 4, "red")
    each = [steps_in(cli, image, f"--goal={at},{at}") for at in (104, 184)]
    assert steps_in(cli, image) == min(each) < max(each)
    assert fm.load("maze.png").goal is None


def test_no_route_is_a_doubt_if_light_walls_have_one(cli):
    rows = "###.######### #...#.......# ###.#####.### #.......#...# #######.#.### #...#.......#"
    rows += " #.#########.# #...#.....#.# ###.#.#.#.#.# #.....#.#...# #######.#####"
    is_wall = np.array([list(row) for row in rows.split()]) == "#"
    image = compressed(Image.fromarray(is_wall.repeat(8, 0).repeat(8, 1)).convert("RGB"), 40)
    assert "--light-walls" in steps_in(cli, image)
    assert steps_in(cli, image, "--light-walls") > 80


def test_thick_light_walls_on_a_dark_page(cli):
    road = np.pad(GRID.repeat(10, 0).repeat(10, 1), 30, constant_values=True)
    image = Image.fromarray(~road).convert("RGB")
    assert steps_in(cli, image) == steps_in(cli, Image.fromarray(road))
    for middle, colour in ((45, "green"), (225, "red")):
        ImageDraw.Draw(image).circle((middle, middle), 4, colour)
    assert "--light-walls" in steps_in(cli, image)
    assert steps_in(cli, image, "--light-walls") > 360


def test_a_grey_obstacle_among_black_ones_is_a_doubt(cli):
    field = ImageOps.expand(Image.new("L", (100, 100), 255), 2, 0)
    ImageDraw.Draw(field).rectangle((40, 2, 60, 70), 150)
    ends = "--start=10,10", "--goal=10,90"
    as_wall, as_floor = re.findall(r"--threshold (\d+)", steps_in(cli, field, *ends))
    assert steps_in(cli, field, *ends, "--threshold", as_wall) == 80 + 2 * 61
    assert steps_in(cli, field, *ends, "--threshold", as_floor) == 80


def test_each_doubt_has_options_that_settle_it(cli):
    ends = "--start=0,1", "--goal=20,19"
    assert "--light-walls" in steps_in(cli, painted(255, 0), *ends)
    assert steps_in(cli, painted(255, 0), *ends, "--light-walls") == STEPS / 8 - 1

    field = ImageOps.expand(Image.new("RGB", (100, 100), "white"), 2, "black")
    ImageDraw.Draw(field).rectangle((50, 2, 53, 70), "blue")
    ends = "--start=10,10", "--goal=10,90"
    as_wall, as_floor = re.findall(r"--threshold (\d+)", steps_in(cli, field, *ends))
    assert steps_in(cli, field, *ends, "--threshold", as_wall) == 80 + 2 * 61
    assert steps_in(cli, field, *ends, "--threshold", as_floor) == 80

    ends = "--start=0,0", "--goal=223,223"
    assert steps_in(cli, scan(), *ends, "--open-margin") == 446 < steps_in(cli, scan(), *ends)
    assert (
        next(fm.solve_files(["maze.png"], start=(0, 0), goal=(0, 223), open_margin=True))["cost"]
        == 223
    )


def test_the_route_is_drawn_on_the_original(cli):
    original = marked("saddlebrown", "ivory")
    steps_in(cli, original, "-o", "solved.png")
    before, after = np.asarray(original), np.asarray(Image.open("solved.png"))
    assert 0.8 < (before == after).all(axis=2).mean() < 0.99
    assert (after == (20, 110, 255)).all(axis=2).any()


def test_nested_frames_take_no_more_memory_than_one():
    distance = np.abs(np.indices((1000, 1000)) - 499.5).max(axis=0)
    road = distance // 4 % 2 == 1
    load(askew(3))
    tracemalloc.start()
    maze = load(Image.fromarray(road))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(maze, road)
    assert peak < 40 * road.size


@pytest.mark.parametrize(("inset", "width"), [(0, 1), (0, 5), (10, 1), (17, 1), (24, 2)])
@pytest.mark.parametrize("ticks", [False, True])
def test_a_frame_is_not_the_outer_wall(inset, width, ticks):
    def framed(image):
        pen = ImageDraw.Draw(image)
        pen.rectangle((inset, inset, 223 - inset, 223 - inset), None, "black", width)
        for y in range(30, 200, 40) if ticks else ():
            pen.line((inset - 4, y, inset, y), "black")
            pen.text((inset - 12, y), "7", "black")
        return load(image)

    assert_joins_the_marks(framed(marked()))
    maze, plain = framed(marked(marks=())), load(scan())
    assert (maze.start, maze.goal) == (plain.start, plain.goal)
    assert_goes_through(maze)


@pytest.mark.parametrize("sizes", [(1, 1), (2, 12), (8, 8)])
def test_a_closed_maze_keeps_its_loops(sizes):
    ring_road = np.pad(np.pad(GRID, 1, constant_values=True), 1)
    for grid in (ring_road, np.asarray(fm.generate("braid", (25, 25), seed=1))):
        repeats = np.resize(sizes, len(grid))
        road = grid.repeat(repeats, 0).repeat(repeats, 1)
        for picture in (road, np.pad(road, 9, constant_values=True)):
            assert load(Image.fromarray(picture)) == fm.Maze(picture)


def test_doubtful_ends_are_named(cli):
    image = scan().convert("RGB")
    for left in (36, 68):
        ImageDraw.Draw(image).rectangle((left, 36, left + 6, 42), "green")
    image.save("two.png")
    assert "more than one start, at (39, 39), (39, 71)" in cli("solve", "two.png")[2]
    ImageOps.expand(
        fm.render(np.asarray(fm.generate("kruskal", (9, 9), seed=0))), 20, "white"
    ).save("a.png")
    assert "no openings" in cli("solve", "a.png")[2]
    assert "go round" in cli("solve", "a.png", "--start", "0,0", "--goal", "320,320")[2]


def png_header(width, height):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n\0\0\0\r"
        + chunk
        + struct.pack(">I", zlib.crc32(chunk))
        + b"\0\0\0\0IDAT"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (png_header(40_000, 40_000), "limit"),
        (png_header(900_000, 900_000), "limit"),
        (png_header(15_001, 15_001), "truncated"),
        (b"P5 30000 30000 255\n\0\0", "promises 900,000,000"),
    ],
)
def test_headers_that_promise_too_much(content, message):
    with pytest.raises(ValueError, match=message):
        fm.load(io.BytesIO(content))


def test_pillows_own_limit_does_not_apply(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    monkeypatch.setattr("fastmaze.files.pictures.polarity._BAND_PIXELS", 50)
    with warnings.catch_warnings(action="error"):
        assert load(painted(0, 255)) == load(painted(0, 255), "TIFF") == MAZE


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_load_in_one_thread_shows_to_no_other_and_to_no_fork():
    inside, done = threading.Event(), threading.Event()

    class Slow(io.BytesIO):
        def read(self, size=-1):
            if sys._getframe(1).f_globals["__name__"].startswith("PIL"):
                inside.set()
                done.wait()
            return super().read(size)

    file = io.BytesIO()
    painted(0, 255).save(file, "PNG")
    load(painted(0, 255))
    settings = Image.MAX_IMAGE_PIXELS, list(warnings.filters)
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(fm.load, Slow(file.getvalue()))
        try:
            inside.wait()
            assert settings == (Image.MAX_IMAGE_PIXELS, warnings.filters)
            with pytest.raises(Image.DecompressionBombError):
                Image.open(io.BytesIO(png_header(20_000, 20_000)))
            with multiprocessing.get_context("fork").Pool(1) as child:
                assert child.apply_async(load, [painted(0, 255)]).get(60) == MAZE
        finally:
            done.set()
    assert loading.result() == MAZE


def test_colour_ros_maps_take_luma_and_no_turn(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 3
    pixels = np.array([[(255, 255, 0), (255, 160, 255), (0, 0, 0)]], np.uint8)  # means of 170, 223
    Image.fromarray(pixels).save(tmp_path / "map.png", exif=exif)
    (tmp_path / "map.yaml").write_text("image: map.png\nfree_thresh: 0.196")
    assert fm.load(tmp_path / "map.yaml") == fm.Maze([[1, 0, 0]])


@pytest.mark.parametrize(
    ("settings", "free"),
    [
        ("negate: 0", [0, 0, 0, 1, 1, 0]),
        ("negate: true", [1, 1, 0, 0, 0, 0]),
        ("mode: raw", [1, 0, 0, 0, 0, 0]),
    ],
)
def test_ros_maps(tmp_path, settings, free):
    pixels = [[(0, 255), (20, 255), (205, 255), (206, 255), (255, 255), (255, 254)]]
    Image.fromarray(np.array(pixels, np.uint8)).save(tmp_path / "map.png")
    common = "image: map.png\nfree_thresh: 0.196\noccupied_thresh: 0.65\n"
    (tmp_path / "map.yaml").write_text(common + settings)
    assert fm.load(tmp_path / "map.yaml") == fm.Maze([free])


@pytest.mark.parametrize(
    ("name", "free"), [("tb3_sandbox", 7903), ("depot", 179_481), ("testmap", 71)]
)
def test_real_ros_maps(data, name, free):
    assert np.asarray(fm.load(data / "ros" / f"{name}.yaml")).sum() == free
