"""A scratch Hercules, built by CMake or by ./configure."""

import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from scratch_server import LOOPBACK, PROBE, Database, Server, libconfig

GROUPS = """groups: (
    { id: 0; name: "Player"; level: 0; commands: { warp: true } },
    { id: 99; name: "Admin"; level: 99; permissions: { all_commands: true } }
)
"""


class Hercules(Server):
    client = ("-DPACKETVER=20190530",)

    def copy_tree(self) -> None:
        self.packet_tables = self.tree
        is_cmake = not (self.tree / "configure").exists()
        self.programs = Path("bin" if is_cmake else "")
        self.plugins = self.folder / ("bin/herc-plugins" if is_cmake else "plugins")
        for name in (self.plugins, "cache/db/re", "cache/db/pre-re", "save", "bin"):
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        for name in ("db", "maps", "npc", "sql-files", "bin/lib"):
            (self.folder / name).symlink_to(self.tree / name)
        # A server looks for plugins beside its real path.
        for name in ("login-server", "char-server", "map-server"):
            shutil.copy(self.tree / self.programs / name, self.folder / self.programs)
        channels = self.folder / "conf/channels.conf"
        channels.write_bytes(
            re.sub(rb"irc_channel_enabled:.*", b"irc_channel_enabled: false", channels.read_bytes())
        )
        (self.folder / "conf/groups.conf").write_text(GROUPS)
        self.configure("plugins", {"plugins_list": []})

    def point_at(self, database: Database) -> None:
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

    def add_maplens(self) -> None:
        # One build serves all the servers of a run.
        plugin = self.folder.parent / "maplens.so"
        if not plugin.exists():
            variables = [f"HERCULES={self.tree}", f"OUT={plugin.parent}", "CFLAGS=-O2 -g -Werror"]
            subprocess.run(["make", "--silent", "-C", PROBE / "hercules", *variables], check=True)
        shutil.copy(plugin, self.plugins)
        self.configure("plugins", {"plugins_list": ["maplens"]})

    def prepare_map_server(self, script: str, battle: Mapping[str, object]) -> list[str]:
        (self.folder / "planted.txt").write_text(script)
        self.configure("battle", {"battle_configuration": {"packet_obfuscation": 0, **battle}})
        return ["--load-script", "planted.txt"]

    def map_names(self) -> list[str]:
        text = (self.folder / "conf/map/maps.conf").read_text()
        return re.findall(r'^\s*"(.+?)"', re.sub(r"(?s)/\*.*?\*/", "", text), re.MULTILINE)
