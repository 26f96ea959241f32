//! Runs the operator's command for each problem that begins or ends, one at a time and in order.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use maplens_aggregator::watch::ProblemChange;
use tracing::{info, warn};

use super::notice::Notice;

const MOST_WAITING: usize = 256;
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// Long enough, in all, for a chat service's rate limit or a blip in the network to pass.
const RETRY_AFTER: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(20)];
/// The command has no use for the store's password or the players' key.
const SECRETS: [&str; 2] = ["MAPLENS_STORE", "MAPLENS_PLAYER_KEY"];

/// A program and its arguments.
#[derive(Clone, Debug)]
pub(super) struct ProblemCommand {
    program: PathBuf,
    arguments: Vec<String>,
}

impl ProblemCommand {
    /// Splits a line into words, with quotes as a shell takes them. A mistyped program is refused
    /// now, and not found out at the first problem.
    pub(super) fn parse(line: &str) -> Result<Self, String> {
        // On Windows a backslash separates folders, and escapes nothing.
        let words = if cfg!(windows) { Some(winsplit::split(line)) } else { shlex::split(line) };
        let mut words = words.ok_or("a quote is not closed")?.into_iter();
        let name = words.next().ok_or("expected a program, and then its arguments")?;
        let program = which::which(&name).map_err(|_| {
            format!("there is no program \"{name}\" that may be run; give its path")
        })?;
        Ok(Self { program, arguments: words.collect() })
    }

    /// Starts a thread that runs it for each change that is sent.
    pub(super) fn listen(self) -> io::Result<SyncSender<ProblemChange>> {
        let (sender, changes) = sync_channel(MOST_WAITING);
        let tell_all = move || changes.iter().for_each(|change| self.tell(&Notice::of(&change)));
        thread::Builder::new().name("on-problem".into()).spawn(tell_all)?;
        Ok(sender)
    }

    fn tell(&self, notice: &Notice) {
        let Notice { event, kind, detail, .. } = notice;
        info!(kind, detail, "a problem {event}");
        let mut waits = RETRY_AFTER.into_iter();
        while let Err(error) = self.run(notice) {
            let cause = error.to_string();
            let Some(wait) = waits.next() else {
                return warn!(kind, cause, "the --on-problem command failed, so nobody was told");
            };
            warn!(kind, cause, "the --on-problem command failed, and will be run again");
            sleep(wait);
        }
    }

    fn run(&self, notice: &Notice) -> Result<()> {
        let line = serde_json::to_string(notice)? + "\n";
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::null());
        for name in SECRETS {
            command.env_remove(name);
        }
        let mut child = command.spawn()?;
        if let Some(mut input) = child.stdin.take() {
            // A notice fits a pipe's buffer, so this cannot block. A command need not read it.
            let _ = input.write_all(line.as_bytes());
        }
        finish(child)
    }
}

fn finish(mut child: Child) -> Result<()> {
    let started = Instant::now();
    while started.elapsed() < TIME_LIMIT {
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "it ended with {status}");
            return Ok(());
        }
        sleep(Duration::from_millis(20));
    }
    child.kill()?;
    child.wait()?;
    bail!("it was stopped after {} s", TIME_LIMIT.as_secs())
}
