//! Checks the server names of a file.

use foldhash::HashMap;
use maplens_summary::checked_name;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Fault, quoted};
use crate::limits::MAX_SERVERS;
use crate::report::Notes;
use crate::table::{Field, Record, key_of};

pub struct Servers {
    default: String,
    /// The first line that fell back on the default.
    first_unnamed: Option<u64>,
    names: HashMap<Box<str>, Box<str>>,
    /// The first name with each key, to notice slips of case or punctuation.
    first_by_key: HashMap<String, String>,
}

impl Servers {
    pub fn new(default: &str) -> Result<Self, String> {
        let default = checked(default).map_err(|why| format!("--server {why}"))?;
        Ok(Self {
            default,
            first_unnamed: None,
            names: HashMap::default(),
            first_by_key: HashMap::default(),
        })
    }

    /// The server of a row.
    pub fn of(&mut self, record: &Record, notes: &mut Notes) -> Result<&str, Fault> {
        let text = record.get(Field::Server);
        if text.is_empty() {
            self.first_unnamed.get_or_insert(record.line);
            return Ok(&self.default);
        }
        if !self.names.contains_key(text) {
            self.learn(record.required(Field::Server)?, notes)?;
        }
        Ok(&self.names[text])
    }

    /// Warns if some rows named a server and others did not.
    pub fn finish(self, notes: &mut Notes) {
        if let Some(line) = self.first_unnamed.filter(|_| !self.names.is_empty()) {
            let default = quoted(&self.default);
            notes.once("no server", || {
                format!("line {line} names no server; such rows count for {default} (--server)")
            });
        }
    }

    fn learn(&mut self, text: &str, notes: &mut Notes) -> Result<(), Fault> {
        let name = checked(text).map_err(|why| Fault::Row(format!("the server {why}")))?;
        if self.names.len() == MAX_SERVERS {
            let cause = format!("the file names more than the limit of {MAX_SERVERS} servers");
            return Err(Fault::File(cause));
        }
        let first = self.first_by_key.entry(key_of(&name)).or_insert_with(|| name.clone());
        if *first != name {
            notes.once("similar servers", || {
                format!("{} and {} were read as two servers", quoted(first), quoted(&name))
            });
        }
        self.names.insert(text.into(), name.into());
        Ok(())
    }
}

fn checked(text: &str) -> Result<String, String> {
    let composed: String = text.nfc().collect();
    let name = checked_name(&composed).map_err(|error| format!("{}: {error}", quoted(text)))?;
    Ok(name.to_owned())
}
