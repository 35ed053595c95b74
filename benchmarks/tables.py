"""Saved benchmark runs as tables: {table: {case: {solver: (seconds, extra figures)}}}."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

OURS = "fastmaze"
UNSHOWN = f"{OURS}, only for its figures"
UNITS = {"s": 1, "ms": 1e3, "µs": 1e6, "ns": 1e9}


def read_tables(paths):
    """A later run replaces each case that it holds."""
    tables = defaultdict(dict)
    for path in paths:
        rows = defaultdict(dict)
        for benchmark in json.loads(Path(path).read_text())["benchmarks"]:
            info = benchmark["extra_info"]
            seconds = benchmark["stats"]["median"] / info["per"]
            rows[info["table"], info["case"]][info["solver"] or UNSHOWN] = seconds, info["figures"]
        for (table, case), row in rows.items():
            tables[table][case] = row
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


def render(table):
    names = dict.fromkeys(name for row in table.values() for name in row if name != UNSHOWN)
    solvers = sorted(names, key=lambda name: not name.startswith(OURS))
    figures = {
        case: {name: value for _, given in row.values() for name, value in given.items()}
        for case, row in table.items()
    }
    extras = list(dict.fromkeys(name for given in figures.values() for name in given))
    compared = any(map(ratio, table.values()))
    rows = []
    for case, row in table.items():
        shown = [figures[case].get(name, "") for name in extras]
        rows.append(
            [case]
            + [duration(row[solver][0]) if solver in row else "" for solver in solvers]
            + [times(ratio(row))] * compared
            + [number(value) if isinstance(value, float) else str(value) for value in shown]
        )
    if len(table) > 1 and overall(table):
        each = ["" if name.startswith(OURS) else times(overall(table, name)) for name in solvers]
        rows.append(["**overall**", *each, f"**{times(overall(table))}**", *[""] * len(extras)])
    return markdown(
        ["", *solvers, *["ratio"] * compared, *(name.replace("_", " ") for name in extras)], rows
    )
