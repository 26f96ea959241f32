//! Fits a numbered list of things to do on one screen.

use super::printable;
use super::terminal::wrapped;
use crate::core::units::count;
use crate::core::{Digest, DigestItem};

const INDENT: &str = "   ";

/// From the roomiest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq)]
enum DigestForm {
    /// With a blank line after it.
    Spaced,
    Whole,
    /// The command follows the detail on its line, where it fits.
    Joined,
    /// The detail follows the headline on its line too.
    OneParagraph,
    WithoutDetail,
    LeftOut,
}

/// Tightens all items, and then takes from the last ones, until it is within its lines.
pub(super) fn text_of(digest: &Digest, width: u16) -> String {
    let items = digest.items.len();
    let evenly =
        [DigestForm::Spaced, DigestForm::Whole, DigestForm::Joined, DigestForm::OneParagraph];
    let from_the_end = |kept: DigestForm, cut: DigestForm| {
        (0..items).rev().map(move |first| [vec![kept; first], vec![cut; items - first]].concat())
    };
    let layouts = evenly
        .into_iter()
        .map(|form| vec![form; items])
        .chain(from_the_end(DigestForm::OneParagraph, DigestForm::WithoutDetail))
        .chain(from_the_end(DigestForm::WithoutDetail, DigestForm::LeftOut));
    let mut lines = Vec::new();
    for forms in layouts {
        lines = laid_out(digest, &forms, width);
        if height(&lines, width) <= digest.most_lines {
            break;
        }
    }
    lines.join("\n")
}

/// A command is never broken, so the terminal may wrap it.
fn height(lines: &[String], width: u16) -> usize {
    lines.iter().map(|line| line.chars().count().div_ceil(width.into()).max(1)).sum()
}

fn lines_of(text: &str, width: u16) -> Vec<String> {
    if text.is_empty() {
        return Vec::new();
    }
    wrapped(text, width).lines().map(str::to_owned).collect()
}

fn laid_out(digest: &Digest, forms: &[DigestForm], width: u16) -> Vec<String> {
    let mut list = Vec::new();
    for (number, (item, form)) in (1..).zip(digest.items.iter().zip(forms)) {
        if *form == DigestForm::Spaced && number > 1 {
            list.push(String::new());
        }
        list.extend(item_lines(number, item, *form, width));
    }
    match forms.iter().filter(|form| **form == DigestForm::LeftOut).count() {
        0 if forms.contains(&DigestForm::WithoutDetail) => {
            list.push("--explain shows more.".into())
        }
        0 => {}
        more => list.push(format!("{} more; --explain shows all.", count(more as u64))),
    }
    let parts = [lines_of(&digest.opening, width), list, lines_of(&digest.closing, width)];
    Vec::from_iter(parts.into_iter().filter(|lines| !lines.is_empty())).join(&String::new())
}

fn item_lines(number: usize, item: &DigestItem, form: DigestForm, width: u16) -> Vec<String> {
    if form == DigestForm::LeftOut {
        return Vec::new();
    }
    let room = width - INDENT.len() as u16;
    let mut lines = match form {
        DigestForm::WithoutDetail => lines_of(&item.headline, room),
        DigestForm::OneParagraph => lines_of(&format!("{} {}", item.headline, item.detail), room),
        _ => [lines_of(&item.headline, room), lines_of(&item.detail, room)].concat(),
    };
    let command = format!("$ {}", printable(&item.command));
    let fits =
        |line: &&mut String| line.chars().count() + 2 + command.chars().count() <= room.into();
    match lines
        .last_mut()
        .filter(fits)
        .filter(|_| !matches!(form, DigestForm::Spaced | DigestForm::Whole))
    {
        Some(line) => *line += &format!("  {command}"),
        None => lines.push(command),
    }
    let margins = [format!("{:<3}", format!("{number}."))].into_iter();
    let margins = margins.chain(std::iter::repeat(INDENT.to_owned()));
    margins.zip(lines).map(|(margin, line)| margin + &line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(items: usize, detail_words: usize) -> Digest {
        let item = |number| DigestItem {
            headline: format!("Do thing {number}."),
            detail: "gain ".repeat(detail_words),
            command: format!("maplens command{number}"),
        };
        Digest {
            opening: "Opening.".into(),
            items: (1..=items).map(item).collect(),
            closing: "Closing.".into(),
            most_lines: 27,
        }
    }

    #[test]
    fn it_keeps_to_its_lines_at_any_width() {
        for width in [60, 80, 100, 200] {
            for items in [0, 5, 11, 40] {
                assert!(text_of(&digest(items, 40), width).lines().count() <= 27);
            }
        }
    }

    #[test]
    fn details_go_before_any_item_does() {
        let text = text_of(&digest(11, 40), 100);
        assert!(text.contains("1. Do thing 1. gain") && text.contains("maplens command11"));
    }

    #[test]
    fn line_breaks_go_before_any_detail_does() {
        let text = text_of(&digest(7, 40), 100);
        assert_eq!(text.matches("gain").count(), 7 * 40, "{text}");
    }
}
