#!/usr/bin/env python3
"""Shows that the questions' time and memory follow the data, under a cap on memory.

    make build
    benches/scale.py [YEAR.duckdb]

It asks them of a simulated sparse world at two sizes, of a few rows in a window of millennia, and
of the simulated year that benches/store.py leaves. Exits 1 if a target is missed. Needs Linux.
"""

import resource
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import ROOT, Row, Store, report
from visit_logs import SPARSE_ZONES, write_sparse

MEMORY_CAP = 2 << 30
YEAR = ROOT / "target/bench/year.duckdb"
QUESTIONS = (
    *("status", "maps", "never-visited", "quiet", "busy", "expensive", "map zone_0_1", "recommend"),
    *("backtest --unload-after 15m", "split", "audit", "lag", "compare", "export --active"),
)


def measured(store: Store, what: str, words: str, megabytes: float | None) -> Iterator[Row]:
    cost = store.run(*words.split())
    yield Row(what, cost.seconds, "s")
    yield Row("", cost.megabytes, "MB", at_most=megabytes)


def sparse(scratch: Path, zones: int, megabytes: int) -> Iterator[Row]:
    log, page = scratch / "sparse.csv", scratch / "page.html"
    store = Store("DuckDB", str(scratch / f"{zones}.duckdb"))
    write_sparse(log, zones)
    store.run("import", "events", log)
    for question in QUESTIONS:
        what = f"{zones:,} zones: {question}"
        yield from measured(store, what, f"{question} --format csv", megabytes)
    yield from measured(store, f"{zones:,} zones: report", f"report --out {page}", megabytes)
    yield Row("  its page", page.stat().st_size / 1e6, "MB", at_most=5)
    if zones < SPARSE_ZONES:
        # A row for each zone and day, so its time follows those and not the visits.
        what = f"{zones:,} zones: export"
        yield from measured(store, what, "export --format csv", megabytes)


def summary(scratch: Path) -> Iterator[Row]:
    """Of the two sparse worlds, which `sparse` has stored."""
    stores = [
        Store("DuckDB", str(scratch / f"{zones}.duckdb"))
        for zones in (SPARSE_ZONES // 10, SPARSE_ZONES)
    ]
    small, large = (store.median("summary") for store in stores)
    page = stores[1].median("report", "--out", "-")
    yield Row("summary against report", large.cpu_seconds / page.cpu_seconds, "x", at_most=1)
    what = "summary: ten times the zones"
    yield Row(what, large.cpu_seconds / small.cpu_seconds, "x the time", at_most=10)
    yield Row("", large.megabytes / small.megabytes, "x the memory", at_most=10)


def millennia(scratch: Path) -> Iterator[Row]:
    store = Store("DuckDB", str(scratch / "small.duckdb"))
    store.run("import", "events", ROOT / "sample-data/files/events.csv")
    for question in ("report --out -", "recommend", "export", "lag", "split"):
        window = ("--from", "1900-01-01", "--to", "9000-01-01")
        usual = store.median(*question.split())
        long = store.median(*question.split(), *window)
        what = f"{question}: 7,100 years against 30 days"
        yield Row(what, long.cpu_seconds / usual.cpu_seconds, "x the time", at_most=1.5)
        yield Row("", long.megabytes / usual.megabytes, "x the memory", at_most=1.1)


def year(path: Path) -> Iterator[Row]:
    if not path.exists():
        print(f"skipped: there is no {path}; `make bench-store` makes it")
        return
    store = Store("DuckDB", str(path))
    yield from measured(store, "a year: report", "report --days 365 --out -", 1000)
    yield from measured(store, "a year: expensive", "expensive --days 365", None)


def rows(scratch: Path) -> Iterator[Row]:
    yield from sparse(scratch, SPARSE_ZONES // 10, 300)
    yield from sparse(scratch, SPARSE_ZONES, 600)
    yield from summary(scratch)
    yield from millennia(scratch)
    yield from year(Path(sys.argv[1]) if len(sys.argv) > 1 else YEAR)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(report(rows(Path(folder))))
