//! What a simulation planted and counted.

use std::time::{Duration, SystemTime};

/// The right answers for a simulated history. Lists of names are sorted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Truth {
    /// Every map, in order of name: the world's catalog, with the simulator's own counts.
    pub maps: Vec<MapTruth>,
    /// Exactly the maps that nobody entered. Castles are among them if the run held no siege.
    pub never_visited: Vec<String>,
    /// The maps made to cost far more than their players explain, when empty or per player.
    pub expensive: Vec<String>,
    /// The castles, which are crowded during the siege and empty otherwise.
    pub siege_maps: Vec<String>,
    /// The maps with a boss.
    pub boss_maps: Vec<String>,
    /// The content versions that ran, oldest first: two if the run held a restart.
    pub content_versions: Vec<String>,
    /// The maps that cost more under the second version; none if it never ran.
    pub regressed: Vec<String>,
    /// The rounds that were made to freeze, in time order.
    pub stalls: Vec<StallTruth>,
    /// The visits to all maps.
    pub visits: u64,
}

/// One round that was made to freeze.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StallTruth {
    /// When it began.
    pub began: SystemTime,
    /// How long it took.
    pub took: Duration,
    /// The map on which its cause ran, if any.
    pub map: Option<String>,
    /// The script or the query that caused it.
    pub activity: String,
}

/// One simulated map.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapTruth {
    /// An invented name.
    pub name: String,
    /// In cells.
    pub width: u32,
    /// In cells.
    pub height: u32,
    /// How many mobs spawn here.
    pub mob_count: u32,
    /// How many NPCs stand here.
    pub npc_count: u32,
    /// How many bosses spawn here.
    pub boss_spawns: u32,
    /// Arrivals of players, game masters aside.
    pub visits: u64,
    /// Their presence, integrated over time.
    pub player_minutes: f64,
}

impl Truth {
    /// The catalog, as `maplens import catalog` reads it.
    pub fn catalog_csv(&self) -> String {
        let rows = self.maps.iter().map(|map| {
            let MapTruth { name, width, height, mob_count, npc_count, boss_spawns, .. } = map;
            format!("{name},{width},{height},{mob_count},{npc_count},{boss_spawns}\n")
        });
        "map,width,height,mob_count,npc_count,boss_spawns\n".to_owned() + &rows.collect::<String>()
    }
}
