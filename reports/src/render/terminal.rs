//! Blocks as text for a terminal.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, presets};

use crate::core::{Align, Block, Column, Table};

const LONGEST_UNBROKEN: usize = 24;

/// A text with every character that could steer a terminal spelled out instead.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        // The ranges are the controls that change the direction of the text around them.
        if letter.is_control()
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

pub(super) fn text_of(block: &Block, width: u16) -> String {
    match block {
        Block::Heading(title) => format!("== {} ==", printable(title)),
        Block::Text(text) => wrapped(text, width),
        Block::Lines(lines) => Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n"),
        Block::Hint(text) => wrapped(text, width),
        Block::Table(table) => drawn(table, width),
        Block::Digest(digest) => super::digest::text_of(digest, width),
    }
}

fn sized(width: u16) -> comfy_table::Table {
    let mut table = comfy_table::Table::new();
    table.force_no_tty().set_width(width).set_content_arrangement(ContentArrangement::Dynamic);
    table.load_style(presets::NOTHING);
    table
}

/// A one-cell table wraps by display width, wide characters included.
pub(super) fn wrapped(text: &str, width: u16) -> String {
    let mut table = sized(width);
    table.add_row([printable(text)]);
    table.column_iter_mut().for_each(|column| {
        column.set_padding((0, 0));
    });
    table.trim_fmt()
}

fn drawn(table: &Table, width: u16) -> String {
    let mut drawn = sized(width);
    drawn.set_header(table.columns.iter().map(|column| printable(&column.title)));
    drawn.add_rows(table.rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    for (index, (column, Column { title, align })) in
        drawn.column_iter_mut().zip(&table.columns).enumerate()
    {
        column.set_padding((if index == 0 { 0 } else { 2 }, 0));
        // Text wraps between words. A figure is never broken, and a name only if it is very long.
        let cells = table.rows.iter().map(|row| row[index].as_str());
        let is_figure = *align == Align::Right;
        let pieces = cells.flat_map(|cell| cell.split(|letter| letter == ' ' && !is_figure));
        let least = pieces.chain(title.split(' ')).map(|text| text.chars().count()).max();
        let least = least.unwrap_or(0).min(LONGEST_UNBROKEN) as u16 + column.padding_width();
        column.set_constraint(ColumnConstraint::LowerBoundary(comfy_table::Width::Fixed(least)));
        column.set_cell_alignment(if is_figure {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    drawn.load_style(presets::NOTHING.header_separator(LineStyle::none().fill('─')));
    drawn.trim_fmt()
}
