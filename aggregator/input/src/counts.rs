//! Reads counts: how many players each poll found on each map.

use crate::Action;
use crate::error::{Fault, quoted};
use crate::history::{Meaning, OnMap, RowReader};
use crate::limits::MAX_PLAYERS_ON_A_MAP;
use crate::table::{Field, Shape, Source, says_total};

impl RowReader<'_, '_> {
    pub fn count(&mut self) -> Result<Meaning, Fault> {
        let Self { record, source, .. } = *self;
        // A table of characters may have a column such as `online`, which is no count.
        if record.has(Field::Player) && source.given_name(Field::Count).is_none() {
            let shape = if record.has(Field::Event) { Shape::Events } else { Shape::Presence };
            return Err(Fault::File(format!("the rows name players: {}", shape.advice())));
        }
        if says_total(record.get(Field::Map)) && self.cells.total_rows.are_sums(source)? {
            return Ok(Meaning::LeftOut("of totals"));
        }
        // Monitoring tools write these where they got no answer.
        let is_unknown = matches!(record.get(Field::Count), "-1" | "-1.0" | "-");
        let players = if is_unknown { None } else { self.whole(Field::Count)? };
        let Some(players) = players else {
            return Ok(match record.is_null(Field::Map) {
                true => Meaning::LeftOut("whose count is unknown"),
                false => Meaning::Fact(Action::Uncounted, OnMap::Always),
            });
        };
        if players == 0 && record.is_null(Field::Map) {
            return Ok(Meaning::Fact(Action::Nobody, OnMap::Never));
        }
        if players > MAX_PLAYERS_ON_A_MAP {
            let count = quoted(record.get(Field::Count));
            return Err(Fault::Row(format!(
                "the count {count} is over the limit of {MAX_PLAYERS_ON_A_MAP} players"
            )));
        }
        let idle = self.whole(Field::Idle)?.unwrap_or(0);
        if idle > players {
            return Err(Fault::Row(format!("the row has {idle} idle players out of {players}")));
        }
        let counted = Action::Counted { players: players as u32, idle: idle as u32 };
        Ok(Meaning::Fact(counted, OnMap::Always))
    }
}

/// Whether the rows of a map called `Total` are sums, once a row has raised the question.
#[derive(Default)]
pub struct TotalRows(Option<bool>);

impl TotalRows {
    /// A sum is at least what the other maps hold together.
    fn are_sums(&mut self, source: Source) -> Result<bool, Fault> {
        if let Some(are_sums) = self.0 {
            return Ok(are_sums);
        }
        let mut of_totals = 0_u64;
        let mut of_others = 0_u64;
        let mut has_others = false;
        source.survey(|record| {
            let digits = record.get(Field::Count).replace(|char: char| !char.is_ascii_digit(), "");
            let is_known = !record.get(Field::Count).starts_with('-');
            let count = digits.parse().ok().filter(|_| is_known).unwrap_or(0);
            if says_total(record.get(Field::Map)) {
                of_totals = of_totals.saturating_add(count);
            } else if !record.is_total() {
                of_others = of_others.saturating_add(count);
                has_others = true;
            }
        })?;
        Ok(*self.0.insert(has_others && of_totals >= of_others))
    }
}
