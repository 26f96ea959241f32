// The leading maps, by hour of the day.

import { axis, draw, pointOf, tooltip } from "./chart.js";
import { byId } from "./dom.js";
import { count, hourOfDay, millis, orDash, short } from "./format.js";

const HEAT_ROWS = 25;
const HEAT_ROW_PIXELS = 19;
/** @type {Record<string, ["players_by_hour" | "cost_by_hour", typeof count, string]>} */
const HEAT_MEASURES = {
  players: ["players_by_hour", count, "Mean players"],
  cost: ["cost_by_hour", millis, "Cost an observed minute"],
};

/** @param {Series} series */
const sumOf = (series) =>
  series.reduce((/** @type {number} */ sum, value) => sum + (value ?? 0), 0);

/**
 * @param {MapRow[]} maps
 * @param {(map: MapRow) => void} open
 */
export function drawHeat(maps, open) {
  const choice = byId("heat-measure", HTMLSelectElement);
  const redraw = () => {
    const [key, format, unit] = HEAT_MEASURES[choice.value];
    const rows = maps
      .filter((map) => sumOf(map[key]) > 0)
      .sort((a, b) => sumOf(b[key]) - sumOf(a[key]))
      .slice(0, HEAT_ROWS);
    // A few maps hold most players: on a linear scale the others would all look empty.
    const cells = rows.flatMap((map, row) =>
      map[key].flatMap((value, hour) => (value === null ? [] : [[hour, row, Math.sqrt(value)]])),
    );
    const hottest = Math.max(0, ...cells.map(([, , heat]) => heat));
    byId("heat-chart", HTMLElement).style.height = `${rows.length * HEAT_ROW_PIXELS + 70}px`;
    draw(
      "heat-chart",
      (colors) => ({
        // The ground shows through where an hour was not observed.
        grid: {
          left: 8,
          right: 8,
          top: 4,
          bottom: 62,
          show: true,
          borderWidth: 0,
          backgroundColor: colors.line,
        },
        xAxis: {
          ...axis(colors),
          type: "category",
          data: Array.from({ length: 24 }, (_, hour) => hourOfDay(hour)),
          splitLine: { show: false },
        },
        yAxis: {
          ...axis(colors),
          type: "category",
          inverse: true,
          data: rows.map((map) => short(map.map)),
          axisLabel: { color: colors.ink, interval: 0 },
          splitLine: { show: false },
        },
        visualMap: {
          min: 0,
          max: hottest,
          orient: "horizontal",
          left: "center",
          bottom: 0,
          padding: 4,
          itemWidth: 12,
          hoverLink: false,
          text: [format(hottest ** 2), `${unit}: 0`],
          textStyle: { color: colors.muted },
          inRange: { color: [colors.card, colors.accent, colors.ink] },
        },
        tooltip: {
          formatter: (event) => {
            const [hour, row] = cells[pointOf(event).dataIndex];
            const figure = orDash(format, rows[row][key][hour]);
            return tooltip(rows[row].map, `${unit} from ${hourOfDay(hour)}: ${figure}`);
          },
        },
        series: {
          type: "heatmap",
          data: cells,
          progressive: 0,
          itemStyle: { borderColor: colors.card, borderWidth: 1 },
        },
      }),
      ({ dataIndex }) => open(rows[cells[dataIndex][1]]),
    );
  };
  choice.addEventListener("change", redraw);
  redraw();
}
