//! Which rows can go in a bulk load. The rest are inserted one by one.

use crate::schema::{Column, Kind, Table};
use crate::value::Value;

/// tiberius refuses over 65,535 bytes in a bulk load, and SQL Server is reported to reject its
/// large values there (tiberius-rs/tiberius#322).
const LONGEST_BLOB: usize = 8000;
const PACKET_HEADER_BYTES: usize = 8;
/// The token that ends a load. Babelfish reads only as far as its first byte, and takes any later
/// packet for a new request, which it refuses. So a load must end with this token in one packet.
const DONE_BYTES: usize = 13;

type Row<'a> = Vec<Value<'a>>;

/// Follows the length of a load, and holds rows back until it could end after them.
pub(super) struct BulkRows<'a> {
    columns: &'static [Column],
    packet_bytes: usize,
    bytes: usize,
    held: Vec<Row<'a>>,
    too_large: Vec<Row<'a>>,
}

impl<'a> BulkRows<'a> {
    pub(super) fn new(table: &Table, packet_size: u32) -> Self {
        // Babelfish rounds the size down to whole words.
        let packet_bytes = packet_size as usize / 4 * 4 - PACKET_HEADER_BYTES;
        let bytes = 3 + table.columns.iter().map(description_bytes).sum::<usize>();
        Self { columns: table.columns, packet_bytes, bytes, held: vec![], too_large: vec![] }
    }

    /// Takes a row, and gives those that can now be sent.
    pub(super) fn admit(&mut self, row: Row<'a>) -> Vec<Row<'a>> {
        if row.iter().any(|cell| matches!(cell, Value::Blob(blob) if blob.len() > LONGEST_BLOB)) {
            self.too_large.push(row);
            return Vec::new();
        }
        self.bytes += 1 + row.iter().zip(self.columns).map(cell_bytes).sum::<usize>();
        self.held.push(row);
        let can_end = self.bytes % self.packet_bytes + DONE_BYTES <= self.packet_bytes;
        if can_end { std::mem::take(&mut self.held) } else { Vec::new() }
    }

    pub(super) fn left_over(self) -> impl Iterator<Item = Row<'a>> {
        self.held.into_iter().chain(self.too_large)
    }
}

/// A column's part of MS-TDS's COLMETADATA.
fn description_bytes(column: &Column) -> usize {
    let type_bytes = match column.kind {
        Kind::Date => 1,
        Kind::Flag | Kind::Integer | Kind::Real | Kind::Time => 2,
        Kind::Blob => 3,
        Kind::Name | Kind::Word => 8,
    };
    7 + type_bytes + 2 * column.name.len()
}

/// A cell's part of MS-TDS's ROW. Babelfish calls every column nullable, so each has a length.
fn cell_bytes((cell, column): (&Value<'_>, &Column)) -> usize {
    match cell {
        // A null is only a length, which is as wide as its column's.
        Value::Null => match column.kind {
            Kind::Name | Kind::Word => 2,
            Kind::Blob => 8,
            Kind::Date | Kind::Flag | Kind::Integer | Kind::Real | Kind::Time => 1,
        },
        Value::Flag(_) => 2,
        Value::Integer(_) | Value::Real(_) => 9,
        Value::Date(_) => 4,
        Value::Time(_) => 8,
        Value::Text(text) => 2 + 2 * text.encode_utf16().count(),
        Value::Blob(blob) if blob.is_empty() => 12,
        Value::Blob(blob) => 16 + blob.len(),
    }
}
