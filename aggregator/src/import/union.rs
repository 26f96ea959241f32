//! Tells a file's new rows from those already known, one instant at a time.
//!
//! Rows have no ids, and two equal rows may be two real kills. So a row counts as often as the
//! file that has it most often has it.

use foldhash::HashMap;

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

/// Adds a file's rows of one instant to the known ones, and says how many were new.
pub(super) fn add(known: &mut Vec<Row>, mut incoming: Vec<Row>, position: Position) -> usize {
    let before = known.len();
    if known.is_empty() || position == Position::Seam && !overlaps(known, &incoming) {
        known.append(&mut incoming);
    } else if *known != incoming {
        let identity = |row: &Row| postcard::to_stdvec(row).expect("rows always serialise");
        let mut unmatched = HashMap::<Vec<u8>, usize>::default();
        known.iter().for_each(|row| *unmatched.entry(identity(row)).or_default() += 1);
        let is_new = |row: &&Row| match unmatched.get_mut(&identity(row)) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        };
        let new: Vec<Row> = incoming.iter().filter(is_new).cloned().collect();
        if !new.is_empty() && incoming.len() == before + new.len() {
            // The file has the whole instant, so it knows the order.
            *known = incoming;
        } else {
            let at = if position == Position::End { 0 } else { before };
            known.splice(at..at, new);
        }
    }
    known.len() - before
}

/// Whether a file opens by repeating the known rows, as exports with inclusive ends do. Copies of
/// one counting row are no sign of that: they are how a busy second looks.
fn overlaps(known: &[Row], incoming: &[Row]) -> bool {
    let counts = matches!(known[0].action, Action::Tick { .. } | Action::Measure(..));
    incoming.starts_with(known) && !(counts && known.iter().all(|row| *row == known[0]))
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
    fn a_log_cut_within_an_instant_is_joined_and_an_overlapping_export_is_not_doubled() {
        assert_eq!(union(&[1], &[1], Position::Seam), (ticks(&[1, 1]), 1));
        assert_eq!(union(&[1, 2], &[2], Position::Seam), (ticks(&[1, 2, 2]), 1));
        assert_eq!(union(&[1, 2], &[1, 2, 3], Position::Seam), (ticks(&[1, 2, 3]), 1));
    }
}
