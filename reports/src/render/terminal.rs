//! Blocks as text for a terminal.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, presets};

use super::{Block, Table};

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
        Block::Table(table) => drawn(table, width),
    }
}

fn sized(width: u16) -> comfy_table::Table {
    let mut table = comfy_table::Table::new();
    table.force_no_tty().set_width(width).set_content_arrangement(ContentArrangement::Dynamic);
    table.load_style(presets::NOTHING);
    table
}

/// A one-cell table wraps by display width, wide characters included.
fn wrapped(text: &str, width: u16) -> String {
    let mut table = sized(width);
    table.add_row([printable(text)]);
    table.column_iter_mut().for_each(|column| {
        column.set_padding((0, 0));
    });
    table.trim_fmt()
}

fn drawn(table: &Table, width: u16) -> String {
    let mut drawn = sized(width);
    drawn.set_header(table.columns.iter().map(|(title, _)| printable(title)));
    drawn.add_rows(table.rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    for (index, (column, (title, is_figure))) in
        drawn.column_iter_mut().zip(&table.columns).enumerate()
    {
        column.set_padding((if index == 0 { 0 } else { 2 }, 0));
        if *is_figure {
            // A figure is never broken, though its title may be, between words.
            let cells = table.rows.iter().map(|row| row[index].as_str());
            let least = cells.chain(title.split(' ')).map(|text| text.chars().count()).max();
            let least =
                comfy_table::Width::Fixed(least.unwrap_or(0) as u16 + column.padding_width());
            column.set_constraint(ColumnConstraint::LowerBoundary(least));
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    drawn.load_style(presets::NOTHING.header_separator(LineStyle::none().fill('─')));
    drawn.trim_fmt()
}
