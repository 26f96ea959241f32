//! How much memory each map stands for, and how much of that is its mobs'.
//!
//! | figure | source, best first |
//! |---|---|
//! | a map's memory | as measured; as stated in the settings or the catalog; the catalog times the unit sizes, scaled to agree with measured maps; the median of the others'; all equal, and then no memory is reported |
//! | its mobs' part | as measured (`set_mob_memory_bytes`); on a declared host, its mobs times the unit size; the others' median share |
//! | load and respawn time | its own mean; the stated load time; the median of the others' |
//! | cost when empty | its own time with mobs; where the host evicts, the others' cost per mob, then its own cost with mobs and players; the others' median |
//!
//! In a window of over 31 days, tick costs are those of its last 14.

use maplens_summary::Step;
use serde::Serialize;

use super::median::median;
use crate::core::{Declared, HostAbilities, MapHistory, Settings, UnitSizes};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WeightSource {
    /// Nothing is known, so it weighs what a typical map does.
    #[default]
    Equal,
    /// Estimated from its size, mobs and NPCs.
    Catalog,
    /// As the catalog or the settings give it.
    Stated,
    /// The memory that its host reported.
    Measured,
}

/// In bytes, unless every map's source is [`WeightSource::Equal`]; then a map weighs 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Weight {
    /// With its mobs.
    pub whole: f64,
    /// What eviction frees. Where that is not known, it is taken to free nothing.
    pub mobs: f64,
    pub source: WeightSource,
}

/// What is known of one map's memory.
#[derive(Clone, Copy)]
struct Known {
    whole: f64,
    mobs: Option<f64>,
    source: WeightSource,
}

pub(crate) fn weigh(
    maps: &[&MapHistory],
    host: &HostAbilities,
    settings: &Settings,
) -> Vec<Weight> {
    let estimator = Estimator {
        sizes: host.unit_sizes(),
        typical_cells: median(maps.iter().filter_map(|map| cells(map))).unwrap_or(0.0),
        is_host_declared: host.can_source != Declared::Assumed,
    };
    let given = |map: &MapHistory| {
        let stated = || settings.stated_size(map).memory_bytes.filter(|bytes| *bytes > 0.0);
        let measured = measured(map).map(|bytes| (bytes, WeightSource::Measured));
        measured.or_else(|| Some((stated()?, WeightSource::Stated)))
    };
    let ratios = maps.iter().filter_map(|map| Some(given(map)?.0 / estimator.of(map)?.whole));
    let scale = median(ratios).unwrap_or(1.0);
    let known = || maps.iter().map(|map| known(map, given(map), estimator.of(map), scale));
    let typical = median(known().flatten().map(|map| map.whole)).unwrap_or(1.0);
    let shares = known().flatten().filter_map(|map| Some(map.mobs? / map.whole));
    let mob_share = median(shares.filter(|share| *share > 0.0));
    let weights = maps.iter().zip(known()).map(|(map, known)| {
        let mobs_of = |whole| if has_no_mobs(map) { 0.0 } else { whole };
        if mob_share.is_none() && !host.can(Step::Unload) {
            // Only the mobs can go, so the memory of whole maps says nothing of the saving.
            return Weight { whole: 1.0, mobs: mobs_of(1.0), source: WeightSource::Equal };
        }
        let Known { whole, mobs, source } =
            known.unwrap_or(Known { whole: typical, mobs: None, source: WeightSource::Equal });
        Weight { whole, mobs: mobs.unwrap_or(mobs_of(whole * mob_share.unwrap_or(0.0))), source }
    });
    weights.collect()
}

/// What is measured or stated comes first. `scale` makes estimates agree with that.
fn known(
    map: &MapHistory,
    given: Option<(f64, WeightSource)>,
    estimate: Option<Known>,
    scale: f64,
) -> Option<Known> {
    let reported_mobs = map.mob_memory_bytes.map(|bytes| bytes as f64);
    let (whole, source) = match (given, estimate) {
        (Some(given), _) => given,
        (None, Some(guess)) => {
            let correction = reported_mobs.zip(guess.mobs).map(|(real, mobs)| real - mobs * scale);
            (guess.whole * scale + correction.unwrap_or(0.0), WeightSource::Catalog)
        }
        (None, None) => (reported_mobs.filter(|bytes| *bytes > 0.0)?, WeightSource::Measured),
    };
    let mobs = reported_mobs.or(estimate.and_then(|guess| Some(whole * guess.mobs? / guess.whole)));
    Some(Known { whole: whole.max(mobs.unwrap_or(0.0)), mobs, source })
}

fn measured(map: &MapHistory) -> Option<f64> {
    let totals = &map.totals;
    let most = totals.memory_bytes.map(|bytes| bytes as f64);
    // Evictions lower the mean, and advice must not change because it was followed.
    let bytes = if was_evicted(map) { most } else { totals.mean_memory_bytes().or(most) };
    bytes.filter(|bytes| *bytes > 0.0)
}

pub(crate) fn was_evicted(map: &MapHistory) -> bool {
    map.hosts.iter().any(|host| !host.lifecycle.evicted.is_empty())
}

/// The most that its host reported or the catalog lists.
pub(crate) fn mob_count(map: &MapHistory) -> Option<u64> {
    map.totals.mob_count.max(map.facts.catalog.and_then(|entry| entry.mob_count).map(u64::from))
}

/// Whether eviction is known to remove nothing.
pub(crate) fn has_no_mobs(map: &MapHistory) -> bool {
    map.mob_memory_bytes.or(mob_count(map)) == Some(0)
}

fn cells(map: &MapHistory) -> Option<f64> {
    let entry = map.facts.catalog?;
    Some(f64::from(entry.width?) * f64::from(entry.height?))
}

struct Estimator {
    sizes: UnitSizes,
    typical_cells: f64,
    /// Of an unknown host, only the catalog is used, and only for whole maps.
    is_host_declared: bool,
}

impl Estimator {
    fn of(&self, map: &MapHistory) -> Option<Known> {
        let entry = map.facts.catalog.unwrap_or_default();
        let cells = cells(map);
        let sizes = self.sizes;
        let count = |listed: Option<u32>, reported: Option<u64>| {
            let reported = reported.filter(|_| self.is_host_declared);
            listed.map(f64::from).or(reported.map(|count| count as f64))
        };
        let mobs = count(entry.mob_count, map.totals.mob_count).map(|count| count * sizes.mob);
        let npcs = count(entry.npc_count, map.totals.npc_count).map(|count| count * sizes.npc);
        cells.or(mobs).or(npcs)?;
        let ground = sizes.map + sizes.cell * cells.unwrap_or(self.typical_cells);
        Some(Known {
            whole: ground + mobs.unwrap_or(0.0) + npcs.unwrap_or(0.0),
            mobs: mobs.filter(|_| self.is_host_declared),
            source: WeightSource::Catalog,
        })
    }
}
