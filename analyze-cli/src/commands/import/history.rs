//! `import events`, `presence`, `stays` and `counts`.

use std::path::PathBuf;
use std::time::Duration;
use std::{io, mem};

use anyhow::{Context as _, Result, anyhow};
use chrono_tz::Tz;
use maplens_aggregator::import::{ImportOptions, Staged};
use maplens_input::{
    HistoryKind, InputError, KillValue, MapTable, PollTimes, ReadOptions, ReadReport, Row, RowSink,
    read_history,
};
use maplens_pipeline::{Feed, Items, pipeline_to_this_thread};
use maplens_reports::units::counted;
use maplens_spool::PlayerKey;
use maplens_summary::Calendar;

use super::findings::{self, Findings};
use super::form::FormArgs;
use super::roles::{
    CountColumns, EventColumns, HistoryColumns, PlayerColumns, PresenceColumns, Roles, StayColumns,
};
use crate::console::{self, Bar};
use crate::context::Context;
use crate::parse;

/// Store an event log: a row for each entry, exit, tick or load
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens import events map-1.csv map-2.csv
  maplens import events corrected.jsonl.gz --replace
  maplens import events logins.csv --event-column Type --map-column Region --dry-run")]
pub struct EventsArgs {
    /// The log has no event column: each row is a player's move to a map, or without one a logout
    #[arg(long, conflicts_with = "event_column")]
    moves: bool,
    /// What a number in the value of a kill or npc row is: count, or id
    #[arg(long, value_name = "KIND")]
    kill_value: Option<KillValue>,
    #[command(flatten)]
    columns: EventColumns,
    #[command(flatten)]
    players: IgnoredPlayerArgs,
    #[command(flatten)]
    shared: Shared,
}

/// Store who-is-where polls: a row for each player at each poll
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens import presence who.csv.gz --interval 10m
  maplens import presence who.csv --interval 10m --time-format '%m/%d/%y %H:%M:%S'")]
pub struct PresenceArgs {
    #[command(flatten)]
    polls: PollArgs,
    #[command(flatten)]
    columns: PresenceColumns,
    #[command(flatten)]
    players: IgnoredPlayerArgs,
    #[command(flatten)]
    shared: Shared,
}

/// Store stays: a row for each time that a player was on a map, with entry and exit time
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens import stays sessions.csv
  maplens import stays sessions.csv --time-column came --exit-column went")]
pub struct StaysArgs {
    #[command(flatten)]
    columns: StayColumns,
    #[command(flatten)]
    players: IgnoredPlayerArgs,
    #[command(flatten)]
    shared: Shared,
}

/// Store counts: a row for each map at each poll, with its number of players
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens import counts population.csv --interval 5m
  maplens import counts - --interval 5m --columns time,map,count")]
pub struct CountsArgs {
    #[command(flatten)]
    polls: PollArgs,
    #[command(flatten)]
    columns: CountColumns,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Clone, Copy, clap::Args)]
struct PollArgs {
    /// The time between polls, such as 10m
    #[arg(long, value_name = "DURATION", value_parser = interval)]
    interval: Duration,
    /// Keep to --interval though the rows are spaced otherwise, as where most polls are missing
    #[arg(long)]
    trust_interval: bool,
}

#[derive(clap::Args)]
struct IgnoredPlayerArgs {
    /// Bots and staff, by id or name, such as 'bot_*'. They keep a map occupied, and count for
    /// nothing else. May be repeated
    #[arg(long, value_name = "GLOB")]
    ignore_player: Vec<String>,
    #[command(flatten)]
    columns: PlayerColumns,
}

/// The flags that only some kinds of history have.
#[derive(Default)]
struct Particulars {
    roles: Roles,
    polls: Option<PollArgs>,
    ignored_players: Vec<String>,
    rows_are_moves: bool,
    kill_value: Option<KillValue>,
}

#[derive(clap::Args)]
struct Shared {
    /// The files, in any order: CSV, a database client's output, JSON or Parquet, plain or
    /// gzip. - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Forget what was imported before for a file's servers, from its first row to its last
    #[arg(long)]
    replace: bool,
    /// How times are spelled, in strftime's terms, such as '%d.%m.%Y %H:%M'
    #[arg(long, value_name = "FORMAT")]
    time_format: Option<String>,
    /// The zone of times that name none [default: the store's]
    #[arg(long, value_name = "ZONE", value_parser = parse::timezone)]
    input_timezone: Option<Tz>,
    #[command(flatten)]
    form: FormArgs,
    #[command(flatten)]
    columns: HistoryColumns,
    /// The server of rows that name none [default: default]
    #[arg(long, value_name = "NAME", value_parser = parse::name)]
    server: Option<String>,
    /// The player key that the world's probes are given, if any
    #[arg(long, value_name = "SECRET", env = "MAPLENS_PLAYER_KEY", hide_env_values = true)]
    player_key: Option<String>,
}

fn interval(text: &str) -> Result<Duration, String> {
    let interval = parse::duration(text)?;
    let allowed = Duration::from_secs(1)..=Duration::from_hours(24);
    allowed.contains(&interval).then_some(interval).ok_or("expected from 1s to 24h".to_owned())
}

impl IgnoredPlayerArgs {
    /// These flags, with the other columns of a kind of history.
    fn particulars(self, roles: Roles) -> Particulars {
        Particulars {
            roles: [roles, self.columns.roles()].concat(),
            ignored_players: self.ignore_player,
            ..Particulars::default()
        }
    }
}

impl EventsArgs {
    pub fn run(self, context: &Context) -> Result<()> {
        let own = Particulars {
            rows_are_moves: self.moves,
            kill_value: self.kill_value,
            ..self.players.particulars(self.columns.roles())
        };
        self.shared.import(context, HistoryKind::Events, own)
    }
}

impl PresenceArgs {
    pub fn run(self, context: &Context) -> Result<()> {
        let own = Particulars {
            polls: Some(self.polls),
            ..self.players.particulars(self.columns.roles())
        };
        self.shared.import(context, HistoryKind::Presence, own)
    }
}

impl StaysArgs {
    pub fn run(self, context: &Context) -> Result<()> {
        let own = self.players.particulars(self.columns.roles());
        self.shared.import(context, HistoryKind::Stays, own)
    }
}

impl CountsArgs {
    pub fn run(self, context: &Context) -> Result<()> {
        let own = Particulars {
            roles: self.columns.roles(),
            polls: Some(self.polls),
            ..Particulars::default()
        };
        self.shared.import(context, HistoryKind::Counts, own)
    }
}

/// The files of an import, read and found sound.
#[derive(Default)]
struct ReadFiles {
    staged: Staged,
    maps: MapTable,
    bad_rows: u64,
    /// Polls give the map on which each player was last saved.
    is_last_map: bool,
}

/// Runs `read` on another thread, and keeps the rows that it gives to its sink.
fn read_beside(
    mut keep: impl FnMut(&str, Row) -> io::Result<()>,
    read: impl FnOnce(&mut RowSink) -> Result<ReadReport, InputError> + Send,
) -> Result<ReadReport> {
    const ROWS_PER_BATCH: usize = 4096;
    /// Rows, each with its server's name if that is not the last row's.
    type Batch = Vec<(Option<String>, Row)>;

    let produce = |feed: &Feed<Batch>| {
        let mut batch = Batch::new();
        let mut last_server = String::new();
        let report = read(&mut |server, row| {
            let new_server = (last_server != server).then(|| server.to_owned());
            new_server.iter().for_each(|name| last_server.clone_from(name));
            batch.push((new_server, row));
            if batch.len() == ROWS_PER_BATCH {
                let full = mem::replace(&mut batch, Batch::with_capacity(ROWS_PER_BATCH));
                feed.send(full).map_err(|_| io::ErrorKind::BrokenPipe)?;
            }
            Ok(())
        });
        // If this fails, the consumer's result says why.
        let _ = feed.send(batch);
        report
    };
    let consume = |batches: Items<Batch>| {
        let mut server = String::new();
        batches.flatten().try_for_each(|(new_server, row)| {
            server = new_server.unwrap_or_else(|| mem::take(&mut server));
            keep(&server, row)
        })
    };
    let (report, kept) = pipeline_to_this_thread(4, produce, consume);
    kept.context("the rows could not be kept")?;
    Ok(report?)
}

/// Reads the files, and prints what they hold.
fn read_files(
    files: &[PathBuf],
    kind: HistoryKind,
    options: &ReadOptions,
    polls: Option<PollArgs>,
) -> Result<ReadFiles> {
    let mut read = ReadFiles::default();
    let mut findings = Findings::new(options.calendar);
    let mut poll_times = PollTimes::default();
    let mut unmatched = options.ignored_players.clone();
    for (number, path) in (0..).zip(files) {
        let keep = |server: &str, row: Row| {
            if polls.is_some() {
                poll_times.add(server, &row);
            }
            read.staged.push(number, server, row)
        };
        let report = read_beside(keep, |sink| {
            read_history(kind, path, options, &mut read.maps, &Bar::new(), sink)
        })?;
        findings.print(&report);
        read.bad_rows += report.bad_rows;
        read.is_last_map |= report.is_last_map && polls.is_some();
        unmatched.retain(|pattern| !report.matched_patterns.contains(pattern));
    }
    if read.staged.is_empty() {
        return Ok(read);
    }
    if let Some(polls) = polls.filter(|polls| !polls.trust_interval) {
        poll_times.check(polls.interval).map_err(|cause| anyhow!(cause))?;
    }
    let spacing = polls.map(|polls| poll_times.spacing(polls.interval));
    findings::print_history(read.maps.count(), spacing);
    for pattern in unmatched {
        console::warn(format_args!("--ignore-player {pattern:?} matches no player"));
    }
    Ok(read)
}

impl Shared {
    fn import(self, context: &Context, kind: HistoryKind, own: Particulars) -> Result<()> {
        // The store is closed again while the files are read, and is made only if they are sound.
        let calendar = context.try_open()?.map(|store| store.calendar());
        let calendar = calendar.or(context.timezone.map(Calendar)).unwrap_or(Calendar::UTC);
        let lacks_key = self.player_key.is_none();
        let secret = self.player_key.filter(|secret| !secret.is_empty());
        let options = ReadOptions {
            form: self.form.form([self.columns.roles(), own.roles].concat()),
            calendar,
            input_zone: self.input_timezone,
            player_key: secret.as_deref().map(PlayerKey::from_secret).unwrap_or_default(),
            time_format: self.time_format,
            interval: own.polls.map(|polls| polls.interval),
            skip_bad_rows: self.form.skip_bad_rows,
            rows_are_moves: own.rows_are_moves,
            kill_value: own.kill_value,
            ignored_players: own.ignored_players,
            default_server: self.server,
        };
        let ReadFiles { staged, maps, bad_rows, is_last_map } =
            read_files(&self.files, kind, &options, own.polls)?;
        if staged.is_empty() {
            console::warn("there are no rows to import");
            return Ok(());
        }
        if self.form.dry_run {
            findings::print_dry_run();
            return Ok(());
        }

        let context = Context { timezone: Some(calendar.0), ..context.clone() };
        let options = ImportOptions {
            world: context.world(),
            kind,
            interval_ms: own.polls.map_or(0, |polls| polls.interval.as_millis() as i64),
            is_last_map,
            key_fingerprint: options.player_key.fingerprint(),
            lacks_key,
            key_file: &context.key_file(),
            longest_silence_ms: context
                .settings
                .longest_silence
                .map(|silence| silence.as_millis().try_into().unwrap_or(i64::MAX)),
            replace: self.replace,
        };
        let mut store = context.open_or_create()?;
        let done = staged.commit(maps, &mut store, options, &Bar::new())?;
        done.remarks.notes.iter().for_each(console::note);
        done.remarks.warnings.iter().for_each(console::warn);
        context.store_aliases(&mut store)?;
        if kind != HistoryKind::Events {
            super::check_names(&context, &mut store)?;
        }
        let also = [
            (done.known_rows, "skipped", "row", " already known"),
            (bad_rows, "skipped", "bad row", ""),
            (done.replaced_rows, "replaced", "stored row", ""),
        ];
        let also = also.into_iter().filter(|(count, ..)| *count > 0);
        let also: String = also
            .map(|(count, verb, noun, why)| format!("; {verb} {}{why}", counted(count, noun)))
            .collect();
        console::note(format_args!("Imported {}{also}.", counted(done.new_rows, "row")));
        Ok(())
    }
}
