// All that the page knows of one map.

import { axis, draw, pointOf, tooltip } from "./chart.js";
import { byId, element } from "./dom.js";
import { FIGURES, shown } from "./figures.js";
import { count, hourOfDay, millis, NOT_MEASURED } from "./format.js";
import { badges } from "./table.js";

/**
 * @param {string} id
 * @param {Series} values
 * @param {(place: number) => string} nameOf
 * @param {(value: number) => string} format
 */
function drawBars(id, values, nameOf, format) {
  byId(`${id}-frame`, HTMLElement).hidden = values.length === 0;
  if (values.length === 0) return;
  const tallest = Math.max(...values.map(Number));
  draw(id, (colors) => ({
    grid: { left: 56, right: 12, top: 12, bottom: 28 },
    xAxis: {
      ...axis(colors),
      type: "category",
      data: values.map((_, place) => nameOf(place)),
      splitLine: { show: false },
    },
    yAxis: { ...axis(colors, undefined, format), splitNumber: 3 },
    tooltip: {
      trigger: "axis",
      formatter: (event) => {
        const { dataIndex } = pointOf(event);
        const value = values[dataIndex];
        return tooltip(nameOf(dataIndex), value === null ? "Not observed" : format(value));
      },
    },
    series: [
      {
        type: "bar",
        color: format === millis ? colors.violet : colors.accent,
        data: values.map((value) => value ?? "-"),
      },
      {
        // Fills the places that were not observed, so that they cannot pass for zero.
        type: "bar",
        barGap: "-100%",
        itemStyle: { color: colors.muted, opacity: 0.3 },
        data: values.map((value) => (value === null ? tallest : "-")),
      },
    ],
  }));
}

/**
 * @param {MapRow} map
 * @param {string[]} days
 */
export function showDetail(map, days) {
  byId("detail-name", HTMLElement).textContent = map.map;
  byId("detail-tags", HTMLElement).replaceChildren(...badges(map).flatMap((it) => [it, " "]));
  byId("detail-reason", HTMLElement).textContent = map.policy ? `${map.policy}: ${map.reason}` : "";
  const entries = FIGURES.filter((figure) => shown(map, figure) !== NOT_MEASURED).map((figure) =>
    element("div", {}, element("dt", {}, figure.title), element("dd", {}, shown(map, figure))),
  );
  byId("detail-figures", HTMLElement).replaceChildren(...entries);
  byId("detail", HTMLDialogElement).showModal();
  drawBars("players-by-day", map.players_by_day, (place) => days[place], count);
  drawBars("players-by-hour", map.players_by_hour, hourOfDay, count);
  drawBars("cost-by-day", map.cost_by_day, (place) => days[place], millis);
  drawBars("cost-by-hour", map.cost_by_hour, hourOfDay, millis);
}
