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
            Self::NotInFile(maps, default) => {
                return write!(out, "Not in the policy file, so replayed as {default}: {maps}.");
            }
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
        let table = Table::first(style.top, &self.maps)
            .text("Map", |it| it.map.clone())
            .figure("Unload after", |it| match it.by_forecast {
                true => "forecast".to_owned(),
                false => timeout(it.unload_after_s),
            })
            .figure("Cold loads", |it| count(it.outcome.cold_loads))
            .figure("Reported", |it| it.outcome.measured_cold_loads.map(count))
            .figure("In shadow", |it| it.outcome.shadow_cold_loads.map(count))
            .figure("First loads", |it| count(it.outcome.first_loads))
            .figure("Preloads", |it| has_preloads.then(|| count(it.outcome.preloads)))
            .figure("Loaded and empty", |it| minutes(it.outcome.idle_resident_minutes))
            .figure("Waiting", |it| it.outcome.player_wait_seconds.map(seconds));
        let in_use = Table::whole(&self.policies_in_use)
            .text("Keeper on", |it| it.server.clone())
            .text("Policy", |it| match self.policy_version.as_ref() == Some(&it.version) {
                true => format!("{} (this one)", it.version),
                false => it.version.clone(),
            })
            .text("Mode", |it| if it.shadow { "shadow" } else { "active" }.to_owned())
            .text("From", |it| time(style.calendar, it.from))
            .text("To", |it| time(style.calendar, it.to));
        vec![Block::Text(summary(&self.total, self.maps.len())), table.done(), in_use.done()]
    }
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
        let (cold, ahead) = (counted(cold, "cold load"), counted(ahead, "preload"));
        summary += &format!(" While in shadow mode, its keeper would have had {cold} and {ahead}.");
    }
    summary
}
