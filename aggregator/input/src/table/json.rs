//! Reads a line of JSON Lines as a record.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

use super::columns::{Field, LAST_MAP, Need, heading_key, says_utc};
use super::record::{Record, float_text};
use super::{Source, shape};
use crate::error::{Fault, quoted};

/// A file may make up a new key on every line.
const MAX_REMEMBERED_KEYS: usize = 1000;

/// What a key stands for.
struct Meaning {
    field: Field,
    need: Need,
    rank: usize,
    /// Its name says that the time is in UTC, or that the map is `last_map`.
    is_marked: bool,
}

pub struct JsonLines<'a> {
    source: Source<'a>,
    meanings: HashMap<String, Vec<Meaning>>,
}

impl<'a> JsonLines<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self { source, meanings: HashMap::default() }
    }

    pub fn read(&mut self, line: &str, record: &mut Record) -> Result<(), Fault> {
        self.parse(line, record)?;
        if self.missing(record, true).is_none() {
            return Ok(());
        }
        // Loggers put an event's own values in an object, such as Serilog's `Properties`.
        let mut object: Map<String, Value> = serde_json::from_str(line).unwrap_or_default();
        let inner: Vec<_> = object.values().filter_map(Value::as_object).flatten().collect();
        let lacks = |key: &str| {
            let key = heading_key(key);
            let mut columns = self.source.columns.iter();
            columns
                .any(|column| column.rank_of(&key).is_some() && record.get(column.field).is_empty())
        };
        let inner: Map<_, _> = inner
            .into_iter()
            .filter(|(key, _)| lacks(key))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        if !inner.is_empty() {
            object.extend(inner);
            self.parse(&Value::from(object.clone()).to_string(), record)?;
        }
        let Some(field) = self.missing(record, false) else { return Ok(()) };
        let keys: Vec<_> = object.into_iter().map(|(key, _)| key).collect();
        let flag = field.flag().map(|flag| format!("{flag} names another key"));
        let fix = shape::advice(&keys, self.source).or(flag).map(|fix| format!("; {fix}"));
        Err(Fault::Row(format!("the row has no {}{}", field.name(), fix.unwrap_or_default())))
    }

    /// A column that a flag named may be needed by some rows only, and a stay may have no exit yet.
    fn missing(&self, record: &Record, with_named: bool) -> Option<Field> {
        let required = self.source.columns.iter().filter(|column| column.need == Need::Required);
        let fields = required
            .filter(|column| with_named || column.given_name.is_none())
            .map(|column| column.field);
        fields
            .filter(|field| with_named || *field != Field::Exit)
            .find(|field| record.get(*field).is_empty())
    }

    fn parse(&mut self, line: &str, record: &mut Record) -> Result<(), Fault> {
        record.cells.clear();
        record.fields = Default::default();
        let mut parser = serde_json::Deserializer::from_str(line);
        let parsed = parser.deserialize_map(Object { reader: self, record });
        parsed.and_then(|()| parser.end()).map_err(|error| {
            // The parser sees one line at a time, so its own line number is always 1.
            let cause = error.to_string().replace(" at line 1 column ", " at column ");
            let cause: String = cause.chars().take(120).collect();
            Fault::Row(format!("{} is not one whole JSON object: {cause}", quoted(line)))
        })
    }

    fn meanings_of(&mut self, name: &str) -> &[Meaning] {
        if !self.meanings.contains_key(name) {
            if self.meanings.len() == MAX_REMEMBERED_KEYS {
                self.meanings.clear();
            }
            let key = heading_key(name);
            let is_marked = says_utc(&key) || key == LAST_MAP;
            let meanings = self.source.columns.iter().filter_map(|column| {
                Some(Meaning {
                    field: column.field,
                    need: column.need,
                    rank: column.rank_of(&key)?,
                    is_marked,
                })
            });
            self.meanings.insert(name.to_owned(), meanings.collect());
        }
        &self.meanings[name]
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// A visitor, because a parsed object would hide a key that is there twice.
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
        while let Some(Key(key)) = entries.next_key()? {
            let meanings = reader.meanings_of(&key);
            if meanings.is_empty() {
                entries.next_value::<IgnoredAny>()?;
                continue;
            }
            let cell = cell_of(entries.next_value()?);
            record.cells.push(cell.as_deref().unwrap_or_default());
            for &Meaning { field, need, rank, is_marked } in meanings {
                let best = &mut ranks[field as usize];
                if need != Need::Incidental && rank == *best {
                    return Err(de::Error::duplicate_field(field.name()));
                } else if need != Need::Incidental && rank < *best && cell.is_none() {
                    return Err(de::Error::custom(format!(
                        "{} is not a string or a number",
                        quoted(&key)
                    )));
                } else if rank < *best {
                    *best = rank;
                    record.assign(field, record.cells.ranges.len() - 1);
                    match field {
                        Field::Time => record.is_utc = is_marked,
                        Field::Map => record.is_last_map = is_marked,
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }
}

/// A string, number or boolean as a CSV cell would hold it.
fn cell_of(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Null => Some(String::new()),
        Value::Number(number) if number.is_f64() => number.as_f64().map(float_text),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    }
}
