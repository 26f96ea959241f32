//! Reads counts: how many players each poll found on each map.

use crate::Action;
use crate::error::{Fault, quoted};
use crate::history::{OnMap, RowReader};
use crate::limits::MAX_PLAYERS_ON_A_MAP;
use crate::table::{Field, Shape};

impl RowReader<'_, '_> {
    pub fn count(&mut self) -> Result<(Action, OnMap), Fault> {
        let Self { record, source, .. } = *self;
        // A table of characters may have a column such as `online`, which is no count.
        let is_named = source
            .columns
            .iter()
            .any(|column| column.field == Field::Count && column.given_name.is_some());
        if record.has(Field::Player) && !is_named {
            let shape = if record.has(Field::Event) { Shape::Events } else { Shape::Presence };
            return Err(Fault::File(format!("the rows name players: {}", shape.advice())));
        }
        let Some(players) = self.numbers.count(record, Field::Count, self.notes)? else {
            return Err(Fault::Row("the row has no count of players".into()));
        };
        if players == 0 && record.is_null(Field::Map) {
            return Ok((Action::Nobody, OnMap::Never));
        }
        if players > MAX_PLAYERS_ON_A_MAP {
            let count = quoted(record.get(Field::Count));
            return Err(Fault::Row(format!(
                "the count {count} is over the limit of {MAX_PLAYERS_ON_A_MAP} players"
            )));
        }
        let idle = self.numbers.count(record, Field::Idle, self.notes)?.unwrap_or(0);
        if idle > players {
            return Err(Fault::Row(format!("the row has {idle} idle players out of {players}")));
        }
        Ok((Action::Counted { players: players as u32, idle: idle as u32 }, OnMap::Always))
    }
}
