//! Says which heading of a table means which column.

use super::columns::{Column, Field, LAST_MAP, Need, heading_key, key_of, says_utc};
use super::record::Record;
use super::{Source, shape};
use crate::error::{listed, quoted};
use crate::report::Notes;

pub struct Headings {
    pub texts: Vec<String>,
    keys: Vec<String>,
    /// Each field that was found, with its place among the headings.
    places: Vec<(Field, usize)>,
    is_utc: bool,
    is_last_map: bool,
}

impl Headings {
    pub fn new(texts: Vec<String>, columns: &[Column]) -> Self {
        let keys = texts.iter().map(|text| heading_key(text)).collect();
        let mut found = Self { texts, keys, places: Vec::new(), is_utc: false, is_last_map: false };
        let place_of = |column: &Column| Some((column.field, found.candidates(column).first()?.1));
        found.places = columns.iter().filter_map(place_of).collect();
        let key = |field| found.place_of(field).map_or("", |place| &found.keys[place]);
        (found.is_utc, found.is_last_map) =
            (says_utc(key(Field::Time)), key(Field::Map) == LAST_MAP);
        found
    }

    pub fn place_of(&self, field: Field) -> Option<usize> {
        self.places.iter().find(|(found, _)| *found == field).map(|(_, place)| *place)
    }

    pub fn is_used(&self, place: usize) -> bool {
        self.places.iter().any(|(_, used)| *used == place)
    }

    /// The columns with this need that were found, or those that were not.
    pub fn among<'a>(
        &self,
        columns: &'a [Column],
        need: Need,
        is_found: bool,
    ) -> impl Iterator<Item = &'a Column> {
        let fits = move |field| self.place_of(field).is_some() == is_found;
        columns.iter().filter(move |column| column.need == need && fits(column.field))
    }

    /// Gives each field of a record its cell.
    pub fn assign(&self, record: &mut Record) {
        for (field, place) in &self.places {
            record.assign(*field, *place);
        }
        (record.is_utc, record.is_last_map) = (self.is_utc, self.is_last_map);
    }

    pub fn check(&self, source: Source, notes: &mut Notes) -> Result<(), String> {
        if let Some(column) = self.among(source.columns, Need::Required, false).next() {
            return Err(self.describe_missing(column, source));
        }
        for column in source.columns.iter().filter(|column| column.need != Need::Incidental) {
            let [(rank, best), (next_rank, next), ..] = self.candidates(column)[..] else {
                continue;
            };
            let (name, is_plain_choice) = (column.field.name(), rank == 0 || self.is_used(next));
            let (best, next) = (quoted(&self.texts[best]), quoted(&self.texts[next]));
            if rank == next_rank {
                return Err(format!(
                    "two columns hold the {name}: {best} and {next}; rename one, or name them all \
                     with --columns"
                ));
            }
            if let Some(flag) = column.field.flag().filter(|_| !is_plain_choice) {
                notes.once(flag, || {
                    format!("the {name} was read from {best}, not {next}; {flag} chooses another")
                });
            }
        }
        for column in self.among(source.columns, Need::Optional, false) {
            let name = column.field.name();
            let is_slip =
                |at: &usize| !self.is_used(*at) && resembles(&self.keys[*at], &key_of(name));
            if let Some(at) = (0..self.keys.len()).find(is_slip).filter(|_| !name.ends_with("date"))
            {
                notes.once(name, || {
                    format!(
                        "the column {} was left out; did you mean {name}?",
                        quoted(&self.texts[at])
                    )
                });
            }
        }
        Ok(())
    }

    pub fn describe_missing(&self, column: &Column, source: Source) -> String {
        let (found, name) = (listed(&self.texts, 12), column.field.name());
        let fix = match (
            &column.given_name,
            column.field.flag(),
            shape::advice(&self.texts, source),
        ) {
            (Some(given), Some(flag), _) => {
                return format!("{flag} names {}, but the columns are {found}", quoted(given));
            }
            (.., Some(advice)) => format!("; {advice}"),
            (_, Some(flag), _) => {
                format!(
                    "; name it with {flag}. If the file has no header, name its columns with --columns"
                )
            }
            _ => String::new(),
        };
        format!("there is no {name} column among {found}{fix}")
    }

    /// The rank and place of each heading that could be the column, the best first.
    fn candidates(&self, column: &Column) -> Vec<(usize, usize)> {
        let keys = self.keys.iter().enumerate();
        let mut ranked: Vec<_> =
            keys.filter_map(|(at, key)| Some((column.rank_of(key)?, at))).collect();
        ranked.sort_unstable();
        ranked
    }
}

/// A slip of one letter, or the name with something after it, such as a unit.
fn resembles(key: &str, name: &str) -> bool {
    key.starts_with(name) || (key.len() <= name.len() + 1 && strsim::osa_distance(key, name) == 1)
}
