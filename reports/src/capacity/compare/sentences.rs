//! Two windows or content versions, side by side.

use crate::capacity::compare::{ComparedMap, Comparison, Side};
use crate::core::units::{counted, millis, minutes, number, player_time, times};
use crate::core::{Block, Names, Present, Style, Table};
use crate::usage::sentences::RANK_ALL;

impl Comparison {
    pub(crate) fn summary(&self) -> String {
        let (compared, factor) = (counted(self.maps_compared, "map"), number(self.factor));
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
            .figure("Players after", |map| number(map.mean_players_after));
        let is_steady = self.maps.is_empty() && self.maps_compared > 0;
        let mut blocks = vec![
            sides.done(),
            Block::Text(self.summary()),
            if is_steady { RANK_ALL } else { maps.done() },
        ];
        if !self.usage.is_empty() {
            let usage = Table::first(style.top, &self.usage)
                .text("Map", |it| it.map.clone())
                .figure("Player time a day, before", |it| {
                    it.player_minutes_per_day_before.map(player_time)
                })
                .figure("After", |it| it.player_minutes_per_day_after.map(player_time));
            let left =
                Names::of(self.usage.iter().filter(|it| it.newly_unvisited).map(|it| &it.map));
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
