//! All the main answers together: the [`summary`] of them, and what the page shows.

mod answers;
pub(crate) mod commands;
mod findings;
pub mod sentences;
mod summary;
mod timeline;

pub use answers::{Answers, NoComparison};
pub use commands::{Asked, Commands};
pub(crate) use findings::patch_words;
pub use findings::{Finding, FindingKind, Urgency};
pub use summary::{Summary, summary};
pub use timeline::{LoadLine, Point, Timeline};

use crate::core::{Answer, MapHistory, Needs, Reader, Result, SIMULATED_SERVER};
use crate::usage::expensive::{self, Expensive};
use crate::usage::lists::{self, MapChoice};
use crate::usage::map_usage::MapUsage;

const CHARTS: Needs = Needs { profiles: true, loads: true, crowds: true, ..expensive::NEEDS };

pub struct Overview {
    pub answers: Answers,
    pub summary: Summary,
    /// The maps that `maps` lists, by their place in the history.
    listed: Vec<usize>,
    /// Every map with a cost, expensive or not.
    pub costs: Expensive,
    pub timeline: Timeline,
}

impl Overview {
    /// The maps that `maps` lists, most played first.
    pub fn maps(&self) -> impl ExactSizeIterator<Item = &MapHistory> + Clone {
        self.listed.iter().map(|index| &self.answers.reading.history.maps[*index])
    }

    /// Their figures. A large world's are too many to keep.
    pub fn usage(&self) -> impl Iterator<Item = MapUsage> {
        self.maps().map(|map| MapUsage::of(map, &self.answers.reading.history))
    }

    pub fn is_simulated(&self) -> bool {
        matches!(&self.answers.reading.history.servers[..], [only] if &*only.name == SIMULATED_SERVER)
    }
}

pub fn overview(reader: &mut Reader, asked: &Asked) -> Result<Answer<Overview>> {
    let answers = Answers::of(reader, asked, CHARTS)?;
    let reading = answers.reading.clone();
    let overview = Overview {
        summary: Summary::of(&answers),
        listed: lists::chosen(&reading.history, MapChoice::All, reader.query.server.is_none()),
        costs: expensive::expensive(reader, 0.0)?.body,
        timeline: Timeline::of(&reading, reader.settings),
        answers,
    };
    Ok(Answer::of(&reading.history, overview))
}
