//! Says which heading of a table means which column.

use super::columns::{Column, Need, heading_key, key_of, says_utc};
use super::record::Record;
use super::{Field, Source, shape};
use crate::error::{listed, quoted};

pub struct Headings {
    pub texts: Vec<String>,
    keys: Vec<String>,
    /// Each field that was found, with its place among the headings.
    pub places: Vec<(Field, usize)>,
    /// The places that could as well hold a field.
    rivals: Vec<(Field, usize)>,
    is_utc: bool,
}

impl Headings {
    pub fn new(texts: Vec<String>, columns: &[Column]) -> Self {
        let keys: Vec<_> = texts.iter().map(|text| heading_key(text)).collect();
        let mut places = Vec::new();
        let mut rivals = Vec::new();
        let mut is_utc = false;
        for column in columns {
            let Some(&(_, chosen)) = candidates(&keys, column).first() else { continue };
            places.push((column.field, chosen));
            is_utc |= column.field == Field::Time && says_utc(&keys[chosen]);
            let fit_at = |place: usize| column.fit_of(&keys[place]).unwrap_or_default();
            let others = (0..keys.len()).filter(|place| *place != chosen);
            for place in others.filter(|_| column.need != Need::Incidental) {
                if fit_at(place).is_rival_of(fit_at(chosen)) {
                    rivals.push((column.field, place));
                }
            }
        }
        Self { texts, keys, places, rivals, is_utc }
    }

    pub fn place_of(&self, field: Field) -> Option<usize> {
        self.places.iter().find(|(found, _)| *found == field).map(|(_, place)| *place)
    }

    /// Whether the cells at a place are looked at.
    pub fn is_used(&self, place: usize) -> bool {
        self.places.iter().chain(&self.rivals).any(|(_, used)| *used == place)
    }

    /// The columns with this need that were found.
    pub fn found<'a>(&self, columns: &'a [Column], need: Need) -> impl Iterator<Item = &'a Column> {
        let with_need = columns.iter().filter(move |column| column.need == need);
        with_need.filter(|column| self.place_of(column.field).is_some())
    }

    /// The columns with this need that were not found.
    pub fn missing<'a>(
        &self,
        columns: &'a [Column],
        need: Need,
    ) -> impl Iterator<Item = &'a Column> {
        let with_need = columns.iter().filter(move |column| column.need == need);
        with_need.filter(|column| self.place_of(column.field).is_none())
    }

    /// Gives each field of a record its cell.
    pub fn assign(&self, record: &mut Record) {
        for &(field, place) in &self.places {
            record.fields[field as usize] = Some(record.cell(place, place));
        }
        record.rivals.clear();
        for &(field, place) in &self.rivals {
            record.rivals.push((field, record.cell(place, place)));
        }
        record.is_utc = self.is_utc;
    }

    /// Refuses headings that lack a column, or leave one in doubt.
    pub fn check(&self, source: Source) -> Result<(), String> {
        if source.is_for_query {
            return Ok(());
        }
        if let Some(column) = self.missing(source.columns, Need::Required).next() {
            return Err(self.describe_missing(column, source));
        }
        for column in source.columns.iter().filter(|column| column.need != Need::Incidental) {
            if let [(rank, best), (next_rank, next), ..] = candidates(&self.keys, column)[..]
                && rank == next_rank
            {
                return Err(format!(
                    "two columns hold the {}: {} and {}; rename one, or name them all with \
                     --columns",
                    column.field.name(),
                    quoted(&self.texts[best]),
                    quoted(&self.texts[next])
                ));
            }
        }
        for column in self.missing(source.columns, Need::Optional) {
            let mut unused = (0..self.texts.len()).filter(|place| !self.is_used(*place));
            if let Some(place) = unused.find(|place| resembles(&self.texts[*place], column.field)) {
                return Err(describe_slip(&self.texts[place], column.field));
            }
        }
        Ok(())
    }

    fn describe_missing(&self, column: &Column, source: Source) -> String {
        let found = listed(&self.texts, 12);
        let flag = column.field.flag();
        if let Some(given) = &column.given_name {
            return format!("{flag} names {}, but the columns are {found}", quoted(given));
        }
        let fix = shape::advice(&self.texts, source).unwrap_or_else(|| {
            format!(
                "name it with {flag}. If the file has no header, name its columns with --columns; \
                 if it has another shape, --query can reshape it"
            )
        });
        format!("there is no {} column among {found}; {fix}", column.field.name())
    }
}

/// The rank and place of each heading that could be the column, the best first.
fn candidates(keys: &[String], column: &Column) -> Vec<(usize, usize)> {
    let ranked =
        keys.iter().enumerate().filter_map(|(place, key)| Some((column.rank_of(key)?, place)));
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_unstable();
    ranked
}

/// Whether a heading is a field's name with a unit after it, or with a slip of one letter.
fn resembles(heading: &str, field: Field) -> bool {
    /// A shorter name is one letter away from other words, as `loop` is from `loot`.
    const SHORTEST_NAME_WITH_SLIPS: usize = 6;
    let name = key_of(field.name());
    let key = key_of(heading.split(['(', '[']).next().unwrap_or_default());
    let is_slip = name.len() >= SHORTEST_NAME_WITH_SLIPS
        && key.len() <= name.len() + 1
        && key.chars().next() == name.chars().next()
        && strsim::osa_distance(&key, &name) == 1;
    !matches!(field, Field::Date | Field::ExitDate | Field::Online) && (key == name || is_slip)
}

fn describe_slip(heading: &str, field: Field) -> String {
    let heading = quoted(heading);
    let flag = field.flag();
    format!(
        "the column {heading} may hold the {}; say so with {flag} {heading}, or leave it out with \
         {flag} none",
        field.name()
    )
}
