//! `import events` and `import presence`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use maplens_aggregator::import::{HistoryKind, ImportOptions, Staged};
use maplens_input::{MapTable, ReadOptions, Row, read_events, read_presence};
use maplens_probe::spool::PlayerKey;
use maplens_reports::units::counted;
use maplens_summary::Calendar;

use crate::console::{self, Bar};
use crate::context::Context;
use crate::parse;

/// Store an event log: CSV or JSON Lines, plain or gzip
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens import events map-1.csv map-2.csv
  maplens import events corrected.jsonl.gz --replace")]
pub struct EventsArgs {
    #[command(flatten)]
    shared: Shared,
}

/// Store who-is-where polls: CSV, plain or gzip
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens import presence who.csv.gz --interval 10m
  maplens import presence who.csv --interval 10m --time-format '%m/%d/%y %H:%M:%S'")]
pub struct PresenceArgs {
    /// The time between polls, such as 10m
    #[arg(long, value_name = "DURATION", value_parser = interval)]
    interval: Duration,
    #[command(flatten)]
    shared: Shared,
}

#[derive(clap::Args)]
struct Shared {
    /// The files, in any order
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
    /// The column of times, if it has no common name
    #[arg(long, value_name = "NAME")]
    time_column: Option<String>,
    /// The column of players, if it has no common name
    #[arg(long, value_name = "NAME")]
    player_column: Option<String>,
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
        self.shared.import(context, HistoryKind::Events)
    }
}

impl PresenceArgs {
    pub fn run(self, context: &Context) -> Result<()> {
        let interval_ms = self.interval.as_millis() as i64;
        self.shared.import(context, HistoryKind::Presence { interval_ms })
    }
}

impl Shared {
    fn import(self, context: &Context, kind: HistoryKind) -> Result<()> {
        // The store is closed again while the files are read, and is made only if they are sound.
        let calendar = context.try_open()?.map(|store| store.calendar());
        let calendar = calendar.or(context.timezone.map(Calendar)).unwrap_or(Calendar::UTC);
        let secret = self.player_key.filter(|secret| !secret.is_empty());
        let options = ReadOptions {
            calendar,
            player_key: secret.as_deref().map(PlayerKey::from_secret).unwrap_or_default(),
            time_format: self.time_format,
            skip_bad_rows: self.skip_bad_rows,
            time_column: self.time_column,
            player_column: self.player_column,
            map_column: self.map_column,
            default_server: self.server,
        };
        let read = if kind == HistoryKind::Events { read_events } else { read_presence };
        let (mut staged, mut maps, mut bad_rows) = (Staged::default(), MapTable::default(), 0);
        for (number, path) in (0..).zip(&self.files) {
            let mut sink = |server: &str, row: Row| staged.push(number, server, row);
            let report = read(path, &options, &mut maps, &Bar::new(), &mut sink)?;
            report.notes.iter().for_each(console::warn);
            bad_rows += report.bad_rows;
        }
        if staged.is_empty() {
            console::warn("there are no rows to import");
            return Ok(());
        }

        let context = Context { timezone: Some(calendar.0), ..context.clone() };
        let options = ImportOptions {
            world: context.world(),
            kind,
            key_fingerprint: options.player_key.fingerprint(),
            replace: self.replace,
        };
        let done = staged.commit(maps, &mut context.open_or_create()?, options, &Bar::new())?;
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
