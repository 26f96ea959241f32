"""Collects a spool into a store, and asks maplens about it."""

import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from bot import Counts


class Answers:
    def __init__(self, maplens: Path, spool: Path, folder: Path, settings: str = "") -> None:
        folder.mkdir()
        (folder / "maplens.toml").write_text(settings)
        self.maplens, self.folder = maplens.resolve(), folder
        self.run("collect", str(spool.resolve()))

    def run(self, *words: str) -> bytes:
        command = [str(self.maplens), "--store", "maplens.duckdb", *words]
        return subprocess.check_output(command, cwd=self.folder)

    def ask(self, *words: str) -> Any:
        return json.loads(self.run(*words, "--format", "json"))

    def counts(self) -> Counts:
        rows = self.ask("maps")["maps"]
        return Counts(
            **{
                key: Counter({row["map"]: row[key] for row in rows if row[key]})
                for key in vars(Counts())
            }
        )
