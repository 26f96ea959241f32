//! Who runs the drain: a thread of its own or, under a virtual clock, the caller.

use std::io::Write;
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

/// Leaves the host's signals to the host's threads.
#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library cannot set a signal mask")]
pub(crate) fn block_signals() {
    let mut every = std::mem::MaybeUninit::uninit();
    // SAFETY: `sigfillset` initialises the set before it is read. Only this thread's mask changes.
    unsafe {
        libc::sigfillset(every.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_BLOCK, every.as_ptr(), std::ptr::null_mut());
    }
}

/// A host that never reads its health should still learn of a wrong path.
fn warn_once(drain: &Drain, warned: &mut bool) {
    if let Some(error) = drain.framer.health.write_error.as_ref().filter(|_| !*warned) {
        *warned = true;
        // Unlike `eprintln!`, this does not panic when stderr is closed.
        let _ = writeln!(io::stderr(), "maplens probe: {error}. It will keep trying.");
    }
}

fn run(mut drain: Drain, interval: Duration, requests: &Receiver<Request>) {
    #[cfg(unix)]
    block_signals();
    let (mut flushed, mut warned) = (Instant::now(), false);
    loop {
        let nap = interval.saturating_sub(flushed.elapsed()).min(POLL_INTERVAL);
        match drain.doze(|| requests.recv_timeout(nap)) {
            Ok((occasion, _done)) => {
                drain.flush(occasion);
                warn_once(&drain, &mut warned);
                if occasion == Occasion::Shutdown {
                    return;
                }
            }
            Err(RecvTimeoutError::Timeout) => {
                if flushed.elapsed() >= interval || drain.poll() {
                    flushed = Instant::now();
                    drain.flush(Occasion::Due);
                    warn_once(&drain, &mut warned);
                }
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
