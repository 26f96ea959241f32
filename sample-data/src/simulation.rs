//! A simulation's settings, and the way to run it.

use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use maplens_probe::StartError;

use crate::Truth;
use crate::engine::Engine;
use crate::schedule::{DAY, Millis, QUARTER_HOUR};

/// One region with one map of each planted kind needs this many.
const FEWEST_MAPS: usize = 30;
/// Monday 1 June 2026, 00:00 UTC.
const DEFAULT_START: Duration = Duration::from_secs(1_780_272_000);

/// What to simulate. The same settings give the same history.
///
/// The world keeps UTC: it is down each Wednesday from 04:00 to 06:00, and holds a siege each
/// Saturday from 20:00 to 22:00. Its tick is 100 ms, and every map stays loaded. A script freezes it
/// each evening, another in each siege, and a query once a week.
#[derive(Clone, Debug)]
pub struct Simulation {
    /// Decides the world and all that happens in it.
    pub seed: u64,
    /// How many maps there are: at least 30.
    pub maps: usize,
    /// How many players are online on a weekend evening. Under about 50, they are too few for a
    /// map that is costly per player to stand out.
    pub peak_players: u32,
    /// How many times 24 hours to run.
    pub days: u32,
    /// When to start; rounded down to a quarter hour.
    pub start: SystemTime,
    /// The server's name.
    pub server: String,
}

/// Why a simulation did not run to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationError {
    /// There are too few maps to make a world of.
    #[error("a simulated world needs at least {FEWEST_MAPS} maps, not {0}")]
    TooFewMaps(usize),
    /// The probe did not start.
    #[error(transparent)]
    Start(#[from] StartError),
    /// The spool would not match the truth.
    #[error("the simulation lost telemetry: {0}")]
    Lost(String),
}

impl Simulation {
    /// The reference world: 1,300 maps and 2,000 players at the peak, for 30 days from Monday
    /// 1 June 2026.
    pub fn reference() -> Self {
        Self {
            seed: 1,
            maps: 1300,
            peak_players: 2000,
            days: 30,
            start: UNIX_EPOCH + DEFAULT_START,
            server: "map-1".to_owned(),
        }
    }

    /// A world for tests: 80 maps and 60 players for 8 days, with one restart and one siege.
    pub fn small() -> Self {
        Self { maps: 80, peak_players: 60, days: 8, ..Self::reference() }
    }

    /// Writes the world's history to a spool folder.
    ///
    /// After each day, `on_day` is told how many are done. All of them are then in the spool, and
    /// it may delete any file but the newest, which the probe holds open. Its error ends the run.
    pub fn run<E: From<SimulationError>>(
        &self,
        spool: &Path,
        mut on_day: impl FnMut(u32) -> Result<(), E>,
    ) -> Result<Truth, E> {
        if self.maps < FEWEST_MAPS {
            return Err(SimulationError::TooFewMaps(self.maps).into());
        }
        let since_epoch = self.start.duration_since(UNIX_EPOCH).unwrap_or_default();
        let start = since_epoch.as_millis() as Millis / QUARTER_HOUR * QUARTER_HOUR;
        let mut engine = Engine::new(self, spool, start..start + Millis::from(self.days) * DAY);
        for day in 0..self.days {
            engine.run_day(start + Millis::from(day) * DAY)?;
            on_day(day + 1)?;
        }
        Ok(engine.into_truth())
    }
}
