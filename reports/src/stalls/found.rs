//! The stalls of a stretch of time, one by one and grouped by cause.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use maplens_spool::{SHORTEST_STALL_NS, stall_threshold_ns};
use maplens_summary::{ListedStall, LoopName, Merge, Parts, Span, Stall, StallCount, millis};
use serde::Serialize;

use crate::core::{Answer, Needs, Reader, Reading, Result, Scope, ServerHistory, Settings};

pub const NEEDS: Needs = Needs { parts: Parts { quarters: true, ..Parts::NONE }, ..Needs::TOTALS };

/// One server's stalls that have the same cause.
#[derive(Clone, Debug, Serialize)]
pub struct StallGroup {
    pub server: String,
    /// This and the next three are those of each of its stalls.
    pub cause: String,
    pub map: Option<String>,
    pub phase: Option<String>,
    pub activity: Option<String>,
    pub count: u64,
    pub total_ms: f64,
    pub longest_ms: f64,
    pub last_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct FoundStalls {
    /// With those of a storm that were only counted. `None` if no loop's stalls were looked for.
    #[serde(rename = "stall_count")]
    pub count: Option<u64>,
    /// Their total length.
    pub stalled_ms: Option<f64>,
    /// The most time first.
    #[serde(rename = "stalls_by_cause")]
    pub groups: Vec<StallGroup>,
    /// The longest first.
    pub stalls: Vec<ListedStall>,
}

/// The shortest stall of a loop which declares no budget.
pub(super) fn stall_after_ns(settings: &Settings) -> u64 {
    let stated_ns =
        settings.stall_after.map(|after| after.as_nanos().try_into().unwrap_or(u64::MAX));
    stall_threshold_ns(stated_ns, settings.budget().round_ns)
}

/// The stalls of the query's window.
pub fn stalls(reader: &mut Reader) -> Result<Answer<FoundStalls>> {
    let reading = reader.read(NEEDS)?;
    let found = FoundStalls::of(&reading, reader.settings, reading.history.span());
    Ok(Answer::of(&reading.history, found))
}

impl FoundStalls {
    /// Those that were going on in a span of whole quarter hours.
    pub fn of(reading: &Reading, settings: &Settings, span: Span) -> Self {
        let mut stalls = Vec::new();
        let mut only_counted: Option<StallCount> = None;
        for server in &reading.history.servers {
            for loop_name in server.summary.stalls.counts().keys() {
                let of_loop = LoopStalls::new(server, loop_name, settings, span);
                if let Some(counted) = of_loop.only_counted() {
                    only_counted.get_or_insert_default().merge(&counted);
                }
                let shown = of_loop.listed().map(|stall| as_shown(stall, &reading.scope));
                stalls.extend(shown.map(|stall| ListedStall::new(&server.name, &stall)));
            }
        }
        stalls.sort_by(|a, b| b.duration_ms.total_cmp(&a.duration_ms).then(a.at.cmp(&b.at)));
        // A loop that is hung from one end of the span to the other has no counts in it.
        let only_counted = only_counted.or((!stalls.is_empty()).then(StallCount::default));
        let listed_ms: f64 = stalls.iter().map(|stall| stall.duration_ms).sum();
        Self {
            count: only_counted.map(|rest| rest.count.saturating_add(stalls.len() as u64)),
            stalled_ms: only_counted.map(|rest| millis(rest.total_ns) + listed_ms),
            groups: StallGroup::all_of(&stalls),
            stalls,
        }
    }

    /// How many were only counted.
    pub fn not_listed(&self) -> u64 {
        self.count.unwrap_or(0) - self.stalls.len() as u64
    }
}

impl StallGroup {
    /// The most time first.
    pub fn all_of<'a>(stalls: impl IntoIterator<Item = &'a ListedStall>) -> Vec<Self> {
        let mut groups = BTreeMap::<(&str, String), Self>::new();
        for stall in stalls {
            let cause = stall.cause.to_string();
            let group = groups.entry((&stall.server, cause.clone())).or_insert_with(|| Self {
                server: stall.server.clone(),
                cause,
                map: stall.map.clone(),
                phase: stall.phase.clone(),
                activity: stall.activity.clone(),
                count: 0,
                total_ms: 0.0,
                longest_ms: 0.0,
                last_at: stall.at,
            });
            group.count += 1;
            group.total_ms += stall.duration_ms;
            group.longest_ms = group.longest_ms.max(stall.duration_ms);
            group.last_at = group.last_at.max(stall.at);
        }
        let mut groups = Vec::from_iter(groups.into_values());
        groups.sort_by(|a, b| b.total_ms.total_cmp(&a.total_ms));
        groups
    }
}

/// What is stored of one loop's stalls in a span.
struct LoopStalls<'a> {
    server: &'a ServerHistory,
    loop_name: &'a LoopName,
    span: Span,
    /// A shorter round is no stall under the settings, whatever it was when it was stored.
    least_ns: u64,
    kept: Vec<&'a Stall>,
}

impl<'a> LoopStalls<'a> {
    fn new(
        server: &'a ServerHistory,
        loop_name: &'a LoopName,
        settings: &Settings,
        span: Span,
    ) -> Self {
        let declared = loop_name.as_ref().and_then(|name| server.summary.loops.get(name));
        let has_own_budget = declared.is_some_and(|declared| declared.budget_ns.is_some());
        let least_ns = match stall_after_ns(settings) {
            least_ns if settings.stall_after.is_some() => least_ns,
            // Default settings must not hide the stalls of a host that asked for shorter ones.
            least_ns if least_ns > SHORTEST_STALL_NS && !has_own_budget => least_ns,
            _ => 0,
        };
        let during = server.summary.stalls.during(span);
        let kept = Vec::from_iter(during.filter(|stall| stall.loop_name == *loop_name));
        Self { server, loop_name, span, least_ns, kept }
    }

    fn listed(&self) -> impl Iterator<Item = &'a Stall> {
        let least_ns = self.least_ns;
        self.kept.iter().copied().filter(move |stall| stall.duration_ns >= least_ns)
    }

    /// The stalls of storms that were not kept. `None` if none was looked for in the span.
    fn only_counted(&self) -> Option<StallCount> {
        let counts = self.server.summary.stalls.counts().get(self.loop_name)?.entries();
        let place = |time| counts.partition_point(|(quarter, _)| quarter.start() < time);
        let counts = &counts[place(self.span.start)..place(self.span.end)];
        let mut rest = BTreeMap::from_iter(counts.iter().copied());
        for stall in self.kept.iter().filter(|stall| stall.ended) {
            if let Some(counted) = rest.get_mut(&stall.span().end.quarter()) {
                counted.count = counted.count.saturating_sub(1);
                counted.total_ns = counted.total_ns.saturating_sub(stall.duration_ns);
            }
        }
        let mut sum = StallCount::default();
        for counted in rest.values().filter(|counted| counted.count > 0) {
            if counted.total_ns / counted.count >= self.least_ns {
                sum.merge(counted);
            }
        }
        (!counts.is_empty()).then_some(sum)
    }
}

/// The stall with its maps under the names that answers show, which aliases may change.
fn as_shown(stall: &Stall, scope: &Scope) -> Stall {
    let mut stall = stall.clone();
    for map in stall.causes.iter_mut().filter_map(|cause| cause.map.as_mut()) {
        if let Some(shown) = scope.name_of(map.key()) {
            *map = shown.clone();
        }
    }
    stall
}
