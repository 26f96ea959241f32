// The leading maps, by hour of the day. It is HTML, so that names of any length stay whole.

import { byId, element } from "./dom.js";
import { count, hourOfDay, millis } from "./format.js";
import { mapButton } from "./table.js";
import { choose, chosen, follow } from "./view.js";

const HEAT_ROWS = 25;
/** @typedef {{ key: "players_by_hour" | "cost_by_hour", format: typeof count, unit: string }} Measure */
/** @type {Measure} */
const BY_PLAYERS = { key: "players_by_hour", format: count, unit: "Mean players" };
/** @type {Measure} */
const BY_COST = { key: "cost_by_hour", format: millis, unit: "Cost an observed minute" };

/** @param {Series} series */
const sumOf = (series) =>
  series.reduce((/** @type {number} */ sum, value) => sum + (value ?? 0), 0);

/**
 * @param {Node | string} head
 * @param {HTMLElement[]} cells
 */
const heatRow = (head, cells) =>
  element("div", {}, element("div", {}, head), element("div", { className: "hours" }, ...cells));

/**
 * @param {MapRow[]} maps
 * @param {Measure} measure
 */
function heatRows(maps, { key, format, unit }) {
  const leading = maps
    .filter((map) => sumOf(map[key]) > 0)
    .sort((a, b) => sumOf(b[key]) - sumOf(a[key]))
    .slice(0, HEAT_ROWS);
  const hottest = Math.max(0, ...leading.flatMap((map) => map[key].map(Number)));
  /**
   * @param {Reading} value
   * @param {string} title
   */
  const cell = (value, title) => {
    const made = element("span", { title, className: "cell" }, value === null ? "×" : "");
    // A few maps hold most players: on a linear scale the others would all look empty.
    made.style.setProperty("--heat", `${Math.sqrt((value ?? 0) / hottest) * 100}%`);
    return made;
  };
  const hours = [0, 3, 6, 9, 12, 15, 18, 21].map((hour) =>
    element("span", { className: "hour" }, hourOfDay(hour)),
  );
  const rows = leading.map((map) => {
    const cells = map[key].map((value, hour) =>
      cell(value, `${hourOfDay(hour)}: ${value === null ? "not observed" : format(value)}`),
    );
    return heatRow(mapButton(map), cells);
  });
  const steps = [0, 1 / 16, 1 / 4, 1].map((share) => share * hottest);
  const keys = steps.map((value) => element("li", {}, cell(value, ""), format(value)));
  if (leading.some((map) => map[key].includes(null)))
    keys.push(element("li", {}, cell(null, ""), "Not observed"));
  return [
    element("ul", { className: "legend" }, element("li", {}, `${unit}:`), ...keys),
    heatRow("", hours),
    ...rows,
  ];
}

/** @param {MapRow[]} maps */
export function drawHeat(maps) {
  const choice = byId("heat-measure", HTMLSelectElement);
  choice.addEventListener("change", () => choose({ heat: choice.value }, { section: "heat" }));
  follow(["heat"], () => {
    const isByCost = chosen("heat") === "cost" && !choice.hidden;
    choice.value = isByCost ? "cost" : "";
    byId("heat-chart", HTMLElement).replaceChildren(
      ...heatRows(maps, isByCost ? BY_COST : BY_PLAYERS),
    );
  });
}
