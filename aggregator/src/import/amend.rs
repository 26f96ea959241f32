//! Changes to imported rows, or to how they count, that no import makes.

use std::collections::BTreeMap;

use maplens_spool::PlayerKey;
use maplens_store::{SourceDay, World};
use maplens_summary::{Origin, Window};

use super::file_outline::FileOutline;
use super::hashes::{player_of, rehash};
use super::revision::{ALL_DAYS, PartRole, revise};
use super::source::source_in;
use crate::{Action, Error, MapTable, Progress};

/// Counts imports again without what probes have since reported of some days.
pub(crate) fn recount_beside_probes(world: &mut World<'_>, days: Window) -> Result<(), Error> {
    revise(world, MapTable::default(), &(), |workspace, sources| {
        Ok(workspace.mark_lesser(sources, Origin::Probe, days)?)
    })?;
    Ok(())
}

/// Counts again what depended on days that the store has just deleted.
pub(crate) fn recount_after_removal(
    world: &mut World<'_>,
    removed: &[SourceDay],
    progress: &dyn Progress,
) -> Result<(), Error> {
    let calendar = world.calendar();
    revise(world, MapTable::default(), progress, |workspace, sources| {
        for SourceDay { day, server, origin } in removed {
            workspace.mark_lesser(sources, *origin, Window::day(*day))?;
            if *origin == Origin::Probe {
                continue;
            }
            let source = source_in(sources, server, *origin);
            source.record.removed_days.insert(*day);
            source.forget_files_during(calendar.span_of(*day));
            source.edited.insert(*day);
            source.mark_loss(*day);
            source.mark_stale(*day);
            // The first day left keeps its run and its maps, but not those who came before it.
            if let Some(&first) = source.days.keys().next().filter(|first| *first > day) {
                workspace.edit_parts(source, Window::day(first), |kind, rows| {
                    let before = rows.len();
                    rows.retain(|row| {
                        kind == PartRole::Rows || !matches!(row.action, Action::Enter(_))
                    });
                    rows.len() < before
                })?;
            }
        }
        Ok(())
    })?;
    Ok(())
}

/// Deletes every row of the players with these hashes, and gives how many there were.
pub(crate) fn remove_player_rows(
    world: &mut World<'_>,
    hashes: &[u64],
    progress: &dyn Progress,
) -> Result<u64, Error> {
    let (removed, _) = revise(world, MapTable::default(), progress, |workspace, sources| {
        let mut removed = 0;
        for source in sources.values_mut().flat_map(BTreeMap::values_mut) {
            workspace.edit_parts(source, ALL_DAYS, |kind, rows| {
                let before = rows.len();
                rows.retain(|row| player_of(row).is_none_or(|player| !hashes.contains(&player)));
                if kind == PartRole::Rows {
                    removed += (before - rows.len()) as u64;
                }
                rows.len() < before
            })?;
        }
        Ok(removed)
    })?;
    Ok(removed)
}

/// Hashes every row's player again, and counts all days anew. `fingerprint` is that of the key
/// under which a release without key files hashed them.
pub(crate) fn rehash_rows(
    world: &mut World<'_>,
    key: &PlayerKey,
    fingerprint: u64,
    progress: &dyn Progress,
) -> Result<(), Error> {
    revise(world, MapTable::default(), progress, |workspace, sources| {
        for source in sources.values_mut().flat_map(BTreeMap::values_mut) {
            let mut outlines = Vec::new();
            workspace.edit_parts(source, ALL_DAYS, |kind, rows| {
                rows.iter_mut().for_each(|row| rehash(row, key));
                if let Some(first) = rows.first().filter(|_| kind == PartRole::Rows) {
                    let mut outline = FileOutline::at(first.time);
                    outline.player_key = fingerprint;
                    rows.iter().for_each(|row| outline.add(row));
                    outlines.push(outline);
                }
                true
            })?;
            // Such a release kept nothing of its files, so each part stands in for one.
            if source.record.files.is_empty() {
                outlines.into_iter().for_each(|outline| source.add_file(outline));
            }
            for file in &mut source.record.files {
                file.player_key = key.rehash(file.player_key);
            }
        }
        Ok(())
    })?;
    Ok(())
}
