//! The `collect` command.

mod notice;
mod on_problem;

use std::io::{IsTerminal, stderr};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use maplens_aggregator::collect::{CollectOptions, Collected, Collector};
use maplens_aggregator::watch::{ProblemOptions, WatchOptions, watch};
use maplens_reports::units::counted;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::console::{self, Bar};
use crate::context::Context;
use crate::parse;
use crate::usage_error::UsageError;
use on_problem::ProblemCommand;

/// Store what probes have written to their spools
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens collect /var/spool/maplens
  maplens collect /var/spool/maplens --watch --store /var/lib/maplens/maplens.duckdb")]
pub struct Args {
    /// Spool folders
    #[arg(required = true, value_name = "SPOOL")]
    spools: Vec<PathBuf>,
    /// Keep collecting until stopped; needs --store or MAPLENS_STORE
    #[arg(long)]
    watch: bool,
    /// The time between commits
    #[arg(long, requires = "watch", value_name = "DURATION", default_value = "5m")]
    #[arg(value_parser = interval)]
    interval: Duration,
    /// Serve Prometheus metrics at this address, such as 127.0.0.1:9464
    #[arg(long, requires = "watch", value_name = "ADDRESS")]
    metrics: Option<SocketAddr>,
    /// The most maps that get metrics of their own: the costliest and the busiest
    #[arg(long, requires = "metrics", value_name = "N", default_value_t = 200)]
    metrics_maps: usize,
    /// Run this when a problem begins and when it ends, with JSON on its stdin and no shell
    #[arg(long, requires = "watch", value_name = "COMMAND", value_parser = ProblemCommand::parse)]
    on_problem: Option<ProblemCommand>,
    /// The form of the log, which goes to stderr
    #[arg(long, requires = "watch", value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let collect = CollectOptions {
            spools: self.spools,
            store: context.store.clone(),
            timezone: context.timezone,
            world: context.explicit_world.clone(),
            key_file: Some(context.key_file()),
            aliases: context.aliases(),
        };
        if !self.watch {
            return collect_once(collect, context);
        }
        if !context.store_is_explicit {
            let message = "--watch needs --store or MAPLENS_STORE, so that a service never fills \
                           a file in whatever folder it happens to start in";
            return Err(UsageError(message.into()).into());
        }
        start_log(self.log_format);
        let limits = context.settings.check;
        let changes = self.on_problem.map(ProblemCommand::listen).transpose()?;
        let problems = changes.map(|changes| ProblemOptions {
            min_stall: limits.min_stall,
            max_load: limits.max_load,
            changes,
        });
        Ok(watch(WatchOptions {
            problems,
            collect,
            interval: self.interval,
            metrics: self.metrics,
            metrics_maps: self.metrics_maps,
            budget: context.settings.budget(),
        })?)
    }
}

fn collect_once(options: CollectOptions, context: &Context) -> Result<()> {
    let mut done = Collected::default();
    let outcome = Collector::new(options).collect(&mut done, &Bar::new());
    done.made_store.inspect(|calendar| console::made_store(&context.store, *calendar));
    done.notes.iter().for_each(console::note);
    done.warnings.iter().for_each(console::warn);
    if outcome.is_ok() || done.new_frames > 0 {
        console::note(format_args!(
            "Collected {} from {}; skipped {} already known.",
            counted(done.new_frames, "frame"),
            counted(done.files, "file"),
            counted(done.known_frames, "frame"),
        ));
    }
    Ok(outcome?)
}

fn interval(text: &str) -> Result<Duration, String> {
    let interval = parse::duration(text)?;
    if interval.is_zero() { Err("expected more than no time".into()) } else { Ok(interval) }
}

fn start_log(format: LogFormat) {
    // Ours only: tiberius warns on every connection, of what the connection string asked for.
    let ours = tracing_subscriber::registry()
        .with(Targets::new().with_target("maplens", LevelFilter::INFO));
    // A full disk under the log must not end the service.
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(stderr)
        .with_target(false)
        .log_internal_errors(false);
    match format {
        LogFormat::Text => ours.with(lines.with_ansi(stderr().is_terminal())).init(),
        LogFormat::Json => ours.with(lines.json().flatten_event(true)).init(),
    }
}
