//! Answers as sentences and tables. These hold plain text: each format escapes it in its own way.

use std::fmt::{self, Display, Formatter};

use maplens_summary::{Calendar, Window};
use serde::Serialize;

use super::{Block, Coverage, Names, Notice, units};

/// What an answer's wording depends on, besides the answer.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub calendar: Calendar,
    /// Long lists are cut to this many rows.
    pub top: usize,
    /// Adds glossaries, method and further tables to the verdict and the main table.
    pub explain: bool,
}

/// An answer as people read it. Serialised, it is the JSON form, less the window and the verdict.
pub trait Present: Serialize {
    type Row;

    /// The main list, most important first. It is all that CSV and Parquet hold.
    fn rows(&mut self) -> &mut Vec<Self::Row>;

    fn blocks(&self, style: Style) -> Vec<Block>;

    /// The conclusion, for the answers that have one in JSON.
    fn verdict(&self, _calendar: Calendar) -> Option<String> {
        None
    }

    /// What the operator must hear, whatever the format.
    fn warnings(&self, _calendar: Calendar) -> Vec<String> {
        Vec::new()
    }
}

/// Lets facts stand in JSON as the sentence that tells them.
macro_rules! serialize_as_text {
    ($($facts:ty),+) => {$(
        impl serde::Serialize for $facts {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )+};
}
pub(crate) use serialize_as_text;

pub(crate) fn texts(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

impl Display for Coverage {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (Window { from, to }, zone) = (self.days, self.calendar.0);
        let observed = units::millis(self.observed_ms as f64);
        let share = units::percent(self.observed_ms as f64 / self.asked_ms.max(1) as f64);
        write!(out, "{from} to {to} ({zone}): {observed} observed, {share} of the window.")
    }
}

impl Display for Names {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.first.join(", "))?;
        match self.more {
            0 => Ok(()),
            more => write!(out, " and {} more", units::count(more as u64)),
        }
    }
}

impl Display for Notice {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::EmptyStore => {
                write!(
                    out,
                    "no day is stored yet; add some with `maplens collect` or `maplens import`"
                )
            }
            Self::OutsideStored(Window { from, to }) => {
                write!(out, "nothing is stored for this window: the store holds {from} to {to}")
            }
            Self::NothingStored(Window { from, to }) => {
                write!(out, "nothing is stored for {from} to {to}")
            }
            Self::Stale { newest, days_ago } => {
                write!(out, "the store is stale: its newest day is {newest}, {days_ago} days ago")
            }
            Self::UnusedAliases(names) => write!(out, "these aliases match no map: {names}"),
            Self::FutureDays { tomorrow, last } => write!(
                out,
                "the store has days up to {last}, which only a wrong clock or date can give; \
                 `maplens db remove --from {tomorrow}` removes them"
            ),
            Self::UnmatchedCatalog { imported, listed } => write!(
                out,
                "the names of the imported maps ({imported}) do not match the catalog's ({listed}), \
                 so the catalog's are not observed. Import both with the same --map-column, or \
                 pair the names under [aliases]"
            ),
            Self::SeveralPlayerKeys => write!(
                out,
                "the player key changed in this window, so unique players is an upper bound: whoever \
                 played under both keys is counted twice"
            ),
        }
    }
}
