//! Reads a row's player: the id, and whether that is a bot or a vendor.

use std::borrow::Cow;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use maplens_spool::PlayerKey;
use maplens_summary::MapName;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Fault, quoted};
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
    pub fn hash(&self, record: &Record) -> Result<u64, Fault> {
        let id = record.required(Field::Player)?;
        if has_exponent(id) {
            let digits = every_digit(id).ok_or_else(|| {
                Fault::Row(format!(
                    "the player {} is an id that has been rounded, so different players would \
                     count as one; export the ids as text",
                    quoted(id)
                ))
            })?;
            return Ok(self.key.hash(digits.as_str()));
        }
        if matches!(id, "NaN" | "n/a" | "N/A") {
            return Err(Fault::Row(format!("the row has no player, but {id}")));
        }
        Ok(self.key.hash(plain_spelling(id).as_ref()))
    }

    /// What the flags say of the row's player.
    pub fn qualifiers(&mut self, record: &Record) -> Result<Qualifiers, Fault> {
        let is_idle = match record.stated(Field::Idle) {
            Some(text) => flag_of(text).ok_or_else(|| not_a_flag(Field::Idle, text))?,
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
    const YES: [&str; 11] =
        ["1", "yes", "y", "true", "t", "on", "x", "\u{1}", "wahr", "vrai", "verdadero"];
    const NO: [&str; 11] =
        ["0", "no", "n", "false", "f", "off", "offline", "\\0", "falsch", "faux", "falso"];
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_among(&NO) {
        return Some(false);
    }
    if is_among(&YES) || is_among(&["online"]) {
        return Some(true);
    }
    text.replace(',', ".").parse::<f64>().ok().map(|number| number.abs() > 0.0)
}

pub fn not_a_flag(field: Field, text: &str) -> Fault {
    Fault::Row(format!(
        "the {} cell {} is neither yes, no nor a number",
        field.name(),
        quoted(text)
    ))
}

/// A whole number as the game wrote it, before a program made it `101.0` or `１０１`.
fn plain_spelling(id: &str) -> Cow<'_, str> {
    if id.starts_with(is_wide_digit) && id.chars().all(is_wide_digit) {
        return id.nfkc().collect::<String>().into();
    }
    let whole = [".0", ",0", ".00", ",00"].iter().find_map(|zeros| id.strip_suffix(zeros));
    let is_number =
        |whole: &&str| !whole.is_empty() && whole.bytes().all(|byte| byte.is_ascii_digit());
    whole.filter(is_number).unwrap_or(id).into()
}

fn is_wide_digit(char: char) -> bool {
    ('０'..='９').contains(&char)
}

/// Like `7.65612E+16`, which is what a spreadsheet makes of a long id.
fn has_exponent(id: &str) -> bool {
    matches!(
        id.as_bytes(),
        [b'1'..=b'9', b'.' | b',', .., b'E' | b'e', b'+', b'0'..=b'9', b'0'..=b'9']
    )
}

/// The whole number that `1.01E+02` stands for, unless digits have been dropped.
fn every_digit(id: &str) -> Option<String> {
    /// A spreadsheet writes zeros in place of any more.
    const EXACT_DIGITS: usize = 15;
    let (mantissa, exponent) = id.split_once(['E', 'e'])?;
    let length = exponent.parse::<usize>().ok()? + 1;
    let digits = mantissa.replace(['.', ','], "");
    let (whole, fraction) = digits.split_at_checked(length)?;
    (length <= EXACT_DIGITS && fraction.bytes().all(|digit| digit == b'0')).then(|| whole.into())
}
