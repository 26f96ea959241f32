// Each stall at its time and length, in the colour of its cause.

import { axis, draw, NARROW, pointOf, showLegend, tooltip, uprightAxis } from "./chart.js";
import { millis } from "./format.js";
import { choosePlace } from "./lag.js";

/**
 * @param {Stalls} stalls
 * @param {Timeline} timeline
 */
export function drawStalls({ causes, dots }, timeline) {
  showLegend(
    "stalls-legend",
    causes.map((cause, group) => [cause, `line-${group}`, "dot"]),
  );
  const groups = causes.map((_, group) => dots.filter((dot) => dot.group === group));
  /** @param {unknown} event */
  const dotOf = (event) => groups[pointOf(event).seriesIndex][pointOf(event).dataIndex];

  const chart = draw("stalls-chart", (colors, width) => ({
    grid: { top: 32, bottom: 62, left: 64, right: 20, outerBoundsMode: "none" },
    xAxis: {
      ...axis(colors),
      type: "time",
      min: timeline.span[0],
      max: timeline.span[1],
      splitNumber: width < NARROW ? 3 : 7,
      splitLine: { show: false },
      axisLabel: {
        color: colors.muted,
        hideOverlap: true,
        formatter: { year: "{d} {MMM} {yyyy}", month: "{d} {MMM}", day: "{d} {MMM}" },
      },
    },
    // One hang would flatten all the others on a plain scale.
    yAxis: { ...uprightAxis(colors, "Length", millis), type: "log" },
    dataZoom: {
      filterMode: "none",
      height: 20,
      bottom: 10,
      showDetail: false,
      showDataShadow: false,
      brushSelect: false,
      borderColor: colors.line,
    },
    tooltip: {
      trigger: "item",
      formatter: (event) => tooltip(dotOf(event).title, dotOf(event).text),
    },
    series: groups.map((members, group) => ({
      type: "scatter",
      color: colors.lines[group],
      symbolSize: 9,
      data: members.map((dot) => [dot.place, dot.ms]),
    })),
  }));
  if (!document.getElementById("lag")) return;
  chart.on("click", (event) =>
    choosePlace(timeline, Math.floor((dotOf(event).at - timeline.start) / timeline.step)),
  );
}
