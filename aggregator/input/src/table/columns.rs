//! The columns that files have, and the names they go by.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

/// What SSMS calls a column without a name, such as `GETDATE()`.
pub const UNNAMED: &str = "(No column name)";
/// The map column of rAthena and Hercules. It holds the map on which a player was last saved.
pub const LAST_MAP: &str = "lastmap";

const ENTRY_WORDS: &str = "entry enter entered start started begin join joined login logged_in \
    arrival arrived connect connected in from since";
const EXIT_WORDS: &str = "exit exited leave left end ended stop stopped finish finished logout \
    logged_out departure departed disconnect disconnected out until to";
/// `*` is one of those words.
const TIME_FORMS: &str = "*_time *_timestamp *_datetime *_at *_ts *_utc *_time_utc *_at_utc *_ms \
    *_time_ms *_epoch *_on time_* timestamp_* session_* * *_date date_*";

/// What a column holds.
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
    Player,
    /// The player's name, where the player column holds an id.
    PlayerName,
    Idle,
    Count,
    Value,
    Instance,
    Weight,
    Loop,
    Phase,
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
                 time_ms timestamp_ms at when date @t now current_timestamp utc_timestamp \
                 unix_timestamp localtimestamp sysdate getdate no_column_name"
            }
            Self::Date => "date day",
            Self::Exit => "exit",
            Self::ExitDate => "exit_date",
            Self::Server => "server server_name server_id",
            Self::Event => "event event_type event_name action",
            Self::Map => "map map_name zone_name zone last_map map_id zone_id location area",
            Self::Player => {
                "player player_id char char_id character character_id avatar avatar_id \
                 player_name char_name character_name user user_id user_name account account_id"
            }
            Self::PlayerName => "player_name char_name character_name user_name name nickname",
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
            Self::Exit => Some("--exit-column"),
            Self::Player => Some("--player-column"),
            Self::Map => Some("--map-column"),
            Self::Count => Some("--count-column"),
            Self::Idle => Some("--idle-column"),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Required,
    Optional,
    /// Not a part of this kind of file, so never the cause of a complaint.
    Incidental,
}

/// A column that a kind of file may or must have.
pub struct Column {
    pub field: Field,
    pub need: Need,
    /// The name that a flag gave it.
    pub given_name: Option<String>,
    ranks: HashMap<String, usize>,
}

impl Column {
    pub fn new(field: Field, need: Need) -> Self {
        let column = Self { field, need, given_name: None, ranks: HashMap::default() };
        match field {
            Field::Exit => column.or_forms(TIME_FORMS, EXIT_WORDS),
            Field::ExitDate => column.or_forms("*_date date_*", EXIT_WORDS),
            _ => column.or_names(field.names()),
        }
    }

    /// The time or date at which a stay begins.
    pub fn entry(field: Field, need: Need) -> Self {
        let forms = if field == Field::Date { "*_date date_*" } else { TIME_FORMS };
        let column = Self { field, need, given_name: None, ranks: HashMap::default() };
        column.or_forms(forms, ENTRY_WORDS).or_names(field.names())
    }

    /// Adds less sure names.
    pub fn or_names(mut self, names: &str) -> Self {
        for name in names.split_whitespace() {
            let rank = self.ranks.len();
            self.ranks.entry(heading_key(name)).or_insert(rank);
        }
        self
    }

    fn or_forms(self, forms: &str, words: &str) -> Self {
        let with_form = |form| words.split(' ').map(move |word| str::replace(form, '*', word));
        self.or_names(&forms.split(' ').flat_map(with_form).collect::<Vec<_>>().join(" "))
    }

    /// Where a flag names the column, no other name will do and the column must be there.
    pub fn named(self, name: Option<&str>) -> Self {
        let Some(name) = name else { return self };
        let ranks = [(heading_key(name), 0)].into_iter().collect();
        Self { need: Need::Required, given_name: Some(name.to_owned()), ranks, ..self }
    }

    /// How sure it is that a [heading's key](heading_key) means this column: 0 is surest.
    pub fn rank_of(&self, key: &str) -> Option<usize> {
        self.ranks.get(key).copied().filter(|_| !key.is_empty())
    }
}

/// A heading or keyword without its case, spacing and punctuation.
pub fn key_of(text: &str) -> String {
    text.nfkc().filter(|char| char.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The same, but it keeps Serilog's `@t` apart from `t`, and drops a SQL function's arguments.
pub fn heading_key(text: &str) -> String {
    const FUNCTIONS: [&str; 5] = ["count", "now", "sysdate", "utctimestamp", "currenttimestamp"];
    let function = text.split_once('(').filter(|(name, _)| !name.ends_with(' '));
    match function.map(|(name, _)| key_of(name)) {
        Some(name) if FUNCTIONS.contains(&name.as_str()) => name,
        _ if text == "@t" => text.to_owned(),
        _ => key_of(text),
    }
}

/// Whether a time column's heading, such as `Time (UTC)`, gives its zone.
pub fn says_utc(key: &str) -> bool {
    key.starts_with("utc") || key.ends_with("utc")
}
