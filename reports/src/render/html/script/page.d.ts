// The data that the page's Rust side writes for its scripts.

declare const echarts: typeof import("echarts");

/** `null` was not measured. */
type Reading = number | null;
type Series = Reading[];

type Band = [number, number];

/** Times are places on the axis, except `start`, which is the first point's true instant. */
interface Timeline {
  span: Band;
  start: number;
  step: number;
  times: number[];
  /** By place, the names of the points in an hour that the clocks repeat. */
  repeated_times: Record<number, string>;
  players: Series;
  loads: { server: string; values: Series }[];
  /** `null` if there were none. */
  overruns: Series | null;
  unobserved: Band[];
  /** Observed, with some server silent. */
  partly_observed: Band[];
  /** Longest first. */
  outages: { server: string; span: Band }[];
  target_load: number;
}

interface Stalls {
  /** The names of the groups. */
  causes: string[];
  /** `at` is the true instant, and `place` that on the axis. */
  dots: { at: number; place: number; ms: number; group: number; title: string; text: string }[];
}

interface TextTable {
  columns: { title: string; align: "left" | "right" }[];
  rows: string[][];
  left_out: number;
}

type Block =
  { kind: "heading" | "text" | "hint"; content: string } | { kind: "table"; content: TextTable };

interface LagAnswer {
  command: string;
  blocks: Block[];
}

interface CurvePoint {
  memory_share: number;
  mean_memory_bytes: Reading;
  cold_loads_per_day: number;
}

interface Curve {
  tuned: CurvePoint[];
  fixed: CurvePoint[];
  baseline: CurvePoint;
  advice: CurvePoint;
}

interface MapRow {
  map: string;
  aliases: string[] | null;
  tags: string[];
  are_players_exact: boolean;
  servers: string | null;
  visits: Reading;
  unique_players: Reading;
  player_minutes: Reading;
  active_minutes: Reading;
  mean_visit_minutes: Reading;
  quit_share: Reading;
  peak_players: Reading;
  occupancy: Reading;
  observed_minutes: Reading;
  first_visited_at: Reading;
  last_visited_at: Reading;
  mean_players: Reading;
  cost_ms: Reading;
  cost_ms_per_minute: Reading;
  empty_cost_ms_per_minute: Reading;
  cost_ms_per_player_minute: Reading;
  times_expected: Reading;
  tick_p50_ms: Reading;
  tick_p99_ms: Reading;
  tick_max_ms: Reading;
  memory_bytes: Reading;
  mob_count: Reading;
  npc_count: Reading;
  mob_kills: Reading;
  npc_interactions: Reading;
  packets: Reading;
  bytes: Reading;
  policy: string | null;
  evict_mobs_after_s: Reading;
  unload_after_s: Reading;
  memory_saved_bytes: Reading;
  confidence: string | null;
  reason: string | null;
  /** Each with its share of the cost, largest first. */
  phases: [string, number][] | null;
  players_by_day: Series;
  players_by_hour: Series;
  cost_by_day: Series;
  cost_by_hour: Series;
}

interface PageData {
  timeline: Timeline;
  /** `null` if there were none. */
  stalls: Stalls | null;
  /** What follows the times in a `lag` command. */
  lag_flags: string;
  curve: Curve | null;
  /** What is held, and what players wait for: the words depend on the host. */
  curve_axes: [string, string];
  days: string[];
  /** Keys are written once, for all rows. */
  maps: { keys: string[]; rows: unknown[][] };
}
