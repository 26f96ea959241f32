//! Who runs the drain: a thread of its own or, under a virtual clock, the caller.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

use super::{Drain, Occasion};

/// Hooks make no system call, so they cannot wake the drain: it looks this often.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How long a host waits for a disk that does not answer.
const PATIENCE: Duration = Duration::from_secs(5);

/// The sender is dropped when the work is done.
type Request = (Occasion, Sender<()>);

pub(crate) enum Driver {
    Caller(Box<Drain>),
    Thread(Sender<Request>),
}

impl Driver {
    pub fn spawn(drain: Drain, interval: Duration) -> io::Result<Self> {
        let (sender, requests) = mpsc::channel();
        let builder = thread::Builder::new().name("maplens-drain".into());
        builder.spawn(move || run(drain, interval, &requests))?;
        Ok(Self::Thread(sender))
    }

    pub fn flush(&mut self) {
        self.ask(Occasion::Asked);
    }

    pub fn finish(mut self) {
        self.ask(Occasion::Shutdown);
    }

    fn ask(&mut self, occasion: Occasion) {
        match self {
            Self::Caller(drain) => drain.flush(occasion),
            Self::Thread(requests) => {
                let (done, wait) = mpsc::channel();
                if requests.send((occasion, done)).is_ok() {
                    let _ = wait.recv_timeout(PATIENCE);
                }
            }
        }
    }
}

fn run(mut drain: Drain, interval: Duration, requests: &Receiver<Request>) {
    let mut flushed = Instant::now();
    loop {
        match requests.recv_timeout(interval.saturating_sub(flushed.elapsed()).min(POLL_INTERVAL)) {
            Ok((occasion, _done)) => {
                drain.flush(occasion);
                if occasion == Occasion::Shutdown {
                    return;
                }
            }
            Err(RecvTimeoutError::Timeout) => {
                if flushed.elapsed() >= interval || drain.poll() {
                    flushed = Instant::now();
                    drain.flush(Occasion::Due);
                }
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
