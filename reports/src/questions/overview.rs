//! The main questions with their default options, asked of one reading: what the page shows.

use std::sync::Arc;

use maplens_summary::{Merge, Players};

use super::Answer;
use super::advice::{self, RecommendOptions, Recommendation};
use super::audit::{self, Audit, AuditOptions};
use super::expensive::{self, Expensive};
use super::lists::{self, MapChoice, MapList};
use super::never_visited::{self, NeverVisited};
use super::split::{self, Split, SplitOptions};
use crate::model::{Needs, Reader, Reading, Result};

/// The demo's server. An overview of it alone says that its data is simulated.
pub const SIMULATED_SERVER: &str = "simulated";

const CHARTS: Needs = Needs { profiles: true, ..expensive::NEEDS };

pub struct Overview {
    pub is_simulated: bool,
    pub unique_players: u64,
    pub maps: MapList,
    pub unvisited: NeverVisited,
    pub expensive: Expensive,
    /// Every map with a cost, expensive or not.
    pub costs: Expensive,
    pub advice: Recommendation,
    pub split: Split,
    pub audit: Audit,
    pub reading: Arc<Reading>,
}

pub fn overview(reader: &mut Reader) -> Result<Answer<Overview>> {
    reader.read_ahead(&[
        CHARTS,
        lists::NEEDS,
        never_visited::NEEDS,
        expensive::NEEDS,
        advice::NEEDS,
        split::NEEDS,
        audit::NEEDS,
    ])?;
    let reading = reader.read(CHARTS)?;
    let (history, mut players) = (&reading.history, Players::default());
    history.maps.iter().for_each(|map| players.merge(&map.players));
    let overview = Overview {
        is_simulated: matches!(&history.servers[..], [only] if &*only.name == SIMULATED_SERVER),
        unique_players: players.count(),
        advice: advice::recommend(reader, &RecommendOptions::default())?.body,
        split: split::split(reader, &SplitOptions::default())?.body,
        audit: audit::audit(reader, &AuditOptions::default())?.body,
        maps: lists::maps(reader, MapChoice::All)?.body,
        unvisited: never_visited::never_visited(reader)?.body,
        expensive: expensive::expensive(reader, expensive::DEFAULT_FACTOR)?.body,
        costs: expensive::expensive(reader, 0.0)?.body,
        reading: reading.clone(),
    };
    Ok(Answer::of(history, overview))
}
