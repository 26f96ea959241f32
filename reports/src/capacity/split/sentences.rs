//! A plan for moving maps.

use std::fmt::{self, Display, Formatter};
use std::slice;

use maplens_summary::{Calendar, Step};

use super::{HeavyMap, MOST_CREDIBLE_GROWTH, Memory, Move, ServerPlan, Split, SplitWarning, Trend};
use crate::core::units::{self, count, counted, millis, percent, players};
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
            Self::MovesUnknownBosses(maps) => format!(
                "Nothing says whether these have a boss, which a move could make respawn early: \
                 {maps}. Import a catalog, or set boss_maps."
            ),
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

impl Display for Memory {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let over = if self.unknown_maps > 0 { "over " } else { "" };
        let source = match self.stated_bytes {
            0.0 => "",
            stated if stated < self.bytes => " (partly stated)",
            _ => " (stated)",
        };
        write!(out, "{over}{}{source}", units::bytes(self.bytes))
    }
}

const TERMS: &str = "Load is the share of the tick budget that is used, over a quarter hour. A \
    map keeps what it costs when empty, and the rest of its cost grows with its players: Players \
    at target is where that reaches the target. Memory is that of a server's maps when all are loaded.";

/// Rounded down, so that `--scale-players` with this figure still fits.
fn factor(scale: f64) -> String {
    let steps = if scale < 10.0 { 100.0 } else { 1.0 };
    units::times((scale * steps + 1e-6).floor() / steps)
}

impl Split {
    /// A server that names no loops is one itself.
    fn loops(&self) -> impl Iterator<Item = &ServerPlan> {
        self.servers.iter().flat_map(|server| match &server.loops[..] {
            [] => slice::from_ref(server),
            loops => loops,
        })
    }

    pub(crate) fn worst(&self, load: fn(&ServerPlan) -> Option<f64>) -> Option<(&ServerPlan, f64)> {
        let planned = self.loops().filter(|of_loop| !of_loop.is_gateway);
        let loads = planned.filter_map(|of_loop| Some((of_loop, load(of_loop)?)));
        loads.min_by(|a, b| b.1.total_cmp(&a.1))
    }

    /// The loop that more players would take to the target first.
    fn tightest(&self) -> Option<&ServerPlan> {
        let scale = self.max_scale_players?;
        self.loops().find(|of_loop| of_loop.max_scale_players == Some(scale))
    }

    /// The loop that growth takes to the target first, with its trend.
    pub(crate) fn first_to_fill(&self) -> Option<(&ServerPlan, Trend)> {
        let planned = self.loops().filter(|of_loop| !of_loop.is_gateway);
        let trends = planned.filter_map(|of_loop| Some((of_loop, of_loop.trend?)));
        let dated = trends.filter(|(_, trend)| trend.reaches_target_on.is_some());
        dated.min_by_key(|(_, trend)| trend.reaches_target_on)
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
        let policy = self.needed_without_policy.map(|without| {
            if without && !self.needed {
                "Following the policy makes a split needless; without it, one is needed.".to_owned()
            } else {
                "These loads are with the policy in force.".to_owned()
            }
        });
        let scale = units::times(self.scale_players);
        let scaled =
            (self.scale_players != 1.0).then(|| format!("This is for {scale} the players."));
        policy.into_iter().chain(scaled)
    }

    fn remedy(&self, peak_after: f64) -> Vec<String> {
        if !self.host.can(Step::Move) {
            let remedy = "This host cannot move maps to another server, so make its costliest maps \
                          cheaper: `maplens expensive` names those that stand out.";
            return vec![remedy.into()];
        }
        let action = self.action().map_or("No move lowers that.".into(), |action| {
            format!("{action}: the peak is then {}.", percent(peak_after))
        });
        let falls_short = self.asked_servers.filter(|_| !self.reaches_target).map(|servers| {
            format!("No plan found for {} reaches the target.", counted(servers, "server"))
        });
        [Some(action), self.added_cost(), self.memory_after(), falls_short]
            .into_iter()
            .flatten()
            .collect()
    }

    pub(crate) fn added_cost(&self) -> Option<String> {
        let cost = self.added_cost_per_month.filter(|cost| *cost > 0.0)?;
        Some(format!("That adds {}, at the stated price.", self.prices.text(cost)))
    }

    fn memory_after(&self) -> Option<String> {
        let sizes =
            self.servers.iter().filter(|_| !self.moves.is_empty()).filter_map(|server| {
                Some(format!("{} on {}", server.memory_after?, server.server))
            });
        Names::of(sizes).map(|sizes| format!("Loaded, the maps then take {sizes}."))
    }

    /// How many players there is room for, with the maps where they are.
    pub(crate) fn room(&self) -> Option<String> {
        let of_loop = self.tightest()?;
        let scale = of_loop.max_scale_players?;
        let name = of_loop.label();
        let room = match of_loop.players_at_target.zip(of_loop.players_now) {
            Some((most, now)) if most.low > 0 => format!(
                "{name} can take {} online, {} the {} that it had",
                counted(most.low, "player"),
                factor(scale),
                players(now),
            ),
            _ if scale > MOST_CREDIBLE_GROWTH => return None,
            _ => format!("{name} can take {} the players that it had", factor(scale)),
        };
        let doubt = ", if crowds cost no more for each player";
        Some(format!("{room}{}.", if scale > MOST_CREDIBLE_GROWTH { doubt } else { "" }))
    }

    /// The growth of players, and when it ends the room.
    pub(crate) fn outlook(&self) -> Option<String> {
        let Some((of_loop, trend)) = self.first_to_fill() else {
            return self.growth.map(|growth| growth.to_string());
        };
        let day = trend.reaches_target_on?;
        let range = match (trend.reaches_target_from, trend.reaches_target_by) {
            (Some(from), Some(by)) if from < by => format!(" (likely {from} to {by})"),
            (Some(from), None) => format!(" ({from} at the soonest)"),
            _ => String::new(),
        };
        let name = of_loop.label();
        Some(format!("{} At that pace {name} is full around {day}{range}.", trend.growth))
    }

    /// The loads that moving maps does not lower.
    fn beyond_moves(&self) -> impl Iterator<Item = String> {
        let is_over = |server: &&ServerPlan| server.headroom.is_some_and(|room| room < 0.0);
        let gateways = self.servers.iter().filter(|server| server.is_gateway).filter(is_over);
        let gateways = Names::of(gateways.map(|server| &server.server)).map(|servers| {
            format!(
                "These gateways are over the target, which moving maps does not change: {servers}."
            )
        });
        let overruns = self.servers.iter().filter_map(|server| server.overruns);
        let overruns = Some(overruns.fold(0, u64::saturating_add)).filter(|count| *count > 0);
        let overruns = overruns.map(|count| {
            let ticks = counted(count, "tick");
            format!("{ticks} took longer than the budget (overruns); `maplens lag` shows when.")
        });
        let heavy = Names::of(self.too_heavy.iter().map(|heavy| &heavy.map))
            .map(|maps| format!("Too heavy for any server, even alone: {maps}."));
        let stalling = self.servers.iter().filter(|server| server.moving_will_not_help);
        let stalling = Names::of(stalling.map(|server| &server.server)).map(|servers| {
            format!(
                "The overruns on {servers} are mostly time that no map accounts for, so moving maps \
                 will not help with them."
            )
        });
        [gateways, overruns, heavy, stalling].into_iter().flatten()
    }

    fn servers_table(&self, calendar: Calendar) -> Block {
        let changes = |of_loop: &ServerPlan| {
            !self.moves.is_empty() || of_loop.peak_load_after != of_loop.peak_load_before
        };
        Table::whole(self.loops())
            .text("Server", |row| row.label() + if row.is_gateway { " (gateway)" } else { "" })
            .figure("Peak load", |row| row.peak_load_before.filter(|_| !row.is_new).map(percent))
            .text("At", |row| row.peak_before_at.map(|at| units::time(calendar, at)))
            .figure("Players then", |row| row.players_at_peak.map(players))
            .figure("Players at target", |row| row.players_at_target.map(|most| count(most.low)))
            .figure("Overruns", |row| row.overruns.map(count))
            .figure("After the moves", |row| {
                row.peak_load_after.filter(|_| changes(row)).map(percent)
            })
            .figure("Memory", |row| row.memory_after.map(|memory| memory.to_string()))
            .figure("Its price (stated)", |row| {
                row.memory_cost_per_month.map(|cost| self.prices.text(cost))
            })
            .done()
    }

    fn moves_table(&self, top: usize) -> Block {
        Table::first(top, &self.moves)
            .text("Move", |step| step.map.clone())
            .text("From", |step| step.from.clone())
            .text("To", |step| step.to.clone())
            .figure("Its peak load", |step| percent(step.peak_load))
            .text("Risk", |step| step.boss_risk.then(|| "boss timer".to_owned()))
            .done()
    }

    fn heavy_table(&self, Style { calendar, top, .. }: Style) -> Option<Block> {
        let (title, maps): (&str, &[HeavyMap]) = match &self.too_heavy[..] {
            [] if !self.host.can(Step::Move) => ("Heaviest maps", &self.candidates),
            [] if self.moves.is_empty() => ("First to move, if need be", &self.candidates),
            [] => return None,
            too_heavy => ("Too heavy", too_heavy),
        };
        let table = Table::first(top, maps)
            .text(title, |map| map.map.clone())
            .figure("Its peak load", |map| percent(map.peak_load))
            .text("At", |map| units::time(calendar, map.peak_at));
        Some(table.done())
    }

    fn method(&self) -> impl Iterator<Item = String> {
        let crossings = self.crossing_share.filter(|_| !self.moves.is_empty()).map(|share| {
            format!("{} of players' trips between maps would change server.", percent(share))
        });
        let doubt = (!self.is_optimal)
            .then(|| "This is the best plan found. One with fewer moves may exist.".to_owned());
        [crossings, doubt, Some(TERMS.to_owned())].into_iter().flatten()
    }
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
            return Some(Vec::from_iter([text.into()].into_iter().chain(self.outlook())).join(" "));
        };
        let peak = |(server, load): (&ServerPlan, f64), at: Option<_>| {
            let when =
                at.map(|at| format!(" in the quarter hour from {}", units::time(calendar, at)));
            format!(
                "{} peaks at {} load{}, against a target of {}.",
                server.label(),
                percent(load),
                when.unwrap_or_default(),
                percent(self.target_load),
            )
        };
        let mut sentences = Vec::from_iter(self.premises());
        if self.needed {
            sentences.push(peak(before, before.0.peak_before_at));
            sentences.extend(self.remedy(after.1));
            sentences.extend(self.room().map(|room| format!("As it is, {room}")));
        } else if self.moves.is_empty() {
            sentences.push(format!("No split needed: {}", peak(after, after.0.peak_after_at)));
            sentences.extend(self.room());
            sentences.extend(self.outlook());
        } else {
            sentences.push(format!("No split needed: {}", peak(before, before.0.peak_before_at)));
            sentences.push("Here is a plan for the servers that you asked for.".into());
            sentences.extend(self.remedy(after.1));
        }
        sentences.extend(self.beyond_moves());
        Some(sentences.join(" "))
    }

    fn warnings(&self, _: Calendar) -> Vec<String> {
        texts(&self.warnings)
    }

    fn blocks(&self, style: Style) -> Vec<Block> {
        let mut blocks = Vec::from_iter(self.verdict(style.calendar).map(Block::Text));
        if style.explain {
            blocks.extend([self.servers_table(style.calendar), self.moves_table(style.top)]);
            blocks.extend(self.heavy_table(style));
            blocks.extend(self.method().map(Block::Text));
        } else if !self.moves.is_empty() {
            blocks.push(self.moves_table(style.top));
        } else if self.needed {
            blocks.extend(self.heavy_table(style));
        } else {
            blocks.push(self.servers_table(style.calendar));
        }
        if self.host.can_source == Declared::Assumed && !self.moves.is_empty() {
            let assumed = "This assumes that the host can move maps; [host] in the settings says what it can do.";
            blocks.push(Block::Text(assumed.into()));
        }
        blocks.extend(self.warnings(style.calendar).into_iter().map(Block::Text));
        blocks
    }
}
