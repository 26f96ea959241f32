//! Reads stays: a row for each time that a player was on a map.

use crate::Action;
use crate::error::{Fault, quoted};
use crate::history::{OnMap, RowReader};
use crate::table::Field;

impl RowReader<'_, '_> {
    pub fn stay(&mut self) -> Result<(Action, OnMap), Fault> {
        let Self { record, time, .. } = *self;
        let until = self.clock.exit_time(record, time, self.notes)?;
        if until.is_some_and(|until| until < time) {
            let [exit, entry] = [Field::Exit, Field::Time].map(|field| quoted(record.get(field)));
            return Err(Fault::Row(format!("the exit {exit} is before the entry {entry}")));
        }
        if until.is_none() {
            self.notes.once("open stay", || {
                format!(
                    "line {} has no exit time; such a stay lasts until the player's next one, or \
                     to the end of the data",
                    record.line
                )
            });
        }
        let stay = Action::Stay { player: self.player()?, until };
        Ok((stay.with(self.players.qualifiers(record)?), OnMap::Always))
    }
}
