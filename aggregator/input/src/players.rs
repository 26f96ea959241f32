//! Reads a row's player: the id, and whether that is a bot or a vendor.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use maplens_spool::PlayerKey;
use maplens_summary::MapName;

use crate::error::{Fault, quoted};
use crate::report::Notes;
use crate::table::{Field, Record};
use crate::{Qualifiers, ReadOptions};

pub struct Players {
    key: PlayerKey,
    patterns: GlobSet,
    /// Whether each pattern has matched a row.
    pub has_matched: Vec<bool>,
}

impl Players {
    pub fn new(options: &ReadOptions) -> Result<Self, String> {
        let mut patterns = GlobSetBuilder::new();
        for pattern in &options.ignored_players {
            let glob = GlobBuilder::new(&with_literal_tag(&MapName::key_of(pattern)))
                .backslash_escape(false)
                .build();
            patterns.add(glob.map_err(|error| {
                format!("--ignore-player {}: {}", quoted(pattern), error.kind())
            })?);
        }
        let patterns = patterns.build().map_err(|error| format!("--ignore-player: {error}"))?;
        Ok(Self { key: options.player_key, has_matched: vec![false; patterns.len()], patterns })
    }

    /// The hash of the row's player.
    pub fn hash(&self, record: &Record, notes: &mut Notes) -> Result<u64, Fault> {
        let id = record.required(Field::Player)?;
        if is_rounded(id) {
            return Err(Fault::Row(format!(
                "the player {} is a long id that has been rounded, so different players would \
                 count as one; export the ids as text",
                quoted(id)
            )));
        }
        if is_respelled(id) {
            notes.once("respelled id", || {
                format!(
                    "the player {} on line {} looks like a number that a program has rewritten; \
                     ids are compared as text, so it matches no other spelling",
                    quoted(id),
                    record.line
                )
            });
        }
        Ok(self.key.hash(id))
    }

    /// What the flags say of the row's player.
    pub fn qualifiers(&mut self, record: &Record) -> Result<Qualifiers, Fault> {
        let is_idle = match record.stated(Field::Idle) {
            Some(text) => flag_of(text).ok_or_else(|| {
                Fault::Row(format!(
                    "the idle cell {} is neither yes, no nor a number",
                    quoted(text)
                ))
            })?,
            None => false,
        };
        let mut is_ignored = false;
        if !self.patterns.is_empty() {
            let names = [Field::Player, Field::PlayerName].map(|field| record.get(field));
            for name in names.into_iter().filter(|name| !name.is_empty()) {
                for pattern in self.patterns.matches(MapName::key_of(name)) {
                    self.has_matched[pattern] = true;
                    is_ignored = true;
                }
            }
        }
        Ok(Qualifiers { is_ignored, is_idle, ..Qualifiers::default() })
    }
}

/// `[GM]*` means names with that tag, not every name that starts with G or M.
fn with_literal_tag(pattern: &str) -> String {
    let tag =
        pattern.split_once('[').and_then(|(before, rest)| Some((before, rest.split_once(']')?)));
    match tag {
        Some((before, (tag, after)))
            if tag.chars().all(char::is_alphabetic) && matches!(before, "" | "*") =>
        {
            format!("{before}[[]{tag}[]]{after}")
        }
        _ => pattern.to_owned(),
    }
}

/// Yes or no, as databases and spreadsheets write them. Any number but 0 is yes.
pub fn flag_of(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "yes" | "y" | "true" | "t" | "on" | "x" | "\u{1}" | "wahr" | "vrai" | "verdadero" => {
            Some(true)
        }
        "no" | "n" | "false" | "f" | "off" | "\\0" | "falsch" | "faux" | "falso" => Some(false),
        other => other.replace(',', ".").parse::<f64>().ok().map(|number| number.abs() > 0.0),
    }
}

/// Like `101.0`, `1.01E+02`, `NaN` or `１０１`.
fn is_respelled(id: &str) -> bool {
    matches!(
        id.as_bytes(),
        [b'0'..=b'9', .., b'.' | b',', b'0'] | [b'1'..=b'9', .., b'E', b'+', _, _] | b"NaN"
    ) || id.chars().all(|char| ('０'..='９').contains(&char))
}

/// Like `7.65612E+16`, which is what a spreadsheet makes of a 64-bit id.
fn is_rounded(id: &str) -> bool {
    matches!(
        id.as_bytes(),
        [b'1'..=b'9', b'.' | b',', .., b'E' | b'e', b'+', b'1'..=b'9', b'0'..=b'9']
    )
}
