//! Refuses a file whose rows say different things of one map or player at one time. Only the last
//! would count, and the usual cause is a column that was not read.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::time::Duration;

use foldhash::HashMap;
use foldhash::quality::RandomState;
use maplens_summary::Timestamp;

use crate::error::{Fault, quoted};
use crate::table::{Field, InputTable, Record, Source, heading_key};
use crate::{Action, Row};

/// Bounds the memory. It is also as many listings as it takes to show what a player column is.
const ROWS_REMEMBERED: usize = 100_000;
/// A script that asks several servers in turn dates their rows up to this far apart.
const ONE_MOMENT: Duration = Duration::from_secs(10);
/// One character's stays may overlap this much, while the next map loads.
const MAP_CHANGE_MS: i64 = 60_000;
/// A player who changes maps during a poll is listed twice, but that is rare.
const FEWEST_DOUBLE_LISTINGS: usize = 3;
const LISTINGS_PER_DOUBLE: usize = 10;

pub struct Repeats {
    hasher: RandomState,
    /// The last row about each subject and time, by their hash.
    seen: HashMap<u64, Statement>,
    moment_ms: i64,
    is_player_column_given: bool,
    are_accounts: Option<bool>,
    /// By the hash of each account.
    last_stays: HashMap<u64, LastStay>,
    listings: usize,
    double_listings: usize,
    /// The lines of the first.
    first_double: Option<[u64; 2]>,
}

#[derive(Clone, Copy)]
struct Statement {
    line: u64,
    /// The hash of what the row says.
    content: u64,
}

struct LastStay {
    line: u64,
    span: Range<Timestamp>,
}

impl Repeats {
    pub fn new(source: Source, interval: Option<Duration>) -> Self {
        let moment = interval.map_or(Duration::ZERO, |interval| ONE_MOMENT.min(interval / 10));
        Self {
            hasher: RandomState::default(),
            seen: HashMap::default(),
            moment_ms: (moment.as_millis() as i64).max(1),
            is_player_column_given: source.given_name(Field::Player).is_some(),
            are_accounts: None,
            last_stays: HashMap::default(),
            listings: 0,
            double_listings: 0,
            first_double: None,
        }
    }

    pub fn check(
        &mut self,
        table: &InputTable,
        record: &Record,
        server: &str,
        row: &Row,
    ) -> Result<(), Fault> {
        let cause = match *row.action.parts().0 {
            Action::Counted { .. } => self.second_count(record, server, row),
            Action::Listed(player) if self.listings < ROWS_REMEMBERED => {
                self.second_listing(table, record, (server, player), row)
            }
            Action::Stay { player, until: Some(until) } if until > row.time => {
                self.second_stay(table, record, (server, player), row.time..until, row)
            }
            _ => None,
        };
        cause.map_or(Ok(()), |cause| Err(Fault::File(cause)))
    }

    /// Why the player column cannot be believed, now that all rows are read.
    pub fn doubt(&self) -> Option<String> {
        let [first, second] = self.first_double?;
        let is_common = self.double_listings >= FEWEST_DOUBLE_LISTINGS
            && self.double_listings * LISTINGS_PER_DOUBLE >= self.listings;
        (is_common && !self.is_player_column_given).then(|| {
            format!(
                "one player is often on two maps at once, first on lines {first} and {second}, so \
                 several would count as one; name the column that tells players apart with \
                 --player-column, or that of servers with --server-column"
            )
        })
    }

    /// Any cell counts: two servers may have the same number of players, under different hosts.
    fn second_count(&mut self, record: &Record, server: &str, row: &Row) -> Option<String> {
        let mut cells = self.hasher.build_hasher();
        record.all_cells().for_each(|cell| cell.hash(&mut cells));
        let subject = (server, row.map, row.instance, row.time.0 / self.moment_ms);
        let line = self.contradicted_line(subject, record.line, cells.finish())?;
        Some(format!(
            "the map {} has another count at this time, on line {line}. If the rows are of \
             different servers, name their column with --server-column; if of copies of the map, \
             with --instance-column. --query can add them up, or choose one",
            quoted(record.get(Field::Map))
        ))
    }

    fn second_listing(
        &mut self,
        table: &InputTable,
        record: &Record,
        player: (&str, u64),
        row: &Row,
    ) -> Option<String> {
        self.listings += 1;
        let [earlier, own] = self.replace((player, row.time), record.line, row.map)?;
        if earlier.content != own.content {
            self.double_listings += 1;
            self.first_double.get_or_insert([earlier.line, own.line]);
        }
        self.are_accounts(table, record).then(|| two_characters(table, record, earlier.line))
    }

    fn second_stay(
        &mut self,
        table: &InputTable,
        record: &Record,
        player: (&str, u64),
        span: Range<Timestamp>,
        row: &Row,
    ) -> Option<String> {
        if let Some(line) = self.contradicted_line((player, &span), record.line, row.map) {
            return Some(format!(
                "the player is on another map for just the same time on line {line}. If these are \
                 the times of a whole session, work out each map's part with --query; if the rows \
                 are two characters', name their column with --player-column"
            ));
        }
        if !self.are_accounts(table, record) {
            return None;
        }
        let own = LastStay { line: record.line, span: span.clone() };
        let earlier = self.last_stays.insert(self.hasher.hash_one(player), own)?;
        let overlap_ms = span.end.min(earlier.span.end) - span.start.max(earlier.span.start);
        (span != earlier.span && overlap_ms > MAP_CHANGE_MS)
            .then(|| two_characters(table, record, earlier.line))
    }

    /// Whether the players were taken from a column of accounts, without the user saying so.
    fn are_accounts(&mut self, table: &InputTable, record: &Record) -> bool {
        *self.are_accounts.get_or_insert_with(|| {
            !self.is_player_column_given
                && heading_key(table.heading_of(record, Field::Player)).starts_with("account")
        })
    }

    /// The line of an earlier row that said something else of the subject.
    fn contradicted_line(
        &mut self,
        subject: impl Hash,
        line: u64,
        content: impl Hash,
    ) -> Option<u64> {
        let [earlier, own] = self.replace(subject, line, content)?;
        (earlier.content != own.content).then_some(earlier.line)
    }

    /// Remembers a row. If it is not the first about its subject, gives the one before and itself.
    fn replace(
        &mut self,
        subject: impl Hash,
        line: u64,
        content: impl Hash,
    ) -> Option<[Statement; 2]> {
        if self.seen.len() == ROWS_REMEMBERED {
            self.seen.clear();
        }
        let own = Statement { line, content: self.hasher.hash_one(content) };
        Some([self.seen.insert(self.hasher.hash_one(subject), own)?, own])
    }
}

fn two_characters(table: &InputTable, record: &Record, earlier_line: u64) -> String {
    format!(
        "the same account is on line {earlier_line} at this time, so two characters would count as \
         one; name the column of characters with --player-column, or say --player-column {} to \
         count accounts",
        quoted(table.heading_of(record, Field::Player))
    )
}
