//! Keeps what a gateway reports from passing for a map's runtime.

use std::borrow::Cow;
use std::sync::Arc;

use maplens_summary::{MapDay, MapDayKey, MapQuarter, Origin, Quarters, ServerDay, Totals};

pub(super) type MapDayRow = (MapDayKey, Box<MapDay>);

/// Logs and format 1 have no mark for a gateway. There it is a run that lost nothing, and never knew
/// who was where.
pub(super) fn is_gateway(origin: Origin, day: &ServerDay) -> bool {
    day.is_gateway
        || !origin.lists_everyone()
            && !day.owns_presence()
            && !day.running.is_empty()
            && !day.drops.any()
}

/// One map's rows of a day, with the gateways' ticks turned into work. For a map's cost when empty
/// only its owners count, since unloading it would not spare a gateway anything.
pub(super) fn as_work<'a>(
    rows: &[&'a MapDayRow],
    gateways: &[&Arc<str>],
) -> Vec<Cow<'a, MapDayRow>> {
    let convert = |(key, row): &MapDayRow| {
        let mut quarters = Quarters::<MapQuarter>::default();
        for (quarter, figures) in row.quarters.entries() {
            let mut owners = rows.iter().filter_map(|(_, row)| row.quarters.get(*quarter));
            if owners.any(|figures| figures.player_ms > 0) {
                quarters.at(*quarter).work_ns = figures.cost_ns();
            }
        }
        let totals =
            Totals { ticks: Default::default(), work_ns: row.totals.cost_ns(), ..row.totals };
        (
            key.clone(),
            Box::new(MapDay {
                totals,
                quarters,
                phases: row.phases.clone(),
                lifecycle: row.lifecycle.clone(),
                ..MapDay::default()
            }),
        )
    };
    let rows = rows.iter().map(|row| match gateways.contains(&&row.0.server) {
        true => Cow::Owned(convert(row)),
        false => Cow::Borrowed(*row),
    });
    rows.collect()
}
