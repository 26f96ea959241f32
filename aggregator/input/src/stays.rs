//! Reads stays: a row for each time that a player was on a map.

use crate::Action;
use crate::error::{Fault, quoted};
use crate::history::{Meaning, OnMap, RowReader};
use crate::table::Field;

impl RowReader<'_, '_> {
    pub fn stay(&mut self) -> Result<Meaning, Fault> {
        let Self { record, time, .. } = *self;
        let until = self.cells.clock.exit_time(record, time, self.notes)?;
        if until.is_some_and(|until| until < time) {
            let exit = quoted(record.get(Field::Exit));
            let entry = quoted(record.get(Field::Time));
            return Err(Fault::Row(format!("the exit {exit} is before the entry {entry}")));
        }
        if until.is_none() {
            self.notes.once("open stay", || {
                format!("line {} has no exit time; a later export can complete it", record.line)
            });
        }
        let stay = Action::Stay { player: self.player()?, until };
        Ok(Meaning::Fact(stay.with(self.cells.players.qualifiers(record)?), OnMap::Always))
    }
}
