// The charts, the table of all maps, and a map's details.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, listed, maplens, mapsOf, storeOf, withReport } from "./reports.js";
import { DEMO, FLEET } from "./worlds.js";

/** @param {string} words */
const ask = (words) => mapsOf(DEMO, words);

test("every chart is drawn, in either theme, and follows the width of the window", () =>
  withReport(DEMO, async (page) => {
    assert.equal(await page.locator("main svg").count(), 4);
    for (const { map } of ask("expensive"))
      await page.locator("#cost-chart").getByText(map).waitFor();
    assert.equal(await page.locator("#heat-chart .hours .cell").count(), 25 * 24);
    const leaders = () => page.locator("#heat-chart .name").allTextContents();
    const byPlayers = await leaders();
    await page.selectOption("#heat-measure", "cost");
    assert.notDeepEqual(await leaders(), byPlayers);
    const look = () => page.locator("#cost-chart text").first().getAttribute("fill");
    const light = await look();
    await page.getByRole("button", { name: "Dark theme" }).click();
    const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(background, "rgb(18, 21, 27)");
    assert.notEqual(await look(), light);
    await page.setViewportSize({ width: 390, height: 800 });
    await page.waitForFunction(() => document.documentElement.scrollWidth <= 390);
  }));

test("the table sorts by value, searches, and agrees with the commands", () =>
  withReport(DEMO, async (page) => {
    const maps = ask("maps");
    const visits = new Map(maps.map((map) => [map.map, map.visits]));
    const rising = maps.map((map) => map.visits).sort((a, b) => a - b);
    await page.getByRole("button", { name: "Show 55 more" }).click();
    for (const expected of [rising.toReversed(), rising]) {
      await page.locator("#map-table").getByRole("button", { name: "Visits" }).click();
      const shown = (await listed(page)).map((name) => visits.get(name));
      assert.deepEqual(shown, expected);
    }
    assert.equal(await page.locator("th[aria-sort=ascending]").textContent(), "Visits");

    await page.fill("#search", " CASTLE");
    assert.equal((await listed(page)).length, 1);
    await page.fill("#search", "no such map");
    assert.equal(await page.textContent("#shown"), "No map matches “no such map”.");

    await page.locator("#findings a[data-view$=unvisited]").click();
    const unvisited = ask("never-visited").map((map) => map.map);
    assert.deepEqual((await listed(page)).sort(), unvisited.sort());
  }));

test("a map's details open and close by keyboard alone", () =>
  withReport(DEMO, async (page) => {
    const [busiest] = ask("maps");
    const focused = () => page.evaluate(() => document.activeElement?.textContent);
    await page.focus("#search");
    for (let tabs = 0; tabs < 20 && (await focused()) !== busiest.map; tabs++) {
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
    const dialog = page.getByRole("dialog", { name: busiest.map });
    assert.ok(
      (await dialog.textContent())?.includes(`Visits${busiest.visits.toLocaleString("en")}`),
    );
    assert.equal(await dialog.locator("svg").count(), 4);
    await page.keyboard.press("Escape");
    assert.equal(await dialog.count(), 0);
    assert.equal(await focused(), busiest.map);
  }));

test("Back, Forward and a reload show the controls' own filter", () =>
  withReport(DEMO, async (page) => {
    const state = async () => [
      await page.inputValue("#search"),
      await page.inputValue("#filter"),
      await listed(page),
    ];
    const start = await state();
    await page.selectOption("#filter", "unvisited");
    const filtered = await state();
    await page.locator("#search").pressSequentially("castle");
    assert.equal(
      await page.textContent("#shown"),
      "No “unvisited” map matches “castle”. The filter hides 1 of another kind.",
    );
    await page.goBack();
    assert.deepEqual(await state(), filtered);
    await page.goto("about:blank");
    await page.goBack();
    assert.deepEqual(await state(), filtered);
    await page.goBack();
    assert.deepEqual(await state(), start);
    await page.goForward();
    await page.locator("#map-table tbody button").first().click();
    await page.reload();
    assert.equal(await page.getByRole("dialog").count(), 1);
    await page.goBack();
    assert.equal(await page.getByRole("dialog").count(), 0);
    assert.deepEqual(await state(), filtered);
    await page.getByRole("button", { name: "Show all maps" }).click();
    assert.deepEqual(await state(), start);
  }));

test("the search finds what --map does", () =>
  withReport(FLEET, async (page) => {
    for (const pattern of [
      "ARENA.gat",
      "yard_*",
      "*_a?",
      "yard_[!a-d][13]",
      "yard_{a1,f*}.gat",
      "worlds/*/c/*",
    ]) {
      await page.fill("#search", pattern);
      const names = mapsOf(FLEET, `maps --map ${pattern}`).map((map) => map.map);
      assert.deepEqual((await listed(page)).sort(), names.sort(), pattern);
    }
  }));

test("a map that is loaded for half the time has two costs, each under a label of its own", () => {
  const rows = [
    "00:00,a,start,,,",
    "00:00,a,load,cave,,0",
    "00:30,a,tick,cave,,60000",
    "10:00,a,unload,cave,,",
    "20:00,a,stop,,,",
  ];
  const store = storeOf(
    "half",
    "UTC",
    rows.map((row) => `2026-03-02T12:${row.replace(",", "Z,")}`),
  );
  return withReport(store, async (page) => {
    await page.locator("#map-table").getByRole("button", { name: "cave" }).click();
    const labels = await page.locator("#detail dt, #detail h3").allTextContents();
    assert.equal(new Set(labels).size, labels.length);
    assert.match((await page.textContent("#detail-figures")) ?? "", /Cost a loaded minute6 ms/);
    await page.getByRole("img", { name: "Cost an observed minute, by day" }).hover();
    await page.locator("#cost-by-day .tip").getByText("3 ms", { exact: true }).waitFor();
  });
});

test("the words of the trade are explained where they stand, and estimates are marked", () =>
  withReport(DEMO, async (page) => {
    const meanings = {
      Lazy: /seldom return/,
      KeepWarm: /tend to return/,
      Hindsight: /knew exactly/,
      baseline: /measured against/,
      Overruns: /longer than/,
    };
    for (const [word, meaning] of Object.entries(meanings)) {
      await page.locator(".term", { hasText: word }).first().click();
      assert.match(await page.innerText("#meaning"), meaning);
      await page.keyboard.press("Escape");
    }
    await page.locator("#map-table tbody button").first().click();
    const figures = (await page.textContent("#detail-figures")) ?? "";
    assert.match(figures, /Tick p99≈\d/);
    assert.match(figures, /Worst tick\d/);
  }));

const NAMES = ["1.14", "1@tower", "A/B", "龍骨荒野", "O'Neil", "=1+1", "<b>", "__proto__", "{a|b}"];
NAMES.push("</script><script>console.log(1)</script>", "<!--<script>", "<img src=x>", "&amp;");

test("odd names stay text in the table, the details and the tooltips", () => {
  const rows = NAMES.flatMap((name, player) => [
    `2026-03-02T12:00:00Z,<i>,enter,${name},${player},`,
    `2026-03-02T12:10:00Z,<i>,tick,${name},,${name === "<img src=x>" ? 500_000 : 40}`,
    `2026-03-02T13:00:00Z,<i>,leave,${name},${player},`,
  ]);
  return withReport(storeOf("odd", "America/New_York", rows), async (page) => {
    assert.deepEqual((await listed(page)).sort(), NAMES.toSorted());
    for (const name of NAMES) {
      await page.locator("#map-table").getByRole("button", { name, exact: true }).click();
      assert.equal(await page.textContent("#detail-name"), name);
      assert.match((await page.textContent("#detail-figures")) ?? "", /2026-03-02 07:00/);
      await page.keyboard.press("Escape");
    }
    await page.locator("#cost-chart svg").getByText("<img src=x>").hover({ force: true });
    await page.locator("#cost-chart strong", { hasText: "<img src=x>" }).waitFor();
    await page.locator("#timeline-chart").hover({ position: { x: 500, y: 80 } });
    await page.locator("#timeline-chart strong").waitFor();
    await page.locator("#timeline-legend").getByText("<i>").waitFor();
    await page.locator("#lag .choices a").click();
    await page.getByText("The chosen quarter hour").waitFor();
    assert.equal(await page.locator("b, i, img").count(), 0);
  });
});

test("polls give a page without the parts that need tick cost", () => {
  writeFileSync(join(folder, "polls.csv"), "time,player,map\n2026-03-02T12:00:00Z,1,town\n");
  maplens("polls.duckdb", "import presence polls.csv --interval 10m");
  return withReport("polls.duckdb", async (page) => {
    assert.match((await page.textContent("#cost")) ?? "", /No cost was measured/);
    assert.equal(await page.locator("#cost svg").count(), 0);
    assert.equal(await page.getByRole("button", { name: "Tick p99" }).count(), 0);
    assert.deepEqual(await listed(page), ["town"]);
  });
});
