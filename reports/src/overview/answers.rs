//! The main questions with their default options, asked of one reading.

use std::sync::Arc;

use chrono::Days;
use maplens_summary::Window;

use super::{Asked, Commands};
use crate::advice::{self, RecommendOptions, Recommendation};
use crate::capacity::compare::{self, CompareOptions, Comparison};
use crate::capacity::split::{self, Split, SplitOptions};
use crate::core::{Needs, Reader, Reading, Result, Selection};
use crate::health::audit::{self, Audit, AuditOptions};
use crate::stalls::lag::{self, Lag};
use crate::usage::expensive::{self, Expensive};
use crate::usage::lists;
use crate::usage::never_visited::{self, NeverVisited};
use crate::usage::outages::{Outage, outages};
use crate::usage::players::{self, WorldPlayers};

/// Each side of a comparison holds every map again. A larger world cannot afford them at once.
const MOST_MAPS_COMPARED: usize = 50_000;

/// Why the window's last week was not compared with the one before.
#[derive(Clone, Copy, Debug)]
pub enum NoComparison {
    UnderTwoWeeks,
    TooManyMaps { last_week: Window },
}

pub struct Answers {
    pub players: WorldPlayers,
    pub unvisited: NeverVisited,
    pub expensive: Expensive,
    pub advice: Recommendation,
    pub split: Split,
    pub audit: Audit,
    /// Of the whole window.
    pub lag: Lag,
    pub costly_patch: Option<Comparison>,
    pub last_week: std::result::Result<Box<Comparison>, NoComparison>,
    pub outages: Vec<Outage>,
    pub commands: Commands,
    pub reading: Arc<Reading>,
    pub(super) min_evidence_ms: i64,
    pub(super) max_overrun_share: f64,
}

impl Answers {
    /// Their reading also has what `further` needs.
    pub(super) fn of(reader: &mut Reader, asked: &Asked, further: Needs) -> Result<Self> {
        let advice_options =
            RecommendOptions { forecast: asked.forecast, ..RecommendOptions::default() };
        let has_too_many_maps = reader.source.maps()?.len() > MOST_MAPS_COMPARED;
        let weeks = last_two_weeks(reader, has_too_many_maps);
        let needs = [
            further,
            lists::NEEDS,
            players::NEEDS,
            never_visited::NEEDS,
            expensive::NEEDS,
            advice_options.needs(),
            split::NEEDS,
            lag::NEEDS,
            audit::NEEDS,
        ];
        let of_week = |window| Selection { window, ..reader.selection(compare::NEEDS.view) };
        let mut sides = Vec::from_iter(weeks.into_iter().flatten().map(of_week));
        if !has_too_many_maps {
            sides.extend(compare::patch_selections(reader)?);
        }
        let sides = Vec::from_iter(sides.into_iter().map(|side| (side, compare::NEEDS)));
        reader.read_ahead(&needs, &sides)?;
        let reading = reader.read(further)?;
        let last_week = match weeks {
            Ok([before, after]) => {
                let options = CompareOptions {
                    before: Some(before),
                    after: Some(after),
                    versions: None,
                    factor: compare::DEFAULT_RISE,
                };
                Ok(Box::new(compare::compare(reader, &options)?.body))
            }
            Err(cause) => Err(cause),
        };
        Ok(Self {
            players: players::players(reader)?.body,
            unvisited: never_visited::never_visited(reader)?.body,
            expensive: expensive::expensive(reader, expensive::DEFAULT_FACTOR)?.body,
            advice: advice::recommend(reader, &advice_options)?.body,
            split: split::split(reader, &SplitOptions::default())?.body,
            audit: audit::audit(reader, &AuditOptions::default())?.body,
            lag: Lag::of(&reading, reader.settings, reading.history.span()),
            costly_patch: compare::costly_patch(reader)?,
            last_week,
            outages: outages(reader, &reading)?,
            commands: Commands::new(reader, asked),
            min_evidence_ms: reader.settings.min_evidence_ms(),
            max_overrun_share: reader.settings.check.max_overrun_share,
            reading,
        })
    }
}

/// The week that ends with the window's last stored day, and the one before. They may begin before
/// the window does: a weekly report has the most use for them.
fn last_two_weeks(
    reader: &Reader,
    has_too_many_maps: bool,
) -> std::result::Result<[Window; 2], NoComparison> {
    let last = reader.stored_within(reader.window).to;
    let weeks = [7, 0].map(|back| last - Days::new(back));
    let weeks = weeks.map(|to| Window { from: to - Days::new(6), to });
    let both = Window { from: weeks[0].from, to: last };
    if reader.stored_within(both) != both {
        Err(NoComparison::UnderTwoWeeks)
    } else if has_too_many_maps {
        Err(NoComparison::TooManyMaps { last_week: weeks[1] })
    } else {
        Ok(weeks)
    }
}
