//! Figures by quarter hour.

use serde::{Deserialize, Serialize};

use crate::{Merge, Quarter};

/// A value for each quarter hour that has one, in time order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quarters<T>(Vec<(Quarter, T)>);

impl<T> Default for Quarters<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Quarters<T> {
    /// The quarter hours and their values.
    pub fn entries(&self) -> &[(Quarter, T)] {
        &self.0
    }

    /// One quarter hour's value.
    pub fn get(&self, quarter: Quarter) -> Option<&T> {
        self.find(quarter).ok().map(|index| &self.0[index].1)
    }

    /// One quarter hour's value, made if need be. Cheapest in rising order.
    pub fn at(&mut self, quarter: Quarter) -> &mut T
    where
        T: Default,
    {
        let index = self.find(quarter).unwrap_or_else(|index| {
            self.0.insert(index, (quarter, T::default()));
            index
        });
        &mut self.0[index].1
    }

    fn find(&self, quarter: Quarter) -> Result<usize, usize> {
        match self.0.last() {
            Some((last, _)) if *last == quarter => Ok(self.0.len() - 1),
            Some((last, _)) if *last < quarter => Err(self.0.len()),
            _ => self.0.binary_search_by_key(&quarter, |(held, _)| *held),
        }
    }
}

impl<T: Default + Merge> Merge for Quarters<T> {
    fn merge(&mut self, other: &Self) {
        let Some((first, _)) = other.0.first() else { return };
        // Later entries are set aside, or each new one would move them all.
        let later = self.0.split_off(self.0.partition_point(|(held, _)| held < first));
        let mut later = later.into_iter().peekable();
        for (quarter, value) in &other.0 {
            self.0.extend(std::iter::from_fn(|| later.next_if(|(held, _)| held <= quarter)));
            self.at(*quarter).merge(value);
        }
        self.0.extend(later);
    }
}
