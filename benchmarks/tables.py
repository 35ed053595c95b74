"""Saved benchmark runs as tables: {table: {case: {solver: (seconds, extra figures)}}}."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

OURS = "fastmaze"
UNSHOWN = f"{OURS}, only for its figures"
UNITS = {"s": 1, "ms": 1e3, "µs": 1e6, "ns": 1e9}


def gather(timings):
    """Tabulate pairs of a benchmark's `extra_info` and its seconds."""
    tables = defaultdict(lambda: defaultdict(dict))
    for info, seconds in timings:
        cell = seconds / info["per"], info["figures"]
        tables[info["table"]][info["case"]][info["solver"] or UNSHOWN] = cell
    return tables


def read_tables(paths):
    """A later run replaces each case that it holds."""
    tables = defaultdict(dict)
    for path in paths:
        saved = json.loads(Path(path).read_text())["benchmarks"]
        for name, table in gather((b["extra_info"], b["stats"]["median"]) for b in saved).items():
            tables[name].update(table)
    return dict(tables)


def ratio(row, rival=None, ours=OURS):
    """Return the time of `rival`, by default the fastest, over ours; None if either is absent."""
    rivals = [rival] if rival else [name for name in row if not name.startswith(OURS)]
    seconds = [row[name][0] for name in rivals if name in row]
    return min(seconds) / row[ours][0] if seconds and ours in row else None


def overall(table, rival=None, ours=OURS, combine=geometric_mean):
    ratios = [ratio(row, rival, ours) for row in table.values()]
    return combine(ratios) if all(ratios) else None


def number(value):
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def times(value):
    return f"{number(value)}×" if value else ""


def duration(seconds):
    unit = next((unit for unit, scale in UNITS.items() if seconds * scale >= 1), "ns")
    return f"{number(seconds * UNITS[unit])} {unit}"


def markdown(header, rows):
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def aligned(header, rows):
    """Lay a table out for a terminal."""
    lines = [[cell.strip("*") for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:], strict=True)]).rstrip()
        for first, *rest in lines
    )


def _best_rival(row):
    rivals = [name for name in row if not name.startswith(OURS)]
    best = min(rivals, key=lambda name: row[name][0], default=None)
    return f"{duration(row[best][0])} ({best})" if best else ""


def lay_out(table):
    """Return the header and the rows. Of several rivals, each row shows only its fastest."""
    names = dict.fromkeys(name for row in table.values() for name in row if name != UNSHOWN)
    rivals = [name for name in names if not name.startswith(OURS)]
    solvers = rivals * (len(rivals) == 1) + [name for name in names if name not in rivals]
    figures = {
        case: {name: value for _, given in row.values() for name, value in given.items()}
        for case, row in table.items()
    }
    extras = list(dict.fromkeys(name for given in figures.values() for name in given))
    has_best, has_ratio = len(rivals) > 1, any(map(ratio, table.values()))
    header = ["case", *(name.replace("_", " ") for name in extras)]
    header += ["best rival"] * has_best + solvers + ["ratio"] * has_ratio
    rows = []
    for case, row in table.items():
        shown = [figures[case].get(name, "") for name in extras]
        rows.append(
            [case]
            + [number(value) if isinstance(value, float) else str(value) for value in shown]
            + [_best_rival(row)] * has_best
            + [duration(row[solver][0]) if solver in row else "" for solver in solvers]
            + [times(ratio(row))] * has_ratio
        )
    if overall(table):
        rows.append(["**overall**", *[""] * (len(header) - 2), f"**{times(overall(table))}**"])
    return header, rows
