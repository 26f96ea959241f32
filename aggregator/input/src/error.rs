//! Why a file or a row cannot be read.

use std::fmt;
use std::path::{Path, PathBuf};

/// A file that cannot be imported. Its text names the file, the line, the cause and the fix.
#[derive(Debug, thiserror::Error)]
pub struct InputError {
    path: PathBuf,
    line: Option<u64>,
    cause: String,
}

impl InputError {
    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        Self { path: path.to_owned(), line: None, cause: cause.to_string() }
    }

    pub(crate) fn at_line(path: &Path, line: u64, cause: impl fmt::Display) -> Self {
        Self { line: Some(line), ..Self::in_file(path, cause) }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        if let Some(line) = self.line {
            write!(formatter, ", line {line}")?;
        }
        write!(formatter, ": {}", self.cause)
    }
}

/// A cause that has not yet been given its file and line.
#[derive(Debug)]
pub enum Fault {
    /// This row is bad; the others can be read without it.
    Row(String),
    /// This row shows that the file cannot be read, so skipping it would not help.
    File(String),
}

/// A user's text for a message: in quotes, shortened, and with nothing that a terminal would obey.
pub fn quoted(text: &str) -> String {
    const SHOWN_CHARS: usize = 60;
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few of some texts, each [quoted], and how many more there are.
pub fn listed(texts: &[impl AsRef<str>], shown: usize) -> String {
    let first: Vec<_> = texts.iter().take(shown).map(|text| quoted(text.as_ref())).collect();
    match texts.len().saturating_sub(shown) {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}
