//! Everything that goes to stderr: notes, warnings, errors and progress.

use std::fmt::Display;
use std::io::{Write, stderr};

use indicatif::{ProgressBar, ProgressStyle};
use maplens_aggregator::Progress;
use maplens_reports::render::printable;
use maplens_summary::Calendar;

/// Messages quote users' files, so nothing in them may steer the terminal.
pub fn note(message: impl Display) {
    let lines: Vec<String> = message.to_string().lines().map(printable).collect();
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(stderr(), "{}", lines.join("\n"));
}

pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

pub fn error(error: &anyhow::Error) {
    note(format_args!("error: {error:#}"));
}

/// A store's time zone is fixed for good, so the operator hears of it at once.
pub fn made_store(store: &impl Display, calendar: Calendar) {
    note(format_args!("Made the store {store}; its days are cut in {}.", calendar.0));
}

/// A progress bar, drawn only on a terminal and gone when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:12} {wide_bar} {percent:>3}%  {eta} left");
        Self(ProgressBar::new(0).with_style(style.expect("the template is valid")))
    }
}

impl Progress for Bar {
    fn begin(&self, stage: &str, total: u64) {
        self.0.set_message(printable(stage));
        self.0.set_length(total);
        self.0.reset();
    }

    fn advance(&self, units: u64) {
        self.0.inc(units);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
