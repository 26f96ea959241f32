// The worlds that the tests share.

import { maplens, storeOf } from "./reports.js";

export const DEMO = "maplens.duckdb";
maplens(DEMO, "demo --maps 80 --players 60 --days 8 --out .");

/** @param {string} server */
export const zoneOf = (server) => `Worlds/Dragonspyre/Interiors/${server}/TheGrandChasm/LowerHall`;
export const SERVERS = ["a", "b", "c", "d", "e", "f"];

/**
 * Six servers in Berlin, for the three days up to the one after the clocks go back. Each has one
 * player, and ticks once a quarter hour: its zone for 10 to 15 ms of the 100, and four yards for
 * 0.1 ms each. The zones' names differ only in the middle.
 * - On the 24th at 21:45, a's zone takes 90 ms and its arena 60.
 * - On the 26th from 04:00 to 12:00, b is down.
 */
function fleetRows() {
  const [first, quarter] = [Date.parse("2026-10-24T00:00+02:00"), 900_000];
  const last = Date.parse("2026-10-26T23:45+01:00");
  const spike = Date.parse("2026-10-24T21:45+02:00");
  const [down, up] = ["04", "12"].map((hour) => Date.parse(`2026-10-26T${hour}:00+01:00`));
  return SERVERS.flatMap((server, player) => {
    const zone = zoneOf(server);
    /** @type {(time: number, rest: string) => string} */
    const row = (time, rest) => `${new Date(time).toISOString()},${server},${rest}`;
    const runs =
      server === "b"
        ? [
            [first, down],
            [up, last],
          ]
        : [[first, last]];
    return runs.flatMap(([from, to]) => {
      const rows = [row(from, "start,,,"), row(from, `enter,${zone},${player},`)];
      for (let time = from; time < to; time += quarter) {
        const isSpike = server === "a" && time === spike;
        const cost = isSpike ? 90_000 : 10_000 + player * 1000;
        rows.push(row(time + 1000, `tick,${zone},,${cost}`));
        for (const yard of [1, 2, 3, 4])
          rows.push(row(time + 1000, `tick,yard_${server}${yard},,100`));
        if (isSpike) rows.push(row(time + 1000, "tick,arena,,60000"));
        rows.push(row(time + 1000, `server_tick,,,${cost + 400 + (isSpike ? 60_000 : 0)}`));
      }
      return [...rows, row(to, "stop,,,")];
    });
  });
}

export const FLEET = storeOf("fleet", "Europe/Berlin", fleetRows());
