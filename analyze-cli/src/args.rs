//! The command line's outer shape.

use std::path::PathBuf;
use std::{env, fmt, process};

use chrono_tz::Tz;
use clap::Parser;

use crate::commands::Command;
use crate::{WRONG_USAGE, console, parse};

const EXAMPLES: &str = "\
Examples:
  maplens demo
  maplens collect /var/spool/maplens
  maplens import presence who.csv.gz --interval 10m
  maplens never-visited --days 90
  maplens recommend --out policy.json";

/// Shows which maps of a game server nobody visits and which are expensive, and advises which to
/// keep loaded and which to move.
#[derive(Parser)]
#[command(name = "maplens", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten, next_help_heading = "Global options")]
    pub global: Global,
}

#[derive(clap::Args)]
pub struct Global {
    /// A DuckDB file, or a SQL Server connection string [default: maplens.duckdb]
    #[arg(long, global = true, env = "MAPLENS_STORE", hide_env_values = true)]
    pub store: Option<String>,
    /// The settings file [default: maplens.toml, if there is one]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The game world; worlds never mix [default: default]
    #[arg(long, global = true, value_name = "NAME", value_parser = parse::name)]
    pub world: Option<String>,
    /// The IANA time zone in which a new store cuts its days [default: UTC]
    #[arg(long, global = true, value_name = "ZONE", value_parser = parse::timezone)]
    pub timezone: Option<Tz>,
}

impl Cli {
    pub fn parse_or_exit() -> Self {
        Self::try_parse().unwrap_or_else(|error| {
            // clap quotes the argument that it stumbled on, which may be a connection string.
            if error.use_stderr() && env::args_os().any(|word| holds_password(&word.to_string_lossy())) {
                let cause = error.kind().as_str().unwrap_or("the arguments are wrong");
                console::note(format!(
                    "error: {cause} (not quoted here, since one argument holds a password); see --help"
                ));
                process::exit(WRONG_USAGE.into());
            }
            error.exit()
        })
    }
}

fn holds_password(word: &str) -> bool {
    let word = word.to_lowercase().replace(' ', "");
    word.contains("password=") || word.contains("pwd=")
}

/// Arguments that are each valid and make no sense together. The exit code is 2.
#[derive(Debug)]
pub struct UsageError(pub String);

impl fmt::Display for UsageError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}
