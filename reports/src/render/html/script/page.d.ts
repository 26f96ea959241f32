// The data that the page's Rust side writes for its scripts.

declare const echarts: typeof import("echarts");

/** `null` was not measured. */
type Reading = number | null;
type Series = Reading[];

interface Timeline {
  span: [number, number];
  times: number[];
  players: Series;
  loads: { server: string; values: Series }[];
  unobserved: [number, number][];
  target_load: number;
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
  tags: string[];
  servers: string | null;
  visits: Reading;
  unique_players: Reading;
  player_minutes: Reading;
  active_minutes: Reading;
  peak_players: Reading;
  occupancy: Reading;
  observed_minutes: Reading;
  first_visited_at: Reading;
  last_visited_at: Reading;
  mean_players: Reading;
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
  confidence: string | null;
  reason: string | null;
  players_by_day: Series;
  players_by_hour: Series;
  cost_by_day: Series;
  cost_by_hour: Series;
}

interface PageData {
  timeline: Timeline;
  curve: Curve | null;
  days: string[];
  /** Keys are written once, for all rows. */
  maps: { keys: string[]; rows: unknown[][] };
}
