// Cost against players, with the outliers named.

import { axis, draw, pointOf, tooltip } from "./chart.js";
import { count, millis, multiple, orDash, short } from "./format.js";

/** A logarithmic axis has no zero, so all that is below this stands at its left end. */
const FEWEST_PLAYERS = 0.0001;
/** More names than this would hide each other. */
const MOST_NAMED = 12;
/** The room that a name takes, in pixels. */
const [NAME_WIDTH, NAME_HEIGHT] = [180, 16];

/**
 * Moves each name down until it clears those before it.
 * @returns {import("echarts").LabelLayoutOptionCallback}
 */
function stackLabels() {
  /** @type {{ x: number, y: number }[]} */
  const placed = [];
  return ({ dataIndex = 0, rect }) => {
    const beside = placed.slice(0, dataIndex).filter((it) => Math.abs(it.x - rect.x) < NAME_WIDTH);
    let y = rect.y + rect.height / 2;
    for (const other of beside.sort((a, b) => a.y - b.y)) {
      if (Math.abs(other.y - y) < NAME_HEIGHT) y = other.y + NAME_HEIGHT;
    }
    placed[dataIndex] = { x: rect.x, y };
    return rect.x > NAME_WIDTH
      ? { x: rect.x - 24, y, align: "right" }
      : { x: rect.x + rect.width + 24, y, align: "left" };
  };
}

/**
 * @param {MapRow[]} maps
 * @param {(map: MapRow) => void} open
 */
export function drawScatter(maps, open) {
  const measured = maps.filter((map) => map.cost_ms_per_minute);
  measured.sort((a, b) => (b.times_expected ?? 0) - (a.times_expected ?? 0));
  const groups = [false, true].map((wanted) =>
    measured.filter((map) => map.tags.includes("expensive") === wanted),
  );
  /** @param {ReturnType<typeof pointOf>} point */
  const mapAt = ({ seriesIndex, dataIndex }) => groups[seriesIndex][dataIndex];
  /** @param {MapRow} map */
  const position = (map) => [
    Math.max(map.mean_players ?? 0, FEWEST_PLAYERS),
    map.cost_ms_per_minute,
  ];
  /** @param {number} players */
  const label = (players) => (players < FEWEST_PLAYERS * 2 ? "about none" : count(players));

  draw(
    "cost-chart",
    (colors) => ({
      grid: { left: 76, right: 40, top: 34, bottom: 48 },
      legend: {
        itemWidth: 14,
        top: 0,
        right: 30,
        textStyle: { color: colors.muted },
        selectedMode: false,
      },
      xAxis: { ...axis(colors, "Mean players while loaded", label), type: "log" },
      yAxis: {
        ...axis(colors, "Cost per loaded minute", millis),
        type: "log",
        nameGap: 58,
        axisLine: { show: false },
      },
      tooltip: {
        formatter: (event) => {
          const map = mapAt(pointOf(event));
          return tooltip(
            map.map,
            `Cost a loaded minute: ${orDash(millis, map.cost_ms_per_minute)}`,
            `Mean players: ${orDash(count, map.mean_players)}`,
            `Over expected: ${orDash(multiple, map.times_expected)}`,
          );
        },
      },
      series: [
        {
          type: "scatter",
          name: "In proportion",
          data: groups[0].map(position),
          symbolSize: 6,
          itemStyle: { color: colors.accent, opacity: 0.45 },
        },
        {
          type: "scatter",
          name: "Expensive",
          data: groups[1].map((map, rank) => ({
            value: position(map),
            label: { show: rank < MOST_NAMED },
          })),
          symbol: "diamond",
          symbolSize: 12,
          itemStyle: { color: colors.bad, opacity: 1 },
          label: {
            position: "left",
            color: colors.ink,
            formatter: (point) => short(mapAt(pointOf(point)).map),
          },
          labelLine: { show: true, lineStyle: { color: colors.muted } },
          labelLayout: stackLabels(),
        },
      ],
    }),
    (point) => open(mapAt(point)),
  );
}
