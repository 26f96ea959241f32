//! Runs SQL as a user's own client would. For this workspace's tests: no part of the interface.

use crate::backend::{Access, Backend, DuckDb, SqlServer};
use crate::value::Value;
use crate::{Location, Result};

/// Runs statements on one connection, and gives all their rows as text. A null is `NULL`.
pub fn run(location: &Location, statements: &[&str]) -> Result<Vec<Vec<String>>> {
    let mut backend: Box<dyn Backend> = match location {
        Location::DuckDb(path) => {
            let connection = duckdb::Connection::open(path)?;
            Box::new(DuckDb::new(connection, Access::Write))
        }
        Location::SqlServer(target) => {
            let mut server = SqlServer::new(target)?;
            server.connect()?;
            Box::new(server)
        }
    };
    let mut rows = Vec::new();
    for statement in statements {
        backend.query(statement, &[], &mut |row| {
            rows.push(row.iter().map(text).collect());
            Ok(())
        })?;
    }
    Ok(rows)
}

fn text(cell: &Value<'_>) -> String {
    match cell {
        Value::Null => "NULL".into(),
        Value::Flag(flag) => flag.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Real(number) => number.to_string(),
        Value::Text(text) => text.to_string(),
        Value::Blob(bytes) => format!("{bytes:02x?}"),
        Value::Date(day) => day.to_string(),
        Value::Time(time) => time.to_utc().naive_utc().to_string(),
    }
}
