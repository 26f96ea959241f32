"""A folder and a database for any number of servers, all gone at the end."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hercules import Hercules
from rathena import Rathena
from scratch_server import Database, Server


class Scratch:
    def __init__(self, tree: Path, cleanup: ExitStack) -> None:
        self.tree = tree
        self.cleanup = cleanup
        self.folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.folder.chmod(0o755)
        self.database = Database(self.folder / "mariadb")
        cleanup.callback(self.database.process.kill)
        self.database.process.wait_for("ready for connections")

    def server(self) -> Server:
        kind = Rathena if (self.tree / "src/map/map.cpp").exists() else Hercules
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        return kind(self.tree, folder, self.database, self.cleanup.enter_context(ExitStack()))


@contextmanager
def scratch() -> Iterator[Scratch]:
    """For the tree in MAPLENS_TEST_RATHENA if that is set, and else in MAPLENS_TEST_HERCULES."""
    tree = os.environ.get("MAPLENS_TEST_RATHENA") or os.environ["MAPLENS_TEST_HERCULES"]
    with ExitStack() as cleanup:
        yield Scratch(Path(tree).resolve(), cleanup)
