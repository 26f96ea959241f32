//! Finds the patch that made the world costlier, however long ago in the window it came.

use super::sides::{SideChoice, versions};
use super::{Comparison, DEFAULT_RISE, Measured};
use crate::core::{Reader, Result, Selection};

/// Each version's history holds every map, so a large world looks back over fewer of them.
const MOST_MAPS_HELD: usize = 100_000;
const MOST_VERSIONS: usize = 32;
/// A version that was replaced sooner did little more than start.
const LEAST_RUNNING_MINUTES: f64 = 15.0;

/// The window's latest content versions, the newest first; none if there is only one.
fn latest_versions(reader: &mut Reader) -> Result<Vec<SideChoice>> {
    let all = versions(reader, Some(reader.window))?;
    if all.len() < 2 {
        return Ok(Vec::new());
    }
    let most = (MOST_MAPS_HELD / reader.source.maps()?.len().max(1)).clamp(2, MOST_VERSIONS);
    let latest = all.into_iter().rev().take(most);
    Ok(latest.map(|(name, days)| SideChoice { days, version: Some(name) }).collect())
}

/// What [`costly_patch`] may read, for reading it ahead.
pub fn patch_selections(reader: &mut Reader) -> Result<Vec<Selection>> {
    Ok(latest_versions(reader)?.iter().map(|choice| choice.selection(reader)).collect())
}

/// The latest change of content version in the window that made a map, a phase or an activity
/// costlier, unless a later one has undone that.
pub fn costly_patch(reader: &mut Reader) -> Result<Option<Comparison>> {
    let mut newest_first = Vec::<Measured>::new();
    for choice in latest_versions(reader)? {
        let before = Measured::read(reader, choice)?;
        if before.running_minutes < LEAST_RUNNING_MINUTES {
            continue;
        }
        if let Some((after, newest)) = newest_first.last().zip(newest_first.first()) {
            let patch = Comparison::of(&before, after, DEFAULT_RISE);
            if patch.has_a_rise() && Comparison::of(&before, newest, DEFAULT_RISE).has_a_rise() {
                return Ok(Some(patch));
            }
        }
        newest_first.push(before);
    }
    Ok(None)
}
