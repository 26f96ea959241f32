//! Runs a pass at each interval, and retries when the store fails.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use maplens_store::{SCHEMA_VERSION, StoreError};
use maplens_summary::Drops;
use tracing::{info, warn};

use super::WatchOptions;
use super::metrics::Metrics;
use super::outage::StoreOutage;
use crate::Error;
use crate::collect::{Collected, Collector, is_store_failure};

pub(super) struct Rounds {
    options: WatchOptions,
    collector: Collector,
    metrics: Arc<Metrics>,
    has_reached_store: bool,
    outage: Option<StoreOutage>,
    /// The last pass's warnings, so that one that persists is logged only once.
    warnings: BTreeSet<String>,
}

impl Rounds {
    pub(super) fn new(options: WatchOptions, metrics: Arc<Metrics>) -> Self {
        let collector = Collector::new(options.collect.clone());
        let warnings = BTreeSet::new();
        Self { options, collector, metrics, has_reached_store: false, outage: None, warnings }
    }

    /// Runs until the channel's sender is dropped.
    pub(super) fn run(mut self, stopped: &Receiver<()>) -> Result<(), Error> {
        let WatchOptions { collect, interval, .. } = &self.options;
        let store = collect.store.to_string();
        let interval_s = interval.as_secs_f64();
        info!(store, spools = ?collect.spools, interval_s, "watching");
        while stopped.recv_timeout(self.round()?) == Err(RecvTimeoutError::Timeout) {}
        self.collector.prepare_to_stop();
        self.round()?;
        if self.outage.is_some() {
            warn!("stopped without a last commit; what was not committed stays in the spool");
        } else {
            info!("stopped");
        }
        Ok(())
    }

    /// Gives the time until the next.
    fn round(&mut self) -> Result<Duration, Error> {
        let started = Instant::now();
        let mut done = Collected::default();
        let outcome = self.reach_store().and_then(|()| self.collector.collect(&mut done, &()));
        self.metrics.count(&done, self.collector.stored_bytes());
        log_commit(&done, started.elapsed());
        match outcome {
            Err(error) if !self.has_reached_store && !may_pass(&error) => Err(error),
            Err(error) if is_store_failure(&error) => {
                self.warn_of_new(done.warnings);
                Ok(self.back_off(&error.to_string()))
            }
            outcome => {
                if let Some(StoreOutage { since, failures, .. }) = self.outage.take() {
                    info!(failures, down_s = since.elapsed().as_secs(), "the store is back");
                }
                self.metrics.store_answered(outcome.is_ok().then_some(started));
                done.warnings.extend(outcome.err().map(|trouble| trouble.to_string()));
                self.warn_of_new(done.warnings.clone());
                self.warnings = done.warnings.into_iter().collect();
                Ok(self.options.interval.saturating_sub(started.elapsed()))
            }
        }
    }

    /// Finds out at the start whether the store is of any use, even if no frame has come yet.
    fn reach_store(&mut self) -> Result<(), Error> {
        if !self.has_reached_store {
            let options = &self.options.collect;
            let mut notes = Vec::new();
            let store = options.open_store(options.timezone, &mut notes)?;
            notes.iter().for_each(|note| info!("{note}"));
            if store.is_new() {
                info!(timezone = store.calendar().0.name(), "made the store");
            }
            if let Some(from) = store.migrated_from() {
                info!(from, to = SCHEMA_VERSION, "migrated the store");
            }
            self.has_reached_store = true;
        }
        Ok(())
    }

    fn back_off(&mut self, cause: &str) -> Duration {
        self.metrics.store_failed();
        let now = Instant::now();
        let outage = self.outage.get_or_insert_with(|| StoreOutage::new(now));
        if outage.fail(cause, now) {
            let failures = outage.failures;
            let down_s = (now - outage.since).as_secs();
            warn!(cause, failures, down_s, "the store failed; frames wait in the spool");
        }
        outage.wait(self.options.interval)
    }

    fn warn_of_new(&mut self, warnings: Vec<String>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                warn!("{warning}");
                self.warnings.insert(warning);
            }
        }
    }
}

fn log_commit(done: &Collected, took: Duration) {
    done.notes.iter().for_each(|note| info!("{note}"));
    if done.new_frames > 0 {
        info!(frames = done.new_frames, took_ms = took.as_millis() as u64, "committed");
    }
    for (server, drops) in done.drops_by_server.iter().filter(|(_, drops)| drops.any()) {
        let Drops { events, frames, maps, clock_ms } = *drops;
        warn!(server = &**server, events, frames, maps, clock_ms, "a probe dropped telemetry");
    }
}

/// Whether waiting may help. A server that is starting refuses logins, so that may pass too.
fn may_pass(error: &Error) -> bool {
    use StoreError::{Busy, Locked, NoSchema, Older, SqlServer, Unreachable};
    matches!(
        error,
        Error::Store(
            Unreachable { .. } | SqlServer(_) | Locked(_) | NoSchema(_) | Older { .. } | Busy(_)
        )
    )
}
