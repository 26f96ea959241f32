//! Refuses a file in which two columns could hold one thing, and their cells do not agree.

use foldhash::HashMap;
use maplens_summary::Timestamp;

use crate::Action;
use crate::error::{Fault, quoted};
use crate::table::{Field, InputTable, Record, Rival, heading_key, says_utc};
use crate::time::Clock;

/// Two columns of one time differ this much, where a row is written a moment after its event.
const SAME_TIME_MS: i64 = 60_000;
/// Columns of times that agree in so many rows are the same.
const TIMES_COMPARED: usize = 1000;
/// Bounds the memory of a rival that is different in every row.
const VALUES_REMEMBERED: usize = 1_000_000;

/// Which value of one column went with each value of another.
type Pairing = HashMap<Box<str>, Box<str>>;

#[derive(Default)]
pub struct Rivals {
    /// By the places of the two headings.
    pairings: HashMap<[usize; 2], Pairing>,
    times_compared: usize,
}

impl Rivals {
    pub fn check_history(
        &mut self,
        table: &InputTable,
        record: &Record,
        time: Timestamp,
        action: &Action,
        clock: &mut Clock,
    ) -> Result<(), Fault> {
        let action = action.parts().0;
        for rival in record.rivals() {
            let own = record.get(rival.field);
            let agrees = match (rival.field, action) {
                (Field::Time, _) => self.is_same_time(table, record, &rival, time, clock),
                (Field::Exit, Action::Stay { until: Some(until), .. }) => {
                    self.is_same_time(table, record, &rival, *until, clock)
                }
                (Field::Count, _) => {
                    own == rival.text || !rival.text.starts_with(|char: char| char.is_ascii_digit())
                }
                // An account has several characters. A character never has several accounts.
                (Field::Player, Action::Enter(_) | Action::Listed(_) | Action::Stay { .. }) => {
                    self.own_decides_rival(record, &rival)
                }
                (Field::Map | Field::Server, _) => {
                    self.own_decides_rival(record, &rival) && self.rival_decides_own(record, &rival)
                }
                _ => true,
            };
            if !agrees {
                return Err(disagreement(table, record, &rival));
            }
        }
        Ok(())
    }

    /// A catalog has a row for each map, so a column that repeats, such as a region, is not its map.
    pub fn check_catalog(&mut self, table: &InputTable, record: &Record) -> Result<(), Fault> {
        match record.rivals().find(|rival| !self.own_decides_rival(record, rival)) {
            Some(rival) => Err(disagreement(table, record, &rival)),
            None => Ok(()),
        }
    }

    fn is_same_time(
        &mut self,
        table: &InputTable,
        record: &Record,
        rival: &Rival,
        own: Timestamp,
        clock: &mut Clock,
    ) -> bool {
        self.times_compared += 1;
        if self.times_compared > TIMES_COMPARED {
            return true;
        }
        let is_utc = says_utc(&heading_key(table.headings()[rival.heading]));
        let other = clock.time_in(rival.text, record, is_utc);
        other.is_none_or(|other| (other - own).abs() <= SAME_TIME_MS)
    }

    /// Whether the cell that was read has always had this rival beside it.
    fn own_decides_rival(&mut self, record: &Record, rival: &Rival) -> bool {
        let own = record.heading_of(rival.field).unwrap_or_default();
        self.pair([own, rival.heading], record.get(rival.field), rival.text)
    }

    fn rival_decides_own(&mut self, record: &Record, rival: &Rival) -> bool {
        let own = record.heading_of(rival.field).unwrap_or_default();
        self.pair([rival.heading, own], rival.text, record.get(rival.field))
    }

    fn pair(&mut self, headings: [usize; 2], key: &str, value: &str) -> bool {
        if key.is_empty() || value.is_empty() {
            return true;
        }
        let pairing = self.pairings.entry(headings).or_default();
        if let Some(known) = pairing.get(key) {
            return known.eq_ignore_ascii_case(value);
        }
        if pairing.len() < VALUES_REMEMBERED {
            pairing.insert(key.into(), value.into());
        }
        true
    }
}

fn disagreement(table: &InputTable, record: &Record, rival: &Rival) -> Fault {
    let name = rival.field.name();
    let flag = rival.field.flag();
    let own = quoted(table.heading_of(record, rival.field));
    let other = quoted(table.headings()[rival.heading]);
    Fault::File(format!(
        "the {name} could be in {own} or in {other}, and they give different answers; say which \
         with {flag} {own} or {flag} {other}"
    ))
}
