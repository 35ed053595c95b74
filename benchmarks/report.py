"""Put the figures of saved runs into docs/performance.md, the README and its chart.

    python -m benchmarks.report run.json [more.json ...]

Tables that the runs do not hold are left as they are.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).parent.parent
OURS = "fastmaze"


def read_tables(paths):
    """Return {table: {case: {solver: (seconds, extra figures)}}}. A later run replaces a table."""
    tables = {}
    for path in paths:
        run = defaultdict(lambda: defaultdict(dict))
        for benchmark in json.loads(Path(path).read_text())["benchmarks"]:
            info = benchmark["extra_info"]
            seconds = benchmark["stats"]["median"] / info["per"]
            run[info["table"]][info["case"]][info["solver"]] = seconds, info["figures"]
        tables |= run
    return tables


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def duration(seconds):
    unit, scale = next(
        (u, s)
        for u, s in [("s", 1), ("ms", 1e3), ("µs", 1e6), ("ns", 1e9)]
        if seconds * s >= 1 or u == "ns"
    )
    return f"{number(seconds * scale)} {unit}"


def ratio(row, rival=None):
    """Return the time of `rival`, by default the fastest, over ours; None if either is absent."""
    times = [
        t for name, (t, _) in row.items() if name == rival or not (rival or name.startswith(OURS))
    ]
    return min(times) / row[OURS][0] if times and OURS in row else None


def overall(table, rival=None):
    ratios = [ratio(row, rival) for row in table.values()]
    return geometric_mean(ratios) if all(ratios) else None


def times(value):
    return f"{number(value)}×" if value else ""


def markdown(rows):
    header, *body = rows
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])


def render(table):
    solvers = sorted(
        dict.fromkeys(s for row in table.values() for s in row if s),
        key=lambda s: not s.startswith(OURS),
    )
    cells = [cell for row in table.values() for cell in row.values()]
    extras = list(dict.fromkeys(name for _, figures in cells for name in figures))
    compared = any(map(ratio, table.values()))
    rows = [["", *solvers, *["ratio"] * compared, *(name.replace("_", " ") for name in extras)]]
    for case, row in table.items():
        figures = {name: value for _, given in row.values() for name, value in given.items()}
        shown = [figures.get(name, "") for name in extras]
        rows.append(
            [
                str(case),
                *(duration(row[solver][0]) if solver in row else "" for solver in solvers),
                *[times(ratio(row))] * compared,
                *(number(value) if isinstance(value, float) else str(value) for value in shown),
            ]
        )
    if len(table) > 1 and overall(table):
        each = ["" if s.startswith(OURS) else times(overall(table, s)) for s in solvers]
        rows.append(["**overall**", *each, f"**{times(overall(table))}**", *[""] * len(extras)])
    return markdown(rows)


def replace_block(text, name, content):
    pattern = rf"(<!-- {re.escape(name)} -->\n).*?(<!-- end -->)"
    return re.subn(pattern, lambda match: f"{match[1]}{content}\n{match[2]}", text, flags=re.S)


def main(paths):
    tables = read_tables(paths)
    page = ROOT / "docs" / "performance.md"
    text = page.read_text(encoding="utf-8")
    for name, table in tables.items():
        text, found = replace_block(text, name, render(table))
        if not found:
            text += f"\n### {name}\n\n<!-- {name} -->\n{render(table)}\n<!-- end -->\n"
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
