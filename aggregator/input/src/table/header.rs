//! Finds a table's header, its separator and its columns among a file's first lines.

use std::cmp::Reverse;
use std::path::Path;

use super::cells;
use super::columns::{Column, Field, key_of, says_utc};
use super::lines::Line;
use crate::error::{InputError, quoted};
use crate::report::Notes;

const SEPARATORS: [u8; 4] = *b",;\t|";

/// Trying each separator on many huge lines would make a wrong file slow to refuse.
const LONGEST_LIKELY_HEADER: usize = 1 << 15;

pub struct Header {
    pub line: u64,
    pub separator: u8,
    pub headings: Vec<String>,
    /// Each field that was found, with its place among the headings.
    pub places: Vec<(Field, usize)>,
}

impl Header {
    /// The line that, under some separator, names the most columns.
    pub fn find(
        path: &Path,
        lines: &[Line],
        columns: &[Column],
        notes: &mut Notes,
    ) -> Result<Self, InputError> {
        let short = lines.iter().skip(1).filter(|line| line.text.len() <= LONGEST_LIKELY_HEADER);
        let readings = lines
            .iter()
            .take(1)
            .chain(short)
            .flat_map(|line| SEPARATORS.map(|separator| Self::read(line, separator, columns)));
        let header = readings
            .min_by_key(|header| {
                let missing = header.missing(columns).count();
                (missing, Reverse(header.places.len()), header.line, Reverse(header.headings.len()))
            })
            .ok_or_else(|| InputError::in_file(path, "the file is empty"))?;
        header.check(columns, notes).map_err(|why| InputError::at_line(path, header.line, why))?;

        for line in lines.iter().take_while(|line| line.number < header.line) {
            if header.fits_a_row(line) {
                let cause = format!("this row is above the header, on line {}", header.line);
                return Err(InputError::at_line(path, line.number, cause + "; move the header up"));
            }
            notes.once("title", || format!("the text above line {} was left out", header.line));
        }
        Ok(header)
    }

    pub fn is_utc(&self) -> bool {
        self.place_of(Field::Time).is_some_and(|place| says_utc(&key_of(&self.headings[place])))
    }

    fn read(line: &Line, separator: u8, columns: &[Column]) -> Self {
        let headings = cells::of_line(&line.text, separator);
        // A line without the separator is a header only if it holds no other one.
        let is_uncut = headings.len() == 1 && line.text.bytes().any(|b| SEPARATORS.contains(&b));
        let keys: Vec<_> = headings.iter().filter(|_| !is_uncut).map(|text| key_of(text)).collect();
        let places = columns
            .iter()
            .filter_map(|column| Some((column.field, candidates(column, &keys).first()?.1)))
            .collect();
        Self { line: line.number, separator, headings, places }
    }

    fn place_of(&self, field: Field) -> Option<usize> {
        self.places.iter().find(|(found, _)| *found == field).map(|(_, place)| *place)
    }

    fn missing<'a>(&self, columns: &'a [Column]) -> impl Iterator<Item = &'a Column> {
        columns.iter().filter(|column| column.is_required && self.place_of(column.field).is_none())
    }

    fn check(&self, columns: &[Column], notes: &mut Notes) -> Result<(), String> {
        if let Some(column) = self.missing(columns).next() {
            return Err(self.describe_missing(column));
        }
        let keys: Vec<_> = self.headings.iter().map(|heading| key_of(heading)).collect();
        for column in columns {
            let [(rank, best), (next_rank, next), ..] = candidates(column, &keys)[..] else {
                continue;
            };
            let name = column.field.name();
            let (best, next) = (quoted(&self.headings[best]), quoted(&self.headings[next]));
            if rank == next_rank {
                return Err(format!("two columns hold the {name}: {best} and {next}; rename one"));
            }
            if let (1.., Some(flag)) = (rank, column.field.flag()) {
                notes.once(flag, || {
                    format!("the {name} was read from {best}, not {next}; {flag} chooses another")
                });
            }
        }
        for (index, heading) in self.headings.iter().enumerate() {
            let is_used = self.places.iter().any(|(_, place)| *place == index);
            let unfound = columns.iter().filter(|column| self.place_of(column.field).is_none());
            for name in unfound.map(|column| column.field.name()).filter(|_| !is_used) {
                if name != Field::Date.name() && resembles(&keys[index], &key_of(name)) {
                    notes.once(name, || {
                        format!("the column {} was left out; did you mean {name}?", quoted(heading))
                    });
                }
            }
        }
        Ok(())
    }

    fn describe_missing(&self, column: &Column) -> String {
        const SHOWN: usize = 12;
        let mut found: Vec<_> = self.headings.iter().take(SHOWN).map(|text| quoted(text)).collect();
        found.extend((self.headings.len() > SHOWN).then(|| "...".to_owned()));
        let (found, name) = (found.join(", "), column.field.name());
        match (&column.given_name, column.field.flag()) {
            (Some(given), Some(flag)) => {
                format!("{flag} names {}, but the columns are {found}", quoted(given))
            }
            (_, Some(flag)) => format!(
                "there is no {name} column among {found}; name it with {flag}, \
                 or add a header if the file has none"
            ),
            _ => format!("there is no {name} column among {found}"),
        }
    }

    /// Whether a line is data rather than a title: sorting a file moves its header down.
    fn fits_a_row(&self, line: &Line) -> bool {
        let cells = cells::of_line(&line.text, self.separator);
        let time = self.place_of(Field::Time).and_then(|place| cells.get(place));
        time.is_some_and(|time| time.starts_with(|char: char| char.is_ascii_digit()))
            && cells.len() == self.headings.len()
            && cells.iter().filter(|cell| !cell.is_empty()).count() > 1
    }
}

/// The rank and place of each heading that could be the column, the best first.
fn candidates(column: &Column, keys: &[String]) -> Vec<(usize, usize)> {
    let ranked = keys.iter().enumerate().filter_map(|(at, key)| Some((column.rank_of(key)?, at)));
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_unstable();
    ranked
}

/// A slip of one letter, or the name with something after it, such as a unit.
fn resembles(key: &str, name: &str) -> bool {
    key.starts_with(name) || (key.len() <= name.len() + 1 && strsim::osa_distance(key, name) == 1)
}
