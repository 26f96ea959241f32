//! Splits a row of delimited text into cells, after RFC 4180.
//!
//! The `csv` crate is not used because it accepts any quoting, so a stray quote swallows the rows
//! after it in silence, and because it takes a quote after `, ` for text.

use std::ops::Range;

/// Why a row's text is not a list of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadQuote {
    /// The text ends within quotes, so the row may go on in the next line.
    Unclosed,
    /// Something other than a separator follows a closing quote.
    Stray,
}

/// Copies `row` to `text` and sets each of `cells` to a range of `text`.
pub fn split(
    row: &str,
    separator: u8,
    text: &mut String,
    cells: &mut Vec<Range<usize>>,
) -> Result<(), BadQuote> {
    text.clear();
    text.push_str(row);
    cells.clear();
    let bytes = row.as_bytes();
    let skip_spaces = |from: usize| from + bytes[from..].iter().take_while(|b| **b == b' ').count();
    let mut at = 0;
    loop {
        at = skip_spaces(at);
        if bytes.get(at) == Some(&b'"') {
            let start = text.len();
            at = skip_spaces(at + 1 + unquote(&row[at + 1..], text)?);
            cells.push(start..text.len());
        } else {
            let length = bytes[at..].iter().take_while(|byte| **byte != separator).count();
            cells.push(at..at + length);
            at += length;
        }
        match bytes.get(at) {
            None => return Ok(()),
            Some(byte) if *byte == separator => at += 1,
            Some(_) => return Err(BadQuote::Stray),
        }
    }
}

/// Appends what stands before the closing quote, and returns the length up to and with that quote.
fn unquote(after_quote: &str, text: &mut String) -> Result<usize, BadQuote> {
    let mut rest = after_quote;
    loop {
        let (part, after) = rest.split_once('"').ok_or(BadQuote::Unclosed)?;
        text.push_str(part);
        let Some(after_pair) = after.strip_prefix('"') else {
            return Ok(after_quote.len() - after.len());
        };
        text.push('"');
        rest = after_pair;
    }
}

/// The trimmed cells of one line; none if its quotes are wrong.
pub fn of_line(line: &str, separator: u8) -> Vec<String> {
    let (mut text, mut cells) = (String::new(), Vec::new());
    match split(line, separator, &mut text, &mut cells) {
        Ok(()) => cells.into_iter().map(|cell| text[cell].trim().to_owned()).collect(),
        Err(_) => Vec::new(),
    }
}
