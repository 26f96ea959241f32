//! The flags that say which column has which role.

use maplens_input::Field;

pub const HEADING: &str = "Columns (usual headings need no flag; `none` leaves a column out)";

/// Each role, with the heading that its flag gave.
pub type Roles = Vec<(Field, Option<String>)>;

// Those of every history.
#[derive(clap::Args)]
pub struct HistoryColumns {
    /// The column of times; in stays, of entry times
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    time_column: Option<String>,
    /// The column of dates, where the time column has only the time of day
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    date_column: Option<String>,
    /// The column of servers
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    server_column: Option<String>,
    /// The column that tells copies of one map apart
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    instance_column: Option<String>,
}

impl HistoryColumns {
    pub fn roles(self) -> Roles {
        vec![
            (Field::Time, self.time_column),
            (Field::Date, self.date_column),
            (Field::Server, self.server_column),
            (Field::Instance, self.instance_column),
        ]
    }
}

// Those of histories that name players.
#[derive(clap::Args)]
pub struct PlayerColumns {
    /// The column of players' ids
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    player_column: Option<String>,
    /// The column of players' names, for --ignore-player
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    player_name_column: Option<String>,
    /// A column that marks vendors and others who are away, such as autotrade
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    idle_column: Option<String>,
}

impl PlayerColumns {
    pub fn roles(self) -> Roles {
        vec![
            (Field::Player, self.player_column),
            (Field::PlayerName, self.player_name_column),
            (Field::Idle, self.idle_column),
        ]
    }
}

#[derive(clap::Args)]
pub struct EventColumns {
    /// The column that says what happened
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    event_column: Option<String>,
    /// The column of events' values
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    value_column: Option<String>,
    /// The column that says how many events a sampled row stands for
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    weight_column: Option<String>,
    /// The column of the loops that ran ticks and work
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    loop_column: Option<String>,
    /// The column of the phases of ticks and work
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    phase_column: Option<String>,
    /// The column of the scripts or queries that ticks and work were
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    activity_column: Option<String>,
}

impl EventColumns {
    pub fn roles(self) -> Roles {
        vec![
            (Field::Event, self.event_column),
            (Field::Value, self.value_column),
            (Field::Weight, self.weight_column),
            (Field::Loop, self.loop_column),
            (Field::Phase, self.phase_column),
            (Field::Activity, self.activity_column),
        ]
    }
}

#[derive(clap::Args)]
pub struct PresenceColumns {
    /// A column of yes or no; rows with no are left out
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    online_column: Option<String>,
}

impl PresenceColumns {
    pub fn roles(self) -> Roles {
        vec![(Field::Online, self.online_column)]
    }
}

#[derive(clap::Args)]
pub struct StayColumns {
    /// The column of exit times
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    exit_column: Option<String>,
    /// The column of exit dates, where the exit column has only the time of day
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    exit_date_column: Option<String>,
}

impl StayColumns {
    pub fn roles(self) -> Roles {
        vec![(Field::Exit, self.exit_column), (Field::ExitDate, self.exit_date_column)]
    }
}

#[derive(clap::Args)]
pub struct CountColumns {
    /// The column of numbers of players
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    count_column: Option<String>,
    /// A column that says how many of the players are vendors or away
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    idle_column: Option<String>,
}

impl CountColumns {
    pub fn roles(self) -> Roles {
        vec![(Field::Count, self.count_column), (Field::Idle, self.idle_column)]
    }
}

#[derive(clap::Args)]
pub struct CatalogColumns {
    /// The column of maps' widths
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    width_column: Option<String>,
    /// The column of maps' heights
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    height_column: Option<String>,
    /// The column of numbers of mobs
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    mob_count_column: Option<String>,
    /// The column of numbers of NPCs
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    npc_count_column: Option<String>,
    /// The column of numbers of bosses, or of yes and no
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    boss_spawns_column: Option<String>,
    /// The column of maps' memory, with the unit in its heading or its cells
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    memory_column: Option<String>,
    /// The column of maps' load times, with the unit in its heading or its cells
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    load_time_column: Option<String>,
}

impl CatalogColumns {
    pub fn roles(self) -> Roles {
        vec![
            (Field::Width, self.width_column),
            (Field::Height, self.height_column),
            (Field::MobCount, self.mob_count_column),
            (Field::NpcCount, self.npc_count_column),
            (Field::BossSpawns, self.boss_spawns_column),
            (Field::Memory, self.memory_column),
            (Field::LoadTime, self.load_time_column),
        ]
    }
}
