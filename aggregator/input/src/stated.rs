//! A catalog's memory and load times. The unit stands in the cell, or else in the heading.

use crate::error::{Fault, quoted};
use crate::number::Numbers;
use crate::report::Notes;
use crate::table::{Field, InputTable, Record};

/// A figure that has a unit.
pub struct Quantity {
    field: Field,
    /// Each unit's spellings, and its size in the stored unit. Of two that end alike, the longer
    /// is first.
    units: &'static [(&'static str, f64)],
    /// Past this, the unit must be wrong.
    most: f64,
    example: &'static str,
}

/// In bytes.
pub const MEMORY: Quantity = Quantity {
    field: Field::Memory,
    units: &[
        ("kib", 1024.0),
        ("mib", 1024.0 * 1024.0),
        ("gib", 1024.0 * 1024.0 * 1024.0),
        ("kb", 1e3),
        ("mb", 1e6),
        ("gb", 1e9),
        ("bytes b", 1.0),
    ],
    most: 1e12,
    example: "memory_bytes or memory_mib, or write each cell like 40 MiB",
};

/// In microseconds.
pub const LOAD_TIME: Quantity = Quantity {
    field: Field::LoadTime,
    units: &[("milliseconds ms", 1e3), ("seconds secs sec s", 1e6)],
    most: 3600e6,
    example: "load_ms or load_seconds, or write each cell like 2.5 s",
};

impl Quantity {
    /// A row's figure, if it states one. No map takes nothing, so 0 is a blank.
    pub fn read(
        &self,
        table: &InputTable,
        record: &Record,
        numbers: &mut Numbers,
        notes: &mut Notes,
    ) -> Result<Option<u64>, Fault> {
        let Some(cell) = record.stated(self.field) else { return Ok(None) };
        let bad = |why| Fault::Row(format!("the {} {} {why}", self.field.name(), quoted(cell)));
        let digits = cell.trim_end_matches(char::is_alphabetic);
        if digits.is_empty() {
            return Err(bad("is not a number"));
        }
        let unit = match cell[digits.len()..].to_lowercase().as_str() {
            "" => self.unit_in(table.heading_of(record, self.field))?,
            own => self.unit(|name| name == own).ok_or_else(|| bad("has an unknown unit"))?,
        };
        let amount = numbers.read(digits.trim_end(), self.field, unit == 1.0, notes)? * unit;
        if amount > self.most {
            return Err(bad("is too large for one map; check its unit"));
        }
        Ok(Some(amount.round() as u64).filter(|amount| *amount > 0))
    }

    fn unit(&self, is_it: impl Fn(&str) -> bool) -> Option<f64> {
        let found = self.units.iter().find(|(names, _)| names.split(' ').any(&is_it));
        found.map(|(_, size)| *size)
    }

    fn unit_in(&self, heading: &str) -> Result<f64, Fault> {
        let lower_case = heading.to_lowercase();
        let words = lower_case.split(|letter: char| !letter.is_alphanumeric());
        let unit = match Vec::from_iter(words.filter(|word| !word.is_empty()))[..] {
            // As in LoadTimeMs. One letter there is more likely a plural.
            [only] => self.unit(|name| name.len() > 1 && only.ends_with(name)),
            [.., last] => self.unit(|name| name == last),
            [] => None,
        };
        unit.ok_or_else(|| {
            Fault::File(format!(
                "the column {} gives no unit: call it {}. {} none leaves it out",
                quoted(heading),
                self.example,
                self.field.flag()
            ))
        })
    }
}
