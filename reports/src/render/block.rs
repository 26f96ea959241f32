//! The pieces of an answer for people. They hold plain text: each format escapes it its own way.

use crate::units;

/// A piece of an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    /// The title of what follows.
    Heading(String),
    /// A paragraph.
    Text(String),
    /// A table. One with no rows is left out.
    Table(Table),
}

/// Rows of text under titles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// Each column's title, and whether it holds figures, which are set to the right.
    pub(super) columns: Vec<(String, bool)>,
    pub(super) rows: Vec<Vec<String>>,
    is_list: bool,
}

impl Table {
    /// A list, which `--top` cuts. A title that starts with `>` is that of a column of figures.
    pub fn list<const N: usize>(
        titles: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Block {
        Self::make(&titles, rows.into_iter().map(Vec::from).collect(), true)
    }

    /// A table that is always shown whole. Titles are as for [`list`](Self::list).
    pub fn whole<const N: usize>(
        titles: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Block {
        Self::make(&titles, rows.into_iter().map(Vec::from).collect(), false)
    }

    fn make(titles: &[&str], rows: Vec<Vec<String>>, is_list: bool) -> Block {
        let column =
            |title: &&str| (title.trim_start_matches('>').to_owned(), title.starts_with('>'));
        let mut table = Self { columns: titles.iter().map(column).collect(), rows, is_list };
        table.drop_unmeasured_columns();
        Block::Table(table)
    }

    /// A column of dashes says nothing, and width is scarce.
    fn drop_unmeasured_columns(&mut self) {
        for column in (1..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[column] == units::NOT_MEASURED) {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
    }
}

impl Block {
    pub(super) fn cut(self, top: usize) -> Vec<Self> {
        match self {
            Self::Table(table) if table.rows.is_empty() => Vec::new(),
            Self::Table(mut table) if table.is_list && table.rows.len() > top => {
                let more = units::count(table.rows.split_off(top).len() as u64);
                vec![Self::Table(table), Self::Text(format!("{more} more; --top 0 shows all."))]
            }
            block => vec![block],
        }
    }
}
