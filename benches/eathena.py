#!/usr/bin/env python3
"""Runs maplens in a real Hercules or rAthena with bots, and holds maplens' answers against the truth.

    export MAPLENS_TEST_HERCULES=/path/to/a/built/Hercules
    benches/eathena.py record DIR    # ten minutes; keeps the spools and what was measured
    benches/eathena.py judge DIR     # asks target/release/maplens about them
    benches/eathena.py overhead      # two minutes, on a quiet machine

For rAthena, also set MAPLENS_TEST_RATHENA to a tree that is built with the hooks, and
MAPLENS_STOCK_MAP_SERVER to the same map server built without them.

The servers of a run work side by side under the same seeded bots. Exits 1 if a target is missed.
"""

import argparse
import asyncio
import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parent.parent / "probe/eathena/tests"))

from answers import Answers
from bot import Counts
from crowd import RUNAWAY_MAP, RUNAWAY_SCRIPT, counted_by_server, counting_script, run_crowd
from measure import RELEASE, Row, report
from scratch_folder import Scratch, scratch
from scratch_server import Process, Server

BOTS = 60
MEAN_STAY_SECONDS = 60
MODES = {"dynamic_on": True, "dynamic_off": False}
# A run is short, and is to get advice however little that gains over its own setting.
SETTINGS = 'min_evidence = "3m"\nmin_saving = 0'
MIB = 1 << 20


@dataclass(frozen=True)
class Run:
    server: Server
    process: Process
    online_at: float
    cpu_seconds_when_online: float

    def cpu_share(self) -> float:
        used = self.process.main_thread_cpu_seconds() - self.cpu_seconds_when_online
        return used / (time.monotonic() - self.online_at)


def start(place: Scratch, mode: str, *, has_maplens: bool, script: str = "") -> Run:
    server = place.server()
    if has_maplens:
        server.install()
    script += counting_script(server)
    process = server.start_map_server(script, dynamic_mobs=MODES[mode])
    return Run(server, process, time.monotonic(), process.main_thread_cpu_seconds())


async def run_crowds(runs: list[Run], seconds: float) -> list[Counts]:
    crowds = (run_crowd(run.server, BOTS, seconds, MEAN_STAY_SECONDS) for run in runs)
    return await asyncio.gather(*crowds)


def record(folder: Path, seconds: float) -> None:
    folder.mkdir(parents=True)
    with scratch() as place:
        runs = [start(place, mode, has_maplens=True, script=RUNAWAY_SCRIPT) for mode in MODES]
        counts = asyncio.run(run_crowds(runs, seconds))
        for mode, run, by_bots in zip(MODES, runs, counts, strict=True):
            cpu_share, rss = run.cpu_share(), run.process.peak_rss_bytes()
            run.process.stop_recording()
            truth = {
                "cpu_share": cpu_share,
                "peak_rss_bytes": rss,
                "bots": vars(by_bots),
                "server": vars(counted_by_server(run.process.output())),
            }
            (folder / f"{mode}.json").write_text(json.dumps(truth))
            shutil.copytree(run.server.spool, folder / mode)


def judge_counts(answers: Answers, truth: dict[str, dict[str, dict[str, int]]]) -> Iterator[Row]:
    for key, counted in vars(answers.counts()).items():
        yield Row(key, counted.total(), "", at_least=1)
        for witness in ("bots", "server"):
            true = Counter(truth[witness][key])
            wrong = (true - counted) + (counted - true)
            yield Row(f"  differences from the {witness}", wrong.total(), "", at_most=0)


def costliest_phase(row: dict[str, Any]) -> str | None:
    phases = row["phases"]
    return max(phases, key=lambda phase: phase["cost_ms"])["phase"] if phases else None


def judge_cost(answers: Answers, spool: Path, cpu_share: float) -> Iterator[Row]:
    expensive = {row["map"]: row for row in answers.ask("expensive")["maps"]}
    is_script = {name: costliest_phase(row) == "scripts" for name, row in expensive.items()}
    is_named = is_script.pop(RUNAWAY_MAP, False)
    yield Row("expensive names the runaway script, with its phase", is_named, "", at_least=1)
    # Some of rAthena's own scripts run on a timer, and do cost that much.
    yield Row("other maps named for their scripts", sum(is_script.values()), "")
    innocent = [name for name, is_for_scripts in is_script.items() if not is_for_scripts]
    yield Row(f"other maps named: {', '.join(innocent)}", len(innocent), "", at_most=0)

    # Over the whole run, as the share is. `split` would give its worst quarter hour.
    load = answers.ask("top", str(spool.resolve()), "--once", "--window", "1h")["servers"][0][
        "load"
    ]
    yield Row("the main thread's CPU share", 100 * cpu_share, "%")
    yield Row("load, over that share", load / cpu_share, "x", at_least=0.8, at_most=1.2)


def judge_advice(answers: Answers, rss_difference: int, *, evicts_today: bool) -> Iterator[Row]:
    advice = answers.ask("recommend")
    evicted = sum(row["evict_mobs_after_s"] is not None for row in advice["maps"])
    unloaded = sum(row["unload_after_s"] is not None for row in advice["maps"])
    # So short a run may have too few gaps to beat the server's own delay.
    yield Row("maps advised to evict", evicted, "", at_least=None if evicts_today else 1)
    yield Row("maps advised to unload", unloaded, "", at_most=0)

    saved = advice["always_loaded"]["peak_memory_bytes"] - advice["predicted"]["peak_memory_bytes"]
    yield Row("peak RSS with dynamic_mobs off, less that with it on", rss_difference / MIB, "MiB")
    yield Row("saving at the peak, over that", saved / rss_difference, "x", 1.3, at_least=0.7)


def judge(folder: Path, maplens: Path) -> Iterator[Row]:
    truths = {mode: json.loads((folder / f"{mode}.json").read_text()) for mode in MODES}
    rss_on, rss_off = (truth["peak_rss_bytes"] for truth in truths.values())
    with tempfile.TemporaryDirectory() as stores:
        for mode, truth in truths.items():
            print(f"== {mode}", flush=True)
            spool = Path(shutil.copytree(folder / mode, Path(stores, f"{mode}-spool")))
            answers = Answers(maplens, spool, Path(stores, mode), SETTINGS)
            yield from judge_counts(answers, truth)
            yield from judge_cost(answers, folder / mode, truth["cpu_share"])
            yield from judge_advice(answers, rss_off - rss_on, evicts_today=MODES[mode])


def overhead(seconds: float) -> Iterator[Row]:
    with scratch() as place:
        runs = [start(place, mode, has_maplens=has) for mode in MODES for has in (False, True)]
        before = [run.process.main_thread_cpu_seconds() for run in runs]
        started = time.monotonic()
        asyncio.run(run_crowds(runs, seconds))
        percents = [
            100 * (run.process.main_thread_cpu_seconds() - cpu) / (time.monotonic() - started)
            for run, cpu in zip(runs, before, strict=True)
        ]
    for mode, bare, with_maplens in zip(MODES, percents[::2], percents[1::2], strict=True):
        yield Row(f"{mode}: the main thread without maplens", bare, "% of a core")
        allowed = max(0.05 * bare, 0.2)
        yield Row("  with it", with_maplens, "% of a core", at_most=round(bare + allowed, 2))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    steps = parser.add_subparsers(dest="step", required=True)
    recording, judging = steps.add_parser("record"), steps.add_parser("judge")
    recording.add_argument("folder", type=Path)
    recording.add_argument("--seconds", type=float, default=600)
    judging.add_argument("folder", type=Path)
    judging.add_argument("--maplens", type=Path, default=RELEASE / "maplens")
    steps.add_parser("overhead").add_argument("--seconds", type=float, default=120)
    arguments = parser.parse_args()

    if arguments.step == "record":
        record(arguments.folder, arguments.seconds)
        return 0
    if arguments.step == "judge":
        return report(judge(arguments.folder, arguments.maplens))
    return report(overhead(arguments.seconds))


if __name__ == "__main__":
    sys.exit(main())
