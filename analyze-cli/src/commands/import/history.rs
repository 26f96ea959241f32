//! `import events`, `presence`, `stays` and `counts`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use chrono_tz::Tz;
use maplens_aggregator::import::{ImportOptions, Staged};
use maplens_input::{HistoryKind, MapTable, ReadOptions, Row, read_history};
use maplens_reports::units::counted;
use maplens_spool::PlayerKey;
use maplens_summary::Calendar;

use super::form::FormArgs;
use crate::console::{self, Bar};
use crate::context::Context;
use crate::parse;

/// Store an event log: a row for each entry, exit, tick or load
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens import events map-1.csv map-2.csv
  maplens import events corrected.jsonl.gz --replace")]
pub struct EventsArgs {
    #[command(flatten)]
    players: PlayerArgs,
    #[command(flatten)]
    shared: Shared,
}

/// Store who-is-where polls: a row for each player at each poll
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens import presence who.csv.gz --interval 10m
  maplens import presence who.csv --interval 10m --time-format '%m/%d/%y %H:%M:%S'")]
pub struct PresenceArgs {
    /// The time between polls, such as 10m
    #[arg(long, value_name = "DURATION", value_parser = interval)]
    interval: Duration,
    #[command(flatten)]
    players: PlayerArgs,
    #[command(flatten)]
    shared: Shared,
}

/// Store stays: a row for each time that a player was on a map, with entry and exit time
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens import stays sessions.csv
  maplens import stays sessions.csv --time-column came --exit-column went")]
pub struct StaysArgs {
    /// The column of exit times, if it has no common name
    #[arg(long, value_name = "NAME")]
    exit_column: Option<String>,
    #[command(flatten)]
    players: PlayerArgs,
    #[command(flatten)]
    shared: Shared,
}

/// Store counts: a row for each map at each poll, with its number of players
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens import counts population.csv --interval 5m
  maplens import counts - --interval 5m --columns time,map,count")]
pub struct CountsArgs {
    /// The time between polls, such as 10m
    #[arg(long, value_name = "DURATION", value_parser = interval)]
    interval: Duration,
    /// The column of numbers of players, if it has no common name
    #[arg(long, value_name = "NAME")]
    count_column: Option<String>,
    /// A column that says how many of the players are vendors or away
    #[arg(long, value_name = "NAME")]
    idle_column: Option<String>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Default, clap::Args)]
struct PlayerArgs {
    /// The column of players, if it has no common name
    #[arg(long, value_name = "NAME")]
    player_column: Option<String>,
    /// Bots and staff, by id or name, such as 'bot_*'. They keep a map occupied, and count for
    /// nothing else. May be repeated
    #[arg(long, value_name = "GLOB")]
    ignore_player: Vec<String>,
    /// A column that marks vendors and others who are away, such as autotrade
    #[arg(long, value_name = "NAME")]
    idle_column: Option<String>,
}

/// The flags that only some kinds of history have.
#[derive(Default)]
struct Particulars {
    interval: Duration,
    players: PlayerArgs,
    exit_column: Option<String>,
    count_column: Option<String>,
}

#[derive(clap::Args)]
struct Shared {
    /// The files, in any order: CSV, a database client's output, JSON Lines or Parquet, plain or
    /// gzip. - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Forget what was imported before for the days and servers that a file covers
    #[arg(long)]
    replace: bool,
    /// Skip rows that cannot be read, and list them, instead of stopping
    #[arg(long)]
    skip_bad_rows: bool,
    /// How times are spelled, in strftime's terms, such as '%d.%m.%Y %H:%M'
    #[arg(long, value_name = "FORMAT")]
    time_format: Option<String>,
    /// The zone of times that name none [default: the store's]
    #[arg(long, value_name = "ZONE", value_parser = parse::timezone)]
    input_timezone: Option<Tz>,
    #[command(flatten)]
    form: FormArgs,
    /// The column of times, if it has no common name
    #[arg(long, value_name = "NAME")]
    time_column: Option<String>,
    /// The column of maps, if it has no common name
    #[arg(long, value_name = "NAME")]
    map_column: Option<String>,
    /// The server of rows that name none
    #[arg(long, value_name = "NAME", default_value = "default", value_parser = parse::name)]
    server: String,
    /// The secret under which the world's player ids are hashed: the same as its probes'
    #[arg(long, value_name = "SECRET", env = "MAPLENS_PLAYER_KEY", hide_env_values = true)]
    player_key: Option<String>,
}

fn interval(text: &str) -> Result<Duration, String> {
    let interval = parse::duration(text)?;
    let allowed = Duration::from_secs(1)..=Duration::from_hours(24);
    allowed.contains(&interval).then_some(interval).ok_or("expected from 1s to 24h".to_owned())
}

impl EventsArgs {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { players, shared } = self;
        shared.import(context, HistoryKind::Events, Particulars { players, ..Default::default() })
    }
}

impl PresenceArgs {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { interval, players, shared } = self;
        shared.import(
            context,
            HistoryKind::Presence,
            Particulars { interval, players, ..Default::default() },
        )
    }
}

impl StaysArgs {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { exit_column, players, shared } = self;
        shared.import(
            context,
            HistoryKind::Stays,
            Particulars { players, exit_column, ..Default::default() },
        )
    }
}

impl CountsArgs {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { interval, count_column, idle_column, shared } = self;
        let players = PlayerArgs { idle_column, ..PlayerArgs::default() };
        shared.import(
            context,
            HistoryKind::Counts,
            Particulars { interval, players, count_column, exit_column: None },
        )
    }
}

impl Shared {
    fn import(self, context: &Context, kind: HistoryKind, own: Particulars) -> Result<()> {
        // The store is closed again while the files are read, and is made only if they are sound.
        let calendar = context.try_open()?.map(|store| store.calendar());
        let calendar = calendar.or(context.timezone.map(Calendar)).unwrap_or(Calendar::UTC);
        let secret = self.player_key.filter(|secret| !secret.is_empty());
        let options = ReadOptions {
            form: self.form.into(),
            calendar,
            input_zone: self.input_timezone,
            player_key: secret.as_deref().map(PlayerKey::from_secret).unwrap_or_default(),
            time_format: self.time_format,
            skip_bad_rows: self.skip_bad_rows,
            time_column: self.time_column,
            exit_column: own.exit_column,
            player_column: own.players.player_column,
            map_column: self.map_column,
            count_column: own.count_column,
            idle_column: own.players.idle_column,
            ignored_players: own.players.ignore_player,
            default_server: self.server,
        };
        let (mut unmatched, mut is_last_map) = (options.ignored_players.clone(), false);
        let (mut staged, mut maps, mut bad_rows) = (Staged::default(), MapTable::default(), 0);
        for (number, path) in (0..).zip(&self.files) {
            let mut sink = |server: &str, row: Row| staged.push(number, server, row);
            let report = read_history(kind, path, &options, &mut maps, &Bar::new(), &mut sink)?;
            report.notes.iter().for_each(console::warn);
            bad_rows += report.bad_rows;
            is_last_map |= report.is_last_map && !own.interval.is_zero();
            unmatched.retain(|pattern| !report.matched_patterns.contains(pattern));
        }
        if staged.is_empty() {
            console::warn("there are no rows to import");
            return Ok(());
        }
        for pattern in unmatched {
            console::warn(format_args!("--ignore-player {pattern:?} matches no player"));
        }

        let context = Context { timezone: Some(calendar.0), ..context.clone() };
        let options = ImportOptions {
            world: context.world(),
            kind,
            interval_ms: own.interval.as_millis() as i64,
            is_last_map,
            key_fingerprint: options.player_key.fingerprint(),
            replace: self.replace,
        };
        let density = staged.density(&maps);
        let done =
            staged.commit(maps, &mut context.open_or_create_for(density)?, options, &Bar::new())?;
        done.warnings.iter().for_each(console::warn);
        let also = [
            (done.known_rows, "skipped", "row", " already known"),
            (bad_rows, "skipped", "bad row", ""),
            (done.replaced_days, "replaced", "stored day", ""),
        ];
        let also = also.into_iter().filter(|(count, ..)| *count > 0);
        let also: String = also
            .map(|(count, verb, noun, why)| format!("; {verb} {}{why}", counted(count, noun)))
            .collect();
        console::note(format_args!("Imported {}{also}.", counted(done.new_rows, "row")));
        Ok(())
    }
}
