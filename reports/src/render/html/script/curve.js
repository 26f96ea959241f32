// What more memory buys, with the baseline and the advice marked.

import { axis, draw, pointOf, showLegend, tooltip, uprightAxis } from "./chart.js";
import { bytes, count, percent } from "./format.js";

/**
 * @param {Curve} curve
 * @param {[string, string]} axes
 */
export function drawCurve({ tuned, fixed, baseline, advice }, [held, waits]) {
  const groups = [fixed, tuned, [baseline], [advice]];
  const names = ["One time-out for all maps", "A time-out for each map", "Baseline", "Advice"];
  showLegend("curve-legend", [
    [names[0], "muted", "dashes"],
    [names[1], "accent", "line"],
  ]);
  draw("curve-chart", (colors) => {
    /** @param {number} group */
    const series = (group) => ({
      name: names[group],
      data: groups[group].map((point) => [point.memory_share, point.cold_loads_per_day]),
      color: [colors.muted, colors.accent, colors.warn, colors.good][group],
    });
    /**
     * @param {number} group
     * @param {"left" | "right"} position
     * @returns {import("echarts").ScatterSeriesOption}
     */
    const marker = (group, position) => ({
      ...series(group),
      type: "scatter",
      z: 5,
      symbolSize: 13,
      itemStyle: { opacity: 1, borderColor: colors.card },
      label: { show: true, position, formatter: "{a}", color: colors.ink, fontWeight: "bold" },
    });
    return {
      grid: { left: 60, right: 24, top: 30, bottom: 48 },
      xAxis: { ...axis(colors, held, percent), min: 0, max: 1 },
      yAxis: uprightAxis(colors, waits, count),
      tooltip: {
        formatter: (event) => {
          const { seriesIndex, dataIndex } = pointOf(event);
          const point = groups[seriesIndex][dataIndex];
          const size =
            point.mean_memory_bytes === null ? "" : ` (${bytes(point.mean_memory_bytes)})`;
          return tooltip(
            names[seriesIndex],
            `${held}: ${percent(point.memory_share)}${size}`,
            `${waits}: ${count(point.cold_loads_per_day)}`,
          );
        },
      },
      series: [
        { ...series(0), type: "line", symbolSize: 3, lineStyle: { type: "dashed", width: 1.5 } },
        { ...series(1), type: "line", symbolSize: 3 },
        marker(2, "right"),
        marker(3, "left"),
      ],
    };
  });
}
