// The reader's place on the page: Back, Close, and links to maps.

import assert from "node:assert/strict";
import { test } from "node:test";
import { listed, withReport } from "./reports.js";
import { DEMO, FLEET } from "./worlds.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * How far the page is scrolled, once the frames after a step have been drawn.
 * @param {Page} page
 */
const scrolled = (page) =>
  page.evaluate(async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    return Math.round(scrollY);
  });

/**
 * Follows the menu to the table, lists all its maps, and opens the last. Gives the place left.
 * @param {Page} page
 */
async function openLastMap(page) {
  await page.getByRole("link", { name: "All maps" }).click();
  const atSection = await scrolled(page);
  await page.click("#more");
  const last = page.locator("#map-table tbody button").last();
  await last.scrollIntoViewIfNeeded();
  const place = await scrolled(page);
  assert.ok(place > atSection + 1000);
  await last.click();
  await page.getByRole("dialog").waitFor();
  return place;
}

/** @param {Page} page */
const mapIsClosed = (page) => page.waitForURL((url) => !url.hash.includes("map="));

test("Back from a map returns to where the reader was in the table", () =>
  withReport(DEMO, async (page) => {
    const place = await openLastMap(page);
    await page.goBack();
    assert.equal(await scrolled(page), place);
  }));

test("Back from a map keeps the reader's place far from the section that the menu led to", () =>
  withReport(DEMO, async (page) => {
    await page.getByRole("link", { name: "All maps" }).click();
    const name = page.locator("#heat-chart .name").first();
    await name.scrollIntoViewIfNeeded();
    const place = await scrolled(page);
    await name.click();
    await page.goBack();
    assert.equal(await scrolled(page), place);
  }));

test("Close keeps the reader's place", () =>
  withReport(DEMO, async (page) => {
    const place = await openLastMap(page);
    await page.getByRole("button", { name: "Close" }).click();
    await mapIsClosed(page);
    assert.equal(await scrolled(page), place);
  }));

test("Back after Close goes to the step before the map, and not to the map", () =>
  withReport(DEMO, async (page) => {
    await openLastMap(page);
    await page.getByRole("button", { name: "Close" }).click();
    await mapIsClosed(page);
    await page.goBack();
    assert.equal(new URL(page.url()).hash, "");
    assert.equal(await scrolled(page), 0);
  }));

test("the rows that were asked for stay after a reload, and after a search is taken back", () =>
  withReport(DEMO, async (page) => {
    await page.click("#more");
    await page.reload();
    assert.equal((await listed(page)).length, 80);
    await page.fill("#search", "castle");
    await page.goBack();
    assert.equal((await listed(page)).length, 80);
  }));

/**
 * Comes to the page by a link from elsewhere.
 * @param {Page} page
 * @param {string} hash
 */
async function arriveAt(page, hash) {
  const [address] = page.url().split("#");
  await page.goto("about:blank");
  await page.goto(address + hash);
}

test("a link to a map finds it as the search does", () =>
  withReport(FLEET, async (page) => {
    for (const name of ["ARENA.gat", "aren"]) {
      await arriveAt(page, `#maps&map=${name}`);
      await page.getByRole("dialog", { name: "arena" }).waitFor();
    }
  }));

test("closing a map that a link opened stays on the page", () =>
  withReport(FLEET, async (page) => {
    await arriveAt(page, "#maps&map=arena");
    await page.keyboard.press("Escape");
    await mapIsClosed(page);
    assert.equal(new URL(page.url()).hash, "#maps");
  }));

test("a link to a missing map says so, in view", () =>
  withReport(FLEET, async (page) => {
    await arriveAt(page, "#findings&map=atlantis");
    assert.equal(await page.textContent("#shown"), "No map matches “atlantis”.");
    const top = await page.$eval("#shown", (it) => it.getBoundingClientRect().top / innerHeight);
    assert.ok(top > 0 && top < 1);
  }));

test("a link that may mean several maps lists them", () =>
  withReport(FLEET, async (page) => {
    await arriveAt(page, "#maps&map=yard_a*");
    assert.equal((await listed(page)).length, 4);
  }));
