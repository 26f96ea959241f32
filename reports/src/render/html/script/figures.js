// The figures of a map: their titles, their units, and which of them the table shows.

import { bytes, count, millis, minutes, multiple, percent, seconds } from "./format.js";
import { NOT_MEASURED, playerTime, wallTime } from "./format.js";

/**
 * @typedef {object} Figure
 * @property {keyof MapRow} key
 * @property {string} title
 * @property {(value: number) => string} [format] Text has none.
 * @property {true} [inTable]
 */

/**
 * These come from a histogram, a line fitted through cost against players, or a replay.
 * @type {(keyof MapRow)[]}
 */
const ESTIMATES = [
  "tick_p50_ms",
  "tick_p99_ms",
  "empty_cost_ms_per_minute",
  "cost_ms_per_player_minute",
  "times_expected",
  "memory_saved_bytes",
];

/** @type {Figure[]} */
export const FIGURES = [
  { key: "visits", title: "Visits", format: count, inTable: true },
  { key: "unique_players", title: "Unique players", format: count, inTable: true },
  { key: "player_minutes", title: "Player time", format: playerTime, inTable: true },
  { key: "active_minutes", title: "Active player time", format: playerTime },
  { key: "mean_visit_minutes", title: "Mean visit", format: minutes },
  { key: "quit_share", title: "Visits that end a session", format: percent },
  { key: "peak_players", title: "Most at once", format: count, inTable: true },
  { key: "occupancy", title: "Occupied", format: percent, inTable: true },
  { key: "observed_minutes", title: "Observed", format: minutes },
  { key: "first_visited_at", title: "First visit in window", format: wallTime },
  { key: "last_visited_at", title: "Last visit", format: wallTime },
  { key: "cost_ms", title: "Total cost", format: (cost) => minutes(cost / 60_000), inTable: true },
  { key: "cost_ms_per_minute", title: "Cost a loaded minute", format: millis, inTable: true },
  { key: "empty_cost_ms_per_minute", title: "Cost an empty minute", format: millis },
  { key: "cost_ms_per_player_minute", title: "Cost a player-minute", format: millis },
  { key: "times_expected", title: "Cost over expected", format: multiple },
  { key: "tick_p50_ms", title: "Tick p50", format: millis },
  { key: "tick_p99_ms", title: "Tick p99", format: millis, inTable: true },
  { key: "tick_max_ms", title: "Worst tick", format: millis },
  { key: "memory_bytes", title: "Memory", format: bytes, inTable: true },
  { key: "mob_count", title: "Mobs", format: count },
  { key: "npc_count", title: "NPCs", format: count },
  { key: "mob_kills", title: "Mob kills", format: count },
  { key: "npc_interactions", title: "NPC uses", format: count },
  { key: "packets", title: "Packets", format: count },
  { key: "bytes", title: "Traffic", format: bytes },
  { key: "aliases", title: "Also reported as" },
  { key: "servers", title: "Servers" },
  { key: "policy", title: "Policy", inTable: true },
  { key: "evict_mobs_after_s", title: "Evict mobs after", format: seconds, inTable: true },
  { key: "unload_after_s", title: "Unload after", format: seconds, inTable: true },
  { key: "memory_saved_bytes", title: "Mean memory saved", format: bytes },
  { key: "confidence", title: "Confidence" },
];

/**
 * @param {MapRow} map
 * @param {Figure} figure
 */
export function shown(map, { key, format }) {
  const value = map[key];
  if (value === null && map.policy && key.endsWith("_after_s")) return "never";
  if (Array.isArray(value)) return value.join(", ");
  if (typeof value !== "number" || !format) return String(value ?? NOT_MEASURED);
  const isEstimate = key === "unique_players" ? !map.are_players_exact : ESTIMATES.includes(key);
  return isEstimate && value > 0 ? format(value).replace(/^\d/, "≈$&") : format(value);
}
