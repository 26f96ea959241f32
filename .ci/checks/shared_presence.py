"""Checks maplens against figures worked out separately from the WoW Avatar History polls."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

KEYS = ("visits", "unique_players", "player_minutes", "peak_players", "occupied_minutes")


def expect(what: str, found: list[float], wanted: list[float]) -> None:
    if [round(figure, 1) for figure in found] != wanted:
        sys.exit(f"{what}: found {found}, expected {wanted}")


def check(file: str, flags: list[str], totals: list[float], zones: dict[str, list[float]]) -> None:
    """`totals` are zones, observed minutes, visits and player-minutes; a zone's follow KEYS."""
    with tempfile.TemporaryDirectory() as folder:
        maplens = [sys.argv[1], "--store", f"{folder}/store.duckdb"]
        path = Path(sys.argv[2]) / file
        subprocess.run([*maplens, "import", "presence", path, "--interval=10m", *flags], check=True)
        ask = ["maps", "--from=2008-01-01", "--to=2008-07-28", "--format=json"]
        answer = json.loads(subprocess.check_output([*maplens, *ask]))
    maps = {entry["map"]: entry for entry in answer["maps"]}
    sums = [sum(entry[key] for entry in maps.values()) for key in ("visits", "player_minutes")]
    expect(file, [len(maps), answer["window"]["observed_minutes"], *sums], totals)
    for zone, wanted in zones.items():
        expect(zone, [maps[zone][key] for key in KEYS[: len(wanted)]], wanted)
    print(f"{file} gives the expected figures")


check(
    "presence-2008-06-19_07-28.csv.gz",
    [],
    [114, 39_390, 366_064, 9_732_140],
    {
        "Orgrimmar": [36_747, 3_992, 641_440, 54, 39_210],
        "Karazhan": [4_623, 1_231, 567_080, 121, 20_270],
        "Moonglade": [346, 211, 4_820, 2, 4_460],
        "Naxxramas": [1, 1, 10, 1, 10],
    },
)
check(
    "wowah_data_medium.csv",
    ["--time-format=%m/%d/%y %H:%M:%S"],
    [97, 1_069.9, 11_203, 297_009.3],
    {"Orgrimmar": [1_394, 738, 22_711.3, 77]},
)
