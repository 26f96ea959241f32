// Makes stores and opens their reports. CHROMIUM and MAPLENS name the two programs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const folder = mkdtempSync(join(tmpdir(), "maplens-report-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * @param {string} store
 * @param {string} words
 */
export const maplens = (store, words) =>
  execFileSync(process.env.MAPLENS ?? "maplens", ["--store", store, ...words.split(" ")], {
    cwd: folder,
    encoding: "utf8",
    stdio: "pipe",
  });

/**
 * @param {string} store
 * @param {string} words
 * @returns {{ map: string, visits: number }[]}
 */
export const mapsOf = (store, words) => JSON.parse(maplens(store, `${words} --format json`)).maps;

/**
 * A store of these rows of an event log.
 * @param {string} name
 * @param {string} timezone
 * @param {string[]} rows
 */
export function storeOf(name, timezone, rows) {
  const head = "time,server,event,map,player,value";
  writeFileSync(join(folder, `${name}.csv`), [head, ...rows].join("\n"));
  maplens(`${name}.duckdb`, `--timezone ${timezone} import events ${name}.csv`);
  return `${name}.duckdb`;
}

/**
 * Uses a store's report, and fails on any error, warning or request that the page causes.
 * @param {string} store
 * @param {(page: Page) => Promise<void>} use
 * @param {import("playwright-core").BrowserContextOptions} [device]
 */
export async function withReport(store, use, device) {
  const file = join(folder, `${store}.html`);
  if (!existsSync(file)) maplens(store, `report --out ${store}.html`);
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ colorScheme: "light", timezoneId: "Asia/Tokyo", ...device });
  /** @type {string[]} */
  const troubles = [];
  page.on("console", (message) => troubles.push(message.text()));
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("request", (request) => request.url().startsWith(url) || troubles.push(request.url()));
  await page.goto(url);
  assert.deepEqual(troubles, []);
  await use(page);
  await page.close();
  assert.deepEqual(troubles, []);
}

/** @param {Page} page */
export const listed = (page) => page.locator("#map-table tbody th").allTextContents();

/**
 * The words of a text, without Markdown's marks.
 * @param {string} text
 */
export const wordsOf = (text) =>
  text
    .replaceAll("\\", "")
    .replaceAll("`", "")
    .split(/[\s|]+/)
    .filter((word) => /\w/.test(word));
