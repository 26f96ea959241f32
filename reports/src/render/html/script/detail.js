// All that the page knows of one map.

import { axis, draw, pointOf, tooltip } from "./chart.js";
import { byId, element } from "./dom.js";
import { FIGURES, shown } from "./figures.js";
import { count, hourOfDay, millis, NOT_MEASURED, percent } from "./format.js";
import { linkedMap } from "./names.js";
import { badges } from "./table.js";
import { explainTerms } from "./terms.js";
import { chosen, follow, redirect, undo } from "./view.js";

/**
 * @param {string} id
 * @param {Series} values
 * @param {(place: number) => string} nameOf
 * @param {(value: number) => string} format
 */
function drawBars(id, values, nameOf, format) {
  byId(`${id}-frame`, HTMLElement).hidden = values.length === 0;
  if (values.length === 0) return;
  draw(id, (colors) => ({
    grid: { left: 4, right: 12, top: 12, bottom: 28 },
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
        barMaxWidth: 48,
        color: format === millis ? colors.violet : colors.accent,
        data: values.map((value) => value ?? "-"),
      },
      {
        // Marks the places that were not observed, so that they cannot pass for zero.
        type: "bar",
        barMaxWidth: 48,
        barGap: "-100%",
        label: { show: true, position: "top", distance: 1, formatter: "×", color: colors.muted },
        data: values.map((value) => (value === null ? 0 : "-")),
      },
    ],
  }));
}

/** @param {MapRow} map */
function showPhases({ phases }) {
  byId("detail-phases", HTMLElement).hidden = !phases;
  const items = (phases ?? []).map(([phase, share]) => {
    const bar = element("span", { className: "bar" });
    bar.style.width = `${share * 100}%`;
    return element("li", {}, element("span", {}, phase), element("span", {}, percent(share)), bar);
  });
  byId("phases", HTMLElement).replaceChildren(...items);
}

/**
 * @param {MapRow} map
 * @param {string[]} days
 */
function showDetail(map, days) {
  byId("detail-name", HTMLElement).textContent = map.map;
  byId("detail-tags", HTMLElement).replaceChildren(...badges(map).flatMap((it) => [it, " "]));
  byId("detail-reason", HTMLElement).textContent = map.policy ? `${map.policy}: ${map.reason}` : "";
  const entries = FIGURES.filter((figure) => shown(map, figure) !== NOT_MEASURED).map((figure) =>
    element("div", {}, element("dt", {}, figure.title), element("dd", {}, shown(map, figure))),
  );
  byId("detail-figures", HTMLElement).replaceChildren(...entries);
  showPhases(map);
  ["detail-reason", "detail-figures"].forEach((id) => explainTerms(byId(id, HTMLElement)));
  byId("detail", HTMLDialogElement).showModal();
  drawBars("players-by-day", map.players_by_day, (place) => days[place], count);
  drawBars("players-by-hour", map.players_by_hour, hourOfDay, count);
  drawBars("cost-by-day", map.cost_by_day, (place) => days[place], millis);
  drawBars("cost-by-hour", map.cost_by_hour, hourOfDay, millis);
}

/**
 * @param {MapRow[]} maps
 * @param {string[]} days
 */
export function followDetail(maps, days) {
  const dialog = byId("detail", HTMLDialogElement);
  // The event comes late, when another map may be open already.
  dialog.addEventListener("close", () => dialog.open || !chosen("map") || undo("map"));
  follow(["map"], () => {
    const text = chosen("map");
    const map = text ? linkedMap(maps, text) : undefined;
    if (map) return showDetail(map, days);
    dialog.close();
    // The table then says that no map has that name, or lists those that it may mean.
    if (text) redirect({ map: "", q: text, kind: "", rows: "" }, "maps");
  });
}
