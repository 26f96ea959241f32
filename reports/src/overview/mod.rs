//! All the main answers together: the [`summary`] of them, and what the page shows.
//!
//! | urgency | `kind` | when |
//! |---|---|---|
//! | now | `silent_server` | It has stayed silent for over 30 min while another reported. Not if others took over all its maps, and it was only imported or stopped over `forget_after` before the window |
//! | | `stalls`, `capacity`, `audit` | A stall of a second; a server over its target load; an early boss, a map live twice, or one unloaded under its players |
//! | soon | the same | A server that came back; shorter stalls; growth that fills a server within 90 days; other faults |
//! | | `downtime` | No server reported for over 3 h. Shorter gaps are taken for maintenance, and only noted |
//! | | `costly_patch`, `costlier_week` | `compare` finds a rise after a version of the window, or else in its last week |
//! | | `overruns` | Over `max_overrun_share` of a quarter hour's ticks, stalls aside |
//! | later | `expensive_maps`, `advice`, `unvisited_maps` | Those commands find a saving |
//!
//! If the findings would pass 30 lines, the last ones lose their details; `--explain` shows all.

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
