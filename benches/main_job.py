#!/usr/bin/env python3
"""Times the demo, the 30-day questions and an import, beside another build of maplens.

    make build
    benches/main_job.py [OTHER_MAPLENS]

Each build makes a reference world of its own, and they take turns. Ours is left in maplens-demo.
Exits 1 if a command takes too many times the other's time or memory. Needs Linux.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from measure import ROOT, RUNS, Cost, Row, Store, report, typical
from visit_logs import write_visits

DEMO = ROOT / "maplens-demo"
POLLS = ROOT.parent / "shared/data/wowah/presence-2008-06-19_07-28.csv.gz"
MOST_FOR_A_QUESTION = 1.5
MOST_FOR_AN_IMPORT = 1.25
QUESTIONS = (
    *("maps", "never-visited", "quiet", "busy", "expensive", "status", "map selova_field05"),
    *("recommend", "recommend --forecast", "backtest --unload-after 15m"),
    *("split", "split --scale-players 1.2", "compare", "lag", "audit", "report --out -"),
    *("export --format csv", "export --by hour --active --map selova_* --format csv"),
)
QUERY = "SELECT hour(starts_at), sum(cost_ms) FROM quarters GROUP BY 1"


def typical_of_each(turns: list[list[Cost]]) -> list[Cost]:
    """Each turn has one cost for each contender."""
    return [typical(list(costs)) for costs in zip(*turns, strict=True)]


def compared(
    what: str,
    stores: list[Store],
    work: Callable[[Store], Cost],
    most_time: float = MOST_FOR_A_QUESTION,
    runs: int = RUNS,
) -> Iterator[Row]:
    """The first store is ours, and any second one the other build's."""
    turns = [[work(store) for store in stores] for _ in range(runs)]
    ours, *others = typical_of_each(turns)
    yield Row(f"{what[:40]}, in {ours.megabytes:.0f} MB", ours.seconds, "s")
    for other in others:
        yield Row("  time, against the other", ours.seconds / other.seconds, "x", most_time)
        yield Row("  processor time, likewise", ours.cpu_seconds / other.cpu_seconds, "x")
        yield Row("  memory, likewise", ours.megabytes / other.megabytes, "x", MOST_FOR_A_QUESTION)


def asking(*words: str) -> Callable[[Store], Cost]:
    return lambda store: store.run(*words)


def importing(scratch: Path, *words: str | Path) -> Callable[[Store], Cost]:
    def into_a_new_store(store: Store) -> Cost:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            return replace(store, location=f"{folder}/maplens.duckdb").run("import", *words)

    return into_a_new_store


def demo(store: Store) -> Cost:
    return store.run("demo", "--out", Path(store.location).parent)


def rows(scratch: Path, others: list[Path]) -> Iterator[Row]:
    ours = Store("ours", str(DEMO / "maplens.duckdb"))
    theirs = str(scratch / "demo/maplens.duckdb")
    stores = [ours, *(Store("other", theirs, program=path) for path in others)]
    yield from compared("demo", stores, demo, runs=1)
    for question in QUESTIONS:
        yield from compared(question, stores, asking(*question.split()))
    yield from compared("sql over quarters", stores, asking("sql", QUERY))

    page = scratch / "report.html"
    turns = [[ours.run("summary"), ours.run("report", "--out", page)] for _ in range(2 * RUNS)]
    summary, whole_report = typical_of_each(turns)
    yield Row("the page", page.stat().st_size / 1e6, "MB", at_most=3)
    yield Row("summary, against report", summary.seconds / whole_report.seconds, "x", 1)

    log = scratch / "log.csv"
    write_visits(log, range(30), 20_000, 300)
    yield from compared(
        "import events", stores, importing(scratch, "events", log), MOST_FOR_AN_IMPORT
    )
    if POLLS.exists():
        polls = importing(scratch, "presence", POLLS, "--interval", "10m")
        yield from compared("import presence", stores, polls, MOST_FOR_AN_IMPORT)
    else:
        print(f"skipped: there is no {POLLS}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(report(rows(Path(folder), [Path(path).resolve() for path in sys.argv[1:2]])))
