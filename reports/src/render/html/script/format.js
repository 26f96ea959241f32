// Figures as people read them.

/** @typedef {(value: number) => string} Format */

export const NOT_MEASURED = "–";

const SIGNIFICANT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @type {Format} */
export const count = (value) => (Math.abs(value) >= 100 ? WHOLE : SIGNIFICANT).format(value);

/** @type {Format} */
export const percent = (share) => `${count(share * 100)}%`;

/**
 * Uses the largest unit that the value fills.
 * @param {[string, number][]} units each with its size, smallest first
 * @returns {Format}
 */
const scaled = (units) => (value) => {
  const [unit, size] = units.findLast(([, size]) => value >= size) ?? units[0];
  return value === 0 ? "0" : `${count(value / size)} ${unit}`;
};

export const millis = scaled([
  ["µs", 0.001],
  ["ms", 1],
  ["s", 1000],
  ["min", 60_000],
  ["h", 3_600_000],
]);

/** @type {Format} */
export const minutes = (value) => millis(value * 60_000);

/** @type {Format} */
export const seconds = (value) => millis(value * 1000);

/** @type {Format} */
export const multiple = (value) => `${count(value)}×`;

/** @type {Format} */
export const hourOfDay = (hour) => `${String(hour).padStart(2, "0")}:00`;

/**
 * Cuts a name that would crowd a chart.
 * @param {string} name
 */
export function short(name) {
  const letters = [...name];
  return letters.length > 28 ? `${letters.slice(0, 27).join("")}…` : name;
}

export const bytes = scaled([
  ["B", 1],
  ["KiB", 2 ** 10],
  ["MiB", 2 ** 20],
  ["GiB", 2 ** 30],
  ["TiB", 2 ** 40],
]);

/**
 * Times come as the world's wall clock would show them, so they are all read as UTC.
 * @type {Format}
 */
export const wallTime = (time) => new Date(time).toISOString().slice(0, 16).replace("T", " ");

/**
 * @param {Format} format
 * @param {unknown} value
 */
export const orDash = (format, value) => (typeof value === "number" ? format(value) : NOT_MEASURED);
