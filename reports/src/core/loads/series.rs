//! One map's load over time.

/// A value for each position on a time axis. Stretches of zeros take no room, since most zones of
/// a large world are loaded only now and then.
#[derive(Clone, Debug, Default)]
pub(crate) struct Series {
    /// Each stretch's first position, and where its values start.
    stretches: Vec<(usize, usize)>,
    values: Vec<f64>,
}

impl Series {
    /// Sets a position after all those set so far.
    pub fn push(&mut self, position: usize, value: f64) {
        if value <= 0.0 {
            return;
        }
        let next = self.stretches.last().map(|(first, start)| first + self.values.len() - start);
        if next != Some(position) {
            self.stretches.push((position, self.values.len()));
        }
        self.values.push(value);
    }

    /// How many positions are not zero.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    fn stretch(&self, index: usize) -> (usize, &[f64]) {
        let (first, start) = self.stretches[index];
        let end = self.stretches.get(index + 1).map_or(self.values.len(), |next| next.1);
        (first, &self.values[start..end])
    }

    fn each_stretch(&self) -> impl Iterator<Item = (usize, &[f64])> {
        (0..self.stretches.len()).map(|index| self.stretch(index))
    }

    /// The positions that are not zero, with their values.
    pub fn entries(&self) -> impl Iterator<Item = (usize, f64)> {
        self.each_stretch().flat_map(|(first, values)| (first..).zip(values.iter().copied()))
    }

    pub fn at(&self, position: usize) -> f64 {
        let after = self.stretches.partition_point(|(first, _)| *first <= position);
        let stretch = after.checked_sub(1).map(|index| self.stretch(index));
        stretch.and_then(|(first, values)| values.get(position - first).copied()).unwrap_or(0.0)
    }

    /// Its highest value, and the first position that has it.
    pub fn peak(&self) -> (usize, f64) {
        highest(self.entries())
    }

    /// Adds it, times a factor, to a value for each position.
    pub fn add_to(&self, totals: &mut [f64], factor: f64) {
        for (first, values) in self.each_stretch() {
            for (total, value) in totals[first..].iter_mut().zip(values) {
                *total += factor * value;
            }
        }
    }

    /// Whether adding it, times a factor, would lift no total over a limit.
    pub fn fits(&self, totals: &[f64], factor: f64, limit: f64) -> bool {
        self.each_stretch().all(|(first, values)| {
            totals[first..].iter().zip(values).all(|(total, value)| total + factor * value <= limit)
        })
    }
}

impl FromIterator<(usize, f64)> for Series {
    fn from_iter<Entries: IntoIterator<Item = (usize, f64)>>(entries: Entries) -> Self {
        let mut series = Self::default();
        entries.into_iter().for_each(|(position, value)| series.push(position, value));
        series
    }
}

/// The first of the highest entries; zero if there is none.
pub(crate) fn highest(entries: impl Iterator<Item = (usize, f64)>) -> (usize, f64) {
    entries.fold((0, 0.0), |best, entry| if entry.1 > best.1 { entry } else { best })
}
