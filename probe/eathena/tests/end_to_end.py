"""maplens in a real Hercules or rAthena, on loopback."""

import asyncio
import json
import os
import re
import subprocess
import time
import unittest
from pathlib import Path
from typing import Any

from answers import Answers
from bot import Bot, Counts
from crowd import RUNAWAY_MAP, RUNAWAY_SCRIPT, counted_by_server, counting_script, run_crowd
from scratch_folder import Scratch, scratch
from scratch_server import ONLINE, PROBE, Process, Server

MAPLENS = Path(os.environ.get("MAPLENS", PROBE / "../target/debug/maplens"))

SLOW_BOSS_SECONDS = 60
# Arenas, which have no mobs of their own.
STAGE = """
guild_vs1,50,50,0,0\tboss_monster\tEddga\t1115,1,5000,0,0
guild_vs2,50,50,0,0\tboss_monster\tEddga\t1115,1,60000,0,0
guild_vs3,50,50,3,3\tmonster\tPoring\t1002,30,5000,0,0
guild_vs4,50,50,3,3\tmonster\tPoring\t1002,30,5000,0,0

-\tscript\tStageHand\tFAKE_NPC,{
OnInit:
    bindatcmd("mobs", "StageHand::OnCount");
    bindatcmd("opencopy", "StageHand::OnOpen");
    bindatcmd("entercopy", "StageHand::OnEnter");
    bindatcmd("closecopy", "StageHand::OnClose");
    end;
OnCount:
    message(strcharinfo(PC_NAME), "mobs: " + mobcount(.@atcmd_parameters$[0], "all"));
    end;
OnOpen:
    .copy = instance_create("copy", 0, IOT_NONE);
    instance_attachmap("guild_vs5", .copy, true, "copy");
    instance_init(.copy);
    message(strcharinfo(PC_NAME), "opened");
    end;
OnEnter:
    message(strcharinfo(PC_NAME), "entering");
    warp("copy", 50, 50);
    end;
OnClose:
    instance_destroy(.copy);
    message(strcharinfo(PC_NAME), "closed");
    end;
}
"""
# Mobs that a script places are never evicted.
HORDES = """
-\tscript\tHordes\tFAKE_NPC,{
OnInit:
    monster("guild_vs1-1", 0, 0, "Poring", 1002, 20000);
    monster("guild_vs1-2", 0, 0, "Poring", 1002, 2000);
    end;
}
"""
PLANTS = """
-\tscript\tGardener\tFAKE_NPC,{
OnInit:
    monster("prontera", 157, 180, "Red Plant", 1078, 2);
    end;
}
"""

place: Scratch


def setUpModule() -> None:
    global place
    place = unittest.enterModuleContext(scratch())


def files_of(tree: Path) -> bytes:
    return subprocess.check_output(["find", tree, "-printf", "%p %s %T@\n"])


def complaints_in(output: str) -> set[str]:
    return set(re.findall(r"\[(?:Error|Debug|Fatal Error)\](?!.*script debug).*", output))


async def log_in(server: Server, number: int, counts: Counts | None = None) -> Bot:
    bot = Bot(server, number, counts or Counts())
    await bot.log_in()
    return bot


async def mobs_on(admin: Bot, name: str) -> int:
    return int((await admin.ask(f"@mobs {name}", "mobs: ")).split()[-1])


async def wait_for_mobs(admin: Bot, name: str, count: int) -> None:
    async with asyncio.timeout(90):
        while await mobs_on(admin, name) != count:
            await asyncio.sleep(0.1)


async def kill_boss(admin: Bot, name: str) -> float:
    await admin.warp(f"{name} 10 50")
    await wait_for_mobs(admin, name, 1)
    killed_at = time.monotonic()
    admin.say("@killmonster2")
    await wait_for_mobs(admin, name, 0)
    return killed_at


class ServerTest(unittest.IsolatedAsyncioTestCase):
    server: Server
    process: Process

    def setUp(self) -> None:
        self.server = place.server()
        self.addCleanup(self.server.cleanup.close)

    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().set_debug(False)

    def start(self, script: str = "", **battle: object) -> None:
        script = STAGE + counting_script(self.server) + script
        # Without skills, a boss summons no slaves, so it is the only mob of its map.
        self.process = self.server.start_map_server(script, mob_skill_rate=0, **battle)

    def stop(self) -> None:
        self.process.stop()
        output = self.process.output()
        # A tree may have faults of its own, which show at its start.
        at_start, _, later = output.partition(ONLINE)
        self.assertEqual(complaints_in(later) - complaints_in(at_start), set())
        self.assertNotRegex(" ".join(complaints_in(at_start)), "maplens|planted")
        self.assertIn("No memory leaks found", output)

    def answers(self) -> Answers:
        self.stop()
        return Answers(MAPLENS, self.server.spool, self.server.folder / "answers")


class Recording(ServerTest):
    def setUp(self) -> None:
        super().setUp()
        self.server.install(flush_seconds=1, idle_after_seconds=3)

    async def test_a_crowd_is_counted_exactly_and_a_runaway_script_is_found(self) -> None:
        tree_before = files_of(place.tree)
        self.start(RUNAWAY_SCRIPT, mob_remove_delay=3000)
        by_bots = await run_crowd(self.server, size=20, seconds=20, mean_stay=7)
        answers = self.answers()

        self.assertTrue(all(vars(by_bots).values()))
        self.assertEqual(answers.counts(), by_bots)
        self.assertEqual(answers.counts(), counted_by_server(self.process.output()))
        self.assertEqual(answers.ask("audit")["findings"], [])
        field = answers.ask("map", "prt_fild08")
        self.assertGreater(field["packets"], field["mob_kills"])
        costliest = max(answers.ask("maps")["maps"], key=lambda row: row["work_ms"] or 0)
        self.assertEqual(costliest["map"], RUNAWAY_MAP)
        self.assertEqual(files_of(place.tree), tree_before)

    async def test_staff_instances_and_slow_teleports_are_told_apart(self) -> None:
        self.start()
        admin, player = await log_in(self.server, 0), await log_in(self.server, 1)
        await admin.warp("guild_vs3")
        for _ in range(2):
            await admin.ask("@opencopy", "opened")
            await player.ask("@entercopy", "entering")
            await asyncio.sleep(0.5)
            await player.warp("guild_vs4 10 50")
            await admin.ask("@closecopy", "closed")
        player.loading_seconds = 3
        await player.warp("guild_vs4 12 50")
        await asyncio.gather(admin.log_out(), player.log_out())
        answers = self.answers()

        self.assertEqual(answers.counts().visits, {"prontera": 1, "guild_vs5": 2, "guild_vs4": 2})
        self.assertTrue(answers.ask("map", "guild_vs5")["is_template"])
        by_staff = answers.ask("map", "guild_vs3")
        self.assertGreater(by_staff["occupied_minutes"], 0)
        self.assertFalse(by_staff["packets"])

    async def test_a_fought_mob_is_a_kill_even_if_no_player_strikes_last(self) -> None:
        self.start(PLANTS)
        admin, player = await log_in(self.server, 0), await log_in(self.server, 1)
        mobs = await mobs_on(admin, "prontera")
        await asyncio.sleep(1)
        fought, _untouched = player.plants
        player.attack(fought)
        await asyncio.sleep(2)
        self.assertEqual(await mobs_on(admin, "prontera"), mobs)
        admin.say("@killmonster2")
        await wait_for_mobs(admin, "prontera", 0)
        await asyncio.gather(admin.log_out(), player.log_out())
        answers = self.answers()

        self.assertEqual(counted_by_server(self.process.output()).mob_kills, {"prontera": 1})
        self.assertEqual(answers.counts().mob_kills, {"prontera": 1})

    async def test_talking_is_not_idling(self) -> None:
        self.start()
        chatter, customer, idler = [await log_in(self.server, number) for number in (1, 2, 3)]
        await chatter.warp("guild_vs4 10 50")
        await idler.warp("guild_vs3 10 50")
        await customer.warp("geffen 119 61")
        assert customer.greeter is not None
        for _ in range(15):
            chatter.say("Nice weather")
            customer.click(customer.greeter)
            await asyncio.sleep(1)
        await asyncio.gather(chatter.log_out(), customer.log_out(), idler.log_out())
        rows = self.answers().ask("maps")["maps"]
        active = {
            row["map"]: row["active_minutes"] / row["player_minutes"]
            for row in rows
            if row["visits"]
        }
        self.assertGreater(min(active["guild_vs4"], active["geffen"]), 0.8, active)
        self.assertLess(active["guild_vs3"], 0.3)

    async def test_the_console_says_recording_only_once_it_can_write(self) -> None:
        self.server.spool.write_text("A file is in the folder's way.")
        self.start()
        await asyncio.sleep(2)
        self.assertIn("maplens cannot write", self.process.output())
        self.assertNotIn("is recording", self.process.output())
        self.server.spool.unlink()
        self.process.wait_for("maplens is recording")

    async def test_maps_are_described_with_their_mobs_whether_or_not_those_are_in(self) -> None:
        described: list[Any] = []
        for dynamic_mobs in (True, False):
            self.start(dynamic_mobs=dynamic_mobs)
            await asyncio.sleep(2)
            self.process.stop_recording()
            folder = self.server.folder / f"answers-{dynamic_mobs}"
            spool = self.server.spool.rename(self.server.folder / f"spool-{dynamic_mobs}")
            answers = Answers(MAPLENS, spool, folder)
            arenas = [answers.ask("map", name) for name in ("guild_vs1", "guild_vs3")]
            described.append([(row["has_boss"], row["mob_count"]) for row in arenas])
            described.append([row["memory_bytes"] for row in arenas])

        self.assertEqual(described[0], [(True, 1), (False, 30)])
        self.assertEqual(described[:2], described[2:])

    async def test_maps_are_charged_most_of_the_time_that_a_world_of_mobs_takes(self) -> None:
        self.start(dynamic_mobs=False)
        admin = await log_in(self.server, 0)
        await asyncio.sleep(10)
        charged = await admin.ask("@maplens", "charged to maps")
        await admin.log_out()
        self.assertIn(int(charged.partition("%")[0]), range(60, 101))

    async def test_mobs_that_nobody_watches_are_charged_to_their_own_maps(self) -> None:
        self.start(HORDES)
        await asyncio.sleep(30)
        answers = self.answers()

        def lazy_ms(name: str) -> float:
            phases = answers.ask("map", name)["phases"]
            return sum(row["cost_ms"] for row in phases if row["phase"] == "lazy_ai")

        self.assertGreater(lazy_ms("guild_vs1-1"), 3 * lazy_ms("guild_vs1-2"))
        self.assertGreater(lazy_ms("guild_vs1-2"), 0)
        self.assertEqual(lazy_ms("guild_vs3"), 0)

    async def test_only_a_reload_makes_a_boss_early_and_only_an_edit_a_new_version(self) -> None:
        self.start(mob_remove_delay=1000)
        admin = await log_in(self.server, 0)
        await kill_boss(admin, "guild_vs1")
        await kill_boss(admin, "guild_vs2")
        await wait_for_mobs(admin, "guild_vs1", 1)

        versions = [await admin.ask("@maplens", "content version")]
        for edit in ("", "// A patch.\n"):
            with (self.server.folder / "planted.txt").open("a") as script:
                script.write(edit)
            await admin.ask("@reloadscript", "reloaded")
            versions.append(await admin.ask("@maplens", "content version"))
        self.assertEqual(versions[0], versions[1])
        self.assertNotEqual(versions[1], versions[2])
        self.assertRegex(await admin.ask("@maplens", "Dropped"), "0 events, 0 frames, 0 maps")
        await admin.log_out()
        answers = self.answers()

        findings = {(row["kind"], row["map"]) for row in answers.ask("audit")["findings"]}
        self.assertEqual(findings, {("boss_early_respawn", "guild_vs2")})
        # The two reloads took seconds, and were typed here.
        self.assertLess(answers.ask("map", "guild_vs2")["work_ms"], 100)


class Keeper(ServerTest):
    def write_policy(self, **delays: float) -> None:
        maps = [
            {"map": name, "evict_mobs_after_s": seconds, "unload_after_s": None}
            for name, seconds in delays.items()
        ]
        default = {"evict_mobs_after_s": 300, "unload_after_s": None}
        policy = json.dumps({"default": default, "maps": maps})
        (self.server.folder / "policy.json").write_text(policy)

    async def seconds_to_eviction(self, admin: Bot, name: str) -> float:
        """From just before the last player leaves, so never less than the true delay."""
        await admin.warp(f"{name} 10 50")
        await wait_for_mobs(admin, name, 30)
        left_at = time.monotonic()
        await admin.warp("prontera")
        await wait_for_mobs(admin, name, 0)
        return time.monotonic() - left_at

    async def test_maps_evict_after_their_own_delays_and_an_edit_needs_no_restart(self) -> None:
        self.write_policy(guild_vs3=2, guild_vs4=10)
        self.server.install(policy="policy.json", follow_policy=True)
        self.start(mob_remove_delay=1000)
        admin = await log_in(self.server, 0)
        first = [await self.seconds_to_eviction(admin, name) for name in ("guild_vs3", "guild_vs4")]

        version = await admin.ask("@maplens", "Policy .* is followed")
        self.write_policy(guild_vs3=10, guild_vs4=2)
        while await admin.ask("@maplens", "Policy") == version:
            await asyncio.sleep(0.2)
        second = [
            await self.seconds_to_eviction(admin, name) for name in ("guild_vs4", "guild_vs3")
        ]
        print(f"evicted after {first} s, and after the edit {second} s")
        for short, long in (first, second):
            self.assertTrue(2 <= short < 10 <= long, (short, long))

        (self.server.folder / "policy.json").write_text("{")
        await asyncio.sleep(2)
        self.assertIn("stays in force", await admin.ask("@maplens", "Problem"))
        self.assertEqual(await mobs_on(admin, "guild_vs3"), 0)
        always_loaded = {"map": "guild_vs3", "policy": "AlwaysLoaded"}
        policy = {"default": "Lazy", "maps": [always_loaded]}
        (self.server.folder / "policy.json").write_text(json.dumps(policy))
        await wait_for_mobs(admin, "guild_vs3", 30)
        await admin.log_out()
        self.assertEqual(self.answers().ask("audit")["findings"], [])

    async def test_a_policy_changes_nothing_unless_it_is_to_be_followed(self) -> None:
        self.write_policy(guild_vs3=1)
        self.server.install(policy="policy.json")
        self.start(mob_remove_delay=4000)
        admin = await log_in(self.server, 0)
        self.assertIn("not followed", await admin.ask("@maplens", "Policy"))
        self.assertGreaterEqual(await self.seconds_to_eviction(admin, "guild_vs3"), 3.99)
        await admin.log_out()

    async def test_a_killed_mvp_stays_dead_across_a_crash_until_its_deadline(self) -> None:
        self.server.install(durable_bosses=True, flush_seconds=1)
        self.start()
        admin = await log_in(self.server, 0)
        killed_at = await kill_boss(admin, "guild_vs2")
        await admin.warp("prontera")
        await admin.log_out()
        await asyncio.sleep(2)
        self.process.kill()

        self.start()
        admin = await log_in(self.server, 0)
        await admin.warp("guild_vs2 10 50")
        self.assertEqual(await mobs_on(admin, "guild_vs2"), 0)
        await admin.warp("guild_vs1 10 50")
        self.assertEqual(await mobs_on(admin, "guild_vs1"), 1)
        await wait_for_mobs(admin, "guild_vs2", 1)
        seconds_dead = time.monotonic() - killed_at
        print(f"the boss was back after {seconds_dead} s")
        self.assertGreaterEqual(seconds_dead, SLOW_BOSS_SECONDS - 0.05)
        await admin.log_out()
        self.assertEqual(self.answers().ask("audit")["findings"], [])


class Settings(ServerTest):
    async def status_with(self, settings: bytes) -> str:
        self.server.install()
        (self.server.folder / "conf/import/maplens.conf").write_bytes(settings)
        self.start()
        admin = await log_in(self.server, 0)
        status = await admin.ask("@maplens", "recording")
        await admin.log_out()
        # Killed at once, it would leave the account marked as online.
        await asyncio.sleep(1)
        self.process.stop()
        return status

    async def test_the_sample_is_read_as_a_windows_editor_saves_it(self) -> None:
        sample = (PROBE / "eathena/maplens.conf").read_text().replace('"map-server"', '"west"')
        status = await self.status_with(sample.replace("\n", "\r\n").encode("utf-8-sig"))
        self.assertRegex(status, r"is recording \d+ maps as west")

    async def test_a_bad_file_is_explained_and_the_server_still_serves(self) -> None:
        for settings, explanation in [
            (b'\nspol: "x"', "line 2: `spol` is not a setting"),
            (b'flush_seconds: "5"', "`flush_seconds` must be a whole number from 1 to 3600"),
            (b"follow_policy: true", "`policy` names no file"),
            (b"server: west", "line 1: syntax error"),
            ('server: "west"'.encode("utf-16"), "is not UTF-8"),
        ]:
            self.assertIn(explanation, await self.status_with(settings))
            self.assertIn(explanation, self.process.output())
        self.assertFalse(self.server.spool.exists())


if __name__ == "__main__":
    unittest.main()
