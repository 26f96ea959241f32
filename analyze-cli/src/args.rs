//! The command line's outer shape.

use std::{env, process};

use clap::Parser;

use crate::commands::Command;
use crate::console;
use crate::context::Global;
use crate::usage_error::WRONG_USAGE;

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
