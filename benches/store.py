#!/usr/bin/env python3
"""Measures the collector and the store on the simulated reference world, against their targets.

    make build
    scripts/cargo.sh build --release -p maplens-sample --examples
    benches/store.py                  # every row; the year takes some minutes to simulate
    benches/store.py backlog watch --sql-server 'Server=...;Database=empty;...'
    benches/store.py log live_log --sql-server '...' --log-bytes 'COMMAND'

The database that --sql-server names should be a scratch one: each run leaves worlds in it.
--log-bytes is a shell command that prints how many bytes of transaction log the server has written
so far. It is run after each commit, so it can also do what the server would in five minutes.
Exits 1 if a target is missed. Needs Linux.
"""

import argparse
import json
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import RELEASE, RUNS, Cost, Row, Store, finish, report, typical

DAY_S = 86_400
COMMIT_INTERVAL_S = 300
FRAME_S = 10
QUESTIONS = ("maps", "never-visited", "expensive", "recommend")
# Ten times the maps and players may cost ten times as much, and a fifth more for noise.
LINEAR = 12


def simulate(spool: Path, days: int, scale: int = 1) -> Iterator[int]:
    """Yields after each simulated day, and holds the simulator until asked for the next."""
    command = [str(part) for part in (RELEASE / "examples/simulate-spool", spool, days, scale)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as sim:
        assert sim.stdin and sim.stdout
        for line in sim.stdout:
            yield int(line)
            sim.stdin.write(b"\n")
    if sim.returncode != 0:
        sys.exit("the simulator failed")


def frames(file: Path) -> Iterator[bytes]:
    """Cuts a spool file by the payload length in each frame's 34-byte header."""
    with file.open("rb") as stream:
        while header := stream.read(34):
            yield header + stream.read(int.from_bytes(header[22:26], "little"))


@dataclass(frozen=True)
class Bench:
    folder: Path
    sql_server: str | None
    log_bytes: str | None

    def duckdb(self) -> Store:
        return Store("DuckDB", str(self.folder / f"{uuid.uuid4().hex}.duckdb"))

    def stores(self) -> Iterator[Store]:
        """An empty world on each back end."""
        yield self.duckdb()
        if self.sql_server:
            # As long as "default": the name is in every row and index entry, and so in the log.
            store = Store("T-SQL", self.sql_server, f"b{uuid.uuid4().hex[:6]}")
            store.run("db", "migrate")
            yield store

    def one_day(self, scale: int = 1) -> Path:
        spool = self.folder / f"day-{scale}"
        if not spool.exists():
            list(simulate(spool, 1, scale))
        return spool

    def live_day(self) -> Path:
        spool = self.folder / "live-day"
        if not spool.exists():
            subprocess.run([RELEASE / "examples/simulate-live-spool", spool], check=True)
        return spool

    def live(self) -> Iterator[Row]:
        spool = self.live_day()
        cost = typical([self.duckdb().run("collect", spool) for _ in range(RUNS)])
        size = sum(file.stat().st_size for file in spool.glob("*.spool")) / 1e6
        yield Row(f"DuckDB: a day of 10-second frames ({size:.0f} MB)", cost.seconds, "s")
        yield Row("DuckDB: its memory", cost.megabytes, "MB", 300)

    def log(self) -> Iterator[Row]:
        """The reference world's frames hold a quarter hour, so each makes a commit."""
        return self.log_of("the reference world", self.one_day(), 1)

    def live_log(self) -> Iterator[Row]:
        return self.log_of("10-second frames", self.live_day(), COMMIT_INTERVAL_S // FRAME_S)

    def log_of(self, what: str, day: Path, frames_a_commit: int) -> Iterator[Row]:
        if not (self.sql_server and self.log_bytes):
            print("SKIPPED: the transaction log needs --sql-server and --log-bytes")
            return
        *_, store = self.stores()
        spool = Path(tempfile.mkdtemp(dir=self.folder))
        positions = [int(subprocess.check_output(self.log_bytes, shell=True))]
        for file in sorted(day.glob("*.spool")):
            # A file opens with a frame of no length.
            head, *rest = frames(file)
            (spool / file.name).write_bytes(head)
            for first in range(0, len(rest), frames_a_commit):
                with (spool / file.name).open("ab") as growing:
                    growing.writelines(rest[first : first + frames_a_commit])
                store.run("collect", spool / file.name)
                positions.append(int(subprocess.check_output(self.log_bytes, shell=True)))
        megabytes = (positions[-1] - positions[0]) / 1e6
        yield Row(f"T-SQL: a day's log, {what}, {len(positions) - 1} commits", megabytes, "MB", 250)

    def backlog(self) -> Iterator[Row]:
        costs: dict[str, list[Cost]] = {}
        for _ in range(RUNS):
            for store in self.stores():
                costs.setdefault(store.name, []).append(store.run("collect", self.one_day()))
        for name, runs in costs.items():
            cost = typical(runs)
            yield Row(f"{name}: a day's backlog", DAY_S / cost.seconds, "x real time")
            yield Row(f"{name}: its memory", cost.megabytes, "MB", 300)

    def watch(self) -> Iterator[Row]:
        """Feeds a day to a watcher frame by frame, each for a commit of its own.

        The simulator's frames hold a quarter hour, and each commit is charged to five minutes.
        """
        for store in self.stores():
            spool = Path(tempfile.mkdtemp(dir=self.folder))
            started, commits = time.monotonic(), 0
            options = ("--watch", "--interval", "200ms", "--log-format", "json")
            watcher = store.start("collect", spool, *options)
            assert watcher.stderr
            for file in sorted(self.one_day().glob("*.spool")):
                for frame in frames(file):
                    with (spool / file.name).open("ab") as growing:
                        growing.write(frame)
                    while json.loads(watcher.stderr.readline())["message"] != "committed":
                        pass
                    commits += 1
            watcher.send_signal(signal.SIGTERM)
            cost = finish(watcher, started)
            share = 100 * cost.cpu_seconds / (commits * COMMIT_INTERVAL_S)
            yield Row(f"{store.name}: watching, over {commits} commits", share, "% of a core", 2)
            yield Row(f"{store.name}: its memory", cost.megabytes, "MB", 300)
            if store.name == "DuckDB":
                yield Row("DuckDB: its file", Path(store.location).stat().st_size / 1e6, "MB")

    def scale(self) -> Iterator[Row]:
        costs: dict[tuple[str, int], list[Cost]] = {}
        for scale in (1, 10) * RUNS:
            store = self.duckdb()
            collecting = store.run("collect", self.one_day(scale))
            costs.setdefault(("collect", scale), []).append(collecting)
            costs.setdefault(("maps", scale), []).append(store.run("maps", "--format", "json"))
        for command in ("collect", "maps"):
            small, large = typical(costs[command, 1]), typical(costs[command, 10])
            what = f"DuckDB: {command} at ten times the maps and players"
            yield Row(f"{what}, time", large.seconds / small.seconds, "x", LINEAR)
            yield Row(f"{what}, memory", large.megabytes / small.megabytes, "x", LINEAR)

    def year(self) -> Iterator[Row]:
        path, spool = self.folder / "year.duckdb", self.folder / "year"
        if not path.exists():
            shutil.rmtree(spool, ignore_errors=True)
            growing = self.duckdb()
            for _ in simulate(spool, 365):
                growing.run("collect", spool)
                for file in sorted(spool.glob("*.spool"))[:-1]:
                    file.unlink()
                    file.with_suffix(".collected").unlink()
            growing.run("collect", spool)
            Path(growing.location).rename(path)
        yield Row("DuckDB: a year's file", path.stat().st_size / 1e9, "GB", 5)
        for days in ("30", "365"):
            for question in QUESTIONS:
                words = (question, "--days", days, "--format", "json")
                cost = Store("DuckDB", str(path)).median(*words)
                what = f"DuckDB: {question} over {days} days ({cost.megabytes:.0f} MB)"
                yield Row(what, cost.seconds, "s")


def main() -> int:
    names = ("backlog", "live", "watch", "log", "live_log", "scale", "year")
    groups = {name: getattr(Bench, name) for name in names}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("groups", nargs="*", help=f"any of: {', '.join(groups)}")
    parser.add_argument("--sql-server", metavar="CONNECTION-STRING")
    parser.add_argument("--log-bytes", metavar="COMMAND")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep and reuse the data here")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(groups):
        parser.error(f"no such group: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.keep or Path(scratch), options.sql_server, options.log_bytes)
        bench.folder.mkdir(parents=True, exist_ok=True)
        return report(row for name in options.groups or groups for row in groups[name](bench))


if __name__ == "__main__":
    sys.exit(main())
