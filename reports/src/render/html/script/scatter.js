// Cost against players, with the outliers named.

import { axis, draw, NARROW, pointOf, showLegend, tooltip, uprightAxis } from "./chart.js";
import { count, millis, multiple, orDash } from "./format.js";
import { shortNames } from "./names.js";
import { choose } from "./view.js";

/** A logarithmic axis has no zero, so all that is below this stands at its left end. */
const FEWEST_PLAYERS = 0.0001;
/** More names than these would hide each other, on a wide chart and on a narrow one. */
const [MOST_NAMED, MOST_NAMED_NARROW] = [12, 6];
/** In pixels: the room that a name's letter takes, its line, and its distance from its point. */
const [LETTER_WIDTH, NAME_HEIGHT, NAME_GAP] = [7.5, 16, 20];

/**
 * Puts each name on the side that has room for it, and moves it down until it clears the others.
 * @param {number} width
 * @returns {import("echarts").LabelLayoutOptionCallback}
 */
function stackLabels(width) {
  /** @type {{ left: number, right: number, y: number }[]} */
  const placed = [];
  return ({ dataIndex = 0, rect, labelRect }) => {
    const before = rect.x - NAME_GAP - labelRect.width;
    const after = rect.x + rect.width + NAME_GAP;
    const left = before > 36 || after + labelRect.width > width ? Math.max(before, 0) : after;
    const right = left + labelRect.width;
    const beside = placed
      .slice(0, dataIndex)
      .filter((it) => it.left < right + 8 && left < it.right + 8);
    let y = rect.y + rect.height / 2;
    for (const other of beside.sort((a, b) => a.y - b.y)) {
      if (Math.abs(other.y - y) < NAME_HEIGHT) y = other.y + NAME_HEIGHT;
    }
    placed[dataIndex] = { left, right, y };
    return { x: left, y, align: "left" };
  };
}

/** @param {MapRow[]} maps */
export function drawScatter(maps) {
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
  const label = (players) => (players < FEWEST_PLAYERS * 2 ? "≈0" : count(players));

  /** @param {number} width */
  const names = (width) => {
    const named = groups[1].slice(0, width < NARROW ? MOST_NAMED_NARROW : MOST_NAMED);
    return shortNames(
      named.map((map) => map.map),
      Math.min(36, Math.floor((width * 0.45) / LETTER_WIDTH)),
    );
  };

  showLegend("cost-legend", [
    ["In proportion to its players", "accent", "dot"],
    ["Expensive", "bad", "dot"],
  ]);
  const chart = draw("cost-chart", (colors, width) => ({
    grid: { left: 60, right: 20, top: 30, bottom: 48 },
    xAxis: { ...axis(colors, "Mean players while loaded", label), type: "log" },
    yAxis: { ...uprightAxis(colors, "Cost a loaded minute", millis), type: "log" },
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
        data: groups[0].map(position),
        symbolSize: 6,
        itemStyle: { color: colors.accent, opacity: 0.45 },
      },
      {
        type: "scatter",
        data: groups[1].map((map, rank) => ({
          value: position(map),
          label: { show: rank < names(width).length },
        })),
        symbol: "diamond",
        symbolSize: 12,
        itemStyle: { color: colors.bad, opacity: 1 },
        label: {
          position: "left",
          color: colors.ink,
          formatter: (point) => names(width)[point.dataIndex],
        },
        labelLine: { show: true, lineStyle: { color: colors.muted } },
        labelLayout: stackLabels(width),
      },
    ],
  }));
  chart.on("click", (event) => choose({ map: mapAt(pointOf(event)).map }));
}
