// The table of all maps: search, filter and sort.

import { byId, element } from "./dom.js";
import { FIGURES, shown } from "./figures.js";
import { count } from "./format.js";
import { LONG_CELL } from "./lag.js";
import { mapsNamed, nameMatcher } from "./names.js";
import { choose, chosen, follow } from "./view.js";

const FIRST_ROWS = 25;
/** Enough for all maps of most worlds, and few enough to stay quick in a huge one. */
const MORE_ROWS = 2000;
const NAME_ORDER = new Intl.Collator("en", { numeric: true });
/** @type {Record<string, string>} */
const TONES = { expensive: "bad", boss: "warn" };

/** @param {MapRow} map */
export const badges = (map) =>
  map.tags.map((tag) => element("span", { className: `badge ${TONES[tag] ?? ""}` }, tag));

/** @param {MapRow} map */
export const mapButton = (map) =>
  element("button", { className: "name", onclick: () => choose({ map: map.map }) }, map.map);

/** @param {MapRow} map */
const kindsOf = (map) => (map.policy ? [...map.tags, map.policy] : map.tags);

/** @param {import("./figures.js").Figure} figure */
const alignment = (figure) => ({ className: figure.format ? "number" : "" });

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
 * Says what is listed and why, so that a forgotten filter cannot pass for a missing map.
 * @param {number} listed
 * @param {number} found
 * @param {number} named The maps that the search finds, of any kind.
 */
function tableStatus(listed, found, named) {
  const [text, kind] = [chosen("q").trim(), chosen("kind")];
  const maps = `${kind ? `“${kind}” ` : ""}map`;
  if (found > 0) {
    const matching = text ? ` matching “${text}”` : "";
    return `Showing ${count(listed)} of ${count(found)} ${maps}${found > 1 ? "s" : ""}${matching}.`;
  }
  const hidden = named > 0 ? ` The filter hides ${count(named)} of another kind.` : "";
  return `No ${maps} matches${text ? ` “${text}”` : ""}.${hidden}`;
}

/** @param {MapRow[]} maps */
export function showTable(maps) {
  const table = byId("map-table", HTMLTableElement);
  const search = byId("search", HTMLInputElement);
  const filter = byId("filter", HTMLSelectElement);
  const [more, clear] = ["more", "clear"].map((id) => byId(id, HTMLButtonElement));
  const figures = FIGURES.filter((it) => it.inTable && maps.some((map) => map[it.key] !== null));
  /** @type {import("./figures.js").Figure[]} */
  const columns = [{ key: "map", title: "Map" }, ...figures];
  const limit = () => Math.max(Number(chosen("rows")) || 0, FIRST_ROWS);

  /** In the address, a minus before the key is for the largest first. */
  function order() {
    const sort = chosen("sort") || "-player_minutes";
    const column = columns.find(({ key }) => key === sort.replace("-", ""));
    return { column: column ?? columns[0], direction: column && sort.startsWith("-") ? -1 : 1 };
  }

  const headers = columns.map((column) => {
    const onclick = () => {
      const isFalling = column === order().column ? order().direction > 0 : column.format;
      choose({ sort: (isFalling ? "-" : "") + column.key }, { section: "maps", isMinor: true });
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
      element(
        "th",
        { scope: "row", className: map.map.length > LONG_CELL ? "long" : "" },
        mapButton(map),
      ),
      ...figures.map((figure) => element("td", alignment(figure), shown(map, figure))),
      element("td", {}, ...badges(map).flatMap((badge) => [badge, " "])),
    );

  function refresh() {
    const { column, direction } = order();
    const kind = chosen("kind");
    const named = mapsNamed(maps, nameMatcher(chosen("q")));
    const found = named
      .filter((map) => !kind || kindsOf(map).includes(kind))
      .sort((a, b) => compare(a[column.key], b[column.key], direction));
    body.replaceChildren(...found.slice(0, limit()).map(row));
    const way = direction > 0 ? "ascending" : "descending";
    headers.forEach((header, at) => (header.ariaSort = columns[at] === column ? way : null));
    byId("shown", HTMLElement).textContent = tableStatus(
      body.rows.length,
      found.length,
      named.length,
    );
    clear.hidden = !chosen("q") && !kind;
    more.hidden = found.length <= limit();
    more.textContent = `Show ${count(Math.min(MORE_ROWS, found.length - limit()))} more`;
  }

  const kinds = maps.flatMap(kindsOf);
  for (const kind of [...new Set(kinds)].sort()) {
    filter.add(new Option(`${kind} (${count(kinds.filter((it) => it === kind).length)})`, kind));
  }
  // Back undoes a whole search, not one letter of it.
  search.oninput = () =>
    choose({ q: search.value, rows: "" }, { section: "maps", isMinor: chosen("q") !== "" });
  filter.onchange = () => choose({ kind: filter.value, rows: "" }, { section: "maps" });
  clear.onclick = () => {
    choose({ q: "", kind: "", rows: "" });
    search.focus();
  };
  more.onclick = () => {
    const firstNew = limit();
    choose({ rows: String(firstNew + MORE_ROWS) }, { section: "maps", isMinor: true });
    body.rows[firstNew].querySelector("button")?.focus();
  };
  follow(["q", "kind", "sort", "rows"], () => {
    if (search.value !== chosen("q")) search.value = chosen("q");
    filter.value = chosen("kind");
    refresh();
  });
}
