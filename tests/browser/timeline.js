// The chart of players and load, and the answer that a click on it gives.

import assert from "node:assert/strict";
import { test } from "node:test";
import { maplens, storeOf, withReport, wordsOf } from "./reports.js";
import { FLEET, zoneOf } from "./worlds.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * What a chart was told to draw.
 * @param {Page} page
 * @param {string} id
 * @returns {Promise<any[]>}
 */
const seriesOf = (page, id) =>
  page.evaluate((id) => {
    const chart = echarts.getInstanceByDom(
      /** @type {HTMLElement} */ (document.getElementById(id)),
    );
    return JSON.parse(JSON.stringify(chart?.getOption().series));
  }, id);

/**
 * Clicks the pane of loads some pixels beside a time on the world's clock, as a hand would.
 * @param {Page} page
 * @param {string} time
 */
async function clickNear(page, time, pixels = 3) {
  const chart = page.locator("#timeline-chart");
  const x = await chart.evaluate(
    (holder, at) =>
      Number(
        echarts
          .getInstanceByDom(/** @type {HTMLElement} */ (holder))
          ?.convertToPixel({ xAxisIndex: 0 }, at),
      ),
    Date.parse(`${time}Z`),
  );
  await chart.click({ position: { x: x + pixels, y: 260 } });
}

/**
 * Waits for the answer from a time, and holds each of its words against the command's.
 * @param {Page} page
 * @param {string} from
 */
async function assertShowsLag(page, from) {
  const shown = page.locator(`#lag [data-command^="lag --from ${from}"]`);
  await shown.waitFor();
  const command = (await page.innerText("#lag code")).replace("maplens ", "");
  const printed = maplens(FLEET, `${command} --format markdown`);
  // The command's first line is its coverage.
  assert.deepEqual(wordsOf(await shown.innerText()), wordsOf(printed.slice(printed.indexOf("\n"))));
  return shown.innerText();
}

test("a click on a spike gives lag's answer for that time, and Back the one before", () =>
  withReport(FLEET, async (page) => {
    await assertShowsLag(page, "2026-10-24T21:45+02:00");
    await page.getByRole("button", { name: "Later" }).click();
    assert.doesNotMatch(await assertShowsLag(page, "2026-10-24T22:00+02:00"), /arena/);
    await clickNear(page, "2026-10-24T21:45");
    const answer = await assertShowsLag(page, "2026-10-24T21:45+02:00");
    assert.ok(answer.includes(`${zoneOf("a")} 90%, arena 60%`), answer);
    await page.reload();
    await assertShowsLag(page, "2026-10-24T21:45+02:00");
    await page.goBack();
    await assertShowsLag(page, "2026-10-24T22:00+02:00");
  }));

test("overruns are drawn where they happened", () =>
  withReport(FLEET, async (page) => {
    const spikes = (await seriesOf(page, "timeline-chart")).find((it) => it.type === "lines");
    const at = Date.parse("2026-10-24T21:45Z");
    assert.deepEqual(spikes.data, [
      {
        coords: [
          [at, 0],
          [at, 1],
        ],
      },
    ]);
  }));

test("one server's outage is drawn, and named as that server's", () =>
  withReport(FLEET, async (page) => {
    const [players] = await seriesOf(page, "timeline-chart");
    const [from, to] = ["04", "12"].map((hour) => Date.parse(`2026-10-26T${hour}:00Z`));
    const bands = players.markArea.data.map((/** @type {any[]} */ ends) =>
      ends.map((it) => it.xAxis),
    );
    assert.deepEqual(bands.at(-1), [from, to]);
    assert.match(await page.innerText("#timeline-legend"), /b was silent/);
    assert.match(await page.innerText("#findings"), /server b was silent for 8 h/);
  }));

test("six servers have six colours, in either theme", async () => {
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    const check = async (/** @type {Page} */ page) => {
      const drawn = (await seriesOf(page, "timeline-chart")).slice(1, 7).map((it) => it.color);
      const keys = await page.$$eval("#timeline-legend .line", (all) =>
        all.map((it) => getComputedStyle(it).color),
      );
      assert.equal(new Set(drawn).size, 6);
      assert.deepEqual(keys, drawn);
    };
    await withReport(FLEET, check, { colorScheme });
  }
});

test("each pass of the hour that the clocks repeat has its own place and answer", () =>
  withReport(FLEET, async (page) => {
    const [{ data }] = await seriesOf(page, "timeline-chart");
    assert.equal(data.length, 73 * 4);
    for (let at = 1; at < data.length; at++) assert.ok(data[at][0] > data[at - 1][0]);
    for (const time of ["2026-10-25T02:15+02:00", "2026-10-25T02:15+01:00"]) {
      await page.evaluate((at) => (location.hash = `lag&at=${at}`), Date.parse(time));
      await assertShowsLag(page, time);
    }
  }));

test("a day that was not observed is marked, and has no bar", () => {
  const day = (/** @type {string} */ date) => [
    `${date}T10:00:00Z,a,start,,,`,
    `${date}T10:00:00Z,a,enter,town,1,`,
    `${date}T11:00:00Z,a,stop,,,`,
  ];
  const store = storeOf("gap", "UTC", [...day("2026-03-02"), ...day("2026-03-04")]);
  return withReport(store, async (page) => {
    await page.locator("#map-table").getByRole("button", { name: "town" }).click();
    const heights = (await seriesOf(page, "players-by-day")).map((it) => it.data);
    assert.deepEqual(heights, [
      [1, "-", 1],
      ["-", 0, "-"],
    ]);
    assert.equal(await page.locator("#players-by-day svg").getByText("×").count(), 1);
  });
});

test("a click on downtime answers for the time that was clicked", () => {
  // In a month's chart, the busy evenings on both sides of this hour are a few pixels away.
  const rows = ["2026-03-01T00:00:00Z,a,start,,,", "2026-03-01T00:00:00Z,a,enter,town,1,"];
  rows.push("2026-03-15T17:45:00Z,a,tick,town,,90000", "2026-03-15T18:00:00Z,a,stop,,,");
  rows.push("2026-03-15T22:00:00Z,a,start,,,", "2026-03-15T22:00:00Z,a,tick,town,,90000");
  rows.push("2026-03-15T22:00:00Z,a,enter,town,1,", "2026-03-30T23:00:00Z,a,stop,,,");
  return withReport(storeOf("down", "UTC", rows), async (page) => {
    await clickNear(page, "2026-03-15T20:00", 0);
    await page.getByText(/No server reported at 2026-03-15 (19|20):/).waitFor({ timeout: 5000 });
    const command = (await page.innerText("#lag code")).replace("maplens ", "");
    assert.match(maplens("down.duckdb", command), /No tick was measured from 2026-03-15 (19|20):/);
  });
});
