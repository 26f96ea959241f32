//! Adds text to a file between marks, so that taking it out gives back the same bytes. Code is added
//! within lines, and nothing of the file is changed or moved.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::code::{BYTE_ORDER_MARK, pattern};

const LINE_MARK: &str = "// Added by maplens.";

static ADDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?sm)/\*maplens<\*/.*?/\*>maplens\*/|(?<kept>^(?:\xef\xbb\xbf)?)[^\n]*// Added by maplens\.\r?\n",
    )
});

pub struct Insertion {
    pub at: usize,
    pub code: String,
}

/// Insertions at one offset keep their order.
pub fn insert(file: &[u8], mut insertions: Vec<Insertion>) -> Vec<u8> {
    insertions.sort_by_key(|insertion| insertion.at);
    let mut marked = Vec::with_capacity(file.len());
    let mut copied = 0;
    for Insertion { at, code } in insertions {
        marked.extend(&file[copied..at]);
        marked.extend(format!("/*maplens<*/ {code} /*>maplens*/").bytes());
        copied = at;
    }
    marked.extend(&file[copied..]);
    marked
}

pub fn add_first_line(file: &[u8], line: &str) -> Vec<u8> {
    let text = file.strip_prefix(BYTE_ORDER_MARK).unwrap_or(file);
    let first_line = text.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
    let line_end = if first_line.ends_with(b"\r\n") { "\r\n" } else { "\n" };
    let added = format!("{line} {LINE_MARK}{line_end}");
    [&file[..file.len() - text.len()], added.as_bytes(), text].concat()
}

pub fn remove_all(file: &[u8]) -> Vec<u8> {
    ADDED.replace_all(file, b"$kept").into_owned()
}
