//! The primitives that threads share. Under `--cfg maplens_loom`, loom stands in for the atomics.

#[cfg(all(test, maplens_loom))]
pub(crate) use loom::sync::atomic::{AtomicU32, AtomicU64};
#[cfg(not(all(test, maplens_loom)))]
pub(crate) use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks without passing another thread's panic on to the host.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a value off its neighbours' cache lines, which processors fetch in pairs.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Padded<T>(pub T);
