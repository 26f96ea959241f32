//! The maps that a run has named.

use std::mem::take;

use maplens_summary::{Day, MapFacts};

use crate::MapIndex;

/// What a run has said of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Naming {
    pub(super) first_day: Day,
    pub(super) is_template: bool,
    pub(super) has_boss: bool,
}

impl Naming {
    pub(super) fn facts(self) -> MapFacts {
        MapFacts {
            is_template: self.is_template,
            boss_reported: self.has_boss,
            ..MapFacts::default()
        }
    }
}

/// Every row names a map, and a hash table of a large world's would not fit the processor's cache.
#[derive(Default)]
pub(super) struct NamedMaps {
    by_index: Vec<Option<Naming>>,
    /// So that a run of a few maps costs nothing for all the others.
    in_order: Vec<MapIndex>,
}

impl NamedMaps {
    /// A map's entry. The day counts only if the map is new to the run.
    pub(super) fn name(&mut self, map: MapIndex, day: Day) -> &mut Naming {
        let index = map.0 as usize;
        if index >= self.by_index.len() {
            self.by_index.resize(index + 1, None);
        }
        self.by_index[index].get_or_insert_with(|| {
            self.in_order.push(map);
            Naming { first_day: day, is_template: false, has_boss: false }
        })
    }

    /// Hands them over in the order in which they were named, and forgets them.
    pub(super) fn take_all(&mut self) -> Vec<(MapIndex, Naming)> {
        let maps = take(&mut self.in_order).into_iter();
        maps.filter_map(|map| Some((map, self.by_index[map.0 as usize].take()?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_keeps_its_first_day_and_the_next_run_starts_afresh() {
        let day = |number| Day::from_ymd_opt(2026, 1, number).unwrap();
        let on = |number, has_boss| Naming { first_day: day(number), is_template: false, has_boss };
        let mut named = NamedMaps::default();
        named.name(MapIndex(7), day(1));
        named.name(MapIndex(2), day(2));
        named.name(MapIndex(7), day(3)).has_boss = true;
        assert_eq!(named.take_all(), [(MapIndex(7), on(1, true)), (MapIndex(2), on(2, false))]);

        named.name(MapIndex(7), day(4));
        assert_eq!(named.take_all(), [(MapIndex(7), on(4, false))]);
    }
}
