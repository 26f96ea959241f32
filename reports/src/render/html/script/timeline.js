// Players, server load and overruns over time.

import { axis, draw, NARROW, pointOf, showLegend, tooltip, uprightAxis } from "./chart.js";
import { byId } from "./dom.js";
import { count, orDash, percent, wallTime } from "./format.js";
import { choosePlace, chosenPlace } from "./lag.js";
import { follow } from "./view.js";

/** In pixels: the height of each pane, the room for its name, and that for the dates and the zoom. */
const [PANE_HEIGHTS, PANE_HEAD, TIMELINE_FOOT] = [[120, 140, 56], 32, 62];
/** A spike is a pixel wide, so a click takes one that is within this many. */
const CLICK_REACH = 4;
/** A point is a spike if it is this many times as high as the one that was clicked. */
const SPIKE = 1.5;

/** @param {Timeline} timeline */
function panesOf({ loads, overruns }) {
  const panes = [
    { name: "Players online", format: count },
    { name: "Server load", format: percent },
    { name: "Overruns: ticks over the budget", format: count },
  ];
  let top = 0;
  return panes.slice(0, overruns ? 3 : loads.length > 0 ? 2 : 1).map((pane, at) => {
    top += PANE_HEAD + (PANE_HEIGHTS[at - 1] ?? 0);
    return { ...pane, top, height: PANE_HEIGHTS[at] };
  });
}

/**
 * @param {Timeline} timeline
 * @param {number} place
 */
function pointTooltip({ times, repeated_times, players, loads, overruns, outages }, place) {
  const silent = outages.filter(({ span }) => span[0] <= times[place] && times[place] < span[1]);
  const measured = loads.filter(({ values }) => values[place] !== null);
  return tooltip(
    repeated_times[place] ?? wallTime(times[place]),
    players[place] === null ? "Not observed" : `Players: ${orDash(count, players[place])}`,
    ...measured.map(({ server, values }) => `${server}: ${orDash(percent, values[place])}`),
    ...silent.slice(0, 5).map(({ server }) => `${server}: silent`),
    ...(overruns?.[place] ? [`Overruns: ${count(overruns[place])}`] : []),
  );
}

/**
 * @param {Timeline} timeline
 * @param {import("./chart.js").Palette} colors
 * @returns {import("echarts").SeriesOption[]}
 */
function timelineSeries(timeline, colors) {
  const { times, players, loads, overruns, target_load } = timeline;
  /**
   * @param {Series} values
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
  /**
   * The border keeps a short band visible in a long window.
   * @param {Band[]} bands
   * @param {string} color
   * @returns {import("echarts").MarkAreaComponentOption["data"] & {}}
   */
  const shaded = (bands, color) =>
    bands.map(([from, to]) => [
      { xAxis: from, itemStyle: { color, opacity: 0.25, borderColor: color, borderWidth: 1 } },
      { xAxis: to },
    ]);
  const markArea = {
    silent: true,
    data: [
      ...shaded(timeline.unobserved, colors.muted),
      ...shaded(timeline.partly_observed, colors.warn),
    ],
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
  // Upright lines stay a pixel wide however many there are, where bars would vanish.
  const spikes = (overruns ?? []).flatMap((value, place) =>
    value
      ? [
          {
            coords: [
              [times[place], 0],
              [times[place], value],
            ],
          },
        ]
      : [],
  );
  return [
    { ...line(players, 0, colors.accent), areaStyle: { opacity: 0.12 }, markArea },
    ...loads.map(({ values }, at) => ({
      ...line(values, 1, colors.lines[at]),
      ...(at === 0 && { markArea, markLine }),
    })),
    ...(overruns
      ? [
          { ...line(overruns, 2, colors.bad), showSymbol: false, lineStyle: { width: 0 } },
          /** @type {import("echarts").LinesSeriesOption} */ ({
            type: "lines",
            coordinateSystem: "cartesian2d",
            xAxisIndex: 2,
            yAxisIndex: 2,
            clip: true,
            silent: true,
            progressive: 0,
            data: spikes,
            lineStyle: { color: colors.bad, width: 2, opacity: 1 },
          }),
        ]
      : []),
  ];
}

/**
 * The upright line through the point whose answer is shown.
 * @param {Timeline} timeline
 * @returns {import("echarts").LineSeriesOption}
 */
function chosenMarker(timeline) {
  const time = timeline.times[chosenPlace(timeline)];
  const data = time === undefined ? [] : [{ xAxis: time }];
  const markLine = {
    silent: true,
    symbol: ["none", "circle"],
    symbolSize: 6,
    label: { show: false },
    data,
  };
  return { id: "chosen", type: "line", xAxisIndex: 1, yAxisIndex: 1, data: [], markLine };
}

/**
 * @param {Timeline} timeline
 * @param {import("echarts").ECharts} chart
 */
function chooseOnClick(timeline, chart) {
  const { times, loads, overruns } = timeline;
  chart.getZr().on("click", ({ offsetX, offsetY }) => {
    const pane = panesOf(timeline).findIndex((it) => offsetY <= it.top + it.height);
    if (pane < 0) return;
    const [from, time, to] = [-CLICK_REACH, 0, CLICK_REACH].map((by) =>
      chart.convertFromPixel({ xAxisIndex: 0 }, offsetX + by),
    );
    /** @param {number} place */
    const height = (place) =>
      (pane === 2 && overruns?.[place]) ||
      Math.max(...loads.map(({ values }) => values[place] ?? -1));
    const nearestFirst = [...times.keys()].sort(
      (a, b) => Math.abs(times[a] - time) - Math.abs(times[b] - time),
    );
    const [nearest] = nearestFirst;
    const reached = nearestFirst.filter((place) => from <= times[place] && times[place] <= to);
    const [highest = nearest] = reached.sort((a, b) => height(b) - height(a));
    const bands = [...timeline.unobserved, ...timeline.partly_observed];
    const isOnOutage = bands.some(([start, end]) => start <= time && time < end);
    const meansSpike = pane > 0 && !isOnOutage && height(highest) > SPIKE * height(nearest);
    choosePlace(timeline, meansSpike ? highest : nearest);
  });
}

/** @param {Timeline} timeline */
function showTimelineLegend({ loads, unobserved, partly_observed, outages }) {
  /** @type {Parameters<typeof showLegend>[1]} */
  const keys = loads.map(({ server }, at) => [`Load on ${server}`, `line-${at}`, "line"]);
  const silent = [...new Set(outages.map(({ server }) => server))];
  if (unobserved.length > 0) keys.push(["Not observed: unknown, not empty", "muted", "band"]);
  if (partly_observed.length > 0) {
    const who = silent.length > 3 ? "Some server" : silent.join(" or ");
    keys.push([`${who} was silent`, "warn", "band"]);
  }
  showLegend("timeline-legend", keys);
}

/** @param {Timeline} timeline */
export function drawTimeline(timeline) {
  const { times, players, loads, span, target_load } = timeline;
  const panes = panesOf(timeline);
  const { top, height } = panes[panes.length - 1];
  byId("timeline-chart", HTMLElement).style.height = `${top + height + TIMELINE_FOOT}px`;
  showTimelineLegend(timeline);
  const isMeasured = (/** @type {number} */ _, /** @type {number} */ place) =>
    players[place] !== null || loads.some(({ values }) => values[place] !== null);
  // A young store fills little of its window, so the view opens on the part that it does.
  let zoom = {
    startValue: times[times.findIndex(isMeasured) - 2] ?? span[0],
    endValue: times[times.findLastIndex(isMeasured) + 2] ?? span[1],
  };
  const chart = draw("timeline-chart", (colors, width) => ({
    grid: panes.map(({ top, height }) => ({
      top,
      height,
      left: 64,
      right: 20,
      outerBoundsMode: "none",
    })),
    xAxis: panes.map((_, pane) => ({
      ...axis(colors),
      type: "time",
      gridIndex: pane,
      min: span[0],
      max: span[1],
      splitNumber: width < NARROW ? 3 : 7,
      splitLine: { show: false },
      axisLabel: {
        show: pane === panes.length - 1,
        color: colors.muted,
        hideOverlap: true,
        formatter: { year: "{d} {MMM} {yyyy}", month: "{d} {MMM}", day: "{d} {MMM}" },
      },
    })),
    yAxis: panes.map(({ name, format }, pane) => ({
      ...uprightAxis(colors, name, format),
      gridIndex: pane,
      splitNumber: pane === 2 ? 2 : 4,
      minInterval: pane === 2 ? 1 : 0,
      max:
        pane === 1 ? ({ max }) => Math.ceil(Math.max(max, target_load) * 5 + 0.4) / 5 : undefined,
    })),
    axisPointer: { link: [{ xAxisIndex: "all" }] },
    dataZoom: {
      ...zoom,
      xAxisIndex: [...panes.keys()],
      filterMode: "none",
      height: 20,
      bottom: 10,
      showDetail: false,
      brushSelect: false,
      borderColor: colors.line,
    },
    tooltip: {
      trigger: "axis",
      formatter: (event) => pointTooltip(timeline, pointOf(event).dataIndex),
    },
    series: [
      ...timelineSeries(timeline, colors),
      ...(loads.length > 0 ? [{ ...chosenMarker(timeline), color: colors.ink }] : []),
    ],
  }));
  chart.on("datazoom", () => {
    const [{ startValue, endValue }] = /** @type {(typeof zoom)[]} */ (chart.getOption().dataZoom);
    zoom = { startValue, endValue };
  });
  if (loads.length === 0) return;
  chooseOnClick(timeline, chart);
  follow(["at"], () => chart.setOption({ series: [chosenMarker(timeline)] }));
}
