#!/usr/bin/env python3
"""Times split, audit, lag and compare on the simulated reference world.

    make build
    benches/split.py                  # simulates the world first
    benches/split.py --store FILE     # a store that `maplens demo` has made

Tick budgets under the world's own 100 ms force a plan. Each row also gives its time over that of
`expensive`, which reads the same quarter hours and plans nothing.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

MAPLENS = Path(__file__).resolve().parent.parent / "target" / "release" / "maplens"
RUNS = 3


@dataclass(frozen=True)
class Case:
    words: str
    budget_ms: int = 100
    must_plan: bool = False


CASES = (
    Case("split --target-load 1", budget_ms=200),
    Case("split", budget_ms=80, must_plan=True),
    Case("split", budget_ms=50, must_plan=True),
    Case("split", budget_ms=25, must_plan=True),
    Case("split", budget_ms=10, must_plan=True),
    Case("split --servers 3", budget_ms=25, must_plan=True),
    Case("audit"),
    Case("lag --from 2026-06-01 --to 2026-06-30"),
    Case("compare"),
)


def measure(case: Case, store: Path, folder: Path) -> tuple[float, str]:
    """The median time, and the answer."""
    settings = folder / "maplens.toml"
    settings.write_text(f'tick_budget = "{case.budget_ms}ms"\n')
    command = [str(MAPLENS), "--store", str(store), "--config", str(settings)]
    command += [*case.words.split(), "--format", "json"]
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        times.append(time.perf_counter() - start)
        if done.returncode != 0:
            sys.exit(f"maplens {case.words} failed: {done.stderr}")
    return statistics.median(times), done.stdout


def describe_plan(text: str) -> str:
    plan = json.loads(text)
    if not plan["moves"]:
        sys.exit("no plan was forced: is this the reference world?")
    peak = max(server["peak_load_after"] for server in plan["servers"])
    return (
        f"{len(plan['servers'])} servers, {len(plan['moves'])} moves, peak {peak:.3f}, "
        f"{len(plan['too_heavy'])} too heavy{', proven least' if plan['is_optimal'] else ''}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--store", type=Path)
    store: Path | None = parser.parse_args().store
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if store is None:
            demo = [str(MAPLENS), "demo", "--out", name]
            subprocess.run(demo, stdout=subprocess.DEVNULL, check=True)
            store = folder / "maplens.duckdb"
        peer, _ = measure(Case("expensive"), store, folder)
        print(f"{'expensive':48} {peer:5.2f} s")
        for case in CASES:
            seconds, answer = measure(case, store, folder)
            title = f"{case.words} ({case.budget_ms} ms)"
            plan = describe_plan(answer) if case.must_plan else ""
            print(f"{title:48} {seconds:5.2f} s {seconds / peer:4.1f}x  {plan}")


if __name__ == "__main__":
    main()
