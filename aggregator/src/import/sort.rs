//! Sorts any number of rows in bounded memory, keeping the order of those that tie.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use maplens_summary::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Row;

/// About 70 MB.
pub(super) const ROWS_IN_MEMORY: usize = 1 << 20;
/// How much of each spilled run is in memory during the merge.
const ROWS_PER_BLOCK: usize = 1024;
/// Rows in memory are held in runs this long, so that each can be freed once it is taken.
const ROWS_PER_RUN: usize = 1 << 15;

/// A row, and where it came from.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct StagedRow {
    pub(super) server: u32,
    pub(super) file: u32,
    pub(super) row: Row,
}

impl StagedRow {
    fn key(&self) -> (u32, Timestamp) {
        (self.server, self.row.time)
    }
}

pub(super) struct Sorter {
    limit: usize,
    held: Vec<Vec<StagedRow>>,
    held_count: usize,
    spilled: Vec<SortedBlock>,
}

impl Sorter {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, held: Vec::new(), held_count: 0, spilled: Vec::new() }
    }

    pub(super) fn push(&mut self, entry: StagedRow) -> io::Result<()> {
        if self.held_count == self.limit {
            self.spill()?;
        }
        if self.held_count.is_multiple_of(ROWS_PER_RUN) {
            self.held.push(Vec::with_capacity(ROWS_PER_RUN));
        }
        self.held[self.held_count / ROWS_PER_RUN].push(entry);
        self.held_count += 1;
        Ok(())
    }

    fn spill(&mut self) -> io::Result<()> {
        let mut entries = Vec::with_capacity(std::mem::take(&mut self.held_count));
        entries.extend(self.held.drain(..).flatten());
        entries.sort_by_key(StagedRow::key);
        let mut file = BufWriter::new(tempfile::tempfile()?);
        for block in entries.chunks(ROWS_PER_BLOCK) {
            let bytes = postcard::to_stdvec(block).map_err(io::Error::other)?;
            file.write_all(&(bytes.len() as u64).to_le_bytes())?;
            file.write_all(&bytes)?;
        }
        let mut file = file.into_inner()?;
        file.rewind()?;
        let file = Some(BufReader::new(file));
        self.spilled.push(SortedBlock { block: Vec::new().into_iter(), file });
        Ok(())
    }

    /// The entries by server, then time.
    pub(super) fn finish(self) -> io::Result<Sorted> {
        let mut sorted = Sorted { runs: self.spilled, heads: BinaryHeap::new() };
        for mut entries in self.held {
            entries.sort_by_key(StagedRow::key);
            sorted.runs.push(SortedBlock { block: entries.into_iter(), file: None });
        }
        (0..sorted.runs.len()).try_for_each(|run| sorted.queue(run))?;
        Ok(sorted)
    }
}

struct SortedBlock {
    block: std::vec::IntoIter<StagedRow>,
    file: Option<BufReader<File>>,
}

pub(super) struct Sorted {
    runs: Vec<SortedBlock>,
    /// Each unfinished run's next key. Ties go to the earlier run.
    heads: BinaryHeap<Reverse<((u32, Timestamp), usize)>>,
}

impl Sorted {
    /// The server and time of the next entry.
    pub(super) fn peek(&self) -> Option<(u32, Timestamp)> {
        self.heads.peek().map(|Reverse((key, _))| *key)
    }

    /// The next rows, if they have this server and time, by file.
    pub(super) fn take(&mut self, key: (u32, Timestamp)) -> io::Result<Vec<(u32, Vec<Row>)>> {
        let mut files: Vec<(u32, Vec<Row>)> = Vec::new();
        while self.peek() == Some(key)
            && let Some(Reverse((_, run))) = self.heads.pop()
        {
            let block = &mut self.runs[run].block;
            let count = block.as_slice().iter().take_while(|entry| entry.key() == key).count();
            for StagedRow { file, row, .. } in block.take(count) {
                match files.last_mut() {
                    Some((last, rows)) if *last == file => rows.push(row),
                    _ => files.push_mut((file, Vec::with_capacity(count))).1.push(row),
                }
            }
            self.queue(run)?;
        }
        Ok(files)
    }

    fn queue(&mut self, index: usize) -> io::Result<()> {
        let run = &mut self.runs[index];
        if run.block.as_slice().is_empty()
            && let Some(file) = &mut run.file
            && !file.fill_buf()?.is_empty()
        {
            let mut len = [0; 8];
            file.read_exact(&mut len)?;
            let mut bytes = vec![0; u64::from_le_bytes(len) as usize];
            file.read_exact(&mut bytes)?;
            let block: Vec<StagedRow> = postcard::from_bytes(&bytes).map_err(io::Error::other)?;
            run.block = block.into_iter();
        }
        match run.block.as_slice().first() {
            Some(next) => self.heads.push(Reverse((next.key(), index))),
            None => run.block = Vec::new().into_iter(),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Action;

    #[test]
    fn spilling_to_disk_gives_the_order_of_a_stable_sort() {
        const ROWS: u64 = 3 * ROWS_PER_RUN as u64 + 4000;
        let entry = |line: u64| StagedRow {
            server: (line * 7 % 3) as u32,
            file: 0,
            row: Row {
                time: Timestamp((line * 7919 % 101) as i64),
                map: None,
                instance: None,
                action: Action::Enter(line),
            },
        };
        let mut expected: Vec<StagedRow> = (0..ROWS).map(entry).collect();
        expected.sort_by_key(StagedRow::key);

        let mut sorter = Sorter::new(ROWS_PER_RUN + 1500);
        (0..ROWS).for_each(|line| sorter.push(entry(line)).unwrap());
        assert_eq!((sorter.spilled.len(), sorter.held.len()), (2, 2));
        let mut sorted = sorter.finish().unwrap();
        let instants = std::iter::from_fn(|| sorted.take(sorted.peek()?).unwrap().pop());
        let merged: Vec<_> = instants.flat_map(|(_, rows)| rows).collect();
        assert_eq!(merged, expected.into_iter().map(|entry| entry.row).collect::<Vec<_>>());
    }
}
