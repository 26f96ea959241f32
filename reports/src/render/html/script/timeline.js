// Players and tick load over time.

import { axis, draw, pointOf, tooltip } from "./chart.js";
import { count, orDash, percent, wallTime } from "./format.js";

/** @param {Timeline} timeline */
export function drawTimeline({ times, players, loads, unobserved, span, target_load }) {
  const panes = loads.length > 0 ? [0, 1] : [0];
  const isMeasured = (/** @type {number} */ _, /** @type {number} */ place) =>
    players[place] !== null || loads.some(({ values }) => values[place] !== null);
  draw("timeline-chart", (colors) => {
    /**
     * @param {(number | null)[]} values
     * @param {number} pane
     * @param {string} color
     * @returns {import("echarts").LineSeriesOption}
     */
    const line = (values, pane, color) => ({
      type: "line",
      xAxisIndex: pane,
      yAxisIndex: pane,
      data: values.map((value, place) => [times[place], value]),
      // A lone point has no line to show it.
      showSymbol: values.filter((value) => value !== null).length < 50,
      color,
      lineStyle: { width: 1.3 },
      emphasis: { disabled: true },
    });
    /** @type {import("echarts").MarkAreaComponentOption} */
    const markArea = {
      silent: true,
      // The border keeps a short outage visible in a long window.
      itemStyle: { color: colors.muted, opacity: 0.3, borderColor: colors.muted, borderWidth: 1 },
      data: unobserved.map(([from, to]) => [{ xAxis: from }, { xAxis: to }]),
    };
    /** @type {import("echarts").MarkLineComponentOption} */
    const markLine = {
      silent: true,
      symbol: "none",
      lineStyle: { color: colors.bad },
      label: {
        position: "insideStartTop",
        color: colors.bad,
        formatter: `target ${percent(target_load)}`,
      },
      data: [{ yAxis: target_load }],
    };
    const hues = [colors.violet, colors.good, colors.warn, colors.accent];
    const frame = { left: 64, right: 24, outerBoundsMode: /** @type {const} */ ("none") };
    return {
      grid:
        loads.length > 0
          ? [
              { ...frame, top: 10, height: 140 },
              { ...frame, top: 176, bottom: 64 },
            ]
          : [{ ...frame, top: 10, bottom: 64 }],
      xAxis: panes.map((pane) => ({
        ...axis(colors),
        type: "time",
        gridIndex: pane,
        min: span[0],
        max: span[1],
        splitLine: { show: false },
        axisLabel: {
          show: pane === panes.length - 1,
          color: colors.muted,
          hideOverlap: true,
          formatter: { year: "{d} {MMM} {yyyy}", month: "{d} {MMM}", day: "{d} {MMM}" },
        },
      })),
      yAxis: panes.map((pane) => ({
        ...(pane ? axis(colors, "Tick load", percent) : axis(colors, "Players", count)),
        gridIndex: pane,
        nameGap: 48,
        splitNumber: 4,
        max: pane ? ({ max }) => Math.ceil(Math.max(max, target_load) * 5 + 0.1) / 5 : undefined,
      })),
      axisPointer: { link: [{ xAxisIndex: "all" }] },
      dataZoom: {
        xAxisIndex: panes,
        // A young store fills little of its window, so the view opens on the part that it does.
        startValue: times[times.findIndex(isMeasured) - 2] ?? span[0],
        endValue: times[times.findLastIndex(isMeasured) + 2] ?? span[1],
        filterMode: "none",
        height: 20,
        bottom: 10,
        showDetail: false,
        brushSelect: false,
        borderColor: colors.line,
      },
      legend: {
        show: loads.length > 1,
        type: "scroll",
        top: 154,
        textStyle: { color: colors.muted },
      },
      tooltip: {
        trigger: "axis",
        formatter: (event) => {
          const place = pointOf(event).dataIndex;
          return tooltip(
            wallTime(times[place]),
            players[place] === null ? "Not observed" : `Players: ${orDash(count, players[place])}`,
            ...loads.map(({ server, values }) => `${server}: ${orDash(percent, values[place])}`),
          );
        },
      },
      series: [
        { ...line(players, 0, colors.accent), areaStyle: { opacity: 0.12 }, markArea },
        ...loads.map(({ server, values }, place) => ({
          ...line(values, 1, hues[place % hues.length]),
          name: server,
          ...(place === 0 && { markArea, markLine }),
        })),
      ],
    };
  });
}
