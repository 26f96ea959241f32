// What all charts share: the page's colours, legends, tooltips, and redrawing.

import { byId, element } from "./dom.js";

/** @typedef {ReturnType<typeof palette>} Palette */

/** The width of an A4 page within its margins, in pixels. Letter is wider. */
const PRINTED_WIDTH = 680;
/** Below this many pixels, a chart has fewer and shorter labels. */
export const NARROW = 560;
/** As many as the style sheet has colours for. */
const LINE_COLORS = 10;

/** @type {Map<import("echarts").ECharts, () => void>} */
const painters = new Map();
let isPrinting = false;

/** Charts cannot blend the style sheet's variables until they are resolved. */
function palette() {
  const swatch = document.body.appendChild(element("span", {}));
  if (isPrinting) swatch.style.colorScheme = "light";
  /** @param {string} name */
  const resolved = (name) => {
    swatch.style.color = `var(--${name})`;
    return getComputedStyle(swatch).color;
  };
  const [card, ink, muted, line, accent, good, warn, bad, violet] =
    "card ink muted line accent good warn bad violet".split(" ").map(resolved);
  const lines = Array.from({ length: LINE_COLORS }, (_, at) => resolved(`line-${at}`));
  swatch.remove();
  return { card, ink, muted, line, accent, good, warn, bad, violet, lines };
}

/**
 * @param {Palette} colors
 * @param {string} [name]
 * @param {(value: number) => string} [format]
 */
export function axis(colors, name, format) {
  const formatter = format && ((/** @type {unknown} */ value) => format(Number(value)));
  return {
    name,
    nameLocation: /** @type {const} */ ("middle"),
    nameGap: 30,
    nameTextStyle: { color: colors.muted },
    axisLabel: { color: colors.muted, hideOverlap: true, ...(formatter && { formatter }) },
    axisLine: { lineStyle: { color: colors.line } },
    axisTick: { show: false },
    splitLine: { lineStyle: { color: colors.line } },
  };
}

/**
 * An upright axis, named above its top, where the name takes no width from the chart.
 * @param {Parameters<typeof axis>} parts
 */
export function uprightAxis(...parts) {
  const nameTextStyle = { color: parts[0].ink, align: /** @type {const} */ ("left") };
  const nameLocation = /** @type {const} */ ("end");
  return { ...axis(...parts), nameLocation, nameGap: 10, nameTextStyle, axisLine: { show: false } };
}

/**
 * A legend in HTML wraps, where a chart's own would cut names off.
 * @param {string} id
 * @param {[name: string, color: string, shape: "line" | "dashes" | "dot" | "band"][]} keys
 */
export function showLegend(id, keys) {
  const items = keys.map(([name, color, shape]) => {
    const swatch = element("span", { className: shape });
    swatch.style.color = `var(--${color})`;
    return element("li", {}, swatch, name);
  });
  byId(id, HTMLElement).replaceChildren(...items);
}

/**
 * @param {string} title
 * @param {string[]} lines
 */
export function tooltip(title, ...lines) {
  const rows = lines.map((line) => element("div", {}, line));
  return element("div", { className: "tip" }, element("strong", {}, title), ...rows);
}

/**
 * The point that a tooltip or a click is about.
 * @param {unknown} event
 */
export const pointOf = (event) =>
  /** @type {{ dataIndex: number, seriesIndex: number }} */ ([event].flat()[0]);

/**
 * Draws a chart, now and whenever the theme or its width changes.
 * @param {string} id
 * @param {(colors: Palette, width: number) => import("echarts").EChartsOption} describe
 */
export function draw(id, describe) {
  const holder = byId(id, HTMLElement);
  const chart = echarts.getInstanceByDom(holder) ?? echarts.init(holder, null, { renderer: "svg" });
  const paint = () => {
    const printedWidth = holder.closest(".pair") ? PRINTED_WIDTH / 2 - 10 : PRINTED_WIDTH;
    const width = isPrinting ? printedWidth : holder.clientWidth;
    if (holder.clientHeight === 0) return;
    const colors = palette();
    const option = describe(colors, width);
    const look = { backgroundColor: colors.card, borderColor: colors.line, confine: true };
    const tip = { ...look, textStyle: { color: colors.ink, fontSize: 13 }, ...option.tooltip };
    const textStyle = { fontFamily: getComputedStyle(holder).fontFamily };
    chart.resize({ width, height: holder.clientHeight });
    chart.setOption({ animation: false, useUTC: true, textStyle, ...option, tooltip: tip }, true);
    // Paper is laid out before the next frame would come.
    chart.getZr().flush();
  };
  if (!painters.has(chart)) {
    const fit = () => chart.getWidth() === holder.clientWidth || painters.get(chart)?.();
    new ResizeObserver(fit).observe(holder);
  }
  painters.set(chart, paint);
  paint();
  return chart;
}

/** Paper is always light, and has a width of its own. */
export function followThemeAndPaper() {
  const [system, paper] = ["(prefers-color-scheme: dark)", "print"].map((it) => matchMedia(it));
  const { dataset } = document.documentElement;
  const button = byId("theme", HTMLButtonElement);
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const repaint = () => {
    button.textContent = isDark() ? "Light theme" : "Dark theme";
    painters.forEach((paint) => paint());
  };
  /** @param {boolean} printing */
  const setPrinting = (printing) => {
    isPrinting = printing;
    repaint();
  };
  system.addEventListener("change", repaint);
  paper.addEventListener("change", () => setPrinting(paper.matches));
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(paper.matches));
  button.addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    repaint();
  });
  setPrinting(paper.matches);
}
