//! Tells a file's new rows from those already known, one instant at a time.
//!
//! Rows have no ids, and two equal rows may be two real kills. So a row counts as often as the
//! file that has it most often has it.

use foldhash::HashMap;
use maplens_input::Qualifiers;

use crate::{Action, Row};

/// Where an instant lies in the file that brings rows for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Position {
    /// The file begins in the instant in which all that is known ends: a log cut in two.
    Seam,
    /// The file's last instant, so its rows come before any others.
    End,
    /// Anywhere else.
    Within,
}

/// Adds a file's rows of one instant to the known ones, and says how many were new or said more.
pub(super) fn add(known: &mut Vec<Row>, mut incoming: Vec<Row>, position: Position) -> usize {
    let count = incoming.len();
    if known.is_empty() {
        *known = incoming;
        return count;
    } else if position == Position::Seam && !overlaps(known, &incoming) {
        known.append(&mut incoming);
        return count;
    } else if *known == incoming {
        return 0;
    }
    let mut new = Vec::new();
    let mut improved = 0;
    for (twin, row) in twins(known, &incoming).into_iter().zip(&mut incoming) {
        let Some(twin) = twin.map(|place| &mut known[place]) else {
            new.push(row.clone());
            continue;
        };
        let (plain, qualifiers) = row.action.parts();
        row.action = plain.clone().with(combined(qualifiers, twin.action.parts().1));
        improved += usize::from(row != twin);
        twin.action = row.action.clone();
    }
    let added = new.len();
    if added > 0 && count == known.len() + added {
        // The file has the whole instant, so it knows the order.
        *known = incoming;
    } else {
        let at = if position == Position::End { 0 } else { known.len() };
        known.splice(at..at, new);
    }
    added + improved
}

/// For each incoming row, the place of the known row that it repeats. A row that is imported again
/// with another flag or column is still the same row, so equal rows pair first and then such ones.
fn twins(known: &[Row], incoming: &[Row]) -> Vec<Option<usize>> {
    let mut twins = vec![None; incoming.len()];
    let mut is_paired = vec![false; known.len()];
    for is_exact in [true, false] {
        let identity = |row: &Row| {
            let action = if is_exact { &row.action } else { row.action.parts().0 };
            postcard::to_stdvec(&(row.map, row.instance, action)).expect("rows always serialise")
        };
        let mut unpaired = HashMap::<Vec<u8>, Vec<usize>>::default();
        for (place, row) in known.iter().enumerate().rev().filter(|(place, _)| !is_paired[*place]) {
            unpaired.entry(identity(row)).or_default().push(place);
        }
        for (row, twin) in incoming.iter().zip(&mut twins).filter(|(_, twin)| twin.is_none()) {
            let agrees =
                |place: &mut usize| agree(known[*place].action.parts().1, row.action.parts().1);
            *twin = unpaired.get_mut(&identity(row)).and_then(|places| places.pop_if(agrees));
            twin.iter().for_each(|place| is_paired[*place] = true);
        }
    }
    twins
}

/// Ticks of two loops are two ticks, however alike.
fn agree(one: &Qualifiers, other: &Qualifiers) -> bool {
    let pairs = [
        (&one.loop_name, &other.loop_name),
        (&one.phase, &other.phase),
        (&one.activity, &other.activity),
    ];
    pairs.iter().all(|(one, other)| one.is_none() || other.is_none() || one == other)
}

fn combined(one: &Qualifiers, other: &Qualifiers) -> Qualifiers {
    Qualifiers {
        is_ignored: one.is_ignored || other.is_ignored,
        is_idle: one.is_idle || other.is_idle,
        loop_name: one.loop_name.clone().or(other.loop_name.clone()),
        phase: one.phase.clone().or(other.phase.clone()),
        activity: one.activity.clone().or(other.activity.clone()),
        sample_of: one.sample_of.or(other.sample_of),
    }
}

/// Whether a file opens by repeating the known rows, as exports with inclusive ends do. Copies of
/// one counting row are no sign of that: they are how a busy second looks.
fn overlaps(known: &[Row], incoming: &[Row]) -> bool {
    let counts = matches!(known[0].action.parts().0, Action::Tick { .. } | Action::Measure(..));
    let mut twins = twins(known, incoming).into_iter();
    (0..known.len()).all(|place| twins.next() == Some(Some(place)))
        && !(counts && known.iter().all(|row| *row == known[0]))
}

#[cfg(test)]
mod tests {
    use maplens_summary::Timestamp;

    use super::*;

    fn union(known: &[u64], incoming: &[u64], position: Position) -> (Vec<Row>, usize) {
        let mut all = ticks(known);
        let new = add(&mut all, ticks(incoming), position);
        (all, new)
    }

    fn ticks(durations: &[u64]) -> Vec<Row> {
        let action = |nanos: &u64| Action::Tick { nanos: *nanos, weight: 1 };
        let row = |action| Row { time: Timestamp(0), map: None, instance: None, action };
        durations.iter().map(action).map(row).collect()
    }

    #[test]
    fn equal_rows_count_as_often_as_one_file_has_them() {
        assert_eq!(union(&[1, 1], &[1], Position::Within), (ticks(&[1, 1]), 0));
        assert_eq!(union(&[1], &[2, 1, 1], Position::Within), (ticks(&[2, 1, 1]), 2));
        assert_eq!(union(&[1, 2], &[2, 3], Position::Within), (ticks(&[1, 2, 3]), 1));
        assert_eq!(union(&[3], &[1, 2], Position::End), (ticks(&[1, 2, 3]), 2));
    }

    #[test]
    fn a_log_cut_within_an_instant_is_joined() {
        assert_eq!(union(&[1], &[1], Position::Seam), (ticks(&[1, 1]), 1));
        assert_eq!(union(&[1, 2], &[2], Position::Seam), (ticks(&[1, 2, 2]), 1));
    }

    #[test]
    fn an_overlapping_export_is_not_doubled() {
        assert_eq!(union(&[1, 2], &[1, 2, 3], Position::Seam), (ticks(&[1, 2, 3]), 1));
    }
}
