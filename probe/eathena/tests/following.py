"""Following a policy never leaves a real server worse, and a killed boss stays dead."""

import asyncio
import json
import re
import subprocess
import unittest
from pathlib import Path

import end_to_end
from answers import Answers
from bot import Bot
from crowd import FIELDS
from end_to_end import MAPLENS, ServerTest, kill_boss, log_in, mobs_on, wait_for_mobs

setUpModule = end_to_end.setUpModule

DELAY_SECONDS = 3
TOUR = FIELDS[:8]
# Counts every living mob of the server.
CENSUS = """
-\tscript\tCensus\tFAKE_NPC,{
OnInit:
    bindatcmd("census", "Census::OnCount");
    end;
OnCount:
    freeloop(true);
    message(strcharinfo(PC_NAME), "census: " + getunits(BL_MOB, .@mobs, false));
    end;
}
"""
# A Poring is no MVP, and not of the boss class.
DECLARED_BOSS = "guild_vs5,50,50,0,0\tboss_monster\tPoring\t1002,1,3600000,0,0\n"
MVP = "guild_vs5,50,50,0,0\tmonster\tEddga\t1115,1,3600000,0,0\n"


def week_of_visits(days: int) -> str:
    """An event log in which each map of the tour has a short visit every three hours."""
    start = 1741564800
    rows = ["time,server,event,map,player,value", f"{start},old,start,,,"]
    for number, name in enumerate(FIELDS):
        for at in range(start + 600, start + days * 86400 - 300, 3 * 3600):
            rows += [f"{at},old,enter,{name},{number},", f"{at + 300},old,leave,{name},{number},"]
    return "\n".join([*rows, f"{start + days * 86400},old,stop,,,"])


def recommended(folder: Path, days: int, *flags: str) -> str:
    folder.mkdir()
    (folder / "log.csv").write_text(week_of_visits(days))
    settings = (
        "min_timeout = '2s'\n[host]\npreset = 'hercules'\n[baseline]\nevict_mobs_after = '2s'"
    )
    (folder / "maplens.toml").write_text(settings)
    maplens = [str(MAPLENS.resolve()), "--store", "maplens.duckdb"]
    subprocess.run([*maplens, "import", "events", "log.csv"], cwd=folder, check=True)
    command = [*maplens, "recommend", "--format", "json", *flags]
    return subprocess.check_output(command, cwd=folder, text=True)


async def leave(bot: Bot) -> None:
    await bot.log_out()
    # Killed at once, the server would leave the account marked as online.
    await asyncio.sleep(1)


class Policies(ServerTest):
    def follow(self, policy: str | None) -> None:
        path = self.server.folder / "policy.json"
        path.unlink(missing_ok=True)
        if policy is not None:
            path.write_text(policy)
        # A state folder of its own, so that no earlier policy is the last good one.
        state = f"save/{len(list(self.server.folder.glob('save/*')))}"
        self.server.install(
            policy="policy.json",
            follow_policy=True,
            state=state,
            flush_seconds=1,
        )

    async def after_the_tour(self) -> tuple[int, int]:
        """The server's living mobs and its peak of resident memory."""
        self.start(CENSUS, mob_remove_delay=DELAY_SECONDS * 1000)
        admin = await log_in(self.server, 0)
        for name in [*TOUR, "prontera"]:
            await admin.warp(name)
            await asyncio.sleep(0.5)
        await wait_for_mobs(admin, TOUR[-1], 0)
        await asyncio.sleep(DELAY_SECONDS)
        mobs = int((await admin.ask("@census", "census: ")).split()[-1])
        resident = self.process.peak_rss_bytes()
        await leave(admin)
        self.process.stop()
        return mobs, resident

    async def test_no_kind_of_policy_file_leaves_more_mobs_than_a_stock_server_has(self) -> None:
        stock_mobs, stock_bytes = await self.after_the_tour()
        self.server.install()
        _, recording_bytes = await self.after_the_tour()
        own_bytes = recording_bytes - stock_bytes
        print(f"stock: {stock_mobs} mobs, {stock_bytes >> 20} MiB; maplens {own_bytes >> 20}")
        one_map = {"map": TOUR[0], "evict_mobs_after_s": 1, "unload_after_s": None}
        policies = {
            "cut": recommended(self.server.folder / "cut", 8, "--top", "3"),
            "thin": recommended(self.server.folder / "thin", 2),
            "one map": json.dumps({"maps": [one_map]}),
            "corrupt": '{"maps": [{"map": "pro',
            "missing": None,
        }
        for kind, policy in policies.items():
            self.follow(policy)
            mobs, resident = await self.after_the_tour()
            print(f"{kind}: {mobs} mobs, {(resident - own_bytes) >> 20} MiB")
            self.assertAlmostEqual(mobs / stock_mobs, 1, delta=0.1, msg=kind)
            self.assertAlmostEqual((resident - own_bytes) / stock_bytes, 1, delta=0.1, msg=kind)

        answers = Answers(MAPLENS, self.server.spool, self.server.folder / "answers")
        today = answers.ask("recommend")["today"]
        self.assertEqual((today["source"], today["evict_mobs_after_s"]), ("probe", DELAY_SECONDS))
        with self.assertRaises(subprocess.CalledProcessError) as failed:
            answers.run("check")
        self.assertIn(b"policy_problem", failed.exception.output)

    async def test_outcome_counts_the_respawns_that_the_server_does(self) -> None:
        self.follow(recommended(self.server.folder / "advice", 8))
        self.start(mob_remove_delay=600_000, etc_log=True)
        player = await log_in(self.server, 1)
        # Some maps are entered again within their two seconds, and some after them.
        for name in [*TOUR[:2], *TOUR[:5], *TOUR[:3]]:
            await player.warp(name)
            await asyncio.sleep(0.8)
        await leave(player)
        spawned = len(re.findall(r"Map \S+ Spawned", self.process.output()))
        outcome = self.answers().ask("outcome")["policies"][0]
        print(f"the server spawned mobs {spawned} times, and outcome says {outcome['respawns']}")
        self.assertEqual((outcome["respawns"], outcome["standing"]), (spawned, "too_early"))
        self.assertIn(spawned, range(6, 11))


class Bosses(ServerTest):
    async def assert_stays_dead(self, boss: str, *later_settings: str) -> None:
        self.server.install(durable_bosses=True)
        self.start(boss)
        admin = await log_in(self.server, 0)
        await kill_boss(admin, "guild_vs5")
        for settings in later_settings:
            await admin.warp("prontera")
            await leave(admin)
            self.process.kill()
            (self.server.folder / "conf/import/maplens.conf").write_text(settings)
            self.start(boss)
            admin = await log_in(self.server, 0)
            await admin.warp("guild_vs5 10 50")
            self.assertEqual(await mobs_on(admin, "guild_vs5"), 0, settings)
            # Another boss shows that they do appear.
            await admin.warp("guild_vs1 10 50")
            self.assertEqual(await mobs_on(admin, "guild_vs1"), 1, settings)
        await leave(admin)

    async def test_a_killed_mvp_stays_dead_through_each_change_of_settings(self) -> None:
        await self.assert_stays_dead(
            MVP,
            'durable_bosses: true\nworld: "asgard"',
            'durable_bosses: true\nworld: "asgard"\nflush_secnds: 5',
            "durable_bosses: true\nworld: asgard",
            'durable_bosses: true\nworld: "midgard"\nserver: "west"\nstate: "save/moved"',
        )

    async def test_the_mob_of_a_boss_monster_line_is_a_boss(self) -> None:
        await self.assert_stays_dead(DECLARED_BOSS, "durable_bosses: true")


if __name__ == "__main__":
    unittest.main()
