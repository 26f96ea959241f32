#!/usr/bin/env python3
"""Writes simulated event logs of short visits.

    benches/visit_logs.py sparse.csv [ZONES]

writes a sparse world: 288,000 zones, unless told, with one visit each in 30 days.
"""

import sys
from pathlib import Path

SPARSE_ZONES = 288_000
SPARSE_DAYS = range(30)
FIRST_MIDNIGHT = 1_748_736_000  # 2025-06-01, UTC
DAY = 86_400
VISIT_SECONDS = 5
PLAYERS = 5_000


def write_visits(path: Path, days: range, visits_a_day: int, zones: int) -> int:
    """Visits come evenly and go round the zones. Gives the number of rows."""
    visits = range(days.start * visits_a_day, days.stop * visits_a_day)
    with path.open("w") as log:
        log.write("time,event,map,player\n")
        for visit in visits:
            time = FIRST_MIDNIGHT + visit * DAY // visits_a_day
            zone = visit % zones
            who = f"zone_{zone // 600}_{zone % 600},{visit % PLAYERS}"
            log.write(f"{time},enter,{who}\n{time + VISIT_SECONDS},leave,{who}\n")
    return 2 * len(visits)


def write_sparse(path: Path, zones: int) -> int:
    return write_visits(path, SPARSE_DAYS, zones // len(SPARSE_DAYS), zones)


if __name__ == "__main__":
    write_sparse(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else SPARSE_ZONES)
