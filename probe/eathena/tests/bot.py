"""A headless client for each server's default packet version, which counts what it does."""

import asyncio
import re
import struct
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from scratch_server import FIRST_ACCOUNT, FIRST_CHARACTER, LOOPBACK, PASSWORD, Server

GREETING = "Counted."

# To the servers.
LOG_IN, ENTER_CHAR_SERVER, SELECT_CHARACTER, ENTER_MAP_SERVER = 0x64, 0x65, 0x66, 0x436
MAP_LOADED, SAY, WALK, ACT, CLICK_NPC = 0x7D, 0xF3, 0x35F, 0x437, 0x90
DIALOG_NEXT, DIALOG_CHOOSE, DIALOG_CLOSE = 0xB9, 0xB8, 0x146
# From them.
LOGIN_ACCEPTED, CHARACTER_LIST, GO_TO_MAP_SERVER, MAP_ACCEPTED = 0xAC4, 0x6B, 0xAC5, 0x2EB
CHANGE_MAP, WALKING, MESSAGE, EXPERIENCE, UNIT_GONE = 0x91, 0x87, 0x8E, 0xACC, 0x80
UNIT_STANDING, UNIT_APPEARED, UNIT_WALKING = 0x9FF, 0x9FE, 0x9FD
DIALOG_TEXT, DIALOG_ASKS_NEXT, DIALOG_ASKS_CLOSE, DIALOG_ASKS_CHOICE = 0xB4, 0xB5, 0xB6, 0xB7

UNIT_IS_MOB = 5
PLANT_CLASSES = range(1078, 1086)

Cell = tuple[int, int]


@dataclass
class Counts:
    """By map, under the names that `maplens maps` uses."""

    visits: Counter[str] = field(default_factory=Counter)
    mob_kills: Counter[str] = field(default_factory=Counter)
    npc_interactions: Counter[str] = field(default_factory=Counter)


@cache
def packet_lengths(tree: Path, client: tuple[str, ...]) -> dict[int, int]:
    """From Hercules' table. -1 means that the packet states its length."""
    command = ["cc", "-E", "-P", *client, f"-I{tree}/src"]
    table = subprocess.check_output([*command, f"{tree}/src/common/packets_len.h"], text=True)
    return {int(kind, 16): int(size) for kind, size in re.findall(r"\((0x\w+), (-?\d+)\)", table)}


def cell_at(packet: bytes, offset: int) -> Cell:
    bits = int.from_bytes(packet[offset : offset + 3], "big")
    return bits >> 14, bits >> 4 & 1023


def destination_at(packet: bytes, offset: int) -> Cell:
    bits = int.from_bytes(packet[offset + 2 : offset + 5], "big")
    return bits >> 10 & 1023, bits & 1023


def text_at(packet: bytes, offset: int) -> str:
    return packet[offset:].split(b"\0")[0].decode(errors="replace")


class Bot:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    listener: asyncio.Task[None]

    def __init__(self, server: Server, number: int, counts: Counts) -> None:
        self.server, self.number, self.counts = server, number, counts
        self.name = f"bot{number}"
        self.lengths = packet_lengths(server.packet_tables, server.client)
        self.loading_seconds = 0.0
        self.map = ""
        self.cell = (0, 0)
        self.mobs: dict[int, Cell] = {}
        # Each blow does them one point of damage.
        self.plants: dict[int, Cell] = {}
        self.greeter: int | None = None
        self.messages: asyncio.Queue[str] = asyncio.Queue()

    def send(self, kind: int, layout: str = "", *fields: object) -> None:
        self.writer.write(struct.pack("<H" + layout, kind, *fields))

    async def receive(self) -> tuple[int, bytes]:
        packet = await self.reader.readexactly(2)
        kind = int.from_bytes(packet, "little")
        length = self.lengths[kind]
        if length == -1:
            packet += await self.reader.readexactly(2)
            length = int.from_bytes(packet[2:], "little")
        return kind, packet + await self.reader.readexactly(length - len(packet))

    async def expect(self, wanted: int) -> bytes:
        async with asyncio.timeout(60):
            while True:
                kind, packet = await self.receive()
                if kind == wanted:
                    return packet

    async def connect(self, port: int) -> None:
        self.reader, self.writer = await asyncio.open_connection(LOOPBACK, port)

    async def log_in(self) -> None:
        account, character = FIRST_ACCOUNT + self.number, FIRST_CHARACTER + self.number
        await self.connect(self.server.login_port)
        self.send(LOG_IN, "I24s24sB", 20, self.name.encode(), PASSWORD.encode(), 0)
        accepted = await self.expect(LOGIN_ACCEPTED)
        key, _, second_key = struct.unpack_from("<III", accepted, 4)
        sex = accepted[46]
        self.writer.close()

        await self.connect(self.server.char_port)
        self.send(ENTER_CHAR_SERVER, "IIIHB", account, key, second_key, 0, sex)
        await self.reader.readexactly(4)  # The account id, in no packet.
        await self.expect(CHARACTER_LIST)
        self.send(SELECT_CHARACTER, "B", 0)
        first_map = text_at(await self.expect(GO_TO_MAP_SERVER), 6)
        self.writer.close()

        await self.connect(self.server.map_port)
        padding = self.lengths[ENTER_MAP_SERVER] - struct.calcsize("<HIIIB")
        self.send(ENTER_MAP_SERVER, f"III{padding}xB", account, character, key, sex)
        self.arrive(first_map, cell_at(await self.expect(MAP_ACCEPTED), 6))
        self.listener = asyncio.create_task(self.listen())
        await asyncio.sleep(1)

    async def log_out(self) -> None:
        if self.listener.done():
            self.listener.result()
        self.listener.cancel()
        self.writer.close()
        await self.writer.wait_closed()

    def arrive(self, file_name: str, cell: Cell) -> None:
        name = file_name.removesuffix(".gat")
        if name != self.map:
            self.counts.visits[name] += 1
        self.map, self.cell, self.mobs, self.greeter = name, cell, {}, None
        self.plants = {}
        asyncio.get_running_loop().call_later(self.loading_seconds, self.send, MAP_LOADED)

    async def listen(self) -> None:
        while True:
            kind, packet = await self.receive()
            if kind == CHANGE_MAP:
                self.arrive(text_at(packet, 2), struct.unpack_from("<HH", packet, 18))
            elif kind == WALKING:
                self.cell = destination_at(packet, 6)
            elif kind in (UNIT_STANDING, UNIT_APPEARED):
                self.see(packet, cell_at(packet, 63))
            elif kind == UNIT_WALKING:
                self.see(packet, destination_at(packet, 67))
            elif kind == UNIT_GONE:
                self.mobs.pop(int.from_bytes(packet[2:6], "little"), None)
            elif kind == EXPERIENCE:
                # One blow kills, so only the killer gains base experience from a mob.
                is_base, is_from_quest = packet[14] == 1, packet[16] == 1
                if is_base and not is_from_quest:
                    self.counts.mob_kills[self.map] += 1
            elif kind == MESSAGE:
                self.messages.put_nowait(text_at(packet, 4))
            else:
                self.answer_dialog(kind, packet)

    def see(self, packet: bytes, cell: Cell) -> None:
        unit, mob_class = struct.unpack_from("<I14xH", packet, 5)
        if packet[4] == UNIT_IS_MOB:
            (self.plants if mob_class in PLANT_CLASSES else self.mobs)[unit] = cell
        elif b"Greeter" in packet:
            self.greeter = unit

    def answer_dialog(self, kind: int, packet: bytes) -> None:
        if kind == DIALOG_TEXT and text_at(packet, 8) == GREETING:
            self.counts.npc_interactions[self.map] += 1
        elif kind == DIALOG_ASKS_NEXT:
            self.send(DIALOG_NEXT, "4s", packet[2:6])
        elif kind == DIALOG_ASKS_CLOSE:
            self.send(DIALOG_CLOSE, "4s", packet[2:6])
        elif kind == DIALOG_ASKS_CHOICE:
            cancel = 255
            self.send(DIALOG_CHOOSE, "4sB", packet[4:8], cancel)

    def say(self, text: str) -> None:
        line = f"{self.name} : {text}".encode()
        self.send(SAY, f"H{len(line)}s", len(line) + 4, line)

    async def ask(self, command: str, reply: str, seconds: float = 120) -> str:
        """Types a command, and gives the next message that matches `reply`."""
        while not self.messages.empty():
            self.messages.get_nowait()
        self.say(command)
        heard = [""]
        try:
            async with asyncio.timeout(seconds):
                while not re.search(reply, heard[-1]):
                    heard.append(await self.messages.get())
        except TimeoutError:
            if self.listener.done():
                self.listener.result()
            raise TimeoutError(f"{self.name} typed {command} on {self.map}: {heard}") from None
        return heard[-1]

    async def warp(self, place: str) -> None:
        command, reply = f"@warp {place}", "Warped|already are at"
        try:
            await self.ask(command, reply, seconds=10)
        except TimeoutError:
            # The server ignores what is typed while a portal moves the player.
            await self.ask(command, reply)
        await asyncio.sleep(self.loading_seconds + 0.5)

    def walk(self, cell: Cell) -> None:
        x, y = (max(0, part) for part in cell)
        self.send(WALK, "3s", (x << 14 | y << 4).to_bytes(3, "big"))

    def attack(self, mob: int) -> None:
        once = 0
        self.send(ACT, "IB", mob, once)

    def click(self, npc: int) -> None:
        self.send(CLICK_NPC, "IB", npc, 1)
