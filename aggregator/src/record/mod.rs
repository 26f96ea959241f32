//! Writes a spool, through the probe, for a server that can only write lines of JSON.
//!
//! The probe runs on a clock that this module moves: to each event's time, and with the wall clock
//! while no line comes. So a log that is played back late gives the spool that it would have live.

mod costs;
mod run;

use std::io::{self, BufRead};
use std::ops::ControlFlow;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use chrono::Utc;
use maplens_input::{ReadOptions, StreamedEvent, read_event_lines};
use maplens_probe::{Config, Health, StartError};
use maplens_summary::{Budget, DAY_MS, MINUTE_MS, Timestamp};

use crate::Action;
use run::Run;

/// Some seconds of a busy server's lines, for while the disk is slow.
const MOST_WAITING_LINES: usize = 1 << 16;
const IDLE_AFTER: Duration = Duration::from_secs(1);
/// A time further ahead is a wrong zone or a typo, and the clock could never come back from it.
const MOST_AHEAD_MS: i64 = MINUTE_MS;
/// As in an import, a longer silence is no time in which the server ran.
const LONGEST_SILENCE_MS: i64 = DAY_MS;

pub struct RecordOptions {
    /// The spool, the server and its world, and the players' key.
    pub probe: Config,
    pub reading: ReadOptions,
    /// That of each named loop.
    pub budget: Budget,
}

/// What the operator should hear of at once.
#[derive(Debug)]
pub enum Complaint {
    BadLine {
        number: u64,
        cause: String,
    },
    /// The spool has begun to fail. Lines are still read, and their frames are counted as dropped.
    CannotWrite(String),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Recorded {
    pub events: u64,
    pub bad_lines: u64,
    /// The last write to the spool succeeded.
    pub is_written: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    Start(#[from] StartError),
    #[error("cannot read the lines: {0}")]
    Read(#[from] io::Error),
}

/// Records until the lines end. If they do so without a `stop`, the server has crashed, and its
/// spool ends as a killed probe's would.
pub fn record(
    lines: impl BufRead + Send + 'static,
    options: RecordOptions,
    complain: &mut dyn FnMut(Complaint),
) -> Result<Recorded, RecordError> {
    let RecordOptions { probe, reading, budget } = options;
    let (sender, events) = sync_channel(MOST_WAITING_LINES);
    let reader = thread::Builder::new().name("lines".into()).spawn(move || {
        read_event_lines(lines, &reading, &mut |number, event| {
            let arrived = Timestamp::from(Utc::now());
            match sender.send((number, arrived, event)) {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            }
        })
    })?;

    let mut recording = Recording {
        config: probe,
        budget,
        run: None,
        recorded: Recorded::default(),
        can_write: true,
        complain,
    };
    let mut last_time = Timestamp::default();
    let mut last_taken = Instant::now();
    loop {
        match events.recv_timeout(IDLE_AFTER) {
            Ok((number, arrived, event)) => match event.and_then(|event| timed(event, arrived)) {
                Ok((time, event)) => {
                    recording.take(time, event)?;
                    last_time = time;
                    last_taken = Instant::now();
                }
                Err(cause) => recording.refuse(number, cause),
            },
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        // The clock stays a little behind, for the lines that are on their way.
        if let Some(idle) = last_taken.elapsed().checked_sub(IDLE_AFTER) {
            recording.idle_until(last_time + idle.as_millis() as i64);
        }
    }
    recording.end_run();
    reader.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))?;
    Ok(Recorded { is_written: recording.can_write, ..recording.recorded })
}

fn timed(event: StreamedEvent, arrived: Timestamp) -> Result<(Timestamp, StreamedEvent), String> {
    match event.time.unwrap_or(arrived) {
        time if time - arrived > MOST_AHEAD_MS => {
            Err(format!("its time, {}, is in the future", time.to_utc()))
        }
        time => Ok((time, event)),
    }
}

struct Recording<'a> {
    config: Config,
    budget: Budget,
    run: Option<Run>,
    recorded: Recorded,
    can_write: bool,
    complain: &'a mut dyn FnMut(Complaint),
}

impl Recording<'_> {
    fn take(&mut self, time: Timestamp, event: StreamedEvent) -> Result<(), StartError> {
        let starts = match event.action {
            Action::Start { owns_presence } => Some(owns_presence),
            _ => None,
        };
        let is_over = |run: &Run| {
            starts.is_some()
                || (run.is_stopping && time > run.now)
                || time - run.now > LONGEST_SILENCE_MS
        };
        if self.run.as_ref().is_some_and(is_over) {
            self.end_run();
        }
        let mut run = match self.run.take() {
            Some(run) => run,
            None => Run::start(
                self.config.clone().owns_presence(starts.unwrap_or(true)),
                self.budget,
                time,
            )?,
        };
        self.check(run.advance_to(time));
        self.check(run.take(time, event));
        self.run = Some(run);
        self.recorded.events += 1;
        Ok(())
    }

    fn refuse(&mut self, number: u64, cause: String) {
        self.recorded.bad_lines += 1;
        (self.complain)(Complaint::BadLine { number, cause });
    }

    fn idle_until(&mut self, time: Timestamp) {
        match &mut self.run {
            Some(run) if run.is_stopping => self.end_run(),
            Some(run) => {
                let health = run.advance_to(time);
                self.check(health);
            }
            None => {}
        }
    }

    fn end_run(&mut self) {
        let health = self.run.take().map(Run::end);
        self.check(health);
    }

    /// Takes the probe's health, if it has flushed.
    fn check(&mut self, health: Option<Health>) {
        let Some(health) = health else { return };
        if let Some(cause) = health.write_error.clone().filter(|_| self.can_write) {
            (self.complain)(Complaint::CannotWrite(cause));
        }
        self.can_write = health.write_error.is_none();
    }
}
