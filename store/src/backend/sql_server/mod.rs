//! The SQL Server back end. It sends only T-SQL that Babelfish runs too.
//!
//! One application lock orders all transactions: shared for readers, exclusive for writers. After
//! any failure the connection is dropped, which undoes the transaction and frees the lock, so no
//! later statement can run outside it.

mod bulk;
mod cells;
mod connect;
mod errors;
mod pinned;
mod prelogin;
pub(crate) mod sharing;
pub(crate) mod statements;

use std::io::{self, ErrorKind};
use std::time::Duration;

use futures_util::TryStreamExt;
use tiberius::error::Error;
use tiberius::{ToSql, TokenRow};
use tokio::runtime::{Builder, Runtime};

use self::bulk::BulkRows;
use self::connect::Client;
use self::errors::describe;
use self::statements::{COMMIT, HAS_SCHEMA, numbered};
use super::{Access, Backend, OnRow, PATIENCE};
use crate::schema::Table;
use crate::value::Value;
use crate::{ConnectionString, Dialect, Result, StoreError};

pub(crate) struct SqlServer {
    target: ConnectionString,
    /// `None` until the next transaction begins.
    client: Option<Client>,
    /// `None` only while it is dropped.
    runtime: Option<Runtime>,
}

/// Waits for one step of a conversation, for a limited time.
struct Waiter<'a> {
    runtime: &'a Runtime,
    limit: Option<Duration>,
}

impl Waiter<'_> {
    fn wait<T>(&self, step: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let Some(limit) = self.limit else { return self.runtime.block_on(step) };
        self.runtime.block_on(async {
            tokio::time::timeout(limit, step).await.unwrap_or_else(|_| {
                let message = format!("no answer within {} s", limit.as_secs());
                Err(io::Error::new(ErrorKind::TimedOut, message).into())
            })
        })
    }
}

impl SqlServer {
    /// Connects when the first transaction begins.
    pub(crate) fn new(target: &ConnectionString) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build().map_err(Error::from)?;
        Ok(Self { target: target.clone(), client: None, runtime: Some(runtime) })
    }

    pub(crate) fn connect(&mut self) -> Result<()> {
        if self.client.is_none() {
            let client =
                self.waiter(self.target.connect_timeout).wait(connect::connect(&self.target));
            self.client = Some(client.map_err(|error| StoreError::Unreachable {
                store: self.target.to_string(),
                cause: describe(&error),
            })?);
        }
        Ok(())
    }

    fn waiter(&self, limit: Option<Duration>) -> Waiter<'_> {
        Waiter { runtime: self.runtime.as_ref().expect("it is taken only by `drop`"), limit }
    }

    /// Lends the client, and keeps it only if all goes well.
    fn converse(
        &mut self,
        limit: Option<Duration>,
        talk: impl FnOnce(&mut Client, &Waiter<'_>) -> Result<()>,
    ) -> Result<()> {
        let gone = || StoreError::SqlServer("the transaction has already failed".into());
        let mut client = self.client.take().ok_or_else(gone)?;
        talk(&mut client, &self.waiter(limit))?;
        self.client = Some(client);
        Ok(())
    }

    fn run(
        &mut self,
        limit: Option<Duration>,
        sql: &str,
        parameters: &[Value<'_>],
        on_row: &mut OnRow<'_>,
    ) -> Result<()> {
        self.converse(limit, |client, waiter| {
            let results = if parameters.is_empty() {
                // A plain batch: a transaction may not begin or end inside `sp_executesql`.
                waiter.wait(client.simple_query(sql))?
            } else {
                let parameters: Vec<&dyn ToSql> = parameters.iter().map(|p| p as _).collect();
                waiter.wait(client.query(numbered(sql), &parameters))?
            };
            let mut rows = results.into_row_stream();
            while let Some(row) = waiter.wait(rows.try_next())? {
                let cells = row.cells().map(|(_, cell)| cells::from_column(cell));
                on_row(&cells.collect::<Result<Vec<_>>>()?)?;
            }
            Ok(())
        })
    }

    fn bulk_load(
        &mut self,
        table: &Table,
        rows: &mut dyn Iterator<Item = Vec<Value<'_>>>,
    ) -> Result<()> {
        let Some(first) = rows.next() else { return Ok(()) };
        let name = format!("maplens.{}", table.name);
        let columns = table.column_names();
        self.converse(self.target.command_timeout, |client, waiter| {
            let mut load = waiter.wait(client.bulk_insert_columns(&name, &columns))?;
            for row in std::iter::once(first).chain(rows) {
                let mut cells = TokenRow::with_capacity(row.len());
                for (value, column) in row.into_iter().zip(table.columns) {
                    cells.push(cells::to_column(value, column.kind));
                }
                waiter.wait(load.send(cells))?;
            }
            waiter.wait(load.finalize())?;
            Ok(())
        })
    }

    fn number(&mut self, limit: Option<Duration>, sql: &str) -> Result<Option<i64>> {
        let mut number = None;
        self.run(limit, sql, &[], &mut |row| row[0].get().map(|cell| number = cell))?;
        Ok(number)
    }
}

impl Drop for SqlServer {
    fn drop(&mut self) {
        self.client = None;
        // Otherwise a look-up of the host's name that has timed out would still be waited for.
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Backend for SqlServer {
    fn dialect(&self) -> Dialect {
        Dialect::SqlServer
    }

    fn begin(&mut self, access: Access) -> Result<()> {
        self.connect()?;
        let limit = self.target.command_timeout.map(|limit| limit + PATIENCE);
        match self.number(limit, &statements::begin(access))? {
            Some(0..) => Ok(()),
            outcome => {
                self.client = None;
                Err(StoreError::Locked(outcome.unwrap_or(-999)))
            }
        }
    }

    fn commit(&mut self) -> Result<()> {
        self.execute(COMMIT, &[])
    }

    fn rollback(&mut self) -> Result<()> {
        self.client = None;
        Ok(())
    }

    fn execute(&mut self, sql: &str, parameters: &[Value<'_>]) -> Result<()> {
        self.query(sql, parameters, &mut |_| Ok(()))
    }

    fn query(&mut self, sql: &str, parameters: &[Value<'_>], on_row: &mut OnRow<'_>) -> Result<()> {
        self.run(self.target.command_timeout, sql, parameters, on_row)
    }

    fn insert(
        &mut self,
        table: &Table,
        rows: &mut dyn Iterator<Item = Vec<Value<'_>>>,
    ) -> Result<()> {
        let mut bulk = BulkRows::new(table, self.target.packet_size);
        self.bulk_load(table, &mut rows.flat_map(|row| bulk.admit(row)))?;
        bulk.left_over().try_for_each(|mut row| {
            let sql = statements::insert(table, &row);
            row.retain(|cell| *cell != Value::Null);
            self.execute(&sql, &row)
        })
    }

    fn has_schema(&mut self) -> Result<bool> {
        Ok(self.number(self.target.command_timeout, HAS_SCHEMA)?.is_some())
    }
}
