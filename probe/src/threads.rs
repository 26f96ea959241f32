//! What the probe needs to know about threads.

use std::{io, thread};

/// The kernel's number for a thread.
pub(crate) type ThreadId = u64;

/// The id of every thread on a system that does not tell them.
pub(crate) const UNKNOWN_THREAD: ThreadId = 0;

/// The calling thread's id, without the system call that `gettid` makes.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "the standard library does not give the kernel's ids")]
#[inline]
pub(crate) fn current_thread() -> ThreadId {
    let mut clock = 0;
    // SAFETY: the calling thread is alive, and the pointer is to a live value.
    let error = unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock) };
    // Linux names a thread's CPU clock by the thread's id, inverted, above three bits of flags.
    if error == 0 { (!(clock >> 3)).unsigned_abs().into() } else { UNKNOWN_THREAD }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn current_thread() -> ThreadId {
    UNKNOWN_THREAD
}

/// Starts a thread that leaves the host's signals to the host's threads.
pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let work = || {
        #[cfg(unix)]
        block_signals();
        work();
    };
    thread::Builder::new().name(name.into()).spawn(work).map(drop)
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library cannot set a signal mask")]
fn block_signals() {
    let mut every = std::mem::MaybeUninit::uninit();
    // SAFETY: `sigfillset` initialises the set before it is read. Only this thread's mask changes.
    unsafe {
        libc::sigfillset(every.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_BLOCK, every.as_ptr(), std::ptr::null_mut());
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn a_threads_id_is_the_one_that_the_kernel_lists() {
        let listed = std::fs::read_link("/proc/thread-self").unwrap();
        assert!(listed.ends_with(super::current_thread().to_string()), "{listed:?}");
    }
}
