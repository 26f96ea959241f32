//! What a column may hold, and the headings that say so.

/// The role of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Time,
    /// The day, where the time column holds only the time of day.
    Date,
    Exit,
    ExitDate,
    Server,
    Event,
    Map,
    /// The map that a player came from, which only a log of moves has.
    FromMap,
    Player,
    /// The player's name, where the player column holds an id.
    PlayerName,
    /// Yes or no: a table of all characters says which of them are playing.
    Online,
    /// The same in words. Other values, such as a rank, say nothing.
    Status,
    Idle,
    Count,
    Value,
    Instance,
    Weight,
    Loop,
    Phase,
    Activity,
    Width,
    Height,
    MobCount,
    NpcCount,
    Memory,
    LoadTime,
    BossSpawns,
}

/// Headings that may mean something else, and those beside which that shows.
pub struct Rivalry {
    pub doubtful: &'static str,
    pub rivals: &'static str,
}

impl Field {
    pub(crate) const COUNT: usize = Self::BossSpawns as usize + 1;

    /// Its headings, the surest first. `zone_name` is ahead of `zone` because a table that has
    /// both uses `zone` for the region around it.
    pub(super) fn headings(self) -> &'static str {
        match self {
            Self::Time => {
                "time timestamp datetime ts time_utc timestamp_utc datetime_utc utc_time \
                 event_time poll_time polled_at query_time logged_at created_at epoch unix_time \
                 time_ms timestamp_ms at when date @t now current_timestamp utc_timestamp \
                 unix_timestamp localtimestamp sysdate getdate no_column_name"
            }
            Self::Date => "date day",
            Self::Exit => "exit",
            Self::ExitDate => "exit_date",
            Self::Server => "server server_name server_id",
            Self::Event => "event event_type event_name action",
            Self::Map => {
                "map map_name zone_name zone last_map map_id zone_id location area \
                 to_map to_zone new_map new_zone"
            }
            Self::FromMap => {
                "from_map from_zone from_map_id from_zone_id old_map old_zone previous_map \
                 previous_zone prev_map prev_zone source_map source_zone map_from zone_from"
            }
            Self::Player => {
                "player player_id char char_id character character_id avatar avatar_id \
                 player_name char_name character_name user user_id user_name account account_id"
            }
            Self::PlayerName => "player_name char_name character_name user_name name nickname",
            Self::Online => "online is_online logged_in is_logged_in connected is_connected",
            Self::Status => "status online_status state",
            Self::Idle => "idle",
            Self::Count => {
                "count players player_count players_online online_players num_players \
                 number_of_players population online online_count users user_count chars \
                 characters char_count cnt n total"
            }
            Self::Value => "value",
            Self::Instance => "instance instance_id instance_name",
            Self::Weight => "weight",
            Self::Loop => "loop loop_name",
            Self::Phase => "phase phase_name",
            Self::Activity => "activity activity_name",
            Self::Width => "width map_width",
            Self::Height => "height map_height",
            Self::MobCount => "mob_count mobs monster_count monsters",
            Self::NpcCount => "npc_count npcs",
            Self::Memory => {
                "memory memory_bytes memory_kib memory_mib memory_gib memory_kb memory_mb \
                 memory_gb ram ram_bytes ram_mib ram_mb"
            }
            Self::LoadTime => {
                "load_time load_ms load_time_ms load_seconds load_time_seconds load_time_s \
                 load_time_sec load_sec"
            }
            Self::BossSpawns => "boss_spawns boss_count bosses boss has_boss",
        }
    }

    /// The pairs of headings whose cells must agree for the first to be believed.
    pub(super) fn rivalries(self) -> &'static [Rivalry] {
        const ZONES: &str = "zone_name zone map_id zone_id area to_map to_zone new_map new_zone";
        const SERVERS: &str = "server_name server_id";
        match self {
            Self::Map => &[
                Rivalry { doubtful: ZONES, rivals: ZONES },
                Rivalry {
                    doubtful: "location area",
                    rivals: "location area world world_name dimension region room scene",
                },
            ],
            Self::Player => &[
                Rivalry {
                    doubtful: "user user_id user_name account account_id",
                    rivals: "name nickname guid",
                },
                Rivalry {
                    doubtful: "player_id",
                    rivals: "char char_id character character_id avatar avatar_id",
                },
            ],
            Self::Count => &[Rivalry {
                doubtful: "count population online online_count users user_count chars characters \
                           char_count cnt n total",
                rivals: "players player_count players_online online_players num_players \
                         population online online_count users user_count chars characters \
                         char_count",
            }],
            Self::Server => &[Rivalry { doubtful: SERVERS, rivals: SERVERS }],
            _ => &[],
        }
    }

    /// Its name in the manual.
    pub fn name(self) -> &'static str {
        self.headings().split(' ').next().unwrap_or_default()
    }

    /// The flag that names its column.
    pub(crate) fn flag(self) -> String {
        format!("--{}-column", self.name().replace('_', "-"))
    }
}
