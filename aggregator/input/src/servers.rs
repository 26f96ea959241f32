//! Checks the server names of a file.

use foldhash::HashMap;
use maplens_summary::checked_name;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Fault, quoted};
use crate::limits::MAX_SERVERS;
use crate::table::{Field, Record};

/// The server of rows that name none, unless a flag does.
pub const DEFAULT_SERVER: &str = "default";

pub struct Servers {
    default: String,
    is_default_given: bool,
    /// The first line that fell back on the default.
    first_unnamed: Option<u64>,
    /// Each name as the file spells it, and as it is stored.
    names: HashMap<Box<str>, Box<str>>,
    /// The stored names, without their case, width and closing punctuation.
    by_plain_form: HashMap<String, String>,
}

impl Servers {
    pub fn new(default: Option<&str>) -> Result<Self, String> {
        Ok(Self {
            default: checked(default.unwrap_or(DEFAULT_SERVER))
                .map_err(|why| format!("--server {why}"))?,
            is_default_given: default.is_some(),
            first_unnamed: None,
            names: HashMap::default(),
            by_plain_form: HashMap::default(),
        })
    }

    /// The server of a row.
    pub fn of(&mut self, record: &Record) -> Result<&str, Fault> {
        let text = record.get(Field::Server);
        if text.is_empty() {
            self.first_unnamed.get_or_insert(record.line);
            return Ok(&self.default);
        }
        if !self.names.contains_key(text) {
            self.learn(record.required(Field::Server)?)?;
        }
        Ok(&self.names[text])
    }

    /// Rows without a server among rows with one would make a server of their own.
    pub fn doubt(&self) -> Option<String> {
        let is_mixed = !self.is_default_given && !self.names.is_empty();
        let line = self.first_unnamed.filter(|_| is_mixed)?;
        Some(format!("line {line} names no server and others do; say whose it is with --server"))
    }

    fn learn(&mut self, text: &str) -> Result<(), Fault> {
        let name = checked(text).map_err(|why| Fault::Row(format!("the server {why}")))?;
        if self.names.len() == MAX_SERVERS {
            let cause = format!("the file names more than the limit of {MAX_SERVERS} servers");
            return Err(Fault::File(cause));
        }
        let plain = name.trim_end_matches(['.', ',']).nfkc().flat_map(char::to_lowercase).collect();
        let first = self.by_plain_form.entry(plain).or_insert_with(|| name.clone());
        if *first != name {
            return Err(Fault::File(format!(
                "the servers {} and {} may be one; spell it one way, as --query can, or give two \
                 servers names that differ more",
                quoted(first),
                quoted(&name)
            )));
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
