//! How long the loops' threads have computed, and waited for a processor, as Linux tells it.

use std::fs::File;
use std::io::{Read, Seek};

use crate::threads::{ThreadId, UNKNOWN_THREAD};

/// Each thread that is followed holds a file open, and costs a read at every look.
const MAX_THREADS: usize = 32;
/// A pool's thread is followed for this many looks after its last round, since it may run the next.
const LOOKS_TO_REMEMBER: u64 = 1200;

/// Totals since the thread started. A wait is added only once it is over.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ThreadTimes {
    pub cpu_ns: u64,
    pub waiting_ns: u64,
}

struct Followed {
    thread: ThreadId,
    /// `None` where the system does not tell.
    schedstat: Option<File>,
    looks_since_seen: u64,
}

#[derive(Default)]
pub(super) struct ThreadMeter(Vec<Followed>);

impl ThreadMeter {
    /// The thread has run a round.
    pub fn follow(&mut self, thread: ThreadId) {
        if let Some(known) = self.0.iter_mut().find(|known| known.thread == thread) {
            known.looks_since_seen = 0;
        } else if thread != UNKNOWN_THREAD && self.0.len() < MAX_THREADS {
            let schedstat = File::open(format!("/proc/self/task/{thread}/schedstat")).ok();
            self.0.push(Followed { thread, schedstat, looks_since_seen: 0 });
        }
    }

    pub fn read(&mut self) -> Vec<(ThreadId, ThreadTimes)> {
        self.0.retain_mut(|followed| {
            followed.looks_since_seen += 1;
            followed.looks_since_seen <= LOOKS_TO_REMEMBER
        });
        let read =
            |followed: &Followed| Some((followed.thread, times(followed.schedstat.as_ref()?)?));
        self.0.iter().filter_map(read).collect()
    }
}

fn times(mut schedstat: &File) -> Option<ThreadTimes> {
    let mut text = [0; 80];
    schedstat.rewind().ok()?;
    let len = schedstat.read(&mut text).ok()?;
    let mut numbers = str::from_utf8(&text[..len]).ok()?.split(' ').map(str::parse);
    let times = ThreadTimes { cpu_ns: numbers.next()?.ok()?, waiting_ns: numbers.next()?.ok()? };
    // A kernel that keeps no such figures gives zeros.
    (times.cpu_ns > 0).then_some(times)
}
