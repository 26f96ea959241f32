//! The maplens command: arguments, settings, wiring and exit codes.

mod args;
mod commands;
mod console;
mod context;
mod output;
mod parse;
mod query;
mod settings_file;

use std::io;
use std::process::ExitCode;

use crate::args::{Cli, UsageError};
use crate::context::Context;

const WRONG_USAGE: u8 = 2;

fn main() -> ExitCode {
    let Cli { global, command } = Cli::parse_or_exit();
    let outcome = Context::new(global).and_then(|context| command.run(&context));
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            console::error(&error);
            if error.is::<UsageError>() { WRONG_USAGE.into() } else { ExitCode::FAILURE }
        }
    }
}

/// Whoever was reading our output, `head` say, has all that they wanted.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
