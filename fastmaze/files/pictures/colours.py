"""Pictures of more than two colours: scans, photographs, and mazes with marks or routes on them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from fastmaze.files.checks.outline import Flags
from fastmaze.files.checks.settling import Trial
from fastmaze.files.checks.swapping import EITHER
from fastmaze.files.corridors import corridor_width
from fastmaze.files.pictures import end_marks, flaws, shades, spots, thresholds, unmixing
from fastmaze.files.reading import Hints, Other, Reading, always
from fastmaze.maze import Maze
from fastmaze.runtime import memory

_FLAT_GREYS = 16  # with more, a picture has been smoothed, scanned or compressed
_PALE_INK, _HEAVY_INK = 0.3, 0.7  # of the way from floor to wall
_SAME_ROUTE = 0.15  # walls that grow by their fringe change a length by up to this share


class Palette:
    """The readings of a picture in mode L or RGB, if its walls are dark, or if they are light."""

    def __init__(self, picture: Image.Image, hints: Hints, light_walls: bool) -> None:
        memory.require(24 * picture.width * picture.height, "reading the picture")
        self._picture, self._hints, self._light_walls = picture, hints, light_walls
        self._shades = shades.measure(ImageOps.invert(picture) if light_walls else picture)
        grey, strays = self._shades.grey, self._shades.strays
        self._pale = self._shades.level(_PALE_INK)
        self._rough = sum(map(bool, Image.fromarray(grey).histogram())) > _FLAT_GREYS
        self._marked, self._paint, self._tinged = np.zeros((3, *grey.shape), bool)
        self._marks: list[list[end_marks.Patch]] = [[], []]
        self._spots: list[end_marks.Patch] = []
        self._other_ends = ""
        if strays is not None:
            self._sort_colours(strays)
        elif self._rough:
            self._spots = spots.of_ink(self._ground(self._paint, grey < self._pale))

    def _ground(self, paint: Flags, wall: Flags) -> end_marks.Ground:
        bare = wall & ~thresholds.grown_near(paint, thresholds.FRINGE)  # less that of letters
        rgb = ~self._shades.pixels if self._light_walls else self._shades.pixels
        return end_marks.Ground(rgb, paint, bare, corridor_width(Maze(~bare)))

    def _sort_colours(self, strays: shades.Greys) -> None:
        paint = strays > shades.PAINT
        paint = thresholds.without_specks(paint) if self._rough else paint
        ground = self._ground(paint, (self._shades.grey < self._pale) & ~paint)
        self._marks = end_marks.find(strays, ground)
        if self._rough and end_marks.may_be_lost(self._marks, ground):
            place = end_marks.middle((self._marks[1] or self._marks[0])[0])
            self._other_ends = f"its colour at {place} may mark an end"
        if self._other_ends or (self._rough and end_marks.are_smears(self._marks, ground)):
            self._marks = [[], []]  # so they are spots, or part of a drawn route
        marks = self._marks[0] + self._marks[1]
        for patch in marks:
            self._marked[*patch.T] = True
        is_marked = all(self._marks) and all(map(ground.surrounds, marks))
        fringed = thresholds.grown_near(self._marked, thresholds.FRINGE)
        self._spots = spots.find(self._shades, ground, fringed, self._rough, not is_marked)
        self._paint = paint | self._marked
        if self._rough and self._paint.any():
            self._shades = unmixing.without_paint(self._shades, self._paint)
            plain = self._shades.level(thresholds.PLAIN_INK)
            self._tinged = self._paint & (self._shades.grey < plain)
            for patch in marks:  # no wall runs through its middle
                self._tinged[*patch.T] &= 2 * end_marks.offsets(patch, patch) >= ground.corridor - 3
            self._paint &= ~self._tinged

    def _as_option(self, level: float) -> int:
        """Convert between the greys of the picture and those of its inverse."""
        return int(256 - level if self._light_walls else level)

    def _cut_at(self, level: float) -> Flags:
        return (self._shades.grey >= level) | self._marked

    def _reading(self, road: Flags) -> Reading:
        starts, goals = ([end_marks.middle(patch) for patch in patches] for patches in self._marks)
        reading = Reading(Maze(road), starts, goals, self._hints, self._picture, self._spots)
        return replace(reading, drawn=True, rough=self._rough, other_ends=self._other_ends)

    def _ladder(self) -> Iterator[tuple[int, Flags]]:
        if self._hints.threshold is not None:
            level = self._as_option(self._hints.threshold)
            return iter([(level, thresholds.without_grid_lines(self._cut_at(level)))])
        return thresholds.roads(self._shades, self._paint)

    def _rung(self, index: int, level: int, road: Flags) -> Reading:
        def rivals(trial: Trial) -> Iterator[Other]:
            yield from self._check_marks(trial, road)
            if self._hints.threshold is None:
                self._check_drawn_route(trial)
                yield from self._paint_as_wall(trial, road)
                self._check_for_flaws(trial, level)
                # The strictest reading that has a route is right only if nothing paler blocks it.
                for looser, wider in islice(self._ladder(), index + 1, index + 2) if index else ():
                    yield Other(self._reading(wider), self._unsure(level, looser), _SAME_ROUTE)

        reading = self._reading(road)
        reading.rivals = rivals
        return reading

    def first(self) -> Reading:
        level, road = next(self._ladder())
        reading = self._rung(0, level, road)
        reading.fallbacks = self._fallbacks
        if marks := self._marks[0] + self._marks[1]:
            reading.marks_on_walls, reading.marks_fit_walls = end_marks.on_walls(marks, road)
        reading.has_paint = bool(self._paint.any())
        return reading

    def _fallbacks(self, trial: Trial) -> Iterator[Other]:
        for index, (level, road) in islice(enumerate(self._ladder()), 1, None):
            yield Other(self._rung(index, level, road), "", repairs=always)
        if self._hints.threshold is None:
            plain, heavy = map(self._shades.level, (thresholds.PLAIN_INK, _HEAVY_INK))
            loosest = self._reading(self._cut_at(heavy) | self._paint | self._tinged)
            yield Other(loosest, self._unsure(plain, heavy))
        if self._hints.light_walls is None and not self._light_walls and self._paint.any():
            swapped = ~self._cut_at(self._shades.level(thresholds.PLAIN_INK)) | self._paint
            yield Other(self._reading(swapped | self._tinged), EITHER)  # colour is road both ways
        if self._hints.threshold is None and not trial.error:
            self._check_drawn_route(trial)
            self._check_for_flaws(trial, plain)

    def _unsure(self, strict: int, loose: int) -> str:
        return (
            "its answer depends on whether some pale lines are walls; if they are, pass "
            f"--threshold {self._as_option(strict)}, and if not, "
            f"--threshold {self._as_option(loose)}"
        )

    def _check_for_flaws(self, trial: Trial, level: int) -> None:
        paint, shades = self._paint | self._tinged, self._shades
        if self._rough and (
            flaws.may_be_worn_through(trial, shades, paint) or flaws.may_be_a_route(trial, shades)
        ):
            raise ValueError(
                "its walls are so thin or pale that the answer may rest on a flaw of the picture; "
                f"use a clearer one, or to trust this, pass --threshold {self._as_option(level)}"
            )

    def _paint_as_wall(self, trial: Trial, road: Flags) -> Iterator[Other]:
        """Colour or grey that touches neither end is no drawn route, so it may be an obstacle."""
        if not trial.shortest:
            return
        paint = self._paint | thresholds.grey_areas(self._shades, road)
        blocks = paint & ~self._marked
        if not blocks[*trial.shortest.cells.T].any():
            return
        reach = min(corridor_width(trial.maze), max(road.shape) // 20) + 1
        labels, _ = ndimage.label(thresholds.grown(paint, 1))
        for row, col in (trial.shortest[0], trial.shortest[-1]):
            top, left = max(0, row - reach), max(0, col - reach)
            near = labels[top : row + reach + 1, left : col + reach + 1]
            blocks &= ~np.isin(labels, np.unique(near))
        if blocks.any():
            greys = np.percentile(self._shades.grey[blocks], [10, 90])
            strict, loose = (greys[1] + self._shades.floor) / 2, (greys[0] + self._shades.wall) / 2
            doubt = self._unsure(strict, loose + 1).replace("pale lines", "coloured or grey parts")
            yield Other(self._reading(road & ~blocks), doubt, _SAME_ROUTE)

    def _check_drawn_route(self, trial: Trial) -> None:
        """A drawn route is a witness: where the answer departs from it, something was misread."""
        corridor, route = corridor_width(trial.maze), trial.shortest
        most = (1 + _SAME_ROUTE) * route.cost if route and self._rough else np.inf
        for drawn in trial.reading.spots:
            if not (spots.is_route(drawn, corridor) and spots.belies(drawn, trial.maze, most)):
                continue
            place = f"its colour at {end_marks.middle(drawn)}"
            if route and not (all(self._marks) or trial.has_given_cell):
                raise ValueError(f"{place} may mark an end; pass --start and --goal")
            gaps = np.abs(drawn[:, None] - [trial.maze.start, trial.maze.goal]).max(axis=2)
            may_hide = not route or (self._paint & ~self._marked)[*route.cells.T].any()
            if (self._rough and may_hide) or gaps.min(axis=0).max() <= corridor:
                raise ValueError(
                    f"{place} cannot be told from the walls beside it; use a picture without it, "
                    "or pass --threshold GREY, below which a grey is wall"
                )

    def _check_marks(self, trial: Trial, road: Flags) -> Iterator[Other]:
        """A mark that hides walls cannot be an end, and no route may pass through it."""
        ends = trial.maze.start, trial.maze.goal
        names, widest = ("start", "goal"), corridor_width(trial.maze) + 2
        for name, patches, end, other in zip(names, self._marks, ends, ends[::-1], strict=True):
            for patch in patches:
                may_hide = end_marks.width(patch) > widest
                if not (other and may_hide and end_marks.hides_a_wall(patch, trial.maze, other)):
                    continue
                if (patch == end).all(axis=1).any():
                    raise ValueError(
                        f"its {name} mark, at {end}, fills its corridor and hides walls; "
                        f"draw it smaller, or pass --{name} ROW,COL on the floor beside it"
                    )
                road = road.copy()
                road[tuple(patch.T)] = False
                yield Other(self._reading(road), "", repairs=always)
