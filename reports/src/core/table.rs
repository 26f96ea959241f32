//! The pieces of an answer for people: one model for the terminal, Markdown and HTML.

use serde::Serialize;

use super::units;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", content = "content", rename_all = "lowercase")]
pub enum Block {
    Heading(String),
    Text(String),
    /// For tools that read line by line, so never wrapped.
    Lines(Vec<String>),
    /// Advice on the command line, which the page leaves out.
    Hint(&'static str),
    /// One without rows is not shown.
    Table(Table),
    Digest(Digest),
}

/// A numbered list of things to do, which a terminal shortens to fit its screen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Digest {
    pub opening: String,
    pub items: Vec<DigestItem>,
    pub closing: String,
    pub most_lines: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DigestItem {
    pub headline: String,
    pub detail: String,
    pub command: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Align {
    Left,
    Right,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Column {
    pub title: String,
    pub align: Align,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
    /// How many more rows the list has.
    pub left_out: usize,
}

/// Makes a table column by column. A cell is `None` where nothing was measured.
pub struct TableBuilder<Row> {
    rows: Vec<Row>,
    table: Table,
}

impl Table {
    /// Of the first `top` rows.
    pub fn first<Row>(top: usize, rows: impl IntoIterator<Item = Row>) -> TableBuilder<Row> {
        let mut all = rows.into_iter();
        let rows: Vec<Row> = all.by_ref().take(top).collect();
        let cells = vec![Vec::new(); rows.len()];
        TableBuilder {
            rows,
            table: Self { columns: Vec::new(), rows: cells, left_out: all.count() },
        }
    }

    pub fn whole<Row>(rows: impl IntoIterator<Item = Row>) -> TableBuilder<Row> {
        Self::first(usize::MAX, rows)
    }
}

impl<Row> TableBuilder<Row> {
    pub fn text<C: Into<Option<String>>>(self, title: &str, cell: impl Fn(&Row) -> C) -> Self {
        self.column(title, Align::Left, cell)
    }

    pub fn figure<C: Into<Option<String>>>(self, title: &str, cell: impl Fn(&Row) -> C) -> Self {
        self.column(title, Align::Right, cell)
    }

    pub fn column<C: Into<Option<String>>>(
        mut self,
        title: &str,
        align: Align,
        cell: impl Fn(&Row) -> C,
    ) -> Self {
        let cells: Vec<Option<String>> = self.rows.iter().map(|row| cell(row).into()).collect();
        // A column of dashes says nothing, and width is scarce.
        if cells.iter().any(Option::is_some) {
            self.table.columns.push(Column { title: title.to_owned(), align });
            for (row, cell) in self.table.rows.iter_mut().zip(cells) {
                row.push(cell.unwrap_or_else(|| units::NOT_MEASURED.to_owned()));
            }
        }
        self
    }

    pub fn done(self) -> Block {
        Block::Table(self.table)
    }
}
