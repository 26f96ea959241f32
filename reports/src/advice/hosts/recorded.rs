//! Works out a server's own rule from the evictions, unloads and loads that it reported.

use maplens_policy::{NEVER, Timeouts};
use maplens_summary::{Change, Intervals, LifecycleEvent, Merge, Span, Timestamp};

use super::keeper_periods;
use crate::advice::world::costs::load_time_us;
use crate::advice::world::weights::has_no_mobs;
use crate::core::{History, MapHistory};

/// A load this near to an entry was made for it.
const ON_ENTRY_MS: i64 = 5000;
/// A host that looks at its maps only now and then acts within this factor of its usual delay.
const JITTER: f64 = 1.5;

pub(super) struct RecordedRule {
    pub timeouts: Timeouts,
    pub loads_on_demand: bool,
}

impl RecordedRule {
    pub fn shows_a_rule(&self) -> bool {
        self.timeouts != Timeouts::NEVER || self.loads_on_demand
    }
}

/// One map on the server.
struct MapRecord<'a> {
    map: &'a MapHistory,
    occupied: &'a Intervals,
    events: &'a [LifecycleEvent],
}

pub(super) fn rule_of(history: &History, server: usize) -> RecordedRule {
    let maps = history.maps.iter().filter(|map| !map.facts.is_template);
    let records = Vec::from_iter(maps.filter_map(|map| {
        let host = map.hosts.iter().find(|host| host.server == server)?;
        let occupied = map.occupied_on(host);
        (!occupied.is_empty()).then_some(MapRecord {
            map,
            occupied,
            events: &host.lifecycle.events,
        })
    }));
    // What a policy had it do is not its own rule.
    let mut under_policy = Intervals::default();
    for period in keeper_periods(&history.servers[server]) {
        if !period.is_shadow {
            under_policy.merge(&period.time);
        }
    }
    let delay_ms = |change| usual_delay_ms(&records, change, &under_policy).unwrap_or(NEVER);
    RecordedRule {
        timeouts: Timeouts::new(delay_ms(Change::MobsEvicted), delay_ms(Change::Unloaded)),
        loads_on_demand: history.servers[server].summary.process_per_map
            || loads_on_demand(&records, &under_policy),
    }
}

/// The time from a map's last leave to a change, in whole seconds. It is a rule only if it is
/// mostly about the same, and if most gaps that last so long have the change.
fn usual_delay_ms(records: &[MapRecord], change: Change, under_policy: &Intervals) -> Option<i64> {
    let mut delays_ms = Vec::new();
    for record in records {
        let changes = record.events.iter().filter(|event| event.change == change);
        let own = changes.filter(|event| event.players == 0 && !under_policy.contains(event.at));
        delays_ms.extend(own.filter_map(|event| record.empty_for_ms(event.at)));
    }
    delays_ms.sort_unstable();
    let usual_ms = *delays_ms.get(delays_ms.len() / 2)?;
    let is_near = |delay_ms: &&i64| {
        let ratio = (**delay_ms + 1000) as f64 / (usual_ms + 1000) as f64;
        (1.0 / JITTER..=JITTER).contains(&ratio)
    };
    let regular = delays_ms.iter().filter(is_near).count();
    let can_change = |record: &&MapRecord| change == Change::Unloaded || !has_no_mobs(record.map);
    let long_gaps = records.iter().filter(can_change).flat_map(MapRecord::gaps);
    let long_gaps = long_gaps.filter(|gap| gap.len_ms() > usual_ms);
    let chances = long_gaps.filter(|gap| !under_policy.contains(gap.start)).count();
    (regular * 2 >= chances.max(delays_ms.len())).then_some((usual_ms + 500) / 1000 * 1000)
}

/// Under a policy, only a map's first load since a start tells how the server starts.
fn loads_on_demand(records: &[MapRecord], under_policy: &Intervals) -> bool {
    let mut loads = 0;
    let mut on_entry = 0;
    for record in records {
        let own =
            |event: &&LifecycleEvent| event.before.is_none() || !under_policy.contains(event.at);
        for event in record.events.iter().filter(own) {
            let Some(took_us) = load_time_us(event.change) else { continue };
            let began = event.at - (took_us / 1000) as i64;
            let around = Span::new(began - ON_ENTRY_MS, event.at + ON_ENTRY_MS);
            loads += 1;
            on_entry += usize::from(record.occupied.ms_within(around) > 0);
        }
    }
    on_entry * 2 > loads
}

impl MapRecord<'_> {
    /// `None` unless somebody has left it since observation last began.
    fn empty_for_ms(&self, at: Timestamp) -> Option<i64> {
        let stays = self.occupied.spans();
        let left_at = stays[..stays.partition_point(|stay| stay.end <= at)].last()?.end;
        let empty = Span::new(left_at, at);
        (self.map.observed.ms_within(empty) == empty.len_ms()).then_some(empty.len_ms())
    }

    fn gaps(&self) -> impl Iterator<Item = Span> {
        let between = self.occupied.spans().windows(2);
        let between = between.map(|stays| Span::new(stays[0].end, stays[1].start));
        between.filter(|gap| self.map.observed.ms_within(*gap) == gap.len_ms())
    }
}
