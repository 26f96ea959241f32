//! Blocks as Markdown.

use super::printable;
use crate::core::{Align, Block, Column};

/// Keeps a text from being read as markup, HTML or the end of a cell.
fn escaped(text: &str) -> String {
    let letters: Vec<char> = printable(text).chars().collect();
    let mut plain = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let is_word = |at: Option<usize>| {
            at.and_then(|at| letters.get(at)).is_some_and(|next| next.is_alphanumeric())
        };
        // Map names are full of underscores, which mean nothing inside a word.
        let is_inner = is_word(index.checked_sub(1)) && is_word(Some(index + 1));
        match letter {
            '<' => plain.push_str("&lt;"),
            '>' => plain.push_str("&gt;"),
            '&' => plain.push_str("&amp;"),
            '_' if is_inner => plain.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => {
                plain.extend(['\\', *letter])
            }
            _ => plain.push(*letter),
        }
    }
    plain
}

fn line(cells: impl Iterator<Item = String>) -> String {
    format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
}

pub(super) fn text_of(block: &Block) -> String {
    match block {
        Block::Heading(title) => format!("## {}", escaped(title)),
        Block::Text(text) => escaped(text),
        Block::Lines(lines) => {
            Vec::from_iter(lines.iter().map(|line| format!("- {}", escaped(line)))).join("\n")
        }
        Block::Hint(text) => escaped(text),
        Block::Digest(digest) => {
            let items = (1..).zip(&digest.items).map(|(number, item)| {
                let [headline, detail] = [&item.headline, &item.detail].map(|text| escaped(text));
                // Indented code needs no fence, which a name could close.
                let command = printable(&item.command);
                format!("{number}. **{headline}** {detail}\n\n        {command}")
            });
            let parts = [escaped(&digest.opening)].into_iter().chain(items);
            Vec::from_iter(parts.chain([escaped(&digest.closing)])).join("\n\n").trim_end().into()
        }
        Block::Table(table) => {
            let rule =
                |column: &Column| if column.align == Align::Right { "---:" } else { "---" }.into();
            let head = [
                line(table.columns.iter().map(|column| escaped(&column.title))),
                line(table.columns.iter().map(rule)),
            ];
            let rows = table.rows.iter().map(|row| line(row.iter().map(|cell| escaped(cell))));
            head.into_iter().chain(rows).collect::<Vec<_>>().join("\n")
        }
    }
}
