//! The columns that files have, and the names they go by.

use unicode_normalization::UnicodeNormalization;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Time,
    /// The day, where the time column holds only the time of day.
    Date,
    Server,
    Event,
    Map,
    Player,
    Value,
    Instance,
    Weight,
    Width,
    Height,
    MobCount,
    NpcCount,
    BossSpawns,
}

impl Field {
    pub const COUNT: usize = Self::BossSpawns as usize + 1;

    /// Its names, the surest first. `zone_name` is ahead of `zone` because a table that has both
    /// uses `zone` for the region around it.
    fn names(self) -> &'static str {
        match self {
            Self::Time => {
                "time timestamp datetime ts time_utc timestamp_utc datetime_utc utc_time \
                 event_time poll_time polled_at query_time logged_at created_at epoch unix_time \
                 time_ms timestamp_ms at when date"
            }
            Self::Date => "date day",
            Self::Server => "server server_name server_id",
            Self::Event => "event event_type event_name action",
            Self::Map => "map map_name zone_name zone last_map map_id zone_id location area",
            Self::Player => {
                "player player_id char char_id character character_id avatar avatar_id \
                 player_name char_name character_name user user_id user_name account account_id"
            }
            Self::Value => "value",
            Self::Instance => "instance instance_id instance_name",
            Self::Weight => "weight",
            Self::Width => "width map_width",
            Self::Height => "height map_height",
            Self::MobCount => "mob_count mobs monster_count monsters",
            Self::NpcCount => "npc_count npcs",
            Self::BossSpawns => "boss_spawns boss_count bosses boss has_boss",
        }
    }

    /// Its name in the documentation.
    pub fn name(self) -> &'static str {
        self.names().split(' ').next().unwrap_or_default()
    }

    /// The flag that names its column.
    pub fn flag(self) -> Option<&'static str> {
        match self {
            Self::Time => Some("--time-column"),
            Self::Player => Some("--player-column"),
            Self::Map => Some("--map-column"),
            _ => None,
        }
    }
}

/// A column that a kind of file may or must have.
pub struct Column {
    pub field: Field,
    pub is_required: bool,
    /// The name that a flag gave it.
    pub given_name: Option<String>,
    keys: Vec<String>,
}

impl Column {
    pub fn optional(field: Field) -> Self {
        let keys = field.names().split(' ').map(key_of).collect();
        Self { field, is_required: false, given_name: None, keys }
    }

    pub fn required(field: Field) -> Self {
        Self { is_required: true, ..Self::optional(field) }
    }

    /// Where a flag names the column, no other name will do and the column must be there.
    pub fn named(self, name: Option<&str>) -> Self {
        let Some(name) = name else { return self };
        let keys = vec![key_of(name)];
        Self { is_required: true, given_name: Some(name.to_owned()), keys, ..self }
    }

    /// How sure it is that a heading's [key](key_of) means this column: 0 is surest.
    pub fn rank_of(&self, key: &str) -> Option<usize> {
        self.keys.iter().position(|known| known == key).filter(|_| !key.is_empty())
    }
}

/// A heading or keyword without its case, spacing and punctuation.
pub fn key_of(text: &str) -> String {
    text.nfkc().filter(|char| char.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a time column's heading, such as `Time (UTC)`, gives its zone.
pub fn says_utc(key: &str) -> bool {
    key.starts_with("utc") || key.ends_with("utc")
}
