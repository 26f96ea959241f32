// The HTML report in headless Chromium. CHROMIUM and MAPLENS name the two programs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const folder = mkdtempSync(join(tmpdir(), "maplens-report-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * @param {string} store
 * @param {string} words
 */
const maplens = (store, words) =>
  execFileSync(process.env.MAPLENS ?? "maplens", ["--store", store, ...words.split(" ")], {
    cwd: folder,
    encoding: "utf8",
    stdio: "pipe",
  });

/**
 * Uses a store's report, and fails on any error, warning or request that the page causes.
 * @param {string} store
 * @param {(page: Page) => Promise<void>} use
 */
async function withReport(store, use) {
  maplens(store, "report --out page.html");
  const url = pathToFileURL(join(folder, "page.html")).href;
  const page = await browser.newPage({ colorScheme: "light", timezoneId: "Asia/Tokyo" });
  /** @type {string[]} */
  const troubles = [];
  page.on("console", (message) => troubles.push(message.text()));
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("request", (request) => request.url() === url || troubles.push(request.url()));
  await page.goto(url);
  assert.deepEqual(troubles, []);
  await use(page);
  await page.close();
  assert.deepEqual(troubles, []);
}

/** @param {Page} page */
const listed = (page) => page.locator("#map-table tbody th").allTextContents();

/**
 * @param {string} words
 * @returns {{ map: string, visits: number }[]}
 */
const ask = (words) => JSON.parse(maplens(WORLD, `${words} --format json`)).maps;

const WORLD = "maplens.duckdb";
maplens(WORLD, "demo --maps 80 --players 60 --days 8 --out .");

test("every chart is drawn, in either theme, and a phone needs no sideways scrolling", () =>
  withReport(WORLD, async (page) => {
    assert.equal(await page.locator("main svg").count(), 4);
    for (const { map } of ask("expensive"))
      await page.locator("#cost-chart").getByText(map).waitFor();
    // Each of the heat map's cells is a shape.
    assert.ok((await page.locator("#heat-chart path").count()) >= 25 * 24);
    const look = () => page.locator("#heat-chart svg").screenshot();
    const light = await look();
    await page.selectOption("#heat-measure", "cost");
    const byCost = await look();
    assert.ok(!byCost.equals(light));
    await page.getByRole("button", { name: "Dark theme" }).click();
    const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(background, "rgb(18, 21, 27)");
    assert.ok(!(await look()).equals(byCost));
    await page.setViewportSize({ width: 390, height: 800 });
    await page.waitForFunction(() => document.documentElement.scrollWidth <= 390);
  }));

test("the table sorts by value, searches, and agrees with the commands", () =>
  withReport(WORLD, async (page) => {
    const maps = ask("maps");
    const visits = new Map(maps.map((map) => [map.map, map.visits]));
    const rising = maps.map((map) => map.visits).sort((a, b) => a - b);
    await page.getByRole("button", { name: "Show 55 more" }).click();
    for (const expected of [rising.toReversed(), rising]) {
      await page.getByRole("button", { name: "Visits" }).click();
      const shown = (await listed(page)).map((name) => visits.get(name));
      assert.deepEqual(shown, expected);
    }
    assert.equal(await page.locator("th[aria-sort=ascending]").textContent(), "Visits");

    await page.fill("#search", " CASTLE");
    assert.equal((await listed(page)).length, 1);
    await page.fill("#search", "no such map");
    assert.equal(await page.textContent("#shown"), "No map matches.");

    await page.locator("#findings a[data-filter=unvisited]").click();
    const unvisited = ask("never-visited").map((map) => map.map);
    assert.deepEqual((await listed(page)).sort(), unvisited.sort());
  }));

test("a map's details open and close by keyboard alone", () =>
  withReport(WORLD, async (page) => {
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

const NAMES = ["1.14", "1@tower", "A/B", "龍骨荒野", "O'Neil", "=1+1", "<b>", "__proto__", "{a|b}"];
NAMES.push("</script><script>console.log(1)</script>", "<!--<script>", "<img src=x>", "&amp;");

test("odd names stay text in the table, the details and the tooltips", () => {
  const rows = NAMES.flatMap((name, player) => [
    `2026-03-02T12:00:00Z,<i>,enter,${name},${player},`,
    `2026-03-02T12:10:00Z,<i>,tick,${name},,${name === "<img src=x>" ? 500_000 : 40}`,
    `2026-03-02T13:00:00Z,<i>,leave,${name},${player},`,
  ]);
  writeFileSync(
    join(folder, "odd.csv"),
    ["time,server,event,map,player,value", ...rows].join("\n"),
  );
  maplens("odd.duckdb", "--timezone America/New_York import events odd.csv");
  return withReport("odd.duckdb", async (page) => {
    assert.deepEqual((await listed(page)).sort(), NAMES.toSorted());
    for (const name of NAMES) {
      await page.getByRole("button", { name, exact: true }).click();
      assert.equal(await page.textContent("#detail-name"), name);
      assert.match((await page.textContent("#detail-figures")) ?? "", /2026-03-02 07:00/);
      await page.keyboard.press("Escape");
    }
    await page.locator("#cost-chart svg").getByText("<img src=x>").hover({ force: true });
    await page.locator("#cost-chart strong", { hasText: "<img src=x>" }).waitFor();
    await page.locator("#timeline-chart").hover({ position: { x: 500, y: 80 } });
    await page.locator("#timeline-chart").getByText("<i>: ").waitFor();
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
