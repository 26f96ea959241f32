//! Two windows or content versions, side by side.

use maplens_summary::Calendar;

use crate::capacity::compare::{ComparedMap, ComparedPart, Comparison, Side};
use crate::core::units::{counted, millis, minutes, number, player_time, times};
use crate::core::{Block, Names, Present, Style, Table};
use crate::usage::sentences::RANK_ALL;

impl ComparedPart {
    fn rise(&self) -> String {
        let name = match (&self.activity, &self.phase) {
            (Some(activity), _) => activity.clone(),
            (None, phase) => format!("The {} phase", phase.as_deref().unwrap_or_default()),
        };
        let added = millis(self.added_ms_per_minute());
        match self.times_expected {
            Some(factor) => format!(
                "{name} costs {} what it did for the same players, {added} more a minute.",
                times(factor)
            ),
            None => format!("{name} is new, and costs {added} a minute."),
        }
    }
}

impl ComparedMap {
    /// The activity behind its rise, or else the phase.
    pub(crate) fn mostly(&self) -> Option<String> {
        self.activity.clone().or(self.phase.as_ref().map(|phase| format!("the {phase} phase")))
    }
}

impl Comparison {
    /// The phase and the activity that rose most, and then the maps.
    pub fn summary(&self) -> String {
        let leaders = [self.phases.first(), self.activities.first()].into_iter().flatten();
        // With a factor of 0, parts are listed that have not risen.
        let rises = leaders.filter(|_| self.factor > 0.0).map(ComparedPart::rise);
        Vec::from_iter(rises.chain([self.maps_summary()])).join(" ")
    }

    fn maps_summary(&self) -> String {
        let compared = counted(self.maps_compared, "map");
        let factor = number(self.factor);
        let much = format!("{factor} times as much as before, for the same players");
        let found = match self.maps.len() {
            _ if self.maps_compared == 0 => "No map has a measured cost on both sides.".to_owned(),
            _ if self.factor == 0.0 => format!("{compared} with a cost on both sides."),
            0 => format!("None of {compared} costs {much}."),
            found => format!("{found} of {compared} cost at least {much}."),
        };
        match self.not_compared.len() {
            0 => found,
            rest => format!("{found} {} had nothing before to compare with.", counted(rest, "map")),
        }
    }
}

fn figures(side: &Side) -> [(&'static str, Option<String>); 8] {
    [
        ("Content version", side.version.clone()),
        ("Days", Some(format!("{} to {}", side.from, side.to))),
        ("Observed", Some(minutes(side.observed_minutes))),
        ("Mean players", side.mean_players.map(number)),
        ("All maps' cost a minute", side.cost_ms_per_minute.map(millis)),
        ("Mean tick", side.mean_tick_ms.map(millis)),
        ("Tick p99", side.tick_p99_ms.map(millis)),
        ("Worst tick", side.worst_tick_ms.map(millis)),
    ]
}

impl Present for Comparison {
    type Row = ComparedMap;

    fn rows(&mut self) -> &mut Vec<ComparedMap> {
        &mut self.maps
    }

    fn verdict(&self, _: Calendar) -> Option<String> {
        Some(self.summary())
    }

    fn blocks(&self, style: Style) -> Vec<Block> {
        let sides = figures(&self.before).into_iter().zip(figures(&self.after));
        let sides = Table::whole(sides.filter(|(old, new)| old.1.is_some() || new.1.is_some()))
            .text("Figure", |((title, _), _)| title.to_string())
            .figure("Before", |((_, before), _)| before.clone())
            .figure("After", |(_, (_, after))| after.clone());
        let maps = Table::first(style.top, &self.maps)
            .text("Map", |map| map.map.clone())
            .figure("Over expected", |map| times(map.times_expected))
            .figure("Cost a loaded minute, before", |map| millis(map.cost_ms_per_minute_before))
            .figure("Expected", |map| millis(map.expected_ms_per_minute))
            .figure("After", |map| millis(map.cost_ms_per_minute_after))
            .figure("Players before", |map| number(map.mean_players_before))
            .figure("Players after", |map| number(map.mean_players_after))
            .text("Mostly", |map| map.mostly());
        let parts = self.phases.iter().chain(&self.activities);
        let parts = Table::first(style.top, parts)
            .text("Phase", |part| part.phase.clone())
            .text("Activity", |part| part.activity.clone())
            .figure("Over expected", |part| part.times_expected.map_or("new".to_owned(), times))
            .figure("Cost a minute, before", |part| millis(part.cost_ms_per_minute_before))
            .figure("Expected", |part| millis(part.expected_ms_per_minute))
            .figure("After", |part| millis(part.cost_ms_per_minute_after));
        let is_steady = self.maps.is_empty() && self.maps_compared > 0;
        let mut blocks = vec![Block::Text(self.summary()), sides.done()];
        if !(self.phases.is_empty() && self.activities.is_empty()) {
            blocks.push(parts.done());
        }
        blocks.push(if is_steady { RANK_ALL } else { maps.done() });
        if !self.usage.is_empty() {
            let usage = Table::first(style.top, &self.usage)
                .text("Map", |change| change.map.clone())
                .figure("Player time a day, before", |change| {
                    change.player_minutes_per_day_before.map(player_time)
                })
                .figure("After", |change| change.player_minutes_per_day_after.map(player_time));
            let left = Names::of(
                self.usage.iter().filter(|change| change.newly_unvisited).map(|change| &change.map),
            );
            blocks.extend([
                Block::Heading("Players gained and lost, the largest change first".into()),
                usage.done(),
            ]);
            blocks.extend(left.map(|maps| {
                Block::Text(format!("These maps had players before, and none after: {maps}."))
            }));
        }
        blocks
    }
}
