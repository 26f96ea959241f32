//! What a policy would have done.

use std::fmt::{self, Display, Formatter};

use maplens_summary::Calendar;

use crate::present::units::{count, counted, minutes, seconds, timeout};
use crate::present::{Block, Present, Style, Table, texts};
use crate::questions::advice::{Backtest, BacktestWarning, MapOutcome};

serialize_as_text!(BacktestWarning);

impl Display for BacktestWarning {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (text, maps) = match self {
            Self::DropsBosses(maps) => {
                ("This policy evicts or unloads boss maps, whose boss could respawn early", maps)
            }
            Self::DropsPinned(maps) => {
                ("This policy evicts or unloads maps pinned AlwaysLoaded", maps)
            }
            Self::ShorterThanPolls(maps) => {
                ("Polls cannot judge a time-out shorter than their interval", maps)
            }
            Self::NotInFile(maps) => ("Not in the policy file, so replayed as AlwaysLoaded", maps),
            Self::NotInStore(maps) => ("In the policy file, but not among the maps replayed", maps),
        };
        write!(out, "{text}: {maps}.")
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
        let total = &self.total;
        let mut summary = format!(
            "On {}, this policy gives {} (a player finds the map unloaded again) and {} (its first \
             visit after a start). Maps stay loaded and empty for {} minutes in all.",
            counted(self.maps.len(), "map"),
            counted(total.cold_loads, "cold load"),
            counted(total.first_loads, "first load"),
            count(total.idle_resident_minutes.round() as u64),
        );
        if let Some(wait) = total.wait_seconds.filter(|wait| *wait > 0.0) {
            summary += &format!(" Players wait {} for cold loads.", seconds(wait));
        }
        if let Some(measured) = total.measured_cold_loads {
            summary += &format!(" The host reported {}.", counted(measured, "cold load"));
        }
        let table = Table::first(style.top, &self.maps)
            .text("Map", |it| it.map.clone())
            .figure("Unload after", |it| timeout(it.unload_after_s))
            .figure("Cold loads", |it| count(it.outcome.cold_loads))
            .figure("Reported", |it| it.outcome.measured_cold_loads.map(count))
            .figure("First loads", |it| count(it.outcome.first_loads))
            .figure("Loaded and empty", |it| minutes(it.outcome.idle_resident_minutes))
            .figure("Waiting", |it| it.outcome.wait_seconds.map(seconds));
        vec![Block::Text(summary), table.done()]
    }
}
