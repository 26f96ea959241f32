//! The lists of maps, and the servers' status.

use maplens_summary::{Calendar, Drops};

use crate::core::units::{
    self, count, counted, millis, minutes, number, percent, player_time, times,
};
use crate::core::{Block, Present, Style, Table};
use crate::usage::expensive::{Expensive, ExpensiveMap};
use crate::usage::export::{DayUsage, PeriodUsage};
use crate::usage::lists::{MapChoice, MapList};
use crate::usage::map_usage::{MapUsage, Phase};
use crate::usage::never_visited::{NeverVisited, UnvisitedMap};
use crate::usage::outages::Outage;
use crate::usage::status::{ServerStatus, Status};

pub(crate) const RANK_ALL: Block = Block::Hint("--factor 0 ranks them all.");

impl Present for MapList {
    type Row = MapUsage;

    fn rows(&mut self) -> &mut Vec<MapUsage> {
        &mut self.maps
    }

    fn blocks(&self, style: Style) -> Vec<Block> {
        let maps = counted(self.maps.len(), "map");
        let summary = match self.choice {
            MapChoice::All => format!("{maps}."),
            MapChoice::Quiet { below } => format!(
                "{maps} had players, but under {} of player time a day. never-visited lists those \
                 with none.",
                millis(below.as_millis() as f64),
            ),
            MapChoice::Busy { occupancy } => {
                format!(
                    "{maps} had someone there for at least {} of the observed time.",
                    percent(occupancy)
                )
            }
        };
        let table = Table::first(style.top, &self.maps)
            .text("Map", |map| map.map.clone())
            .figure("Visits", |map| map.visits.map(count))
            .figure("Players", |map| map.unique_players.map(count))
            .figure("Player time", |map| map.player_minutes.map(player_time))
            .figure("Mean visit", |map| map.mean_visit_minutes.map(minutes))
            .figure("Quit here", |map| map.quit_share().map(percent))
            .figure("Peak", |map| peak(map))
            .figure("Occupied", |map| map.occupancy().map(percent))
            .figure("Cost", |map| map.cost_ms.map(millis))
            .figure("Tick p50", |map| map.tick_p50_ms.filter(|_| style.explain).map(millis))
            .figure("Tick p99", |map| map.tick_p99_ms.map(millis));
        vec![Block::Text(summary), table.done()]
    }
}

pub(crate) fn peak(map: &MapUsage) -> Option<String> {
    let bound = if map.peak_is_lower_bound { "at least " } else { "" };
    map.peak_players.map(|peak| format!("{bound}{}", count(peak.into())))
}

pub fn daily_table(style: Style, rows: impl IntoIterator<Item = DayUsage>) -> Block {
    Table::first(style.top, rows)
        .text("Day", |row| row.day.to_string())
        .text("Map", |row| row.usage.map.clone())
        .figure("Observed", |row| minutes(row.usage.observed_minutes))
        .figure("Visits", |row| row.usage.visits.map(count))
        .figure("Players", |row| row.usage.unique_players.map(count))
        .figure("Player time", |row| row.usage.player_minutes.map(player_time))
        .figure("Peak", |row| peak(&row.usage))
        .figure("Cost", |row| row.usage.cost_ms.map(millis))
        .done()
}

pub fn period_table(style: Style, rows: impl IntoIterator<Item = PeriodUsage>) -> Block {
    Table::first(style.top, rows)
        .text("From", |row| units::time(style.calendar, row.starts_at))
        .text("Map", |row| row.map.clone())
        .text("Server", |row| row.server.clone())
        .text("Version", |row| row.version.clone())
        .text("Phase", |row| row.phase.clone())
        .figure("Observed", |row| minutes(row.observed_minutes))
        .figure("Visits", |row| row.visits.map(|visits| count(visits.into())))
        .figure("Player time", |row| row.player_minutes.map(player_time))
        .figure("Peak", |row| row.peak_players.map(|peak| count(peak.into())))
        .figure("Cost", |row| row.cost_ms.map(millis))
        .done()
}

/// Each phase with its share of a map's cost.
pub(crate) fn phases(all: &[Phase], map: &MapUsage) -> impl Iterator<Item = String> {
    all.iter()
        .filter_map(|part| Some(format!("{} {}", part.phase, percent(part.cost_ms / map.cost_ms?))))
}

impl Expensive {
    pub(crate) fn summary(&self) -> String {
        let compared = counted(self.maps_compared, "map");
        let factor = number(self.factor);
        let much = format!("{factor} times as much as an ordinary map with the same players");
        match self.maps.len() {
            _ if self.maps_compared == 0 => {
                "No cost was measured: that takes tick times, from the probe or an event log."
                    .into()
            }
            _ if self.factor == 0.0 => format!("{compared} with a measured cost."),
            0 => format!("None of {compared} costs {much}."),
            found => format!("{found} of {compared} cost at least {much}."),
        }
    }
}

impl Present for Expensive {
    type Row = ExpensiveMap;

    fn rows(&mut self) -> &mut Vec<ExpensiveMap> {
        &mut self.maps
    }

    fn blocks(&self, style: Style) -> Vec<Block> {
        let table = Table::first(style.top, &self.maps)
            .text("Map", |map| map.usage.map.clone())
            .figure("Over expected", |map| map.times_expected.map(times))
            .figure("Cost a loaded minute", |map| millis(map.cost_ms_per_minute))
            .figure("When empty", |map| map.empty_cost_ms_per_minute.map(millis))
            .figure("Per player", |map| map.cost_ms_per_player_minute.map(millis))
            .figure("Mean players", |map| number(map.mean_players))
            .figure("Mobs", |map| map.usage.mob_count.map(count))
            .figure("Tick p99", |map| map.usage.tick_p99_ms.map(millis))
            .text("Mostly", |map| phases(&map.phases, &map.usage).next());
        let is_all_ordinary = self.maps.is_empty() && self.maps_compared > 0;
        vec![Block::Text(self.summary()), if is_all_ordinary { RANK_ALL } else { table.done() }]
    }
}

impl NeverVisited {
    pub(crate) fn unobserved(&self) -> Option<String> {
        let maps = counted(self.not_observed.len(), "more map");
        let mut sentences =
            vec![format!("Nothing can be said of {maps}, not observed in the window.")];
        sentences.extend(self.without_players.as_ref().map(|servers| {
            format!("No player was reported by {servers}: import entries and exits, or polls.")
        }));
        sentences.extend(
            self.hidden_from_polls.as_ref().map(|maps| {
                format!("Polls of last_map cannot see players on nosave maps: {maps}.")
            }),
        );
        (!self.not_observed.is_empty()).then(|| sentences.join(" "))
    }
}

impl Present for NeverVisited {
    type Row = UnvisitedMap;

    fn rows(&mut self) -> &mut Vec<UnvisitedMap> {
        &mut self.maps
    }

    fn blocks(&self, Style { calendar, top, explain }: Style) -> Vec<Block> {
        let last_visit = |map: &&UnvisitedMap| {
            map.last_visited_at.map_or("none on record".to_owned(), |at| units::time(calendar, at))
        };
        let unvisited = Table::first(top, &self.maps)
            .text("Map", |map| map.map.clone())
            .figure("Observed", |map| {
                let is_younger = map.too_early && !self.too_early;
                minutes(map.observed_minutes) + if is_younger { " (too early)" } else { "" }
            })
            .text("Last visit", last_visit);
        let unobserved = Table::first(top, &self.not_observed)
            .text("Map", |map| map.map.clone())
            .text("Last visit", last_visit);
        let mut blocks = Vec::from_iter(self.warnings(calendar).into_iter().map(Block::Text));
        let found = counted(self.maps.len(), "observed map");
        blocks.extend([Block::Text(format!("{found} had no players.")), unvisited.done()]);
        blocks.extend(self.unobserved().map(Block::Text));
        blocks.extend((explain || self.maps.is_empty()).then(|| unobserved.done()));
        blocks
    }

    fn warnings(&self, calendar: Calendar) -> Vec<String> {
        let remedy = match self.too_early_until {
            _ if self.window_is_short => "This window is shorter than that".to_owned(),
            Some(until) => {
                format!("Without downtime that is until {}", units::time(calendar, until))
            }
            None => "None has been observed in this window".to_owned(),
        };
        let needed = millis(self.min_evidence_ms as f64);
        let too_early = self.too_early.then(|| {
            format!("It is too early to call a map unvisited: that takes {needed} of observed time. {remedy}.")
        });
        Vec::from_iter(too_early)
    }
}

/// What a probe gave up, as a list; `None` if nothing.
pub fn losses(drops: Drops) -> Option<String> {
    let parts = [
        (drops.events, format!("{} dropped", counted(drops.events, "event"))),
        (drops.frames, format!("{} dropped", counted(drops.frames, "frame"))),
        (drops.maps, format!("{} refused (overflow)", counted(drops.maps, "map"))),
        (drops.clock_ms, format!("{} lost to clock steps", millis(drops.clock_ms as f64))),
    ];
    let parts = parts.into_iter().filter(|(lost, _)| *lost > 0).map(|(_, text)| text);
    drops.any().then(|| parts.collect::<Vec<_>>().join(", "))
}

impl Present for Status {
    type Row = ServerStatus;

    fn rows(&mut self) -> &mut Vec<ServerStatus> {
        &mut self.servers
    }

    fn blocks(&self, style: Style) -> Vec<Block> {
        let Style { calendar, top, .. } = style;
        let mut summary =
            format!("World {:?} has {}.", self.world, counted(self.servers.len(), "server"));
        if self.worlds.len() > 1 {
            summary += &format!(" The store's worlds: {}.", self.worlds.join(", "));
        }
        let table = Table::first(top, &self.servers)
            .text("Server", |server| server.server.clone())
            .figure("Last report", |server| {
                server.last_report_at.map(|at| units::time(calendar, at))
            })
            .figure("Runs", |server| count(server.runs as u64))
            .figure("Maps", |server| count(server.maps as u64))
            .figure("Observed", |server| minutes(server.observed_minutes))
            .text("Losses", |server| {
                losses(Drops {
                    events: server.dropped_events,
                    frames: server.dropped_frames,
                    maps: server.overflow_maps,
                    clock_ms: (server.clock_dropped_minutes * 60_000.0).round() as u64,
                })
                .unwrap_or("none".into())
            })
            .figure("Stray leaves ignored", |server| {
                (server.stray_leaves > 0).then(|| count(server.stray_leaves))
            });
        let outages = if style.explain || self.outages.is_empty() {
            outage_table(&self.outages, style)
        } else {
            Block::Text(format!("--explain lists {}.", counted(self.outages.len(), "outage")))
        };
        vec![Block::Text(summary), table.done(), outages]
    }
}

pub fn outage_table(outages: &[Outage], Style { calendar, top, .. }: Style) -> Block {
    Table::first(top, outages)
        .text("Silent", |outage| outage.server.as_deref().unwrap_or("all servers").to_owned())
        .text("From", |outage| units::time(calendar, outage.silent_since.unwrap_or(outage.from)))
        .text("Until", |outage| match outage.silent_since {
            Some(_) => "the end of the window".to_owned(),
            None => units::time(calendar, outage.to),
        })
        .figure("In the window", |outage| minutes(outage.minutes))
        .done()
}
