//! Why a stretch of time was slow: the freezes first, and then the load.

use maplens_summary::{Calendar, loop_label};

use crate::core::units::{self, count, counted, millis, number, percent};
use crate::core::{Block, Present, Style, Table};
use crate::stalls::lag::{Lag, LagQuarter};
use crate::stalls::sentences::stall_table;

/// As many as fit a line of a table.
const MAPS_NAMED: usize = 3;
const WORST_SHOWN: usize = 5;
const CAUSES_SHOWN: usize = 5;

fn place(quarter: &LagQuarter) -> String {
    loop_label(&quarter.server, quarter.r#loop.as_deref())
}

fn heaviest(quarter: &LagQuarter) -> Option<String> {
    let maps = quarter.heaviest.iter().take(MAPS_NAMED);
    let shares = maps.map(|map| format!("{} {}", map.map, percent(map.load)));
    shares.reduce(|all, next| all + ", " + &next)
}

impl LagQuarter {
    /// For a long round that is no listed stall, as in the days of a probe that recorded none.
    pub(crate) fn unexplained_round(&self, calendar: Calendar) -> String {
        format!(
            "A round of {} took {} in the quarter hour from {}. It was not recorded by itself, so \
             its time and its cause are not known.",
            place(self),
            units::or_dash(self.worst_tick_ms, millis),
            units::time(calendar, self.at),
        )
    }
}

impl Lag {
    fn freezes(&self, calendar: Calendar, most_causes: usize) -> Vec<String> {
        let mut sentences = Vec::from_iter(self.found.headline(calendar));
        sentences.extend(self.found.by_cause(most_causes));
        sentences.extend(self.found.not_measured());
        sentences.extend(self.unlisted_freeze().map(|quarter| quarter.unexplained_round(calendar)));
        sentences
    }

    fn overruns_in_words(&self) -> String {
        let budget = if self.has_one_budget {
            format!("the budget of {}", millis(self.tick_budget_ms))
        } else {
            "its loop's budget".to_owned()
        };
        let has_stalls = self.found.count > Some(0);
        let had_none = self.found.count == Some(0) && self.unlisted_freeze().is_none();
        let lead = if had_none { "there was no stall, and " } else { "" };
        match self.overruns {
            None => "no whole round was timed, so stalls and overruns cannot be counted".to_owned(),
            Some(0) if has_stalls => format!("no tick that ended ran over {budget}"),
            Some(0) => format!("{lead}no tick ran over {budget}"),
            Some(count) => format!("{lead}{} ran over {budget}", counted(count, "tick")),
        }
    }

    /// `None` if no load was measured.
    fn load_in_words(&self, calendar: Calendar) -> Option<String> {
        let time = |at| units::time(calendar, at);
        let worst = *self.worst_first().first()?;
        let place = place(worst);
        let load = percent(worst.load);
        let mut text = format!(
            "From {} to {}, {}. ",
            time(self.from),
            time(self.to),
            self.overruns_in_words()
        );
        text += &if self.quarters.iter().all(|quarter| quarter.at == worst.at) {
            format!("The load on {place} was {load}")
        } else {
            let at = time(worst.at);
            format!("The worst quarter hour began at {at} on {place}, with a load of {load}")
        };
        text += &heaviest(worst).map_or(".".to_owned(), |maps| format!(" ({maps})."));

        let slowest = self
            .quarters
            .iter()
            .filter_map(|quarter| quarter.slowest_map.as_ref().zip(quarter.slowest_map_tick_ms));
        if let Some((map, tick_ms)) = slowest.max_by(|a, b| a.1.total_cmp(&b.1))
            && tick_ms > self.tick_budget_ms
        {
            text += &format!(" One tick of {map} took {}.", millis(tick_ms));
        }
        // The stalls have been explained one by one.
        let has_other_overruns = self.overruns > self.found.count.or(Some(0));
        if let Some(share) = self.unaccounted_share.filter(|_| has_other_overruns) {
            text += &format!(
                " The overruns are mostly time that no map accounts for ({}), so moving maps will \
                 not help.",
                percent(share)
            );
            if self.found.stalls.is_empty() {
                text += " What took that time was not measured.";
            }
        }
        Some(text)
    }

    fn paragraphs(&self, calendar: Calendar, most_causes: usize) -> (Vec<String>, Option<String>) {
        let freezes = self.freezes(calendar, most_causes);
        let [from, to] = [self.from, self.to].map(|at| units::time(calendar, at));
        let nothing = || format!("No tick was measured from {from} to {to}.");
        let load = self.load_in_words(calendar).or_else(|| freezes.is_empty().then(nothing));
        (freezes, load)
    }

    fn quarter_table(&self, quarters: Vec<&LagQuarter>, style: Style) -> Block {
        let has_many = self.quarters.windows(2).any(|pair| place(&pair[0]) != place(&pair[1]));
        Table::first(style.top, quarters)
            .text("From", |row| units::time(style.calendar, row.at))
            .text("Server", |row| has_many.then(|| place(row)))
            .figure("Players", |row| row.players.map(number))
            .figure("Load", |row| percent(row.load))
            .figure("Overruns", |row| row.overruns.map(count))
            .figure("Worst tick", |row| row.worst_tick_ms.map(millis))
            .figure("Worst map tick", |row| {
                row.slowest_map_tick_ms.filter(|_| row.worst_tick_ms.is_none()).map(millis)
            })
            .figure("Not in maps, a tick", |row| row.unaccounted_ms.map(millis))
            .text("Heaviest maps", |row| heaviest(row))
            .done()
    }
}

impl Present for Lag {
    type Row = LagQuarter;

    fn rows(&mut self) -> &mut Vec<LagQuarter> {
        &mut self.quarters
    }

    fn verdict(&self, calendar: Calendar) -> Option<String> {
        let (freezes, load) = self.paragraphs(calendar, CAUSES_SHOWN);
        Some(Vec::from_iter(freezes.into_iter().chain(load)).join(" "))
    }

    fn blocks(&self, style: Style) -> Vec<Block> {
        let most_causes = if style.explain { style.top } else { CAUSES_SHOWN };
        let (freezes, load) = self.paragraphs(style.calendar, most_causes);
        let mut blocks = Vec::from_iter(freezes.into_iter().map(Block::Text));
        if !self.found.stalls.is_empty() {
            blocks.push(stall_table(&self.found.stalls, style.calendar, style.top));
        }
        blocks.extend(load.map(Block::Text));

        // A long list would be cut, perhaps before the trouble starts.
        if self.quarters.len() > 4 * WORST_SHOWN {
            blocks.push(Block::Heading("The worst quarter hours".into()));
            blocks.push(self.quarter_table(self.worst_first()[..WORST_SHOWN].to_vec(), style));
            if self.quarters.len() > style.top && !style.explain {
                blocks.push(Block::Hint("--top 0 shows every quarter hour, in time order."));
                return blocks;
            }
            blocks.push(Block::Heading("In time order".into()));
        }
        blocks.push(self.quarter_table(self.quarters.iter().collect(), style));
        blocks
    }
}
