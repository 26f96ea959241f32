//! What a policy would have done.

use std::fmt::{self, Display, Formatter};

use maplens_summary::Calendar;

use crate::advice::{Backtest, BacktestWarning, MapOutcome, Outcome};
use crate::core::units::{count, counted, minutes, seconds, time, timeout};
use crate::core::{Block, MissingMoves, Present, Style, Table, serialize_as_text, texts};

serialize_as_text!(BacktestWarning);

impl Display for BacktestWarning {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (text, names) = match self {
            Self::DropsBosses(maps) => {
                ("This policy evicts or unloads boss maps, whose boss could respawn early", maps)
            }
            Self::RefusedForBosses(maps) => (
                "The keeper would refuse to evict or unload these boss maps, and so does this \
                 replay, since their boss could respawn early",
                maps,
            ),
            Self::BeyondTheHost(maps) => {
                ("This policy asks for a step that the host cannot take, which is left out", maps)
            }
            Self::DropsPinned(maps) => {
                ("This policy evicts or unloads maps pinned AlwaysLoaded", maps)
            }
            Self::ShorterThanPolls(maps) => {
                ("Polls cannot judge a time-out shorter than their interval", maps)
            }
            Self::NotInFile(maps, None) => {
                ("Not in the policy file, so replayed under the host's own rule", maps)
            }
            Self::NotInFile(maps, Some(default)) => {
                return write!(out, "Not in the policy file, so replayed as {default}: {maps}.");
            }
            Self::Undeclared(servers) => (
                "A keeper knows only what its server declares through the probe, and so does this \
                 replay. The settings, or past evictions, say otherwise of",
                servers,
            ),
            Self::NotInStore(maps) => ("In the policy file, but not among the maps replayed", maps),
            Self::ForecastLeftOut(cause) => {
                return write!(out, "The time-outs are replayed without the forecast. {cause}");
            }
            Self::ShadowOfOtherPolicies(versions) => {
                ("The shadow figures include those of other policies than this one", versions)
            }
        };
        write!(out, "{text}: {names}.")
    }
}

impl Display for MissingMoves {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::OnlyCounts => write!(
                out,
                "A forecast needs to know which maps players come from, and counts of players do \
                 not say."
            ),
            Self::OldFormat { last_day } => write!(
                out,
                "The days up to {last_day} were stored in too old a format, which does not keep \
                 how players move; choose later days with --from."
            ),
        }
    }
}

impl Present for Backtest {
    type Row = MapOutcome;

    fn rows(&mut self) -> &mut Vec<MapOutcome> {
        &mut self.maps
    }

    fn warnings(&self, _: Calendar) -> Vec<String> {
        texts(&self.warnings)
    }

    fn blocks(&self, style: Style) -> Vec<Block> {
        let has_preloads = self.total.preloads > 0;
        let unloads = self.unloads();
        let if_unloads = |figure: Option<u64>| figure.filter(|_| unloads).map(count);
        let if_not = |figure: Option<u64>| figure.filter(|_| !unloads).map(count);
        let table = Table::first(style.top, &self.maps)
            .text("Map", |row| row.map.clone())
            .figure("Unload after", |row| match row.by_forecast {
                true => Some("forecast".to_owned()),
                false => unloads.then(|| timeout(row.unload_after_s)),
            })
            .figure("Evict after", |row| (!unloads).then(|| timeout(row.evict_mobs_after_s)))
            .figure("Cold loads", |row| if_unloads(Some(row.outcome.cold_loads)))
            .figure("Reported", |row| if_unloads(row.outcome.measured_cold_loads))
            .figure("In shadow", |row| if_unloads(row.outcome.shadow_cold_loads))
            .figure("First loads", |row| if_unloads(Some(row.outcome.first_loads)))
            .figure("Respawns", |row| {
                let Outcome { mob_respawns, first_loads, .. } = row.outcome;
                if_not(Some(mob_respawns + first_loads))
            })
            .figure("Reported", |row| if_not(row.outcome.measured_respawns))
            .figure("In shadow", |row| if_not(row.outcome.shadow_respawns))
            .figure("Preloads", |row| has_preloads.then(|| count(row.outcome.preloads)))
            .figure("Loaded and empty", |row| {
                unloads.then(|| minutes(row.outcome.idle_resident_minutes))
            })
            .figure("Waiting", |row| row.outcome.player_wait_seconds.map(seconds));
        let in_use = Table::whole(&self.policies_in_use)
            .text("Keeper on", |used| used.server.clone())
            .text("Policy", |used| match self.policy_version.as_ref() == Some(&used.version) {
                true => format!("{} (this one)", used.version),
                false => used.version.clone(),
            })
            .text("Mode", |used| if used.shadow { "shadow" } else { "active" }.to_owned())
            .text("From", |used| time(style.calendar, used.from))
            .text("To", |used| time(style.calendar, used.to));
        let summary = match unloads {
            true => summary(&self.total, self.maps.len()),
            false => summary_of_eviction(&self.total, self.maps.len()),
        };
        let mut blocks = vec![Block::Text(summary), table.done()];
        if style.explain {
            blocks.push(in_use.done());
        } else if !self.policies_in_use.is_empty() {
            blocks
                .push(Block::Hint("`maplens outcome` shows what each keeper's policy really did."));
        }
        blocks
    }
}

impl Backtest {
    /// Otherwise respawns are all that players meet.
    fn unloads(&self) -> bool {
        let has_timeouts = |after: fn(&MapOutcome) -> Option<u64>| {
            self.maps.iter().any(|row| after(row).is_some())
        };
        has_timeouts(|row| row.unload_after_s) || !has_timeouts(|row| row.evict_mobs_after_s)
    }
}

fn summary_of_eviction(total: &Outcome, maps: usize) -> String {
    let mut summary = format!(
        "On {}, this policy gives {} (a player finds the map without its mobs). No map is unloaded.",
        counted(maps, "map"),
        counted(total.mob_respawns + total.first_loads, "respawn"),
    );
    if let Some(measured) = total.measured_respawns {
        summary += &format!(" The host reported {}.", counted(measured, "respawn"));
    }
    if let Some(shadow) = total.shadow_respawns {
        let respawns = counted(shadow, "respawn");
        summary += &format!(" While in shadow mode, its keeper would have had {respawns}.");
    }
    summary
}

fn summary(total: &Outcome, maps: usize) -> String {
    let mut summary = format!(
        "On {}, this policy gives {} (a player finds the map unloaded again) and {} (its first \
         visit after a start). Maps stay loaded and empty for {} minutes in all.",
        counted(maps, "map"),
        counted(total.cold_loads, "cold load"),
        counted(total.first_loads, "first load"),
        count(total.idle_resident_minutes.round() as u64),
    );
    if total.preloads > 0 {
        summary += &format!(" They are loaded ahead {}.", counted(total.preloads, "time"));
    }
    if total.players_waiting > 0 {
        let wait = total.player_wait_seconds.filter(|wait| *wait > 0.0);
        let wait = wait.map(|wait| format!(", for {} in all", seconds(wait))).unwrap_or_default();
        summary += &format!(" Players wait {}{wait}.", counted(total.players_waiting, "time"));
    }
    if let Some(measured) = total.measured_cold_loads {
        summary += &format!(" The host reported {}.", counted(measured, "cold load"));
    }
    if let Some((cold, ahead)) = total.shadow_cold_loads.zip(total.shadow_preloads) {
        summary += &format!(
            " While in shadow mode, its keeper would have had {}, {} and {}.",
            counted(cold, "cold load"),
            counted(total.shadow_respawns.unwrap_or(0), "respawn"),
            counted(ahead, "preload"),
        );
    }
    summary
}
