//! What a policy would have done with a map's timeline.

mod keeper;
mod totals;
pub(crate) mod walk;

use std::sync::Arc;

pub(crate) use keeper::{followed_timeouts, replay_world};
use maplens_policy::decide::Abilities;
use maplens_policy::{Keep, PolicyFile, Timeouts};
use maplens_summary::{Residency, Span};
pub(crate) use totals::StateChange;

use super::hosts::Hosts;
use crate::core::{History, MapHistory};

/// Observed time in which a map is empty, from the moment its last player left.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    pub ms: i64,
    /// A player came, rather than observation ending.
    pub ends_in_entry: bool,
}

/// Each stay on a map within one observed stretch, with the gap after it, which may be empty.
fn stays(map: &MapHistory, stretch: Span) -> impl Iterator<Item = (Span, Gap)> {
    let mut stays = map.occupied.within(stretch).peekable();
    std::iter::from_fn(move || {
        let stay = stays.next()?;
        let next = stays.peek().map(|next| next.start);
        let ms = next.unwrap_or(stretch.end) - stay.end;
        Some((stay, Gap { ms, ends_in_entry: next.is_some() }))
    })
}

/// A map's gaps in a period.
pub(crate) fn gaps(map: &MapHistory, period: Span) -> impl Iterator<Item = Gap> {
    let stays = map.observed.within(period).flat_map(move |stretch| stays(map, stretch));
    stays.map(|(_, gap)| gap).filter(|gap| gap.ms > 0)
}

/// The outcome of a policy on one map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Replay {
    pub cold_loads: u64,
    pub first_loads: u64,
    /// Entries that found the map loaded but its mobs gone.
    pub respawns: u64,
    pub preloads: u64,
    /// Those who arrived at the instant of a load; on a host that only evicts, of a spawn.
    pub players_waiting: u64,
    /// Those of them who were there at the instant when observation began.
    pub players_found: u64,
    pub occupied_ms: i64,
    pub idle_ms: i64,
    /// The part of `idle_ms` with the mobs still there.
    pub idle_with_mobs_ms: i64,
}

impl Replay {
    /// Shows `on_resident` each span for which the map would have been loaded.
    pub fn of(
        history: &History,
        map: &MapHistory,
        period: Span,
        timeouts: Timeouts,
        mut on_resident: impl FnMut(Span),
    ) -> Self {
        let policy = PolicyFile { default: Keep::For(timeouts).into(), ..PolicyFile::default() };
        let mut loaded_at = period.start;
        let on_change = |change: StateChange| match (change.from, change.to) {
            (Residency::Unloaded, _) => loaded_at = change.at,
            (_, Residency::Unloaded) => on_resident(Span::new(loaded_at, change.at)),
            _ => {}
        };
        let hosts = Hosts::all(Abilities::ALL);
        replay_world(history, &[map], &Arc::new(policy), &hosts, period, on_change)[0]
    }

    /// For hindsight, which no keeper has: each stretch starts unloaded, and `timeouts_for` sees
    /// each gap before it decides it.
    pub fn on_demand(
        map: &MapHistory,
        period: Span,
        mut timeouts_for: impl FnMut(Gap) -> Timeouts,
        mut on_resident: impl FnMut(Span),
    ) -> Self {
        let mut replay = Self::default();
        for stretch in map.observed.within(period) {
            let mut loaded_at = None;
            for (stay, gap) in stays(map, stretch) {
                let Timeouts { evict_ms, unload_ms } = timeouts_for(gap);
                let since = *loaded_at.get_or_insert(stay.start);
                let idle_ms = gap.ms.min(unload_ms);
                replay.players_waiting += if since == stay.start { map.party_at(since) } else { 0 };
                replay.occupied_ms += stay.len_ms();
                replay.idle_ms += idle_ms;
                replay.idle_with_mobs_ms += gap.ms.min(evict_ms);
                if gap.ends_in_entry && gap.ms <= unload_ms {
                    replay.respawns += u64::from(gap.ms > evict_ms);
                    continue;
                }
                on_resident(Span::new(since, stay.end + idle_ms));
                loaded_at = None;
                replay.cold_loads += u64::from(gap.ends_in_entry);
                // A visited stretch has one last stay, and one first load.
                replay.first_loads += u64::from(!gap.ends_in_entry);
            }
        }
        replay
    }
}
