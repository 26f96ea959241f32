// The table of all maps: search, filter and sort.

import { byId, element } from "./dom.js";
import { FIGURES, shown } from "./figures.js";
import { count } from "./format.js";

const FIRST_ROWS = 25;
/** Enough for all maps of most worlds, and few enough to stay quick in a huge one. */
const MORE_ROWS = 2000;
const NAME_ORDER = new Intl.Collator("en", { numeric: true });
/** @type {Record<string, string>} */
const TONES = { expensive: "bad", boss: "warn" };

/** @param {MapRow} map */
export const badges = (map) =>
  map.tags.map((tag) => element("span", { className: `badge ${TONES[tag] ?? ""}` }, tag));

/** @param {string} text */
const folded = (text) => text.trim().normalize("NFC").toLowerCase();

/**
 * What was not measured comes last, either way.
 * @param {unknown} a
 * @param {unknown} b
 * @param {number} direction
 */
function compare(a, b, direction) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (typeof a === "number" && typeof b === "number") return direction * (a - b);
  return direction * NAME_ORDER.compare(String(a), String(b));
}

/**
 * @param {MapRow[]} maps
 * @param {(map: MapRow) => void} open
 */
export function showTable(maps, open) {
  const table = byId("map-table", HTMLTableElement);
  const search = byId("search", HTMLInputElement);
  const filter = byId("filter", HTMLSelectElement);
  const more = byId("more", HTMLButtonElement);
  const figures = FIGURES.filter((it) => it.inTable && maps.some((map) => map[it.key] !== null));
  /** @type {import("./figures.js").Figure[]} */
  const columns = [{ key: "map", title: "Map" }, ...figures];
  let sortedBy = columns.find(({ key }) => key === "player_minutes") ?? columns[0];
  let direction = sortedBy.format ? -1 : 1;
  let limit = FIRST_ROWS;

  /** @param {import("./figures.js").Figure} figure */
  const alignment = (figure) => ({ className: figure.format ? "number" : "" });
  /** @param {MapRow} map */
  const kindsOf = (map) => (map.policy ? [...map.tags, map.policy] : map.tags);

  const headers = columns.map((column) => {
    const onclick = () => {
      direction = column === sortedBy ? -direction : column.format ? -1 : 1;
      sortedBy = column;
      refresh();
    };
    const button = element("button", { onclick }, column.title);
    return element("th", { scope: "col", ...alignment(column) }, button);
  });
  table
    .createTHead()
    .append(element("tr", {}, ...headers, element("th", { scope: "col" }, "Notes")));
  const body = table.createTBody();

  /** @param {MapRow} map */
  const row = (map) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, element("button", { onclick: () => open(map) }, map.map)),
      ...figures.map((figure) => element("td", alignment(figure), shown(map, figure))),
      element("td", {}, ...badges(map)),
    );

  function refresh() {
    const wanted = folded(search.value);
    const found = maps
      .filter((map) => folded(map.map).includes(wanted))
      .filter((map) => !filter.value || kindsOf(map).includes(filter.value))
      .sort((a, b) => compare(a[sortedBy.key], b[sortedBy.key], direction));
    body.replaceChildren(...found.slice(0, limit).map(row));
    const order = direction > 0 ? "ascending" : "descending";
    headers.forEach((header, at) => (header.ariaSort = columns[at] === sortedBy ? order : null));
    byId("shown", HTMLElement).textContent = found.length
      ? `Showing ${count(body.rows.length)} of ${count(found.length)}`
      : "No map matches.";
    more.hidden = found.length <= limit;
    more.textContent = `Show ${count(Math.min(MORE_ROWS, found.length - limit))} more`;
  }

  const kinds = maps.flatMap(kindsOf);
  for (const kind of [...new Set(kinds)].sort()) {
    filter.add(new Option(`${kind} (${count(kinds.filter((it) => it === kind).length)})`, kind));
  }
  const restart = () => {
    limit = FIRST_ROWS;
    refresh();
  };
  search.addEventListener("input", restart);
  filter.addEventListener("change", restart);
  more.addEventListener("click", () => {
    const firstNew = limit;
    limit += MORE_ROWS;
    refresh();
    body.rows[firstNew].querySelector("button")?.focus();
  });
  for (const link of document.querySelectorAll("a")) {
    link.addEventListener("click", () => {
      if (!kinds.includes(link.dataset.filter ?? "")) return;
      [search.value, filter.value] = ["", link.dataset.filter ?? ""];
      restart();
    });
  }
  refresh();
}
