//! Why a stretch of time was slow.

use maplens_summary::{Calendar, loop_label};

use crate::core::units::{self, count, counted, millis, number, percent};
use crate::core::{Block, Present, Style, Table};
use crate::stalls::lag::{Lag, LagQuarter};

/// As many as fit a line of a table.
const MAPS_NAMED: usize = 3;
const WORST_SHOWN: usize = 5;

fn place(quarter: &LagQuarter) -> String {
    loop_label(&quarter.server, quarter.r#loop.as_deref())
}

fn heaviest(quarter: &LagQuarter) -> Option<String> {
    let maps = quarter.heaviest.iter().take(MAPS_NAMED);
    maps.map(|map| format!("{} {}", map.map, percent(map.load))).reduce(|a, b| a + ", " + &b)
}

impl Present for Lag {
    type Row = LagQuarter;

    fn rows(&mut self) -> &mut Vec<LagQuarter> {
        &mut self.quarters
    }

    fn verdict(&self, calendar: Calendar) -> Option<String> {
        let time = |at| units::time(calendar, at);
        let (from, to) = (time(self.from), time(self.to));
        let budget = match self.has_one_budget {
            true => format!("the budget of {}", millis(self.tick_budget_ms)),
            false => "its loop's budget".to_owned(),
        };
        let Some(&worst) = self.worst_first().first() else {
            return Some(format!("No tick was measured from {from} to {to}."));
        };
        let overruns = match self.overruns {
            None => "no whole-server tick was reported, so overruns cannot be counted".to_owned(),
            Some(0) => format!("no tick ran over {budget}"),
            Some(count) => format!("{} ran over {budget}", counted(count, "tick")),
        };
        let (place, load) = (place(worst), percent(worst.load));
        let worst_of_all = match self.quarters.iter().all(|it| it.at == worst.at) {
            true => format!("The load on {place} was {load}"),
            false => format!(
                "The worst quarter hour began at {} on {place}, with a load of {load}",
                time(worst.at)
            ),
        };
        let maps = heaviest(worst).map_or(String::new(), |maps| format!(" ({maps})"));
        let mut text = format!("From {from} to {to}, {overruns}. {worst_of_all}{maps}.");
        let ticks = self
            .quarters
            .iter()
            .filter_map(|at| at.slowest_map.as_ref().zip(at.slowest_map_tick_ms));
        if let Some((map, tick)) = ticks.max_by(|a, b| a.1.total_cmp(&b.1))
            && tick > self.tick_budget_ms
        {
            text += &format!(" One tick of {map} took {}.", millis(tick));
        }
        text.extend(self.unaccounted_share.map(percent).map(|share| {
            format!(
                " The overruns are mostly time that no map accounts for ({share}), so moving maps \
                 will not help: look at garbage collection, saving, the network or the machine."
            )
        }));
        Some(text)
    }

    fn blocks(&self, Style { calendar, top, .. }: Style) -> Vec<Block> {
        let has_many = self.quarters.windows(2).any(|pair| place(&pair[0]) != place(&pair[1]));
        let table = |top, quarters: Vec<&LagQuarter>| {
            Table::first(top, quarters)
                .text("From", |it| units::time(calendar, it.at))
                .text("Server", |it| has_many.then(|| place(it)))
                .figure("Players", |it| it.players.map(number))
                .figure("Load", |it| percent(it.load))
                .figure("Overruns", |it| it.overruns.map(count))
                .figure("Worst tick", |it| it.worst_tick_ms.map(millis))
                .figure("Worst map tick", |it| {
                    it.slowest_map_tick_ms.filter(|_| it.worst_tick_ms.is_none()).map(millis)
                })
                .figure("Not in maps, a tick", |it| it.unaccounted_ms.map(millis))
                .text("Heaviest maps", |it| heaviest(it))
                .done()
        };
        let mut blocks = Vec::from_iter(self.verdict(calendar).map(Block::Text));
        // A long list is cut, perhaps before the trouble starts.
        if self.quarters.len() > 4 * WORST_SHOWN {
            blocks.extend([
                Block::Heading("The worst quarter hours".into()),
                table(WORST_SHOWN, self.worst_first()[..WORST_SHOWN].to_vec()),
                Block::Heading("In time order".into()),
            ]);
        }
        blocks.push(table(top, self.quarters.iter().collect()));
        blocks
    }
}
