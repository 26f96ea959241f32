// What the page says of outages and of maps, and the commands that it names.

import assert from "node:assert/strict";
import { test } from "node:test";
import { maplens, storeOf, withReport, wordsOf } from "./reports.js";

/** West last reported in February. On 3 March nothing reports from 02:00 to 12:00. */
const TROUBLED = storeOf("troubled", "UTC", [
  "2026-02-01T00:00:00Z,west,start,,,",
  "2026-02-01T00:00:00Z,west,enter,marsh,1,",
  "2026-02-01T12:00:00Z,west,stop,,,",
  "2026-03-03T00:00:00Z,east,start,,,",
  "2026-03-03T00:00:00Z,east,host,attic,,",
  "2026-03-03T00:00:00Z,east,enter,town,2,",
  "2026-03-03T02:00:00Z,east,stop,,,",
  "2026-03-03T12:00:00Z,east,start,,,",
  "2026-03-03T12:00:00Z,east,enter,town,2,",
  "2026-03-03T12:29:36Z,east,stop,,,",
]);

test("a server that was dead for the whole window is the first finding", () =>
  withReport(TROUBLED, async (page) => {
    const first = await page.locator("#findings h3").first().innerText();
    assert.match(first, /server west: it has been silent since 2026-02-01 12:00, for the whole/);
    assert.match(await page.innerText("header"), /None of that is of west/);
  }));

test("the downtime of all servers is put in words", () =>
  withReport(TROUBLED, async (page) => {
    assert.match(await page.innerText("#findings"), /no server reported for/);
    assert.match(await page.innerText("#outages"), /all servers\s+2026-03-03 02:00\s.*\s10 h/);
  }));

test("a map is not tagged unvisited while it is too early to say", () =>
  withReport(TROUBLED, async (page) => {
    const tags = page.locator("#map-table tr", { hasText: "attic" }).locator(".badge");
    assert.deepEqual(await tags.allTextContents(), ["no visit yet"]);
  }));

test("a time is rounded once, as the commands round it", () =>
  withReport(TROUBLED, async (page) => {
    // 149.6 minutes are 2.49 h, and 150 would be 2.5.
    assert.match(maplens(TROUBLED, "maps --map town"), /2\.49 h/);
    assert.match(await page.locator("#map-table tr", { hasText: "town" }).innerText(), /2\.49 h/);
  }));

test("the command under a section prints that section, whatever the world and the window", () => {
  const ticks = [1, 2, 3, 4].map((day) => `2026-03-0${day}T12:00:00Z,a,tick,town,,${day}0000`);
  const store = storeOf("worlds", "UTC", ["2026-03-01T12:00:00Z,a,enter,town,1,", ...ticks]);
  maplens(store, "--world eu import events worlds.csv --server-column none --server b");
  maplens(store, `--world eu report --to 2026-03-03 --days 2 --out ${store}.html`);
  return withReport(store, async (page) => {
    for (const section of ["players", "cost", "advice", "split", "audit"]) {
      const command = await page.innerText(`#${section} .source code`);
      const printed = maplens(store, `${command.replace("maplens ", "")} --format markdown`);
      const shown = await page.innerText(`#${section} [data-command]`);
      // The command's first line is its coverage, and the page has no hints about flags.
      const lines = printed.split("\n").filter((line) => !line.startsWith("--"));
      assert.deepEqual(wordsOf(shown), wordsOf(lines.slice(1).join("\n")), command);
    }
  });
});
