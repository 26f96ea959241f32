//! Cuts a connection string into keywords and values, by .NET's rules.
//!
//! No error quotes the text: any part of a malformed string may be the password.

pub(super) struct Pair<'a> {
    pub(super) key: &'a str,
    pub(super) value: String,
    pub(super) is_quoted: bool,
}

pub(super) fn split(text: &str) -> Result<Vec<Pair<'_>>, String> {
    let mut pairs = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|letter: char| letter == ';' || letter.is_whitespace());
        if rest.is_empty() {
            return Ok(pairs);
        }
        let place = pairs.len() + 1;
        let (key, after_key) =
            rest.split_once('=').filter(|(key, _)| !key.contains(';')).ok_or_else(|| {
                format!("part {place} is not `keyword=value`; put a value that holds `;` in quotes")
            })?;
        let after_key = after_key.trim_start();
        let quote = after_key.chars().next().filter(|first| ['"', '\''].contains(first));
        let (value, after_value) = match quote {
            Some(quote) => quoted(&after_key[1..], quote).ok_or_else(|| {
                format!("the value of part {place} starts with a quote, but does not end with one")
            })?,
            None => {
                let (value, after) = after_key.split_once(';').unwrap_or((after_key, ""));
                (value.trim_end().to_owned(), after)
            }
        };
        pairs.push(Pair { key: key.trim_end(), value, is_quoted: quote.is_some() });
        rest = after_value;
    }
}

/// The value up to its closing quote, and what follows. A doubled quote stands for itself.
fn quoted(mut rest: &str, quote: char) -> Option<(String, &str)> {
    let mut value = String::new();
    loop {
        let (piece, after) = rest.split_once(quote)?;
        value.push_str(piece);
        let Some(after_second) = after.strip_prefix(quote) else {
            let after = after.trim_start();
            return (after.is_empty() || after.starts_with(';')).then_some((value, after));
        };
        value.push(quote);
        rest = after_second;
    }
}
