//! The stalls that are put into the world for `lag` to find.

use std::time::Duration;

use maplens_probe::{Map, raw};

use crate::StallTruth;
use crate::host::SimulatedHost;
use crate::schedule::{self, DAY, HOUR, MINUTE, Millis};
use crate::world::{CAPITAL, MapIndex, MapKind, MapPlan};

/// What the rest of a frozen round takes.
const REST_OF_ROUND: Duration = Duration::from_millis(12);

const ARENA_OPENS: Millis = 21 * HOUR + 10 * MINUTE;
const RANKING_IS_MADE: Millis = 3 * HOUR + 5 * MINUTE;
const INTO_THE_SIEGE: Millis = 97 * MINUTE;

/// One round that takes far too long.
pub(crate) struct Freeze {
    map: Option<MapIndex>,
    phase: &'static str,
    activity: &'static str,
    took: Duration,
}

impl Freeze {
    /// The one that ends as a minute begins, if any does.
    pub fn ending_at(minute: Millis, maps: &[MapPlan]) -> Option<Self> {
        let day = minute / DAY;
        // No two are quite alike.
        let took = |usual_ms: u64| Duration::from_millis(usual_ms + day * 37 % (usual_ms / 5));
        if minute % DAY == ARENA_OPENS {
            let activity = "Arena::OnClock2110 (npc/arena.txt)";
            Some(Self { map: Some(CAPITAL), phase: "scripts", activity, took: took(780) })
        } else if minute % DAY == RANKING_IS_MADE && day.is_multiple_of(7) {
            let activity = "SELECT name, fame FROM characters ORDER BY fame DESC LIMIT ?";
            Some(Self { map: None, phase: "sql", activity, took: took(2300) })
        } else if minute == schedule::siege(minute).start + INTO_THE_SIEGE {
            let castle = maps.iter().position(|map| map.kind == MapKind::Castle)?;
            let activity = "Guardians::OnBreak (npc/siege.txt)";
            Some(Self { map: Some(castle), phase: "scripts", activity, took: took(420) })
        } else {
            None
        }
    }

    /// Tells the probe of the round, which ends now.
    pub fn report(&self, host: &SimulatedHost, maps: &[MapPlan]) -> StallTruth {
        let map = self.map.map_or(Map::noop(), |map| host.maps[map].clone());
        let phase = host.probe.register_phase(self.phase);
        let main = raw::unnamed_loop(&host.probe);
        let mut recorder = main.recorder();
        recorder.enter(host.probe.activity(self.activity), &map, phase).finish(self.took);
        recorder.work(&map, phase, self.took);
        let took = self.took + REST_OF_ROUND;
        main.round(took);
        StallTruth {
            began: schedule::wall(host.now) - took,
            took,
            map: self.map.map(|map| maps[map].name.clone()),
            activity: self.activity.to_owned(),
        }
    }
}
