//! The main questions with their default options, asked of one reading: what the page shows.

mod outages;
pub mod sentences;
mod timeline;

use std::sync::Arc;

use chrono::Days;
use maplens_summary::{Merge, Players, Window};
pub use outages::Outage;
pub use timeline::{LoadLine, Point, Timeline};

use crate::advice::{self, RecommendOptions, Recommendation};
use crate::capacity::compare::{self, CompareOptions, Comparison};
use crate::capacity::split::{self, Split, SplitOptions};
use crate::core::{Answer, MapHistory, Needs, Reader, Reading, Result, SIMULATED_SERVER};
use crate::health::audit::{self, Audit, AuditOptions};
use crate::usage::expensive::{self, Expensive};
use crate::usage::lists::{self, MapChoice};
use crate::usage::map_usage::MapUsage;
use crate::usage::never_visited::{self, NeverVisited};

const CHARTS: Needs = Needs { profiles: true, loads: true, crowds: true, ..expensive::NEEDS };

/// Comparing two weeks holds every map twice more, which a larger world cannot afford.
const MOST_MAPS_COMPARED: usize = 50_000;

/// Why the window's last week was not compared with the one before.
#[derive(Clone, Copy, Debug)]
pub enum NoComparison {
    UnderTwoWeeks,
    TooManyMaps { last_week: Window },
}

pub struct Overview {
    pub is_simulated: bool,
    /// Everyone who was seen on any map.
    pub players: Players,
    /// The maps that `maps` lists, by their place in the history.
    listed: Vec<usize>,
    pub unvisited: NeverVisited,
    pub expensive: Expensive,
    /// Every map with a cost, expensive or not.
    pub costs: Expensive,
    pub advice: Recommendation,
    pub split: Split,
    pub audit: Audit,
    pub changes: std::result::Result<Box<Comparison>, NoComparison>,
    pub timeline: Timeline,
    pub outages: Vec<Outage>,
    pub reading: Arc<Reading>,
}

impl Overview {
    /// The maps that `maps` lists, most played first.
    pub fn maps(&self) -> impl ExactSizeIterator<Item = &MapHistory> + Clone {
        self.listed.iter().map(|index| &self.reading.history.maps[*index])
    }

    /// Their figures. A large world's are too many to keep.
    pub fn usage(&self) -> impl Iterator<Item = MapUsage> {
        self.maps().map(|map| MapUsage::of(map, &self.reading.history))
    }
}

/// `forecast` is `recommend`'s option.
pub fn overview(reader: &mut Reader, forecast: bool) -> Result<Answer<Overview>> {
    let advice_options = RecommendOptions { forecast, ..RecommendOptions::default() };
    let weeks = last_two_weeks(reader)?;
    let needs = [
        CHARTS,
        lists::NEEDS,
        never_visited::NEEDS,
        expensive::NEEDS,
        advice_options.needs(),
        split::NEEDS,
        audit::NEEDS,
    ];
    let sides = weeks.into_iter().flatten().map(|week| (week, compare::NEEDS));
    reader.read_ahead(&needs, &Vec::from_iter(sides))?;
    let reading = reader.read(CHARTS)?;
    let (history, mut players) = (&reading.history, Players::default());
    history.maps.iter().for_each(|map| players.merge(&map.players));
    let changes = match weeks {
        Ok([before, after]) => {
            let (before, after, factor) = (Some(before), Some(after), compare::DEFAULT_RISE);
            let options = CompareOptions { before, after, versions: None, factor };
            Ok(Box::new(compare::compare(reader, &options)?.body))
        }
        Err(cause) => Err(cause),
    };
    let overview = Overview {
        is_simulated: matches!(&history.servers[..], [only] if &*only.name == SIMULATED_SERVER),
        players,
        advice: advice::recommend(reader, &advice_options)?.body,
        split: split::split(reader, &SplitOptions::default())?.body,
        audit: audit::audit(reader, &AuditOptions::default())?.body,
        listed: lists::chosen(history, MapChoice::All, reader.query.server.is_none()),
        unvisited: never_visited::never_visited(reader)?.body,
        expensive: expensive::expensive(reader, expensive::DEFAULT_FACTOR)?.body,
        costs: expensive::expensive(reader, 0.0)?.body,
        changes,
        timeline: Timeline::of(&reading, reader.settings),
        outages: outages::outages(reader, history)?,
        reading: reading.clone(),
    };
    Ok(Answer::of(history, overview))
}

/// The week that ends with the window's last stored day, and the one before. They may begin before
/// the window does: a weekly report has the most use for them.
fn last_two_weeks(reader: &mut Reader) -> Result<std::result::Result<[Window; 2], NoComparison>> {
    let last = reader.stored_within(reader.window).to;
    let weeks = [7, 0].map(|back| last - Days::new(back));
    let weeks = weeks.map(|to| Window { from: to - Days::new(6), to });
    let both = Window { from: weeks[0].from, to: last };
    Ok(if reader.stored_within(both) != both {
        Err(NoComparison::UnderTwoWeeks)
    } else if reader.source.maps()?.len() > MOST_MAPS_COMPARED {
        Err(NoComparison::TooManyMaps { last_week: weeks[1] })
    } else {
        Ok(weeks)
    })
}
