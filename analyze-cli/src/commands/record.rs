//! The `record` command.

use std::io::{BufReader, stdin};
use std::path::PathBuf;

use anyhow::Result;
use chrono_tz::Tz;
use maplens_aggregator::record::{Complaint, RecordOptions, record};
use maplens_input::{FileForm, KillValue, ReadOptions};
use maplens_probe::Config;
use maplens_reports::units::counted;
use maplens_spool::PlayerKey;
use maplens_summary::Calendar;

use crate::context::Context;
use crate::{console, parse};

/// After these, only every tenfold is told, so that a host's bug cannot flood a log.
const BAD_LINES_TOLD: u64 = 10;

/// Write a spool from an event log's JSON Lines on stdin, as they come
///
/// It is for servers that cannot link the probe. A line without a time happened now, and a bad
/// line is counted and skipped.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ./game-server | maplens record /var/spool/maplens --server zone-1"
)]
pub struct Args {
    /// The folder to write to
    #[arg(value_name = "SPOOL")]
    spool: PathBuf,
    /// The server's name, which should stay the same across restarts
    #[arg(long, value_name = "NAME", value_parser = parse::name)]
    server: String,
    /// Each map has a process that ends when its players have gone, so a map without one is empty
    #[arg(long)]
    process_per_map: bool,
    /// The zone of times that name none
    #[arg(long, value_name = "ZONE", value_parser = parse::timezone)]
    input_timezone: Option<Tz>,
    /// What a number in the value of a kill or npc line is: count, or id
    #[arg(long, value_name = "KIND")]
    kill_value: Option<KillValue>,
    /// The `player_key` of the world's probes, if they have one
    #[arg(long, value_name = "SECRET", env = "MAPLENS_PLAYER_KEY", hide_env_values = true)]
    player_key: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut probe =
            Config::new(&self.spool, &self.server).process_per_map(self.process_per_map);
        if let Some(world) = &context.explicit_world {
            probe = probe.world(world);
        }
        if let Some(secret) = self.player_key.filter(|secret| !secret.is_empty()) {
            probe = probe.player_key(&secret);
        }
        let reading = ReadOptions {
            form: FileForm::default(),
            calendar: Calendar::UTC,
            input_zone: self.input_timezone,
            player_key: PlayerKey::default(),
            time_format: None,
            interval: None,
            skip_bad_rows: true,
            rows_are_moves: false,
            kill_value: self.kill_value,
            ignored_players: Vec::new(),
            default_server: Some(self.server),
        };
        let options = RecordOptions { probe, reading, budget: context.settings.budget() };

        let mut bad_lines = 0_u64;
        let recorded =
            record(BufReader::new(stdin()), options, &mut |complaint| match complaint {
                Complaint::BadLine { number, cause } => {
                    bad_lines += 1;
                    if bad_lines <= BAD_LINES_TOLD {
                        console::warn(format_args!("skipped line {number}: {cause}"));
                    } else if bad_lines == 10_u64.pow(bad_lines.ilog10()) {
                        let all = counted(bad_lines, "line");
                        console::warn(format_args!("skipped {all} so far; line {number}: {cause}"));
                    }
                }
                Complaint::CannotWrite(cause) => console::warn(format_args!(
                    "cannot write to {}, so what is read meanwhile may be lost: {cause}",
                    self.spool.display()
                )),
            })?;
        console::note(format_args!(
            "Recorded {}; skipped {}.",
            counted(recorded.events, "event"),
            counted(recorded.bad_lines, "bad line")
        ));
        anyhow::ensure!(recorded.is_written, "the end of the recording could not be written");
        Ok(())
    }
}
