//! Map names, and when two of them are the same.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// The longest name of a map, server, world or content version, in UTF-16 units, which is how
/// SQL Server measures a key.
pub const MAX_NAME_CHARS: usize = 200;

/// Why a text cannot be a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameError {
    /// Nothing is left after trimming.
    Empty,
    /// It is over [`MAX_NAME_CHARS`].
    TooLong,
    /// SQL servers cannot all hold a NUL character.
    HoldsNul,
}

impl fmt::Display for NameError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => write!(formatter, "the name is empty"),
            Self::TooLong => write!(formatter, "the name is over {MAX_NAME_CHARS} characters long"),
            Self::HoldsNul => write!(formatter, "the name holds a NUL character"),
        }
    }
}

impl std::error::Error for NameError {}

/// The trimmed text, if every store can hold it as the name of a server, world or version.
pub fn checked_name(text: &str) -> Result<&str, NameError> {
    let name = text.trim();
    if name.is_empty() {
        Err(NameError::Empty)
    } else if name.len() > MAX_NAME_CHARS && name.encode_utf16().count() > MAX_NAME_CHARS {
        Err(NameError::TooLong)
    } else if name.contains('\0') {
        Err(NameError::HoldsNul)
    } else {
        Ok(name)
    }
}

/// A map's name: shown as spelled, but compared, ordered and hashed by its [key](Self::key).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MapName {
    key: Arc<str>,
    spelling: Arc<str>,
}

impl MapName {
    /// The name that a text stands for.
    pub fn new(text: &str) -> Result<Self, NameError> {
        let spelling = checked_name(text)?;
        let key = Self::key_of(spelling);
        checked_name(&key)?;
        Ok(Self::from_stored(&key, spelling))
    }

    /// A name as a store holds it.
    pub fn from_stored(key: &str, spelling: &str) -> Self {
        let key = Arc::<str>::from(key);
        let spelling = if *key == *spelling { key.clone() } else { spelling.into() };
        Self { key, spelling }
    }

    /// Any text in the form in which names are compared: trimmed, case-folded, in Unicode NFC,
    /// and without a final `.gat`.
    pub fn key_of(text: &str) -> String {
        let text = text.trim();
        let folded: String = if text.is_ascii() {
            text.to_ascii_lowercase()
        } else {
            caseless::default_case_fold_str(&text.nfd().collect::<String>()).nfc().collect()
        };
        // Trimmed again because SQL Server ignores trailing spaces when it compares.
        match folded.strip_suffix(".gat").map(str::trim_end) {
            Some(stem) if !stem.is_empty() => stem.to_owned(),
            _ => folded,
        }
    }

    /// The form in which it is compared.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The form in which it is shown.
    pub fn spelling(&self) -> &str {
        &self.spelling
    }
}

impl fmt::Display for MapName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.spelling)
    }
}

impl PartialEq for MapName {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for MapName {}

impl PartialOrd for MapName {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for MapName {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key.cmp(&other.key)
    }
}

impl Hash for MapName {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// Lets a collection of names be searched by key.
impl Borrow<str> for MapName {
    fn borrow(&self) -> &str {
        &self.key
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_are_equal_but_keep_their_own_look() {
        let pairs = [
            (" Prontera.GAT ", "prontera"),
            ("Cafe\u{301}", "CAF\u{c9}"),
            ("Straße", "STRASSE"),
            ("ΟΔΟΣ", "οδος"),
        ];
        for (one, other) in pairs {
            assert_eq!(MapName::new(one), MapName::new(other));
            assert_eq!(MapName::new(one).unwrap().spelling(), one.trim());
        }
    }

    #[test]
    fn names_that_only_look_alike_differ() {
        assert_ne!(MapName::new("1.14"), MapName::new("1.140"));
        assert_ne!(MapName::new("a.gat.gat"), MapName::new("a.gat"));
    }

    #[test]
    fn names_that_a_store_could_not_hold_are_refused() {
        assert_eq!(MapName::new(" \t"), Err(NameError::Empty));
        assert_eq!(MapName::new("a\0b"), Err(NameError::HoldsNul));
        assert_eq!(MapName::new(&"ß".repeat(101)), Err(NameError::TooLong));
        assert!(MapName::new(&"龍".repeat(200)).is_ok());
    }
}
