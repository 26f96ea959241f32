//! Reads a JSON object as a record.

use std::borrow::Cow;
use std::fmt;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

use super::columns::{Fit, Need, heading_key, says_utc};
use super::record::{Cell, Record, float_text};
use super::{Field, Source, shape};
use crate::error::{Fault, quoted};
use crate::limits::MAX_COLUMNS;

/// What a key stands for.
struct KeyMeaning {
    field: Field,
    need: Need,
    fit: Fit,
    is_utc: bool,
}

pub struct JsonRows<'a> {
    source: Source<'a>,
    /// The keys met so far, which are this table's headings.
    meanings: IndexMap<String, Vec<KeyMeaning>, RandomState>,
    /// The cells of the current row that bear on a field.
    candidates: Vec<(Field, Fit, Cell)>,
    /// Each field that a row has had, with the place of its key.
    pub places: Vec<(Field, usize)>,
    /// The key from which each field was last read.
    last_places: [Option<usize>; Field::COUNT],
}

impl<'a> JsonRows<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self {
            source,
            meanings: IndexMap::default(),
            candidates: Vec::new(),
            places: Vec::new(),
            last_places: [None; Field::COUNT],
        }
    }

    pub fn keys(&self) -> Vec<&str> {
        self.meanings.keys().map(String::as_str).collect()
    }

    pub fn read(&mut self, object: &str, record: &mut Record) -> Result<(), Fault> {
        if self.source.is_for_query {
            return self.read_every_key(object, record);
        }
        self.parse(object, record)?;
        if self.required().any(|column| record.get(column.field).is_empty()) {
            self.look_deeper(object, record)?;
        }
        for column in self.source.columns {
            let last = &mut self.last_places[column.field as usize];
            if let Some(place) = record.heading_of(column.field)
                && last.replace(place) != Some(place)
                && !self.places.contains(&(column.field, place))
            {
                self.places.push((column.field, place));
            }
        }
        Ok(())
    }

    fn required(&self) -> impl Iterator<Item = &'a super::Column> + use<'a> {
        self.source.columns.iter().filter(|column| column.need == Need::Required)
    }

    /// Loggers put an event's own values in an object, such as Serilog's `Properties`.
    fn look_deeper(&mut self, object: &str, record: &mut Record) -> Result<(), Fault> {
        let mut object: Map<String, Value> = serde_json::from_str(object).unwrap_or_default();
        let is_wanted = |key: &str| {
            let key = heading_key(key);
            let mut columns = self.source.columns.iter();
            columns
                .any(|column| column.fit_of(&key).is_some() && record.get(column.field).is_empty())
        };
        let inner = object.values().filter_map(Value::as_object).flatten();
        let wanted: Map<_, _> = inner
            .filter(|(key, _)| is_wanted(key))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        if !wanted.is_empty() {
            object.extend(wanted);
            self.parse(&Value::from(object.clone()).to_string(), record)?;
        }
        // A column that a flag named may be needed by some rows only. A stay may have no exit yet,
        // a move no map, and a count may be unknown.
        let may_be_empty = |field| match field {
            Field::Exit => true,
            Field::Map => self.source.shape == super::Shape::Moves,
            Field::Count => record.has(field),
            _ => false,
        };
        let needed = self.required().filter(|column| column.given_name.is_none());
        let mut fields = needed.map(|column| column.field).filter(|field| !may_be_empty(*field));
        let Some(field) = fields.find(|field| record.get(*field).is_empty()) else { return Ok(()) };
        let is_table = |value: &Value| value.get(0).is_some_and(Value::is_object);
        if let Some((key, _)) = object.iter().find(|(_, value)| is_table(value)) {
            return Err(Fault::Row(format!(
                "the object has no {}, but a list of objects under {}; if those are the rows, \
                 take them out first, as jq can",
                field.name(),
                quoted(key)
            )));
        }
        let keys: Vec<_> = object.into_iter().map(|(key, _)| key).collect();
        let fix = shape::advice(&keys, self.source)
            .unwrap_or_else(|| format!("{} names another key", field.flag()));
        Err(Fault::Row(format!("the row has no {}; {fix}", field.name())))
    }

    fn parse(&mut self, object: &str, record: &mut Record) -> Result<(), Fault> {
        record.cells.clear();
        record.fields = Default::default();
        record.rivals.clear();
        self.candidates.clear();
        let mut parser = serde_json::Deserializer::from_str(object);
        let parsed = parser.deserialize_map(Object { reader: self, record });
        parsed.and_then(|()| parser.end()).map_err(|error| malformed(object, &error))
    }

    /// Fills the record's cells in the order of [`keys`](Self::keys), for a query to choose from.
    fn read_every_key(&mut self, object: &str, record: &mut Record) -> Result<(), Fault> {
        let object = serde_json::from_str(object).map_err(|error| malformed(object, &error))?;
        let mut cells = Vec::new();
        self.flatten("", object, &mut cells)?;
        record.cells.clear();
        cells.iter().for_each(|cell| record.cells.push(cell));
        Ok(())
    }

    fn flatten(
        &mut self,
        prefix: &str,
        object: Map<String, Value>,
        cells: &mut Vec<String>,
    ) -> Result<(), Fault> {
        for (key, value) in object {
            let key = format!("{prefix}{key}");
            let text = match value {
                Value::Object(inner) => {
                    self.flatten(&format!("{key}."), inner, cells)?;
                    continue;
                }
                Value::Array(_) => value.to_string(),
                plain => text_of(plain).unwrap_or_default(),
            };
            let (place, _) = self.meanings.insert_full(key, Vec::new());
            if place >= MAX_COLUMNS {
                let cause = format!("the rows have more than the limit of {MAX_COLUMNS} keys");
                return Err(Fault::File(cause));
            }
            cells.resize(cells.len().max(place + 1), String::new());
            cells[place] = text;
        }
        Ok(())
    }

    /// The place of a key, unless it means nothing.
    fn place_of(&mut self, name: &str) -> Option<usize> {
        if let Some((place, _, meanings)) = self.meanings.get_full(name) {
            return (!meanings.is_empty()).then_some(place);
        }
        let key = heading_key(name);
        let is_utc = says_utc(&key);
        let meanings = self.source.columns.iter().filter_map(|column| {
            let fit = column.fit_of(&key)?;
            Some(KeyMeaning { field: column.field, need: column.need, fit, is_utc })
        });
        let meanings: Vec<_> = meanings.collect();
        let is_meant = !meanings.is_empty();
        // A file may make up a new key on every line.
        if is_meant || self.meanings.len() < MAX_COLUMNS {
            self.meanings.insert(name.to_owned(), meanings);
        }
        is_meant.then(|| self.meanings.len() - 1)
    }
}

fn malformed(object: &str, error: &serde_json::Error) -> Fault {
    // The parser sees one object at a time, so its own line number is not the file's.
    let cause = error.to_string().replace(" at line 1 column ", " at column ");
    let cause: String = cause.chars().take(120).collect();
    Fault::Row(format!("{} is not one whole JSON object: {cause}", quoted(object)))
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// A visitor, because a parsed object would hide a key that is there twice.
struct Object<'r, 'a> {
    reader: &'r mut JsonRows<'a>,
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
        let mut chosen = [Fit::default(); Field::COUNT];
        while let Some(Key(key)) = entries.next_key()? {
            let Some(place) = reader.place_of(&key) else {
                entries.next_value::<IgnoredAny>()?;
                continue;
            };
            let text = text_of(entries.next_value()?);
            record.cells.push(text.as_deref().unwrap_or_default());
            let cell = record.cell(record.cells.ranges.len() - 1, place);
            for &KeyMeaning { field, need, fit, is_utc } in &reader.meanings[place] {
                let is_needed = need != Need::Incidental;
                if is_needed {
                    reader.candidates.push((field, fit, cell.clone()));
                }
                let Some(rank) = fit.rank else { continue };
                let best = chosen[field as usize].rank.unwrap_or(usize::MAX);
                if is_needed && rank == best {
                    return Err(de::Error::duplicate_field(field.name()));
                }
                if rank >= best {
                    continue;
                }
                if is_needed && text.is_none() {
                    let cause = format!("{} is not a string or a number", quoted(&key));
                    return Err(de::Error::custom(cause));
                }
                chosen[field as usize] = fit;
                record.fields[field as usize] = Some(cell.clone());
                if field == Field::Time {
                    record.is_utc = is_utc;
                }
            }
        }
        for (field, fit, cell) in reader.candidates.drain(..) {
            let is_chosen = record.heading_of(field) == Some(cell.heading);
            if !is_chosen && fit.is_rival_of(chosen[field as usize]) {
                record.rivals.push((field, cell));
            }
        }
        Ok(())
    }
}

/// A string, number or boolean as a CSV cell would hold it.
fn text_of(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Null => Some(String::new()),
        Value::Number(number) if number.is_f64() => number.as_f64().map(float_text),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    }
}
