#!/usr/bin/env python3
"""Times imports: real polls against DuckDB, a sparse world, and an old day into a long history.

    make build
    benches/imports.py [polls] [sparse] [old-day]

Exits 1 if a target is missed. Needs Linux.
"""

import ctypes
import filecmp
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measure import RELEASE, ROOT, RUNS, Cost, Row, Store, report, typical
from visit_logs import SPARSE_DAYS, SPARSE_ZONES, write_sparse, write_visits

POLLS = ROOT.parent / "shared/data/wowah/presence-2008-06-19_07-28.csv.gz"
POLL_RUNS = 7
USUAL_MAPS = 300
HISTORY_DAYS = 300

# A visit is a listing that the poll before did not have.
PEER_QUERY = """
SELECT map, count(*) FILTER (is_visit), count(DISTINCT player), 10 * count(*)
FROM (
    SELECT map, player, (lag(time) OVER listings = time - INTERVAL 10 MINUTE
        AND lag(map) OVER listings = map) IS NOT TRUE AS is_visit
    FROM read_csv('{file}', header = true, names = ['time', 'player', 'map'],
        types = ['TIMESTAMP', 'VARCHAR', 'VARCHAR'])
    WINDOW listings AS (PARTITION BY player ORDER BY time)
) GROUP BY map
"""


def duckdb_seconds(query: str) -> float:
    """Loads the library that maplens itself loads, and runs a query in memory on all cores."""
    started = time.monotonic()
    library = ctypes.CDLL(str(RELEASE / "libduckdb.so"))
    database, connection = ctypes.c_void_p(), ctypes.c_void_p()
    library.duckdb_open(None, ctypes.byref(database))
    library.duckdb_connect(database, ctypes.byref(connection))
    if library.duckdb_query(connection, query.encode(), None) != 0:
        raise RuntimeError("DuckDB refused the query")
    return time.monotonic() - started


def first_import(scratch: Path, *words: str | Path) -> Cost:
    path = scratch / "new.duckdb"
    path.unlink(missing_ok=True)
    return Store("DuckDB", str(path)).run("import", *words)


def polls(scratch: Path) -> Iterator[Row]:
    if not POLLS.exists():
        print(f"skipped: there is no {POLLS}")
        return
    costs, peer_seconds = [], []
    for _ in range(POLL_RUNS):
        costs.append(first_import(scratch, "presence", POLLS, "--interval", "10m"))
        # Elsewhere, since a child's peak memory starts at that of its parent.
        with ProcessPoolExecutor(1) as process:
            query = PEER_QUERY.format(file=POLLS)
            peer_seconds.append(process.submit(duckdb_seconds, query).result())
    ours, peer = typical(costs), statistics.median(peer_seconds)
    yield Row("real polls: import", ours.seconds, "s")
    yield Row("real polls: DuckDB's query", peer, "s")
    yield Row("real polls: import against the query", ours.seconds / peer, "x", at_most=1)
    yield Row("real polls: memory", ours.megabytes, "MB", at_most=200)


def sparse(scratch: Path) -> Iterator[Row]:
    log = scratch / "log.csv"

    def measured(rows: int) -> tuple[float, float]:
        cost = typical([first_import(scratch, "events", log) for _ in range(RUNS)])
        return cost.seconds / rows * 1e6, cost.megabytes

    visits_a_day = SPARSE_ZONES // len(SPARSE_DAYS)
    usual, _ = measured(write_visits(log, SPARSE_DAYS, visits_a_day, USUAL_MAPS))
    tenth, _ = measured(write_sparse(log, SPARSE_ZONES // 10))
    whole, megabytes = measured(write_sparse(log, SPARSE_ZONES))
    yield Row(f"a log of {USUAL_MAPS} maps", usual, "µs a row")
    yield Row("sparse world", whole, "µs a row")
    yield Row("sparse world against that log, a row", whole / usual, "x", at_most=3)
    yield Row("sparse world against a tenth of it, a row", whole / tenth, "x", at_most=1.5)
    yield Row("sparse world: memory", megabytes, "MB", at_most=600)


def old_day(scratch: Path) -> Iterator[Row]:
    history, copy, log = (scratch / name for name in ("history.duckdb", "copy.duckdb", "log.csv"))

    def import_into(store: Path, days: range) -> Cost:
        write_visits(log, days, 2_000, USUAL_MAPS)
        return Store("DuckDB", str(store)).run("import", "events", log)

    def into_copy(day: int) -> float:
        def once() -> Cost:
            shutil.copy(history, copy)
            return import_into(copy, range(day, day + 1))

        return typical([once() for _ in range(RUNS)]).seconds

    def grown_megabytes() -> float:
        return (copy.stat().st_size - history.stat().st_size) / 1e6

    gap = HISTORY_DAYS // 10
    import_into(history, range(1, gap))
    import_into(history, range(gap + 1, HISTORY_DAYS + 2))
    newest = into_copy(HISTORY_DAYS + 2)
    # Any commit leaves a copy of each table's last rows, whose room DuckDB uses again later.
    usual_growth = grown_megabytes()
    yield Row(f"the next day after {HISTORY_DAYS}", newest, "s")
    yield Row(f"  a store of {history.stat().st_size / 1e6:.0f} MB grows", usual_growth, "MB")
    for what, day in (("a day before them all", 0), ("a day in a gap", gap)):
        yield Row(f"{what}, against the next day", into_copy(day) / newest, "x", at_most=2)
        yield Row("  its growth, likewise", grown_megabytes() / usual_growth, "x", at_most=1.5)
    into_copy(gap + 1)
    is_written = not filecmp.cmp(history, copy, shallow=False)
    yield Row("a known day: files written", is_written, "", at_most=0)


if __name__ == "__main__":
    parts = {"polls": polls, "sparse": sparse, "old-day": old_day}
    with tempfile.TemporaryDirectory() as folder:
        chosen = [parts[name] for name in sys.argv[1:] or parts]
        sys.exit(report(row for part in chosen for row in part(Path(folder))))
