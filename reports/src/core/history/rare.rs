//! Keeps the history of a large, quiet world small.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use maplens_summary::Merge;

/// A bulky value that most maps leave empty. Clones share it until one of them changes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rare<T>(Arc<T>);

impl<T: Clone + Default + PartialEq + Merge> Rare<T> {
    /// Merges a value in, and stays shared if that is empty.
    pub(super) fn add(&mut self, other: &T) {
        if *other != T::default() {
            T::merge(self, other);
        }
    }
}

impl<T> From<T> for Rare<T> {
    fn from(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Deref for Rare<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Clone> DerefMut for Rare<T> {
    fn deref_mut(&mut self) -> &mut T {
        Arc::make_mut(&mut self.0)
    }
}
