// What all charts share: the page's colours, tooltips, and redrawing.

import { byId, element } from "./dom.js";

/** @typedef {ReturnType<typeof palette>} Palette */

/** @type {Map<import("echarts").ECharts, () => void>} */
const painters = new Map();

/** Charts cannot blend the style sheet's variables until they are resolved. */
function palette() {
  const swatch = document.body.appendChild(element("span", {}));
  const [card, ink, muted, line, accent, good, warn, bad, violet] =
    "card ink muted line accent good warn bad violet".split(" ").map((name) => {
      swatch.style.color = `var(--${name})`;
      return getComputedStyle(swatch).color;
    });
  swatch.remove();
  return { card, ink, muted, line, accent, good, warn, bad, violet };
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
 * @param {string} title
 * @param {string[]} lines
 */
export function tooltip(title, ...lines) {
  const rows = lines.map((line) => element("div", {}, line));
  return element("div", {}, element("strong", {}, title), ...rows);
}

/**
 * The point that a tooltip or a click is about.
 * @param {unknown} event
 */
export const pointOf = (event) =>
  /** @type {{ dataIndex: number, seriesIndex: number }} */ ([event].flat()[0]);

/**
 * Draws a chart, now and whenever the theme changes.
 * @param {string} id
 * @param {(colors: Palette) => import("echarts").EChartsOption} describe
 * @param {(point: ReturnType<typeof pointOf>) => void} [onClick]
 */
export function draw(id, describe, onClick) {
  const holder = byId(id, HTMLElement);
  const chart = echarts.getInstanceByDom(holder) ?? echarts.init(holder, null, { renderer: "svg" });
  if (!painters.has(chart)) new ResizeObserver(() => chart.resize()).observe(holder);
  const paint = () => {
    const colors = palette();
    const option = describe(colors);
    const look = { backgroundColor: colors.card, borderColor: colors.line, confine: true };
    const tip = { ...look, textStyle: { color: colors.ink, fontSize: 13 }, ...option.tooltip };
    const textStyle = { fontFamily: getComputedStyle(holder).fontFamily };
    chart.setOption({ animation: false, useUTC: true, textStyle, ...option, tooltip: tip }, true);
  };
  painters.set(chart, paint);
  chart.resize();
  paint();
  chart.off("click");
  if (onClick) chart.on("click", (event) => onClick(pointOf(event)));
}

export function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const button = byId("theme", HTMLButtonElement);
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const repaint = () => {
    button.textContent = isDark() ? "Light theme" : "Dark theme";
    painters.forEach((paint) => paint());
  };
  system.addEventListener("change", repaint);
  button.addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    repaint();
  });
  repaint();
}
