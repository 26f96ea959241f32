//! A plan for moving maps.

use std::fmt::{self, Display, Formatter};
use std::slice;

use maplens_summary::{Calendar, Step};

use crate::capacity::split::{HeavyMap, Move, PlayerRange, ServerPlan, Split, SplitWarning, Trend};
use crate::core::units::{self, count, counted, millis, number, or_dash, percent};
use crate::core::{Block, Declared, Names, Present, Style, Table, serialize_as_text, texts};

serialize_as_text!(SplitWarning);

impl Display for SplitWarning {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&match self {
            Self::MovesBosses(maps) => format!(
                "Moving a map with a boss can make the boss respawn early: {maps}. Carry the timers \
                 over. If they do survive a move, say so with boss_timers_survive or \
                 durable_boss_timers."
            ),
            Self::NoBossInformation => "Nothing says which maps have a boss, so the plan cannot \
                 avoid moving them. Import a catalog or set boss_maps."
                .into(),
            Self::FarFromSeen(scale) => format!(
                "{} the players is far outside what was seen. The plan takes each player to cost \
                 what one does today, and crowds often cost more than that.",
                units::times(*scale)
            ),
            Self::SilentServers(servers) => {
                format!("These servers have been silent for over a day, so they are given no maps: {servers}.")
            }
            Self::HandedOver(maps) => format!(
                "{} changed server in the window. The plan starts from where each map ran last.",
                counted(*maps, "map")
            ),
            Self::ThinEvidence { running_ms, needed_ms } => format!(
                "This rests on {} of data, under min_evidence ({}): a weekly peak may be missing.",
                millis(*running_ms as f64),
                millis(*needed_ms as f64),
            ),
        })
    }
}

impl Display for PlayerRange {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} to {}", count(self.low), count(self.high))
    }
}

impl Split {
    /// A server that names no loops is one itself.
    fn loops(&self) -> impl Iterator<Item = &ServerPlan> {
        self.servers
            .iter()
            .flat_map(|it| if it.loops.is_empty() { slice::from_ref(it) } else { &it.loops })
    }

    pub(crate) fn worst(&self, load: fn(&ServerPlan) -> Option<f64>) -> Option<(&ServerPlan, f64)> {
        let loads = self.loops().filter(|it| !it.is_gateway).filter_map(|it| Some((it, load(it)?)));
        loads.min_by(|a, b| b.1.total_cmp(&a.1))
    }

    /// What the plan asks of the operator; `None` if it moves nothing.
    pub(crate) fn action(&self) -> Option<String> {
        let moves = counted(self.moves.len(), "map");
        match self.servers.iter().filter(|server| server.is_new).count() {
            _ if self.moves.is_empty() => None,
            0 => Some(format!("Move {moves}")),
            added => Some(format!("Add {} and move {moves}", counted(added, "server"))),
        }
    }

    /// What the loads are, if they are not as measured.
    fn premises(&self) -> impl Iterator<Item = String> {
        let policy = self.needed_without_policy.map(|without| match without && !self.needed {
            true => {
                "Following the policy makes a split needless; without it, one is needed.".to_owned()
            }
            false => "These loads are with the policy in force.".to_owned(),
        });
        let scale = units::times(self.scale_players);
        policy
            .into_iter()
            .chain((self.scale_players != 1.0).then(|| format!("This is for {scale} the players.")))
    }

    fn remedy(&self, peak_after: f64) -> String {
        if !self.host.can(Step::Move) {
            return "This host cannot move maps to another server, so make its costliest maps cheaper: `maplens expensive` names those that stand out.".into();
        }
        let mut remedy = self.action().map_or("No move lowers that.".into(), |action| {
            format!("{action}: the peak is then {}.", percent(peak_after))
        });
        if let Some(servers) = self.asked_servers.filter(|_| !self.reaches_target) {
            remedy +=
                &format!(" No plan found for {} reaches the target.", counted(servers, "server"));
        }
        remedy
    }
}

fn room(server: &ServerPlan) -> String {
    let headroom = or_dash(server.headroom, percent);
    match server.players_at_target {
        Some(players) => format!(
            "That leaves {headroom} of headroom, enough for about {players} players online."
        ),
        None => {
            format!("That leaves {headroom} of headroom; the data cannot say for how many players.")
        }
    }
}

fn trend(trend: Trend) -> String {
    let weeks = counted(trend.weeks, "week");
    let Some(rise) = trend.players_per_week.map(number) else {
        return format!("Over {weeks}, its peak of players shows no rising trend.");
    };
    let when = match (trend.reaches_target_from, trend.reaches_target_by) {
        (Some(from), Some(by)) => format!(", and would reach the target between {from} and {by}"),
        (Some(from), None) => format!(", and would reach the target on {from} at the soonest"),
        _ => String::new(),
    };
    format!("Over {weeks}, its peak has risen by {rise} players a week{when}.")
}

impl Present for Split {
    type Row = Move;

    fn rows(&mut self) -> &mut Vec<Move> {
        &mut self.moves
    }

    fn verdict(&self, calendar: Calendar) -> Option<String> {
        let before = self.worst(|server| server.peak_load_before);
        let Some((before, after)) = before.zip(self.worst(|server| server.peak_load_after)) else {
            let text = "Cannot say whether a split is needed: no load was measured. That takes \
                        tick times, from the probe or an event log.";
            return Some(text.into());
        };
        let peak = |(server, load): (&ServerPlan, f64), at: Option<_>| {
            let when =
                at.map(|at| format!(" in the quarter hour from {}", units::time(calendar, at)));
            let (name, load, target) = (server.label(), percent(load), percent(self.target_load));
            format!(
                "{name} peaks at {load} load{}, against a target of {target}.",
                when.unwrap_or_default()
            )
        };
        let mut sentences = match (self.needed, self.action()) {
            (true, _) => vec![peak(before, before.0.peak_before_at), self.remedy(after.1)],
            (false, None) => vec![
                format!("No split needed: {}", peak(after, after.0.peak_after_at)),
                room(after.0),
            ],
            (false, Some(_)) => vec![
                format!("No split needed: {}", peak(before, before.0.peak_before_at)),
                "Here is a plan for the servers that you asked for.".into(),
                self.remedy(after.1),
            ],
        };
        sentences.splice(0..0, self.premises());
        sentences.extend(before.0.trend.filter(|_| !self.needed).map(trend));
        let gateways = self
            .servers
            .iter()
            .filter(|it| it.is_gateway && it.headroom.is_some_and(|room| room < 0.0));
        sentences.extend(Names::of(gateways.map(|it| &it.server)).map(|servers| {
            format!(
                "These gateways are over the target, which moving maps does not change: {servers}."
            )
        }));
        let overruns =
            self.servers.iter().filter_map(|it| it.overruns).fold(0, u64::saturating_add);
        if overruns > 0 {
            sentences.push(format!(
                "{} took longer than the budget (overruns); `maplens lag` shows when.",
                counted(overruns, "tick")
            ));
        }
        let heavy = Names::of(self.too_heavy.iter().map(|heavy| &heavy.map));
        sentences
            .extend(heavy.map(|maps| format!("Too heavy for any server, even alone: {maps}.")));
        let stalling = self.servers.iter().filter(|server| server.moving_will_not_help);
        sentences.extend(Names::of(stalling.map(|server| &server.server)).map(|servers| {
            format!(
                "The overruns on {servers} are mostly time that no map accounts for, so moving maps \
                 will not help with them."
            )
        }));
        Some(sentences.join(" "))
    }

    fn warnings(&self, _: Calendar) -> Vec<String> {
        texts(&self.warnings)
    }

    fn blocks(&self, Style { calendar, top, .. }: Style) -> Vec<Block> {
        let time = |at| units::time(calendar, at);
        let changes = |it: &ServerPlan| {
            self.needed || !self.moves.is_empty() || it.peak_load_after != it.peak_load_before
        };
        let servers = Table::whole(self.loops())
            .text("Server", |it| it.label() + if it.is_gateway { " (gateway)" } else { "" })
            .figure("Peak load", |it| it.peak_load_before.filter(|_| !it.is_new).map(percent))
            .text("At", |it| it.peak_before_at.map(time))
            .figure("Players then", |it| it.players_at_peak.map(number))
            .figure("Overruns", |it| it.overruns.map(count))
            .figure("After the moves", |it| it.peak_load_after.filter(|_| changes(it)).map(percent))
            .figure("Headroom", |it| it.headroom.map(percent))
            .figure("Players at target", |it| {
                it.players_at_target.filter(|_| !changes(it)).map(|range| range.to_string())
            });
        let moves = Table::first(top, &self.moves)
            .text("Move", |it| it.map.clone())
            .text("From", |it| it.from.clone())
            .text("To", |it| it.to.clone())
            .figure("Its peak load", |it| percent(it.peak_load))
            .text("Risk", |it| it.boss_risk.then(|| "boss timer".to_owned()));
        let heavy = |title, maps: &[HeavyMap]| {
            Table::first(top, maps)
                .text(title, |it| it.map.clone())
                .figure("Its peak load", |it| percent(it.peak_load))
                .text("At", |it| time(it.peak_at))
                .done()
        };
        let heavy = match &self.too_heavy[..] {
            [] if !self.host.can(Step::Move) => heavy("Heaviest maps", &self.candidates),
            [] if self.moves.is_empty() => heavy("First to move, if need be", &self.candidates),
            too_heavy => heavy("Too heavy", too_heavy),
        };
        let crossings = self.crossing_share.filter(|_| !self.moves.is_empty()).map(|share| {
            format!("{} of players' trips between maps would change server.", percent(share))
        });
        let doubt = (!self.is_optimal)
            .then(|| "This is the best plan found. One with fewer moves may exist.".to_owned());
        let assumed = (self.host.can_source == Declared::Assumed && !self.moves.is_empty())
            .then(|| "This assumes that the host can move maps; [host] in the settings says what it can do.".to_owned());
        let notes =
            crossings.into_iter().chain(doubt).chain(assumed).chain(self.warnings(calendar));
        let verdict = self.verdict(calendar).map(Block::Text).into_iter();
        verdict.chain([servers.done(), moves.done(), heavy]).chain(notes.map(Block::Text)).collect()
    }
}
