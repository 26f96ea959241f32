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

/**
 * In the units that the commands use: hours from two, and days from two.
 * @type {Format}
 */
export const minutes = (value) => (value >= 2880 ? `${count(value / 1440)} d` : playerTime(value));

/**
 * It is summed over players, so it stays in hours however many there are.
 * @type {Format}
 */
export const playerTime = (value) =>
  value >= 60 && value < 120 ? `${count(value)} min` : millis(value * 60_000);

/** @type {Format} */
export const seconds = (value) => minutes(value / 60);

/** @type {Format} */
export const multiple = (value) => (value > 1000 ? "over 1,000x" : `${count(value)}x`);

/** @type {Format} */
export const hourOfDay = (hour) => `${String(hour).padStart(2, "0")}:00`;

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
