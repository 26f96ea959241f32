//! The plain figures of a day's players as a whole, which only the views read.

use std::collections::BTreeMap;

use maplens_summary::{Attendance, Day, MapDay, MapDayKey, Merge, Origin, ServerDay, ServerDayKey};

use crate::schema::{MAP_FLOWS, PLAYER_DAYS};
use crate::value::{Value, values};
use crate::{Result, World};

type Source<'a> = (Day, &'a str, Origin);

/// The rows of one source's day.
#[derive(Default)]
struct PlayerDayRows<'a> {
    servers: Vec<(&'a ServerDayKey, &'a ServerDay)>,
    maps: Vec<(&'a MapDayKey, &'a MapDay)>,
}

impl<'a> PlayerDayRows<'a> {
    /// By the keys of the two maps. A map has a row for each content version.
    fn flows(&self) -> BTreeMap<(&'a str, &'a str), u64> {
        let mut flows = BTreeMap::<_, u64>::new();
        for &(to, map) in &self.maps {
            for (from, moves) in &map.transitions {
                flows.entry((from.as_str(), to.map.key())).or_default().merge(moves);
            }
        }
        flows
    }
}

impl World<'_> {
    /// The summaries must be all that their sources have for their days.
    pub(super) fn insert_player_days(
        &mut self,
        servers: &BTreeMap<ServerDayKey, ServerDay>,
        maps: &BTreeMap<MapDayKey, Box<MapDay>>,
    ) -> Result<()> {
        let mut days = BTreeMap::<Source, PlayerDayRows>::new();
        for (key, map) in maps.iter().filter(|(_, map)| map.totals.had_players()) {
            days.entry((key.day, &key.server, key.origin)).or_default().maps.push((key, map));
        }
        for (key, server) in servers {
            if let Some(rows) = days.get_mut(&(key.day, &*key.run.server, key.run.origin)) {
                rows.servers.push((key, server));
            }
        }
        let world = self.name;
        let mut totals = days.iter().map(|(source, rows)| {
            let all = Attendance::of(rows.servers.iter().copied(), rows.maps.iter().copied());
            row(world, *source, values![all.unique_players(), all.peak_players, all.sessions])
        });
        self.backend.insert(&PLAYER_DAYS, &mut totals)?;
        let mut flows = days.iter().flat_map(|(source, rows)| {
            let flows = rows.flows().into_iter();
            flows.map(|((from, to), moves)| row(world, *source, values![from, to, moves]))
        });
        self.backend.insert(&MAP_FLOWS, &mut flows)
    }
}

fn row<'a>(
    world: &'a str,
    (day, server, origin): Source<'a>,
    rest: [Value<'a>; 3],
) -> Vec<Value<'a>> {
    values![world, day, server, origin.as_str()].into_iter().chain(rest).collect()
}
