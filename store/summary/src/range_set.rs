//! Sets of half-open ranges: of time, and of a run's sequence numbers.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Merge, Span, Timestamp};

/// Spans in rising order, none empty and no two touching.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RangeSet<T>(Vec<Span<T>>);

/// A set of instants.
pub type Intervals = RangeSet<Timestamp>;

impl<T> Default for RangeSet<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Ord + Copy> RangeSet<T> {
    /// Its spans, in order.
    pub fn spans(&self) -> &[Span<T>] {
        &self.0
    }

    /// Whether it holds no point.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// From its first point to its end.
    pub fn extent(&self) -> Option<Span<T>> {
        Some(Span::new(self.0.first()?.start, self.0.last()?.end))
    }

    /// Whether it holds a point.
    pub fn contains(&self, point: T) -> bool {
        let index = self.0.partition_point(|span| span.end <= point);
        self.0.get(index).is_some_and(|span| span.contains(point))
    }

    /// Adds a span. Cheapest in rising order.
    pub fn insert(&mut self, span: Span<T>) {
        if span.is_empty() {
            return;
        }
        match self.0.last_mut() {
            Some(last) if span.start < last.start => {
                let from = self.0.partition_point(|held| held.end < span.start);
                let to = self.0.partition_point(|held| held.start <= span.end);
                let joined = self.0[from..to].iter().fold(span, |joined, held| {
                    Span::new(joined.start.min(held.start), joined.end.max(held.end))
                });
                self.0.splice(from..to, [joined]);
            }
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => self.0.push(span),
        }
    }

    /// Its parts inside a span.
    pub fn within(&self, bounds: Span<T>) -> impl Iterator<Item = Span<T>> {
        let first = self.0.partition_point(|span| span.end <= bounds.start);
        self.0[first..].iter().map(move |span| span.overlap(bounds)).take_while(|s| !s.is_empty())
    }

    /// The points in both sets.
    pub fn intersection(&self, other: &Self) -> Self {
        Self(other.0.iter().flat_map(|bounds| self.within(*bounds)).collect())
    }

    /// The points in this set and not in the other.
    pub fn difference(&self, other: &Self) -> Self {
        let mut rest = Self::default();
        for span in &self.0 {
            let mut start = span.start;
            for hole in other.within(*span) {
                rest.insert(Span::new(start, hole.start));
                start = hole.end;
            }
            rest.insert(Span::new(start, span.end));
        }
        rest
    }
}

impl Intervals {
    /// Its total length.
    pub fn total_ms(&self) -> i64 {
        self.0.iter().map(|span| span.len_ms()).sum()
    }

    /// The length of its parts inside a span.
    #[inline]
    pub fn ms_within(&self, bounds: Span) -> i64 {
        // Asked for each quarter hour of each map, and mostly of a set as simple as these.
        match self.0[..] {
            [] => 0,
            [only] => only.overlap(bounds).len_ms(),
            _ => self.within(bounds).map(Span::len_ms).sum(),
        }
    }
}

impl<T: Ord + Copy> Merge for RangeSet<T> {
    fn merge(&mut self, other: &Self) {
        let Some((first, rest)) = other.0.split_first() else { return };
        if self.0.is_empty() {
            // A copy has no spare room, and most sets of a large world never grow.
            return self.0 = other.0.clone();
        }
        // Only the spans that the other set can reach are touched, so adding a day to a year is
        // as cheap as adding it to nothing.
        if self.0.last().is_none_or(|last| last.end <= first.start) {
            self.insert(*first);
            return self.0.extend_from_slice(rest);
        }
        let mut tail = self.0.split_off(self.0.partition_point(|span| span.end < first.start));
        tail.extend_from_slice(&other.0);
        tail.sort_by_key(|span| span.start);
        tail.into_iter().for_each(|span| self.insert(span));
    }
}

impl<T: Ord + Copy> FromIterator<Span<T>> for RangeSet<T> {
    fn from_iter<Spans: IntoIterator<Item = Span<T>>>(spans: Spans) -> Self {
        let mut set = Self::default();
        spans.into_iter().for_each(|span| set.insert(span));
        set
    }
}

/// Stored as pairs of the distance from the last span and the length, which are small numbers.
impl Serialize for Intervals {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut cursor = Timestamp(0);
        serializer.collect_seq(
            self.0
                .iter()
                .map(|span| (span.start - std::mem::replace(&mut cursor, span.end), span.len_ms())),
        )
    }
}

impl<'de> Deserialize<'de> for Intervals {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut cursor = Timestamp(0);
        let pairs = Vec::<(i64, i64)>::deserialize(deserializer)?;
        let spans = pairs.into_iter().map(|(distance, len)| {
            let start = cursor + distance;
            cursor = start + len;
            Span::new(start, cursor)
        });
        Ok(Self(spans.collect()))
    }
}
