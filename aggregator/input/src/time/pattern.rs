//! Reads times by the pattern of `--time-format`.

use chrono::format::{Fixed, Item, Parsed, StrftimeItems};

use super::half_day::in_english;
use super::spelling::Written;
use super::zone::Zone;
use crate::error::quoted;

pub struct Pattern {
    text: String,
    items: Vec<Item<'static>>,
    /// It ends in a literal `Z`, `UTC` or `GMT`.
    is_utc: bool,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, String> {
        let flag = format!("--time-format {}", quoted(text));
        let items = StrftimeItems::new(text).parse_to_owned().ok().filter(|_| text.contains('%'));
        let items = items.ok_or_else(|| {
            format!("{flag} is not a strftime pattern, such as \"%d/%m/%Y %H:%M:%S\"")
        })?;
        // chrono would pass over the name, and the time would be read in the wrong zone.
        if items.contains(&Item::Fixed(Fixed::TimezoneName)) {
            return Err(format!("{flag} has %Z, but a zone's short name is ambiguous; use %z"));
        }
        let is_utc = ["Z", "UTC", "GMT"].iter().any(|utc| text.trim_end().ends_with(utc));
        Ok(Self { text: text.to_owned(), items, is_utc })
    }

    /// The error completes a sentence about the time.
    pub fn read(&self, text: &str) -> Result<Written, String> {
        self.read_as_written(text).or_else(|_| self.read_as_written(&in_english(text)))
    }

    fn read_as_written(&self, text: &str) -> Result<Written, String> {
        let mut parsed = Parsed::new();
        chrono::format::parse(&mut parsed, text, self.items.iter())
            .and_then(|()| {
                let is_utc = self.is_utc || parsed.timestamp().is_some();
                let offset = parsed.offset().or(is_utc.then_some(0));
                let local = parsed.to_naive_datetime_with_offset(offset.unwrap_or(0))?;
                Ok(Written { local, zone: offset.map_or(Zone::Unstated, Zone::Offset) })
            })
            .map_err(|error| format!("does not fit --time-format {}: {error}", quoted(&self.text)))
    }
}
