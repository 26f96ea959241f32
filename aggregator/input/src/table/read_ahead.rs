//! Cuts a table into cells on a second thread, while the caller works out what they mean.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::{panic, thread};

use super::{InputTable, Record};
use crate::error::{Fault, InputError};
use crate::report::Notes;

/// These go round between the threads, and together fit the processor's cache.
const BLOCKS: usize = 4;
const ROWS_PER_BLOCK: usize = 512;
/// Ends a block early, so that very long rows are not held by the hundred.
const BYTES_PER_BLOCK: usize = 1 << 18;

/// Rows, each with whether it is sound.
type Block = Vec<(Record, Result<(), Fault>)>;

impl InputTable<'_> {
    /// Shows `visit` each row in order, until it fails. Gives what the table itself had to note.
    pub fn for_each(
        self,
        mut visit: impl FnMut(&Record, Result<(), Fault>) -> Result<(), InputError>,
    ) -> Result<Notes, InputError> {
        thread::scope(|threads| {
            let ((to_fill, unfilled), (to_visit, filled)) = (channel(), channel());
            for _ in 0..BLOCKS {
                let _ = to_fill.send(Block::new());
            }
            let reader = threads.spawn(move || self.fill_all(&unfilled, &to_visit));
            for mut block in filled {
                for (record, outcome) in &mut block {
                    visit(record, std::mem::replace(outcome, Ok(())))?;
                }
                // The reader may have ended.
                let _ = to_fill.send(block);
            }
            reader.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
        })
    }

    fn fill_all(
        mut self,
        unfilled: &Receiver<Block>,
        to_visit: &Sender<Block>,
    ) -> Result<Notes, InputError> {
        let mut notes = Notes::default();
        for mut block in unfilled {
            block.resize_with(ROWS_PER_BLOCK, || (Record::default(), Ok(())));
            let (mut rows, mut bytes, mut has_more) = (0, 0, Ok(true));
            while rows < ROWS_PER_BLOCK && bytes < BYTES_PER_BLOCK && matches!(has_more, Ok(true)) {
                let (record, outcome) = &mut block[rows];
                let read = self.read(record, &mut notes);
                has_more = read.map(|row| row.map(|row| *outcome = row).is_some());
                rows += usize::from(matches!(has_more, Ok(true)));
                bytes += record.cells.text.capacity();
            }
            block.truncate(rows);
            // The rows before an error go first, since one of them may hold an earlier one.
            if to_visit.send(block).is_err() | !has_more? {
                break;
            }
        }
        Ok(notes)
    }
}
