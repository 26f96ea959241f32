//! Who runs the drain: a thread of its own or, under a virtual clock, the caller.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use crate::drain::{Drain, FlushReason};
use crate::threads;

/// How long a host waits for a disk that does not answer.
const PATIENCE: Duration = Duration::from_secs(5);

/// The sender is dropped when the work is done.
type Request = (FlushReason, Sender<()>);

pub(crate) enum Driver {
    Caller(Box<Drain>),
    Thread(Sender<Request>),
}

impl Driver {
    pub fn spawn(drain: Drain, interval: Duration) -> io::Result<Self> {
        let (sender, requests) = mpsc::channel();
        threads::spawn("maplens-drain", move || run(drain, interval, &requests))?;
        Ok(Self::Thread(sender))
    }

    pub fn flush(&mut self) {
        self.ask(FlushReason::Asked);
    }

    pub fn finish(mut self) {
        self.ask(FlushReason::Shutdown);
    }

    fn ask(&mut self, reason: FlushReason) {
        match self {
            Self::Caller(drain) => drain.flush(reason),
            Self::Thread(requests) => {
                let (done, wait) = mpsc::channel();
                if requests.send((reason, done)).is_ok() {
                    let _ = wait.recv_timeout(PATIENCE);
                }
            }
        }
    }
}

/// A host that never reads its health should still learn of a wrong path.
fn warn_once(drain: &Drain, warned: &mut bool) {
    if let Some(error) = drain.write_error().filter(|_| !*warned) {
        *warned = true;
        // Unlike `eprintln!`, this does not panic when stderr is closed.
        let _ = writeln!(io::stderr(), "maplens probe: {error}. It will keep trying.");
    }
}

fn run(mut drain: Drain, interval: Duration, requests: &Receiver<Request>) {
    let mut flushed = Instant::now();
    let mut warned = false;
    loop {
        // Hooks make no system call, so they cannot wake this thread: it has to look.
        let nap = interval.saturating_sub(flushed.elapsed()).min(drain.nap());
        match drain.wait(|| requests.recv_timeout(nap)) {
            Ok((reason, _done)) => {
                drain.flush(reason);
                warn_once(&drain, &mut warned);
                if reason == FlushReason::Shutdown {
                    return;
                }
            }
            Err(RecvTimeoutError::Timeout) => {
                if flushed.elapsed() >= interval || drain.poll() {
                    flushed = Instant::now();
                    drain.flush(FlushReason::Due);
                    warn_once(&drain, &mut warned);
                }
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
