//! Reads a line of JSON Lines as a record.

use std::fmt::{self, Write};

use foldhash::HashMap;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::columns::{Column, Field, key_of, says_utc};
use super::record::Record;
use crate::error::{Fault, quoted};

/// A file may make up a new key on every line.
const MAX_REMEMBERED_KEYS: usize = 1000;

/// What a key stands for.
#[derive(Clone, Copy)]
struct Meaning {
    field: Field,
    rank: usize,
    is_utc: bool,
}

pub struct JsonLines<'a> {
    columns: &'a [Column],
    meanings: HashMap<String, Option<Meaning>>,
    key: String,
}

impl<'a> JsonLines<'a> {
    pub fn new(columns: &'a [Column]) -> Self {
        Self { columns, meanings: HashMap::default(), key: String::new() }
    }

    pub fn read(&mut self, line: &str, record: &mut Record) -> Result<(), Fault> {
        record.text.clear();
        record.cells = Default::default();
        let mut parser = serde_json::Deserializer::from_str(line);
        let parsed = parser.deserialize_map(Object { reader: self, record });
        parsed.and_then(|()| parser.end()).map_err(|error| {
            // The parser sees one line at a time, so its own line number is always 1.
            let cause = error.to_string().replace(" at line 1 column ", " at column ");
            let cause: String = cause.chars().take(120).collect();
            Fault::Row(format!("{} is not one whole JSON object: {cause}", quoted(line)))
        })?;
        let needs = |column: &&Column| column.is_required && column.given_name.is_none();
        match self.columns.iter().filter(needs).find(|column| record.get(column.field).is_empty()) {
            None => Ok(()),
            Some(Column { field, .. }) => {
                let fix = field.flag().map(|flag| format!("; {flag} names another key"));
                Err(Fault::Row(format!(
                    "the row has no {}{}",
                    field.name(),
                    fix.unwrap_or_default()
                )))
            }
        }
    }

    fn meaning_of_key(&mut self) -> Option<Meaning> {
        if let Some(meaning) = self.meanings.get(&self.key) {
            return *meaning;
        }
        let key = key_of(&self.key);
        let meanings = self.columns.iter().filter_map(|column| {
            Some(Meaning {
                field: column.field,
                rank: column.rank_of(&key)?,
                is_utc: says_utc(&key),
            })
        });
        // So `date` is the day here; it becomes the time if the object has no other.
        let meaning = meanings.min_by_key(|meaning| meaning.rank);
        if self.meanings.len() < MAX_REMEMBERED_KEYS {
            self.meanings.insert(self.key.clone(), meaning);
        }
        meaning
    }
}

struct Object<'r, 'a> {
    reader: &'r mut JsonLines<'a>,
    record: &'r mut Record,
}

impl<'de> Visitor<'de> for Object<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<Entries: MapAccess<'de>>(
        self,
        mut entries: Entries,
    ) -> Result<(), Entries::Error> {
        let Self { reader, record } = self;
        let mut ranks = [usize::MAX; Field::COUNT];
        loop {
            reader.key.clear();
            if entries.next_key_seed(Scalar(&mut reader.key))?.is_none() {
                break;
            }
            let meaning = reader.meaning_of_key();
            let Some(Meaning { field, rank, is_utc }) =
                meaning.filter(|meaning| meaning.rank <= ranks[meaning.field as usize])
            else {
                entries.next_value::<IgnoredAny>()?;
                continue;
            };
            if std::mem::replace(&mut ranks[field as usize], rank) == rank {
                return Err(de::Error::duplicate_field(field.name()));
            }
            let start = record.text.len();
            entries.next_value_seed(Scalar(&mut record.text))?;
            record.cells[field as usize] = start..record.text.len();
            if field == Field::Time {
                record.is_utc = is_utc;
            }
        }
        if ranks[Field::Time as usize] == usize::MAX {
            record.cells[Field::Time as usize] = record.cells[Field::Date as usize].clone();
            record.is_utc = false;
        }
        Ok(())
    }
}

/// Appends a string, number or boolean as a CSV cell would hold it.
struct Scalar<'a>(&'a mut String);

impl Scalar<'_> {
    fn write<Error: de::Error>(self, value: impl fmt::Display) -> Result<(), Error> {
        write!(self.0, "{value}").map_err(Error::custom)
    }
}

impl<'de> DeserializeSeed<'de> for Scalar<'_> {
    type Value = ();

    fn deserialize<Parser: Deserializer<'de>>(self, parser: Parser) -> Result<(), Parser::Error> {
        parser.deserialize_any(self)
    }
}

impl Visitor<'_> for Scalar<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string or a number")
    }

    fn visit_str<Error: de::Error>(self, value: &str) -> Result<(), Error> {
        self.0.push_str(value);
        Ok(())
    }

    fn visit_u64<Error: de::Error>(self, value: u64) -> Result<(), Error> {
        self.write(value)
    }

    fn visit_i64<Error: de::Error>(self, value: i64) -> Result<(), Error> {
        self.write(value)
    }

    fn visit_f64<Error: de::Error>(self, value: f64) -> Result<(), Error> {
        // Past 2^53 digits have been lost, and an id must not look whole.
        if value.abs() >= (1u64 << 53) as f64 {
            return self.write(format!("{value:E}").replace('E', "E+"));
        }
        self.write(value)
    }

    fn visit_bool<Error: de::Error>(self, value: bool) -> Result<(), Error> {
        self.write(value)
    }

    fn visit_unit<Error: de::Error>(self) -> Result<(), Error> {
        Ok(())
    }
}
