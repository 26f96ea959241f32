//! A plan, as people read it.

use maplens_summary::Calendar;

use super::{Layout, Move, ServerPlan, Split, SplitOptions};
use crate::render::{Block, Report, Table};
use crate::units::{self, counted, or_dash, percent};
use crate::{History, Settings};

/// More names than this in a sentence are not read.
const NAMES_SHOWN: usize = 8;

fn worst(
    servers: &[ServerPlan],
    load: fn(&ServerPlan) -> Option<f64>,
) -> Option<(&ServerPlan, f64)> {
    let loads = servers.iter().filter_map(|server| Some((server, load(server)?)));
    loads.min_by(|a, b| b.1.total_cmp(&a.1))
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names: Vec<&str> = names.collect();
    let shown = names[..names.len().min(NAMES_SHOWN)].join(", ");
    match names.len() {
        0 => None,
        1..=NAMES_SHOWN => Some(shown),
        all => Some(format!("{shown} and {} more", all - NAMES_SHOWN)),
    }
}

pub(super) fn verdict(split: &Split, calendar: Calendar, options: &SplitOptions) -> String {
    let before = worst(&split.servers, |server| server.peak_load_before);
    let after = worst(&split.servers, |server| server.peak_load_after);
    let (Some(before), Some(after)) = (before, after) else {
        return "Cannot say whether a split is needed: no load was measured. That takes tick \
                times, from the probe or an event log."
            .into();
    };
    let peak = |(server, load): (&ServerPlan, f64), at| {
        format!(
            "{} peaks at {} of the tick budget{}, against a target of {}.",
            server.server,
            percent(load),
            Option::map_or(at, String::new(), |at| {
                format!(" in the quarter hour from {}", units::time(calendar, at))
            }),
            percent(split.target_load),
        )
    };
    let mut sentences = if split.needed {
        vec![peak(before, before.0.peak_before_at), remedy(split, after.1, options)]
    } else {
        vec![format!("No split needed: {}", peak(after, after.0.peak_after_at)), room(after.0)]
    };
    if let Some(maps) = listed(split.too_heavy.iter().map(|heavy| &*heavy.map)) {
        sentences.push(format!("Too heavy for any server, even alone: {maps}."));
    }
    let stalling = split.servers.iter().filter(|server| server.moving_will_not_help);
    if let Some(servers) = listed(stalling.map(|server| &*server.server)) {
        sentences.push(format!(
            "The overruns on {servers} are mostly time that no map accounts for, so moving maps \
             will not help with them; `maplens lag` shows when they were."
        ));
    }
    sentences.join(" ")
}

fn room(server: &ServerPlan) -> String {
    let headroom = or_dash(server.headroom, percent);
    match server.players_at_target {
        Some(players) => format!(
            "That leaves {headroom} of headroom, which would end at about {} to {} players.",
            units::count(players.low),
            units::count(players.high),
        ),
        None => format!(
            "That leaves {headroom} of headroom; the data cannot say at how many players it \
             would end."
        ),
    }
}

fn remedy(split: &Split, peak_after: f64, options: &SplitOptions) -> String {
    let added = split.servers.iter().filter(|server| server.is_new).count();
    let mut remedy = match (split.moves.len(), added) {
        (0, _) => "No move lowers that.".to_owned(),
        (moves, 0) => {
            format!("Move {}: the peak is then {}.", counted(moves, "map"), percent(peak_after))
        }
        (moves, _) => format!(
            "Add {} and move {}: the peak is then {}.",
            counted(added, "server"),
            counted(moves, "map"),
            percent(peak_after)
        ),
    };
    if let Some(servers) = options.servers.filter(|_| !split.reaches_target) {
        remedy += &format!(" No plan found for {} reaches the target.", counted(servers, "server"));
    }
    remedy
}

pub(super) fn warnings(
    split: &Split,
    history: &History,
    layout: &Layout,
    settings: &Settings,
) -> Vec<String> {
    let mut warnings = Vec::new();
    let risky = split.moves.iter().filter(|step| step.boss_risk);
    if let Some(maps) = listed(risky.map(|step| &*step.map)) {
        warnings.push(format!(
            "Moving a map with a boss can make the boss respawn early: {maps}. Carry the timers \
             over, or set durable_boss_timers = true if they survive a move."
        ));
    }
    if !split.moves.is_empty()
        && !settings.durable_boss_timers
        && !history.maps.iter().any(|map| map.has_boss)
    {
        warnings.push(
            "Nothing says which maps have a boss, so the plan cannot spare them. Import a catalog \
             or set boss_maps."
                .to_owned(),
        );
    }
    let planned = layout.servers.iter().zip(&layout.problem.servers);
    let stopped = planned.filter(|(_, server)| !server.takes_maps);
    if let Some(servers) = listed(stopped.map(|(place, _)| &*history.servers[*place].name)) {
        warnings.push(format!("Silent for over a day, and so given no maps: {servers}."));
    }
    if layout.handed_over > 0 {
        warnings.push(format!(
            "{} changed server in the window. Loads before are as measured; the plan starts from \
             where each map ran last.",
            counted(layout.handed_over, "map")
        ));
    }
    let running = layout.servers.iter().map(|place| &history.servers[*place].summary.running);
    let running_ms = running.map(|running| running.total_ms()).max();
    if let Some(running_ms) = running_ms.filter(|ms| *ms < settings.min_evidence_ms()) {
        warnings.push(format!(
            "This rests on {} of data, under min_evidence ({}): a weekly peak may be missing.",
            units::millis(running_ms as f64),
            units::millis(settings.min_evidence_ms() as f64),
        ));
    }
    warnings
}

impl Report for Split {
    type Row = Move;

    fn rows(&mut self) -> &mut Vec<Move> {
        &mut self.moves
    }

    fn blocks(&self, calendar: Calendar) -> Vec<Block> {
        let time = |at| units::time(calendar, at);
        let servers = self.servers.iter().map(|server| {
            let is_changed = self.needed || server.peak_load_after != server.peak_load_before;
            [
                server.server.clone(),
                or_dash(server.peak_load_before.filter(|_| !server.is_new), percent),
                or_dash(server.peak_before_at, time),
                or_dash(server.players_at_peak, units::number),
                or_dash(server.overruns, units::count),
                or_dash(server.peak_load_after.filter(|_| is_changed), percent),
                or_dash(server.headroom, percent),
                or_dash(server.players_at_target.filter(|_| !is_changed), |players| {
                    format!("{} to {}", units::count(players.low), units::count(players.high))
                }),
            ]
        });
        let titles = [
            "Server",
            ">Peak load",
            "At",
            ">Players",
            ">Overruns",
            ">After",
            ">Headroom",
            ">Players at target",
        ];
        let moves = self.moves.iter().map(|step| {
            let risk = or_dash(step.boss_risk.then_some("boss timer"), str::to_owned);
            [step.map.clone(), step.from.clone(), step.to.clone(), percent(step.peak_load), risk]
        });
        let heavy = self.too_heavy.iter();
        let heavy = heavy.map(|map| [map.map.clone(), percent(map.peak_load), time(map.peak_at)]);
        let mut blocks = vec![
            Block::Text(self.verdict.clone()),
            Table::whole(titles, servers),
            Table::list(["Move", "From", "To", ">Its peak load", "Risk"], moves),
            Table::list(["Too heavy", ">Its peak load", "At"], heavy),
        ];
        if let Some(share) = self.crossing_share.filter(|_| !self.moves.is_empty()) {
            let share = percent(share);
            blocks.push(Block::Text(format!("{share} of recorded journeys would change server.")));
        }
        if !self.is_optimal {
            blocks.push(Block::Text(
                "This is the best plan found: there are too many to rule out a smaller one.".into(),
            ));
        }
        blocks.extend(self.warnings.iter().cloned().map(Block::Text));
        blocks
    }
}
