"""Runs a built Hercules tree from a scratch folder, on loopback, with a MariaDB of its own."""

import json
import os
import pwd
import re
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

PLUGIN_SOURCE = Path(__file__).resolve().parent.parent
LOOPBACK = "127.0.0.1"
PASSWORD = "secret"
FIRST_ACCOUNT, FIRST_CHARACTER = 2_000_000, 150_000
ACCOUNTS = 100
# Account 0 is the administrator.
ADMIN_GROUP, PLAYER_GROUP = 99, 0
GROUPS = """groups: (
    { id: 0; name: "Player"; level: 0; commands: { warp: true } },
    { id: 99; name: "Admin"; level: 99; permissions: { all_commands: true } }
)
"""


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


def build_plugin(tree: Path, out: Path) -> Path:
    make = ["make", "--silent", "-C", str(PLUGIN_SOURCE), f"HERCULES={tree}", f"OUT={out}"]
    subprocess.run(make, check=True)
    return out / "maplens.so"


class Process:
    """A server. Neither Hercules nor MariaDB runs as root, so root runs them as nobody."""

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
        """Hercules shuts down inside its signal handler, which is not safe during a log-out."""
        time.sleep(1)
        self.child.terminate()
        self.child.wait(240)

    def stop_recording(self) -> None:
        """With dynamic_mobs off, Hercules would go on freeing mobs for minutes."""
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


class Hercules:
    """A login, a char and a map server. Set them up, then start the map server."""

    def __init__(self, tree: Path, folder: Path, database: Database, cleanup: ExitStack) -> None:
        self.tree, self.folder, self.cleanup = tree, folder, cleanup
        self.spool = folder / "log/maplens"
        self.login_port, self.char_port, self.map_port = free_port(), free_port(), free_port()
        self.copy_tree()
        self.fill(database)
        self.point_at(database)
        self.start("login-server").wait_for("is ready")
        self.start("char-server").wait_for("Connected to login-server")

    def copy_tree(self) -> None:
        for name in ("bin/herc-plugins", "cache/db/re", "cache/db/pre-re", "log", "save"):
            (self.folder / name).mkdir(parents=True)
        for name in ("db", "maps", "npc", "sql-files", "bin/lib"):
            (self.folder / name).symlink_to(self.tree / name)
        # A server looks for plugins beside its real path.
        for name in ("login-server", "char-server", "map-server"):
            shutil.copy(self.tree / "bin" / name, self.folder / "bin")
        conf = self.folder / "conf"
        shutil.copytree(self.tree / "conf", conf, ignore=shutil.ignore_patterns("import"))
        shutil.copytree(conf / "import-tmpl", conf / "import")
        channels = (conf / "channels.conf").read_bytes()
        (conf / "channels.conf").write_bytes(
            re.sub(rb"irc_channel_enabled:.*", b"irc_channel_enabled: false", channels)
        )
        (conf / "groups.conf").write_text(GROUPS)
        self.configure("plugins", {"plugins_list": []})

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

    def point_at(self, database: Database) -> None:
        """Every address is set here, so that nothing of the operator's own can be reached."""
        connection = {"db_hostname": LOOPBACK, "db_port": database.port}
        sql = {"sql_connection": connection | {"db_database": self.folder.name}}
        inter = {
            **dict.fromkeys(("bind_ip", "login_ip", "char_ip", "map_ip"), LOOPBACK),
            "login_port": self.login_port,
            "char_port": self.char_port,
            "map_port": self.map_port,
            "userid": "s1",
            "passwd": "p1",
        }
        login = {
            "inter": inter,
            "account": sql | {"use_MD5_passwords": False, "ipban": sql},
            "permission": {"DNS_blacklist": {"enabled": False}},
        }
        char = {"inter": inter, "pincode": {"enabled": False}, **sql}
        self.configure("login-server", {"login_configuration": login})
        self.configure("char-server", {"char_configuration": char})
        self.configure("map-server", {"map_configuration": {"inter": inter, **sql}})
        self.configure("inter-server", {"inter_configuration": {"log": sql}})
        # The flood guard would ban the bots, who all come from one address and send no pings.
        sockets = {"ip_rules": {"enable": False}, "stall_time": 3600}
        self.configure("socket", {"socket_configuration": sockets})

    def configure(self, name: str, values: Mapping[str, object]) -> None:
        (self.folder / f"conf/import/{name}.conf").write_text(libconfig(values))

    def install(self, plugin: Path, **settings: object) -> None:
        shutil.copy(plugin, self.folder / "bin/herc-plugins")
        self.configure("plugins", {"plugins_list": ["maplens"]})
        self.configure("maplens", settings)

    def start(self, name: str, *arguments: str) -> Process:
        # Without stdbuf, a server's messages would wait in its buffer.
        command = ["stdbuf", "-oL", f"bin/{name}", *arguments]
        process = Process(command, self.folder, self.folder / f"log/{name}.out")
        self.cleanup.callback(process.kill)
        return process

    def start_map_server(self, script: str, **battle: object) -> Process:
        (self.folder / "planted.txt").write_text(script)
        self.configure("battle", {"battle_configuration": {"packet_obfuscation": 0, **battle}})
        process = self.start("map-server", "--load-script", "planted.txt")
        process.wait_for("Map Server is now online")
        return process

    def map_names(self) -> list[str]:
        text = (self.folder / "conf/map/maps.conf").read_text()
        return re.findall(r'^\s*"(.+?)"', re.sub(r"(?s)/\*.*?\*/", "", text), re.MULTILINE)


class Scratch:
    """A folder and a database for any number of Hercules, all gone at the end."""

    def __init__(self, tree: Path, cleanup: ExitStack) -> None:
        self.tree, self.cleanup = tree, cleanup
        self.folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.folder.chmod(0o755)
        self.plugin = build_plugin(tree, self.folder)
        self.database = Database(self.folder / "mariadb")
        cleanup.callback(self.database.process.kill)
        self.database.process.wait_for("ready for connections")

    def hercules(self) -> Hercules:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        return Hercules(self.tree, folder, self.database, self.cleanup.enter_context(ExitStack()))


@contextmanager
def scratch() -> Iterator[Scratch]:
    with ExitStack() as cleanup:
        yield Scratch(Path(os.environ["MAPLENS_TEST_HERCULES"]).resolve(), cleanup)
