// The chart of stalls.

import assert from "node:assert/strict";
import { test } from "node:test";
import { storeOf, withReport } from "./reports.js";

/** Two loads of the raid, and one freeze that nothing explains. */
const FROZEN = storeOf("frozen", "UTC", [
  "2026-03-02T10:00:00Z,a,start,,,",
  "2026-03-02T10:00:00Z,a,enter,town,1,",
  ...["11:00", "15:00"].flatMap((time) => [
    `2026-03-02T${time}:10Z,a,load,<i>raid</i>,,1900`,
    `2026-03-02T${time}:10Z,a,server_tick,,,2000000`,
  ]),
  "2026-03-02T19:00:10Z,a,server_tick,,,600000",
  "2026-03-02T20:00:00Z,a,stop,,,",
]);

/**
 * Where a stall's dot is, within its chart.
 * @param {import("playwright-core").Locator} chart
 * @param {string} began
 * @param {number} ms
 */
async function dotAt(chart, began, ms) {
  const [x, y] = await chart.evaluate(
    (holder, value) =>
      echarts
        .getInstanceByDom(/** @type {HTMLElement} */ (holder))
        ?.convertToPixel({ gridIndex: 0 }, value) ?? [],
    [Date.parse(began), ms],
  );
  return { position: { x, y } };
}

test("each cause of stalls has its key, with its names as text", () =>
  withReport(FROZEN, async (page) => {
    const keys = await page.locator("#stalls-legend li").allInnerTexts();
    assert.deepEqual(keys, ["the load of <i>raid</i>", "cause not measured"]);
  }));

test("a click on a stall gives lag's answer for its quarter hour", () =>
  withReport(FROZEN, async (page) => {
    const chart = page.locator("#stalls-chart");
    await chart.click(await dotAt(chart, "2026-03-02T19:00:09.400Z", 600));
    const answer = page.locator('#lag [data-command^="lag --from 2026-03-02T19:00"]');
    assert.match(await answer.innerText(), /froze for 600\sms at 2026-03-02\s19:00:09/);
  }));
