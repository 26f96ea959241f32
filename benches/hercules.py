#!/usr/bin/env python3
"""Runs the plugin in a real Hercules with bots, and holds maplens' answers against the truth.

    export MAPLENS_TEST_HERCULES=/path/to/a/built/Hercules
    benches/hercules.py record DIR    # ten minutes; keeps the spools and what was measured
    benches/hercules.py judge DIR     # asks target/release/maplens about them
    benches/hercules.py overhead      # two minutes, on a quiet machine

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

sys.path.append(str(Path(__file__).resolve().parent.parent / "probe/hercules/tests"))

from answers import Answers
from bot import Counts
from crowd import RUNAWAY_MAP, RUNAWAY_SCRIPT, counted_by_server, counting_script, run_crowd
from measure import RELEASE, Row, report
from scratch_server import Hercules, Process, Scratch, scratch

BOTS = 60
MEAN_STAY_SECONDS = 60
MODES = {"dynamic_on": True, "dynamic_off": False}
# A run is short, and is to get advice however little that gains over its own setting.
SETTINGS = 'min_evidence = "5m"\nmin_saving = 0'
MIB = 1 << 20


@dataclass(frozen=True)
class Server:
    hercules: Hercules
    process: Process
    online_at: float
    cpu_seconds_when_online: float

    def cpu_share(self) -> float:
        used = self.process.main_thread_cpu_seconds() - self.cpu_seconds_when_online
        return used / (time.monotonic() - self.online_at)


def start(place: Scratch, mode: str, *, has_plugin: bool, script: str = "") -> Server:
    hercules = place.hercules()
    if has_plugin:
        hercules.install(place.plugin)
    script += counting_script(hercules)
    process = hercules.start_map_server(script, dynamic_mobs=MODES[mode])
    return Server(hercules, process, time.monotonic(), process.main_thread_cpu_seconds())


async def run_crowds(servers: list[Server], seconds: float) -> list[Counts]:
    crowds = (run_crowd(server.hercules, BOTS, seconds, MEAN_STAY_SECONDS) for server in servers)
    return await asyncio.gather(*crowds)


def record(folder: Path, seconds: float) -> None:
    folder.mkdir(parents=True)
    with scratch() as place:
        servers = [start(place, mode, has_plugin=True, script=RUNAWAY_SCRIPT) for mode in MODES]
        counts = asyncio.run(run_crowds(servers, seconds))
        for mode, server, by_bots in zip(MODES, servers, counts, strict=True):
            cpu_share, rss = server.cpu_share(), server.process.peak_rss_bytes()
            server.process.stop_recording()
            truth = {
                "cpu_share": cpu_share,
                "peak_rss_bytes": rss,
                "bots": vars(by_bots),
                "server": vars(counted_by_server(server.process.output())),
            }
            (folder / f"{mode}.json").write_text(json.dumps(truth))
            shutil.copytree(server.hercules.spool, folder / mode)


def judge_counts(answers: Answers, truth: dict[str, dict[str, dict[str, int]]]) -> Iterator[Row]:
    for key, counted in vars(answers.counts()).items():
        yield Row(key, counted.total(), "", at_least=1)
        for witness in ("bots", "server"):
            true = Counter(truth[witness][key])
            wrong = (true - counted) + (counted - true)
            yield Row(f"  differences from the {witness}", wrong.total(), "", at_most=0)


def judge_cost(answers: Answers, spool: Path, cpu_share: float) -> Iterator[Row]:
    expensive = {row["map"]: row for row in answers.ask("expensive")["maps"]}
    phases = expensive.pop(RUNAWAY_MAP, {}).get("phases", [])
    is_named = bool(phases) and max(phases, key=lambda row: row["cost_ms"])["phase"] == "scripts"
    yield Row("expensive names the runaway script, with its phase", is_named, "", at_least=1)
    yield Row(f"other maps named: {', '.join(expensive)}", len(expensive), "", at_most=0)

    # Over the whole run, as the share is. `split` would give its worst quarter hour.
    load = answers.ask("top", str(spool.resolve()), "--once", "--window", "1h")["servers"][0][
        "load"
    ]
    yield Row("the main thread's CPU share", 100 * cpu_share, "%")
    yield Row("load, over that share", load / cpu_share, "x", at_least=0.8, at_most=1.2)


def judge_advice(answers: Answers, rss_difference: int) -> Iterator[Row]:
    advice = answers.ask("recommend")
    evicted = sum(row["evict_mobs_after_s"] is not None for row in advice["maps"])
    unloaded = sum(row["unload_after_s"] is not None for row in advice["maps"])
    yield Row("maps advised to evict", evicted, "", at_least=1)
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
            yield from judge_advice(answers, rss_off - rss_on)


def overhead(seconds: float) -> Iterator[Row]:
    with scratch() as place:
        servers = [start(place, mode, has_plugin=has) for mode in MODES for has in (False, True)]
        before = [server.process.main_thread_cpu_seconds() for server in servers]
        started = time.monotonic()
        asyncio.run(run_crowds(servers, seconds))
        percents = [
            100 * (server.process.main_thread_cpu_seconds() - cpu) / (time.monotonic() - started)
            for server, cpu in zip(servers, before, strict=True)
        ]
    for mode, bare, with_plugin in zip(MODES, percents[::2], percents[1::2], strict=True):
        yield Row(f"{mode}: the main thread without the plugin", bare, "% of a core")
        allowed = max(0.05 * bare, 0.2)
        yield Row("  with it", with_plugin, "% of a core", at_most=round(bare + allowed, 2))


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
