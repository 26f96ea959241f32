//! The collector as a service.

mod game_metrics;
mod loop_metrics;
mod metrics;
mod outage;
mod problems;
mod rounds;
mod scrape;
mod signals;

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use maplens_summary::Budget;
use tokio::net::TcpListener;

use self::metrics::Metrics;
pub use self::problems::{PROBLEM_WINDOW_MS, ProblemChange, ProblemKey, ProblemOptions, Trouble};
use self::rounds::Rounds;
use self::signals::StopSignals;
use crate::Error;
use crate::collect::CollectOptions;

/// What to watch, and how.
#[derive(Clone)]
pub struct WatchOptions {
    /// The spools and the store.
    pub collect: CollectOptions,
    /// The time between commits.
    pub interval: Duration,
    /// Where to serve Prometheus metrics, if at all.
    pub metrics: Option<SocketAddr>,
    /// The most maps that get metrics of their own.
    pub metrics_maps: usize,
    /// That of a loop which declares none.
    pub budget: Budget,
    /// Without it, problems are not looked for.
    pub problems: Option<ProblemOptions>,
}

/// Why the service could not start. Once it has, it outlasts every failure.
#[derive(Debug, thiserror::Error)]
pub enum WatchError {
    /// The store is of no use, and waiting will not change that.
    #[error(transparent)]
    Store(Error),
    /// The address for metrics is taken, or is not this machine's.
    #[error("cannot serve metrics on {address}: {cause}")]
    Listen { address: SocketAddr, cause: io::Error },
    /// The system refused a thread or a signal handler.
    #[error("cannot start the collector: {0}")]
    System(#[from] io::Error),
}

/// Collects until the process is told to stop, and then once more. A second signal ends it at once.
pub fn watch(options: WatchOptions) -> Result<(), WatchError> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(serve(options));
    runtime.shutdown_background();
    outcome
}

async fn serve(options: WatchOptions) -> Result<(), WatchError> {
    let mut signals = StopSignals::listen()?;
    let metrics = Arc::new(Metrics::new(&options));
    if let Some(address) = options.metrics {
        let listener = TcpListener::bind(address).await;
        let listener = listener.map_err(|cause| WatchError::Listen { address, cause })?;
        tracing::info!(address = %listener.local_addr()?, "serving metrics");
        tokio::spawn(scrape::serve(listener, Arc::clone(&metrics)));
    }
    if let Some(wanted) = options.problems.clone() {
        problems::start(&options, wanted, Arc::clone(&metrics))?;
    }
    let (stop, stopped) = mpsc::channel();
    let rounds = Rounds::new(options, metrics);
    let mut worker = tokio::task::spawn_blocking(move || rounds.run(&stopped));
    let mut stop = Some(stop);
    loop {
        tokio::select! {
            ended = &mut worker => {
                let ended = ended.unwrap_or_else(|e| std::panic::resume_unwind(e.into_panic()));
                return ended.map_err(WatchError::Store);
            }
            () = signals.next() => {
                // Dropping the sender is the message.
                if stop.take().is_none() {
                    tracing::warn!("stopped at once; what was not committed stays in the spool");
                    return Ok(());
                }
            }
        }
    }
}
