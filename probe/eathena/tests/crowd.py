"""Bots that hunt in fields and talk in towns, and the scripts with which the server counts them."""

import asyncio
import math
import random
import re
import time

from bot import GREETING, Bot, Counts
from scratch_server import Server

# Where each town's greeter stands.
TOWNS = {"prontera": (156, 176), "geffen": (119, 63), "payon": (161, 110), "alberta": (117, 57)}
# Maps whose mobs one blow kills. Earlier ones are chosen more often.
FIELDS = [
    *("prt_fild08", "pay_fild01", "gef_fild00", "moc_fild07", "prt_fild01", "pay_fild03"),
    *("prt_fild05", "prt_fild06", "gef_fild07", "moc_fild12", "pay_fild08", "prt_fild04"),
    *("prt_fild07", "prt_fild02", "pay_fild02", "moc_fild01", "moc_fild02", "gef_fild04"),
]
RUNAWAY_MAP = "izlude_in"
# A server resets connections when more than this many wait.
LISTEN_BACKLOG = 5

COUNTING_SCRIPT = """
-\tscript\tCounter\tFAKE_NPC,{
OnPCLoadMapEvent:
    callfunc("Count", "visits");
    end;
OnNPCKillEvent:
    callfunc("Count", "mob_kills");
    end;
}

function\tscript\tCount\t{
    if (getgmlevel() == 0)
        consolemes(CONSOLEMES_INFO, "counted %s %s %d", getarg(0), strcharinfo(PC_MAP),
            getcharid(CHAR_ID_CHAR));
    return;
}
"""

RUNAWAY_SCRIPT = f"""
{RUNAWAY_MAP},1,1,0\tscript\tRunaway\tFAKE_NPC,{{
OnTimer1000:
    freeloop(true);
    for (.@i = 0; .@i < 10000; .@i++)
        .@sum += .@i;
OnInit:
    initnpctimer();
    end;
}}
"""


def counting_script(server: Server) -> str:
    greeters = [
        f"{town},{x},{y},4\tscript\tGreeter#{town}\t4_F_KAFRA1,"
        f'{{ callfunc("Count", "npc_interactions"); mes("{GREETING}"); close(); }}\n'
        for town, (x, y) in TOWNS.items()
    ]
    flags = [f"{name}\tmapflag\tloadevent\n" for name in server.map_names()]
    return "".join([COUNTING_SCRIPT, *greeters, *flags])


def counted_by_server(output: str) -> Counts:
    counts = Counts()
    last_map: dict[str, str] = {}
    for kind, name, character in re.findall(r"counted (\w+) (\S+) (\d+)", output):
        if kind == "visits":
            # A portal to another part of the same map loads it again, but is no visit.
            if last_map.get(character) == name:
                continue
            last_map[character] = name
        getattr(counts, kind)[name] += 1
    return counts


async def hunt(bot: Bot, dice: random.Random) -> None:
    if not bot.mobs:
        bot.walk((bot.cell[0] + dice.randint(-8, 8), bot.cell[1] + dice.randint(-8, 8)))
        await asyncio.sleep(1)
        return
    mob = min(bot.mobs, key=lambda mob: math.dist(bot.cell, bot.mobs[mob]))
    cell = bot.mobs.pop(mob)
    seconds_away = 0.17 * math.dist(bot.cell, cell)
    bot.walk(cell)
    await asyncio.sleep(seconds_away + 0.2)
    bot.attack(mob)
    await asyncio.sleep(1)


async def chat(bot: Bot, dice: random.Random) -> None:
    if bot.map in TOWNS:
        x, y = TOWNS[bot.map]
        bot.walk((x + dice.randint(-3, 3), y + dice.randint(-3, 3)))
    await asyncio.sleep(dice.uniform(1, 2))
    if bot.greeter is not None and dice.random() < 0.5:
        bot.click(bot.greeter)
    await asyncio.sleep(0.5)


async def play(bot: Bot, until: float, mean_stay: float) -> None:
    dice = random.Random(bot.number)
    while time.monotonic() < until:
        if dice.random() < 0.3:
            town = dice.choice(list(TOWNS))
            place, activity = f"{town} {TOWNS[town][0]} {TOWNS[town][1] - 2}", chat
        else:
            popularity = [1 / rank for rank in range(1, len(FIELDS) + 1)]
            place, activity = dice.choices(FIELDS, popularity)[0], hunt
        leave_at = min(until, time.monotonic() + mean_stay * dice.uniform(0.5, 1.5))
        await bot.warp(place)
        while time.monotonic() < leave_at:
            await activity(bot, dice)
    await asyncio.sleep(2)
    # A lagging server has answered everything else once it echoes this.
    await bot.ask("Goodbye", "Goodbye")
    await bot.log_out()


async def run_crowd(server: Server, size: int, seconds: float, mean_stay: float) -> Counts:
    counts = Counts()
    bots = [Bot(server, number, counts) for number in range(1, size + 1)]
    for first in range(0, size, LISTEN_BACKLOG):
        await asyncio.gather(*(bot.log_in() for bot in bots[first : first + LISTEN_BACKLOG]))
    until = time.monotonic() + seconds
    await asyncio.gather(*(play(bot, until, mean_stay) for bot in bots))
    return counts
