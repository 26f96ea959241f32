#!/usr/bin/env python3
"""Times the demo and the 30-day questions, against their targets.

    make build
    benches/main_job.py

Leaves the simulated reference world in maplens-demo. Exits 1 if a target is missed. Needs Linux.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import ROOT, Row, Store, report

DEMO = ROOT / "maplens-demo"
QUESTIONS = ("maps", "never-visited", "quiet", "busy", "expensive", "status", "recommend")
FOLLOW_UPS = (
    "maps --sort cost_ms",
    "map selova_field05",
    "compare",
    "split --scale-players 1.2",
    f"split --policy {DEMO}/simulated-policy.json",
    "export --by hour --active --map selova_* --format csv",
)


def rows(scratch: Path) -> Iterator[Row]:
    world = Store("DuckDB", str(DEMO / "maplens.duckdb"))
    yield Row("demo", world.run("demo", "--out", DEMO).seconds, "s", at_most=60)
    others = ("backtest --unload-after 15m", "export --format csv")
    for question in QUESTIONS + others:
        yield Row(f"{question}, 30 days", world.median(*question.split()).seconds, "s", at_most=1)
    for question in FOLLOW_UPS:
        seconds = world.median(*question.split()).seconds
        yield Row(f"{question.split(str(DEMO))[0]}, 30 days", seconds, "s", at_most=1.5)
    cost = world.median("sql", "SELECT hour(starts_at), sum(cost_ms) FROM quarters GROUP BY 1")
    yield Row("sql over quarters, 30 days", cost.seconds, "s", at_most=3)
    yield Row("sql over quarters, 30 days", cost.megabytes, "MB", at_most=600)
    forecast = world.median("recommend", "--forecast")
    yield Row("recommend --forecast, 30 days", forecast.seconds, "s", at_most=10)
    yield Row("recommend --forecast, 30 days", forecast.megabytes, "MB", at_most=600)
    page = scratch / "report.html"
    yield Row("report, 30 days", world.median("report", "--out", page).seconds, "s")
    yield Row("report, size", page.stat().st_size / 1e6, "MB", at_most=3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(report(rows(Path(folder))))
