"""Stalls that are planted in a real server, and what maplens says of them."""

import asyncio
import os
import re
import subprocess
import time
import unittest
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import end_to_end
from answers import Answers
from bot import Bot, Counts
from crowd import play
from end_to_end import MAPLENS, ServerTest, log_in

setUpModule = end_to_end.setUpModule

ARENA, PIT = "guild_vs3", "guild_vs5"
# The server's own account of its stalls, which owes nothing to maplens.
HEARTBEAT = """
-\tscript\tHeart\tFAKE_NPC,{
OnInit:
    freeloop(true);
    while (true) {
        sleep(1);
        .@now = gettimetick(0);
        if ($beat != 0 && .@now - $beat >= 250)
            consolemes(CONSOLEMES_INFO, "no beat for %d ms", .@now - $beat);
        $beat = .@now;
    }
}
"""
LOOP = "freeloop(true); for (.@i = 0; .@i < 3000000; .@i++) .@sum += .@i % 2;"
PLANTED = f"""
{ARENA},1,1,0\tscript\tArena\tFAKE_NPC,{{
    end;
OnTimer100:
    {LOOP}
    end;
}}

-\tscript\tLottery\tFAKE_NPC,{{
    end;
OnTimer100:
    {LOOP}
    end;
OnPCLoginEvent:
    if (strcharinfo(PC_NAME) == "bot99") {{ {LOOP} }}
    end;
}}

{ARENA},2,1,0\tscript\tLadder\tFAKE_NPC,{{
    end;
OnTimer100:
    query_sql("SELECT SLEEP(1), 'hunter2'", .@slept, .@word$);
    end;
}}

{ARENA},3,1,0\tscript\tForever\tFAKE_NPC,{{
    end;
OnTimer100:
    freeloop(true);
    while (true) .@turns = 1;
}}

{PIT},1,1,0\tscript\tHorde\tFAKE_NPC,{{
    end;
OnTimer100:
    monster("{PIT}", 50, 50, "Horde", 1002, 6000);
    end;
OnTimer4000:
    killmonsterall("{PIT}");
    end;
}}

-\tscript\tPlanter\tFAKE_NPC,{{
OnInit:
    bindatcmd("plant", "Planter::OnPlant");
    end;
OnPlant:
    initnpctimer(.@atcmd_parameters$[0]);
    end;
}}
"""
# A few milliseconds of work: long enough to be under way when the processor is taken.
CHORE = f"""
{ARENA},1,1,0\tscript\tChore\tFAKE_NPC,{{
    end;
OnTimer200:
    freeloop(true);
    for (.@i = 0; .@i < 20000; .@i++) .@sum += .@i % 2;
OnInit:
    initnpctimer();
    end;
}}
"""


@dataclass(frozen=True)
class Kind:
    """A command that plants a stall, and the first cause that the stall must be given."""

    command: str
    map: str | None
    # None where any will do.
    activity: str | None
    seconds: float = 0


KINDS = [
    Kind("@plant Arena", ARENA, "Arena::OnTimer100 in planted.txt"),
    Kind("@plant Lottery", None, "Lottery::OnTimer100 in planted.txt"),
    Kind("@plant Ladder", ARENA, "Ladder::OnTimer100 in planted.txt > SELECT SLEEP(?), ?"),
    Kind("@plant Horde", PIT, None, seconds=5),
    Kind("@reloadscript", None, "@reloadscript > reloading all scripts"),
]


@dataclass(frozen=True)
class Planted:
    kind: Kind
    began: float
    ended: float
    # The longest that the heartbeat stopped for.
    length_ms: int

    def longest_of(self, stalls: list[Any]) -> Any:
        def is_during(stall: Any) -> bool:
            start = datetime.fromisoformat(stall["at"]).timestamp()
            return self.began <= start + float(stall["duration_ms"]) / 1000 <= self.ended

        return max(filter(is_during, stalls), key=lambda stall: stall["duration_ms"])

    def is_blamed_in(self, stall: Any) -> bool:
        return any(
            cause["map"] == self.kind.map and self.kind.activity in (None, cause["activity"])
            for cause in stall["causes"][:1]
        )


async def keep_awake(bot: Bot) -> None:
    """An idle server sleeps for 50 ms at a time, which would blur the heartbeat."""
    while True:
        # It waits for each echo, since rAthena drops a client whose packets pile up.
        await bot.ask("Awake?", "Awake")
        await asyncio.sleep(0.005)


def hog_the_processors(seconds: float) -> None:
    with ExitStack() as hogs:
        for _ in range(2 * len(os.sched_getaffinity(0))):
            hog = hogs.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
            hogs.callback(hog.kill)
        time.sleep(seconds)


class Stalls(ServerTest):
    def setUp(self) -> None:
        super().setUp()
        self.server.install(flush_seconds=1)

    def gaps_ms(self) -> list[int]:
        return [int(ms) for ms in re.findall(r"no beat for (\d+) ms", self.process.output())]

    def collected(self) -> Answers:
        return Answers(MAPLENS, self.server.spool, self.server.folder / "answers")

    async def stalls_at_the_end(self, *bots: Bot) -> list[Any]:
        await asyncio.gather(*(bot.log_out() for bot in bots))
        self.process.stop_recording()
        return list(self.collected().ask("lag", "--top", "1000")["stalls"])

    async def crowd(self, numbers: range) -> list[Bot]:
        bots = [Bot(self.server, number, Counts()) for number in numbers]
        await asyncio.gather(*(bot.log_in() for bot in bots))
        return bots

    async def plant(self, admin: Bot, kind: Kind) -> Planted:
        began = time.time()
        earlier_gaps = len(self.gaps_ms())
        admin.say(kind.command)
        await asyncio.sleep(0.5 + kind.seconds)
        while len(self.gaps_ms()) == earlier_gaps:
            self.assertLess(time.time() - began, 90, f"{kind.command} did not stall this machine")
            await asyncio.sleep(0.1)
        # The server answers once it is through, and has beaten again by the second answer.
        for _ in range(2):
            await admin.ask("Still there?", "Still there")
        return Planted(kind, began, time.time(), max(self.gaps_ms()[earlier_gaps:]))

    async def test_twenty_stalls_of_five_kinds_have_their_length_and_their_cause(self) -> None:
        self.start(HEARTBEAT + PLANTED)
        admin, pacer = await self.crowd(range(2))
        onlookers = await self.crowd(range(2, 7)) + await self.crowd(range(7, 12))
        await asyncio.gather(*(bot.warp(f"{PIT} 50 50") for bot in onlookers))
        pacing = asyncio.create_task(keep_awake(pacer))
        planted = [await self.plant(admin, kind) for kind in KINDS * 4]
        pacing.cancel()
        # rAthena drops a client that is sent a whole horde at once.
        watching = [bot for bot in onlookers if not bot.listener.done()]
        stalls = await self.stalls_at_the_end(admin, pacer, *watching)

        found = [(plant, plant.longest_of(stalls)) for plant in planted]
        for plant, stall in found:
            print(f"{plant.length_ms:6} ms read as {stall['duration_ms']:6.0f}: {stall['cause']}")
        for plant, stall in found:
            self.assertAlmostEqual(stall["duration_ms"] / plant.length_ms, 1, delta=0.1)
        self.assertGreaterEqual(sum(plant.is_blamed_in(stall) for plant, stall in found), 19)

    async def test_other_programs_that_take_the_processors_get_no_map_blamed(self) -> None:
        self.start(CHORE)
        bots = await self.crowd(range(1, 6))
        playing = asyncio.gather(*(play(bot, time.monotonic() + 30, 60) for bot in bots))
        await asyncio.sleep(5)
        for thread in Path(f"/proc/{self.process.child.pid}/task").iterdir():
            os.setpriority(os.PRIO_PROCESS, int(thread.name), 19)
        await asyncio.to_thread(hog_the_processors, seconds=20)
        await playing
        stalls = await self.stalls_at_the_end()

        print(f"{len(stalls)} stalls, of up to {stalls[0]['duration_ms']:.0f} ms")
        self.assertGreater(len(stalls), 2)
        self.assertEqual([stall for stall in stalls if stall["causes"]], [])

    async def test_a_script_that_runs_at_a_login_is_not_blamed_on_the_players_map(self) -> None:
        self.start(PLANTED)
        player = await log_in(self.server, 99)
        await player.ask("Hello", "Hello")
        stalls = await self.stalls_at_the_end(player)
        causes = [(stall["map"], stall["activity"]) for stall in stalls if stall["causes"]]
        self.assertEqual(causes, [(None, "Lottery::OnPCLoginEvent in planted.txt")])

    async def test_a_game_master_sees_the_latest_stall(self) -> None:
        self.start(HEARTBEAT + PLANTED)
        admin = await log_in(self.server, 0)
        await self.plant(admin, KINDS[2])
        await asyncio.sleep(1)
        line = await admin.ask("@maplens", "Stall .*Ladder")
        self.assertRegex(line, rf"Stall of \d\.\d\d s at .*SELECT SLEEP\(\?\), \? on {ARENA}$")
        await admin.log_out()

    async def test_nothing_that_was_typed_or_queried_reaches_the_spool(self) -> None:
        self.start(HEARTBEAT + PLANTED)
        admin = await log_in(self.server, 0)
        for line in ("hunter2", "@hunter2", "@broadcast hunter2", "#heal bot0 1 1 hunter2"):
            admin.say(line)
        await self.plant(admin, KINDS[2])
        await self.stalls_at_the_end(admin)
        spool = b"".join(file.read_bytes() for file in self.server.spool.iterdir())
        for name in (b"@broadcast", b"@heal", b"SELECT SLEEP(?)", b"INSERT INTO map"):
            self.assertTrue(name in spool, name)
        self.assertFalse(b"hunter2" in spool)

    async def test_a_script_that_never_ends_is_named_after_a_kill(self) -> None:
        self.server.install(flush_seconds=3600)
        self.start(PLANTED)
        admin = await log_in(self.server, 0)
        admin.say("@plant Forever")
        await asyncio.sleep(15)
        await admin.log_out()
        self.process.kill()
        stall = self.collected().ask("lag")["stalls"][0]
        self.assertTrue(stall["hung"], stall)
        self.assertEqual(stall["activity"], "Forever::OnTimer100 in planted.txt")


if __name__ == "__main__":
    unittest.main()
