//! A connection that adds rows on a thread of its own, while its owner works out the next ones.

use std::panic::resume_unwind;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use duckdb::Connection;
use duckdb::arrow::array::RecordBatch;

use crate::Result;

/// Some megabytes.
const BATCHES_WAITING: usize = 8;

type Appending = JoinHandle<duckdb::Result<()>>;

pub(super) struct WriteBehind {
    connection: Arc<Mutex<Connection>>,
    /// The latest, which waits for the one before it.
    appending: Option<Appending>,
}

impl WriteBehind {
    pub(super) fn new(connection: Connection) -> Self {
        Self { connection: Arc::new(Mutex::new(connection)), appending: None }
    }

    /// The connection, once it holds every row; or the error that kept some out.
    pub(super) fn caught_up(&mut self) -> Result<MutexGuard<'_, Connection>> {
        wait_for(self.appending.take())?;
        Ok(lock(&self.connection))
    }

    /// Adds rows to a table. If DuckDB refuses them, the next statement may be the one to say so.
    pub(super) fn append(
        &mut self,
        table: &'static str,
        batches: impl Iterator<Item = Result<RecordBatch>>,
    ) -> Result<()> {
        let (sender, receiver) = sync_channel(BATCHES_WAITING);
        let (connection, earlier) = (self.connection.clone(), self.appending.take());
        self.appending = Some(thread::spawn(move || {
            wait_for(earlier)?;
            append_all(&lock(&connection), table, receiver)
        }));
        for batch in batches {
            if sender.send(batch?).is_err() {
                return self.caught_up().map(drop);
            }
        }
        Ok(())
    }
}

impl Drop for WriteBehind {
    /// The file must be closed on return, since the caller may open it again.
    fn drop(&mut self) {
        let _ = self.appending.take().map(JoinHandle::join);
    }
}

fn append_all(
    connection: &Connection,
    table: &str,
    batches: Receiver<RecordBatch>,
) -> duckdb::Result<()> {
    let mut appender = connection.appender_to_catalog_and_db(table, "store", "maplens")?;
    batches.into_iter().try_for_each(|batch| appender.append_record_batch(batch))?;
    // Dropping an appender would flush it too, but hide any error.
    appender.flush()
}

fn wait_for(appending: Option<Appending>) -> duckdb::Result<()> {
    appending.map_or(Ok(()), |thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
}

fn lock(connection: &Mutex<Connection>) -> MutexGuard<'_, Connection> {
    connection.lock().unwrap_or_else(PoisonError::into_inner)
}
