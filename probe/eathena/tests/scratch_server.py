"""Runs a built Hercules or rAthena from a scratch folder, on loopback, with a MariaDB of its own."""

import json
import os
import pwd
import re
import shutil
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path

PROBE = Path(__file__).resolve().parents[2]
ONLINE = "Map Server is now online"
LOOPBACK = "127.0.0.1"
PASSWORD = "secret"
FIRST_ACCOUNT, FIRST_CHARACTER = 2_000_000, 150_000
ACCOUNTS = 100
# Account 0 is the administrator.
ADMIN_GROUP, PLAYER_GROUP = 99, 0


def free_port(preferred: int = 0) -> int:
    with socket.socket() as listener:
        try:
            listener.bind((LOOPBACK, preferred))
        except OSError:
            listener.bind((LOOPBACK, 0))
        return int(listener.getsockname()[1])


def wait_until(is_done: Callable[[], bool], what: str, seconds: float = 240) -> None:
    deadline = time.monotonic() + seconds
    while not is_done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.1)


class Process:
    """A server. Hercules and MariaDB refuse to run as root, so root runs each as nobody."""

    def __init__(self, command: list[str], folder: Path, log: Path) -> None:
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        if user:
            subprocess.run(["chown", "-R", user.pw_name, folder], check=True)
        self.log = log
        with log.open("wb") as output:
            self.child = subprocess.Popen(
                command,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                user=user.pw_uid if user else None,
                group=user.pw_gid if user else None,
                extra_groups=[] if user else None,
            )

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def wait_for(self, text: str) -> None:
        wait_until(lambda: text in self.output() or self.child.poll() is not None, text)
        if text not in self.output():
            raise RuntimeError(f"{self.log.name} ends with:\n{self.output()[-2000:]}")

    def stop(self) -> None:
        """A map server shuts down inside its signal handler, which is not safe during a log-out."""
        time.sleep(1)
        self.child.terminate()
        self.child.wait(240)

    def stop_recording(self) -> None:
        """With dynamic_mobs off, a server would go on freeing mobs for minutes."""
        self.child.terminate()
        self.wait_for("maplens has stopped")
        self.kill()

    def kill(self) -> None:
        self.child.kill()
        self.child.wait()

    def main_thread_cpu_seconds(self) -> float:
        pid = self.child.pid
        return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9

    def peak_rss_bytes(self) -> int:
        status = Path(f"/proc/{self.child.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024


class Database:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.port = free_port(33062)
        self.socket = folder / "socket"
        (folder / "data").mkdir()
        command = [shutil.which("mariadbd") or "/usr/sbin/mariadbd", "--no-defaults"]
        command += [f"--datadir={folder}/data", f"--socket={self.socket}", "--skip-grant-tables"]
        command += [f"--bind-address={LOOPBACK}", f"--port={self.port}"]
        self.process = Process(command, folder, folder / "mariadb.log")

    def run(self, sql: str) -> None:
        client = ["mariadb", "--no-defaults", f"--socket={self.socket}"]
        subprocess.run(client, input=sql.encode(), check=True)


def libconfig(values: Mapping[str, object]) -> str:
    return "".join(
        f"{key}: {{\n{libconfig(value)}}}\n"
        if isinstance(value, dict)
        else f"{key}: {json.dumps(value)}\n"
        for key, value in values.items()
    )


class Server(ABC):
    """A login, a char and a map server. Set them up, then start the map server."""

    # The client that the tree is built for by default, as the compiler is told it.
    client: tuple[str, ...]
    # The tree whose table gives the length of each packet.
    packet_tables: Path
    programs = Path()

    def __init__(self, tree: Path, folder: Path, database: Database, cleanup: ExitStack) -> None:
        self.tree = tree
        self.folder = folder
        self.cleanup = cleanup
        self.spool = folder / "log/maplens"
        self.login_port, self.char_port, self.map_port = (free_port() for _ in range(3))
        (folder / "log").mkdir()
        conf = folder / "conf"
        shutil.copytree(tree / "conf", conf, ignore=shutil.ignore_patterns("import"))
        shutil.copytree(conf / "import-tmpl", conf / "import")
        self.copy_tree()
        self.fill(database)
        self.point_at(database)
        self.start("login-server").wait_for("Server is listening")
        self.start("char-server").wait_for("Connected to login-server")

    @abstractmethod
    def copy_tree(self) -> None: ...

    @abstractmethod
    def point_at(self, database: Database) -> None:
        """Every address is set here, so that nothing of the operator's own can be reached."""

    @abstractmethod
    def add_maplens(self) -> None: ...

    @abstractmethod
    def prepare_map_server(self, script: str, battle: Mapping[str, object]) -> list[str]:
        """Gives its arguments. Tests write their scripts for Hercules."""

    @abstractmethod
    def map_names(self) -> list[str]: ...

    def fill(self, database: Database) -> None:
        """Characters are so strong that they kill with one blow, and never die."""
        sql = [f"CREATE DATABASE `{self.folder.name}`; USE `{self.folder.name}`;"]
        sql += [(self.tree / "sql-files" / name).read_text() for name in ("main.sql", "logs.sql")]
        for number in range(ACCOUNTS):
            account, group = FIRST_ACCOUNT + number, PLAYER_GROUP if number else ADMIN_GROUP
            sql.append(f"""
                INSERT INTO login (account_id, userid, user_pass, group_id)
                VALUES ({account}, 'bot{number}', '{PASSWORD}', {group});
                INSERT INTO `char` (char_id, account_id, name, class, base_level, str, vit, dex,
                    max_hp, hp, last_map, last_x, last_y, save_map)
                VALUES ({FIRST_CHARACTER + number}, {account}, 'bot{number}', 7, 50, 9000, 9000,
                    9000, 99999, 99999, 'prontera', 156, 180, 'prontera');""")
        database.run("\n".join(sql))

    def install(self, **settings: object) -> None:
        self.add_maplens()
        (self.folder / "conf/import/maplens.conf").write_text(libconfig(settings))

    def start(self, name: str, *arguments: str) -> Process:
        # Without stdbuf, a server's messages would wait in its buffer.
        command = ["stdbuf", "-oL", f"./{self.programs / name}", *arguments]
        process = Process(command, self.folder, self.folder / f"log/{name}.out")
        self.cleanup.callback(process.kill)
        return process

    def start_map_server(self, script: str, **battle: object) -> Process:
        process = self.start("map-server", *self.prepare_map_server(script, battle))
        process.wait_for(ONLINE)
        return process
