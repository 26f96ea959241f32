//! What the operator chose to ask about, and what can be wrong with that.

use chrono::Days;
use maplens_summary::{Day, SourceError, Window};

use super::Names;

pub const DEFAULT_DAYS: u32 = 30;

/// The options that all questions share.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// How many days, ending at `to` or else at the newest stored one.
    pub days: Option<u32>,
    pub from: Option<Day>,
    pub to: Option<Day>,
    pub server: Option<String>,
    /// Names or patterns; none means every map.
    pub maps: Vec<String>,
    /// Counts a path-named map under this many of its leading parts.
    pub roll_up: Option<usize>,
}

/// Something to tell the operator, whatever the answer is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    EmptyStore,
    /// The window lies outside these stored days.
    OutsideStored(Window),
    /// One side of a comparison has no data.
    NothingStored(Window),
    Stale {
        newest: Day,
        days_ago: i64,
    },
    UnusedAliases(Names),
    /// The store has days after today, up to this one.
    FutureDays {
        tomorrow: Day,
        last: Day,
    },
    UnmatchedCatalog {
        imported: Names,
        listed: Names,
    },
    /// The window's players were hashed under several keys.
    SeveralPlayerKeys,
}

pub type Result<T, E = QuestionError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum QuestionError {
    #[error(transparent)]
    Source(#[from] SourceError),
    /// Options that are each valid, and make no sense together.
    #[error("{0}")]
    Usage(String),
    /// The store lacks what the question names or needs.
    #[error("{0}")]
    Missing(String),
}

impl Query {
    /// Refuses what is wrong whatever the store holds.
    pub fn check(&self) -> Result<()> {
        match self.from.zip(self.to) {
            Some((from, to)) if from > to => {
                Err(QuestionError::Usage(format!("--from {from} is after --to {to}")))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn names_a_window(&self) -> bool {
        self.days.is_some() || self.from.is_some() || self.to.is_some()
    }

    pub(super) fn window(&self, stored: Option<Window>, today: Day) -> (Window, Option<Notice>) {
        let newest = stored.map_or(today, |stored| stored.to);
        let to = self.to.unwrap_or(self.from.map_or(newest, |from| from.max(newest)));
        let back = Days::new(self.days.unwrap_or(DEFAULT_DAYS).saturating_sub(1).into());
        let from = self.from.unwrap_or(to - back);
        let days_ago = (today - newest).num_days();
        let notice = match stored {
            None => Some(Notice::EmptyStore),
            Some(all) if to < all.from || from > all.to => Some(Notice::OutsideStored(all)),
            _ => (self.to.is_none() && days_ago > 1).then_some(Notice::Stale { newest, days_ago }),
        };
        (Window { from, to }, notice)
    }
}
