"""Runs the release binary, and holds what it costs against a target."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RELEASE = ROOT / "target" / "release"
RUNS = 3


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


@dataclass(frozen=True)
class Row:
    what: str
    measured: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    def is_met(self) -> bool:
        too_high = self.at_most is not None and self.measured > self.at_most
        return not too_high and self.measured >= (self.at_least or 0)

    def __str__(self) -> str:
        target = f"under {self.at_most:g}" if self.at_most else ""
        target = f"over {self.at_least:g}" if self.at_least else target
        verdict = "" if self.is_met() else "MISSED"
        return f"{self.what:58} {self.measured:10.2f} {self.unit:12} {target:10} {verdict}"


@dataclass(frozen=True)
class Store:
    name: str
    location: str
    world: str = "default"
    program: Path = RELEASE / "maplens"

    def start(self, *words: str | Path) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [self.program, "--world", self.world, *words],
            env={**os.environ, "MAPLENS_STORE": self.location},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )

    def run(self, *words: str | Path) -> Cost:
        started = time.monotonic()
        return finish(self.start(*words), started)

    def median(self, *words: str | Path) -> Cost:
        return typical([self.run(*words) for _ in range(RUNS)])


def finish(process: "subprocess.Popen[bytes]", started: float) -> Cost:
    assert process.stderr
    said = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"maplens failed: {said}")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.monotonic() - started, cpu, usage.ru_maxrss * 1024 / 1e6)


def typical(costs: list[Cost]) -> Cost:
    """The median time and the most memory."""
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.cpu_seconds for cost in costs),
        max(cost.megabytes for cost in costs),
    )


def report(rows: Iterable[Row]) -> int:
    """Prints rows as they are measured, and gives the exit code: 1 if a target is missed."""
    is_met = True
    for row in rows:
        print(row, flush=True)
        is_met &= row.is_met()
    return 0 if is_met else 1
