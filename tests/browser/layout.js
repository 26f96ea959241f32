// The page on a phone and on paper.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { folder, storeOf, withReport } from "./reports.js";
import { DEMO, FLEET, SERVERS, zoneOf } from "./worlds.js";

/** @typedef {import("playwright-core").Page} Page */

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };

/**
 * The labels that reach out of their chart, and the figures that wrap or spill.
 * @param {Page} page
 */
const cutTexts = (page) =>
  page.evaluate(() => {
    /** @type {(inner: DOMRect, outer?: DOMRect) => boolean} */
    const spills = (inner, outer = inner) =>
      inner.left < outer.left - 1 || inner.right > outer.right + 1 || inner.top < outer.top - 1;
    const labels = [...document.querySelectorAll("svg text")].filter((text) =>
      spills(text.getBoundingClientRect(), text.closest(".chart")?.getBoundingClientRect()),
    );
    const cells = ".tiles dd, td.number:not(:has(.figure)), td.number .figure";
    const figures = [...document.querySelectorAll(cells)].filter((figure) => {
      const range = new Range();
      range.selectNodeContents(figure);
      return (
        range.getClientRects().length > 1 ||
        spills(range.getBoundingClientRect(), figure.getBoundingClientRect())
      );
    });
    return [...labels, ...figures].map((it) => it.textContent);
  });

test("on a phone no label is cut, no figure breaks, and the page does not scroll sideways", async () => {
  for (const store of [DEMO, FLEET]) {
    const check = async (/** @type {Page} */ page) => {
      await page
        .locator(".tiles dd")
        .first()
        .evaluate((it) => (it.textContent = "34,606,200"));
      assert.deepEqual(await cutTexts(page), []);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      await page.locator("#map-table tbody button").first().click();
      assert.deepEqual(await cutTexts(page), []);
      assert.ok(await page.$eval("#detail", (it) => it.scrollWidth <= it.clientWidth));
    };
    await withReport(store, check, PHONE);
  }
});

test("on a phone a row keeps its whole name in view while its figures scroll", () =>
  withReport(
    FLEET,
    async (page) => {
      const moved = await page.$eval(
        "#maps .scroll",
        (it) => ((it.scrollLeft = 9999), it.scrollLeft),
      );
      const name = await page.locator("#map-table tbody button").first().boundingBox();
      assert.ok(
        moved > 100 && name && name.x >= 0 && name.x + name.width < 200,
        JSON.stringify(name),
      );
    },
    PHONE,
  ));

test("long names that differ only in the middle are told apart in every chart", () => {
  const zones = SERVERS.slice(0, 3).map(zoneOf);
  const yards = Array.from({ length: 20 }, (_, yard) => `yard${yard}`);
  const rows = [...zones, ...yards].flatMap((map, player) => [
    `2026-03-02T12:00:00Z,a,enter,${map},${player},`,
    `2026-03-02T12:10:00Z,a,tick,${map},,${zones.includes(map) ? 900_000 : 1000}`,
    `2026-03-02T13:00:00Z,a,leave,${map},${player},`,
  ]);
  const check = async (/** @type {Page} */ page) => {
    assert.deepEqual(
      await page.locator("#heat-chart .name", { hasText: "/" }).allTextContents(),
      zones,
    );
    const labels = await page.locator("#cost-chart text", { hasText: "…" }).allTextContents();
    assert.deepEqual(
      labels.map((label) => /\/(.)\//.exec(label)?.[1]),
      ["a", "b", "c"],
    );
    assert.deepEqual(await cutTexts(page), []);
  };
  return withReport(storeOf("paths", "UTC", rows), check, PHONE);
});

/**
 * Prints a report with all its maps listed.
 * @param {"light" | "dark"} colorScheme
 */
async function printed(colorScheme) {
  const path = join(folder, `${colorScheme}.pdf`);
  const print = async (/** @type {Page} */ page) => {
    await page.click("#more");
    await page.pdf({ path, format: "A4" });
    const width = await page.$eval("#cost-chart", (it) => [
      it.clientWidth,
      it.querySelector("svg")?.clientWidth,
    ]);
    assert.equal(width[1], width[0], "the charts fit the screen again");
  };
  await withReport(DEMO, print, { colorScheme });
  return path;
}

test("on A4 every column and chart is whole, each page has its headings, and themes print alike", async () => {
  const [light, dark] = [await printed("light"), await printed("dark")];
  /** @type {(program: string, ...words: string[]) => Buffer} */
  const run = (program, ...words) => execFileSync(program, words, { maxBuffer: 2 ** 28 });
  const [lightPixels, darkPixels] = [light, dark].map((pdf) => run("pdftoppm", "-r", "40", pdf));
  assert.ok(lightPixels.equals(darkPixels));

  const pages = run("pdftotext", "-layout", dark, "-").toString().split("\f");
  const first = pages.findIndex((page) => /^\s*All maps/m.test(page));
  const table = pages.slice(first).filter((page) => /\d%.*(Lazy|KeepWarm|AlwaysLoaded)/.test(page));
  assert.ok(first > 0 && table.length > 1);
  for (const page of table) assert.match(page, /Map .*Visits.*Policy.*Notes/);
  // The labels at the right-hand end of two charts.
  assert.match(pages.join(""), /80%\s+100%/);
  const edges = [
    ...run("pdftotext", "-bbox", dark, "-")
      .toString()
      .matchAll(/xMax="([\d.]+)"/g),
  ];
  assert.ok(Math.max(...edges.map(([, x]) => Number(x))) < 560, "all text is within the margin");
  // A browser shrinks the whole page if anything is too wide for it.
  const [, top, bottom] =
    /yMin="([\d.]+)".*yMax="([\d.]+)">capacity/.exec(
      run("pdftotext", "-bbox", dark, "-").toString(),
    ) ?? [];
  assert.ok(Number(bottom) - Number(top) > 21, "the title has its full size");
});

test("on a desktop's or a laptop's screen the table's last column is in view", async () => {
  for (const width of [1920, 1366]) {
    const check = async (/** @type {Page} */ page) => {
      await page.click("#more");
      const hidden = await page.$eval("#maps .scroll", (it) => it.scrollWidth - it.clientWidth);
      assert.equal(hidden, 0, `${width} px`);
    };
    await withReport(DEMO, check, { viewport: { width, height: 900 } });
  }
});

test("a printed map names its world and its days", () =>
  withReport(FLEET, async (page) => {
    const path = join(folder, "map.pdf");
    await page.locator("#map-table").getByRole("button", { name: "arena" }).click();
    await page.pdf({ path, format: "A4" });
    const text = execFileSync("pdftotext", [path, "-"]).toString();
    assert.match(text, /arena[^]*World default\. 2026-09-27 to 2026-10-26 \(Europe\/Berlin\)/);
  }));
