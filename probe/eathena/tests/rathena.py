"""A scratch rAthena, from a tree that was built with maplens' hooks."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from scratch_server import LOOPBACK, Database, Server

GROUPS = """
Header:
  Type: PLAYER_GROUP_DB
  Version: 1
Body:
  - Id: 0
    Commands:
      {warp}: true
"""
INSTANCES = """
Header:
  Type: INSTANCE_DB
  Version: 2
Body:
  - Id: 999
    Name: copy
    Enter:
      Map: guild_vs5
      X: 50
      Y: 50
"""
# From Hercules' script language.
TRANSLATIONS = {
    r"FAKE_NPC": "-1",
    r"PC_NAME|CHAR_ID_CHAR": "0",
    r"PC_MAP": "3",
    r"consolemes\(CONSOLEMES_INFO, ([^;]*)\);": r"debugmes(sprintf(\1));",
    r"getunits\(BL_MOB, [^)]*\)": "getunits(BL_MOB)",
    r"instance_create\([^;]*;[^;]*;[^;]*;": 'instance_create("copy", IM_NONE);',
    # Its mobs think faster, so a stall takes more than a client could be sent at once.
    r'50, 50, "Horde", 1002, 6000': '0, 0, "Horde", 1002, 60000',
    r'warp\("copy"': 'warp(instance_mapname("guild_vs5", .copy)',
}


class Rathena(Server):
    client = ("-DPACKETVER=20211103", "-DPACKETVER_RE")

    def copy_tree(self) -> None:
        # rAthena has no such table for the packets that it sends.
        self.packet_tables = Path(os.environ["MAPLENS_TEST_HERCULES"])
        self.link_all_but("db", "import")
        shutil.copytree(self.tree / "db/import-tmpl", self.folder / "db/import")
        self.link_all_but("npc", "scripts_custom.conf")
        (self.folder / "npc/scripts_custom.conf").write_text("npc: planted.txt\n")
        for name in ("login-server", "char-server"):
            shutil.copy(self.tree / name, self.folder)
        # A benchmark names one that was built without the hooks.
        stock = os.environ.get("MAPLENS_STOCK_MAP_SERVER", self.tree / "map-server")
        shutil.copy(stock, self.folder / "map-server")
        # A group takes no alias, and forks differ in which of the two names is one.
        commands = (self.tree / "conf/atcommands.yml").read_text(errors="replace")
        groups = GROUPS.format(warp="warp" if "Command: warp\n" in commands else "mapmove")
        (self.folder / "conf/import/groups.yml").write_text(groups)
        (self.folder / "db/import/instance_db.yml").write_text(INSTANCES)

    def link_all_but(self, name: str, left_out: str) -> None:
        (self.folder / name).mkdir()
        for entry in (self.tree / name).iterdir():
            if entry.name != left_out:
                (self.folder / name / entry.name).symlink_to(entry)

    def point_at(self, database: Database) -> None:
        users = ("login_server", "ipban_db", "char_server", "map_server", "web_server", "log_db")
        connection = {"ip": LOOPBACK, "port": database.port, "db": self.folder.name}
        sql = {f"{user}_{key}": value for user in users for key, value in connection.items()}
        self.configure("inter", sql)
        login = {"bind_ip": LOOPBACK, "login_port": self.login_port}
        self.configure("login", login | {"use_dnsbl": False, "use_web_auth_token": False})
        char = {"bind_ip": LOOPBACK, "char_ip": LOOPBACK, "char_port": self.char_port}
        self.configure("char", login | char | {"login_ip": LOOPBACK, "pincode_enabled": False})
        own = {"map_ip": LOOPBACK, "map_port": self.map_port}
        self.configure("map", char | own)
        # The flood guard would ban the bots, who all come from one address and send no pings.
        self.configure("packet", {"enable_ip_rules": False, "stall_time": 3600})

    def configure(self, name: str, values: Mapping[str, object]) -> None:
        words = {"True": "yes", "False": "no"}
        lines = [f"{key}: {words.get(str(value), value)}\n" for key, value in values.items()]
        (self.folder / f"conf/import/{name}_conf.txt").write_text("".join(lines))

    def add_maplens(self) -> None:
        for name in ("map-server", "libmaplens_ffi.so"):
            (self.folder / name).unlink(missing_ok=True)
            shutil.copy(self.tree / name, self.folder)

    def prepare_map_server(self, script: str, battle: Mapping[str, object]) -> list[str]:
        for theirs, ours in TRANSLATIONS.items():
            script = re.sub(theirs, ours, script)
        (self.folder / "planted.txt").write_text(script)
        self.configure("battle", battle)
        return []

    def map_names(self) -> list[str]:
        text = (self.folder / "conf/maps_athena.conf").read_text(errors="replace")
        return re.findall(r"^map: (\S+)", text, re.MULTILINE)
