//! The maplens command: arguments, settings, wiring and exit codes.

mod args;
mod commands;
mod console;
mod context;
mod destination;
mod input;
mod output;
mod parse;
mod query;
mod replaced_policy;
mod settings_file;
mod usage_error;

use std::io;
use std::process::ExitCode;

use clap::CommandFactory;
use maplens_reports::core::QuestionError;

use crate::args::Cli;
use crate::context::Context;
use crate::usage_error::{UsageError, WRONG_USAGE};

/// Days are decoded on one thread and freed on another, which the system's allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Cli { global, command } = Cli::parse_or_exit();
    let outcome = Context::new(global).and_then(|context| command.run(&context, Cli::command));
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            console::error(&error);
            let is_usage = error.is::<UsageError>()
                || matches!(error.downcast_ref(), Some(QuestionError::Usage(_)));
            if is_usage { WRONG_USAGE.into() } else { ExitCode::FAILURE }
        }
    }
}

/// Whoever was reading our output, `head` say, has all that they wanted.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
