//! Notices map names that differ only as a word processor would change them.

use foldhash::HashMap;
use maplens_summary::MapName;

use crate::error::quoted;
use crate::report::Notes;

/// Names are opaque, so such a pair stays two maps; the operator can join them.
pub fn note<'a>(names: impl Iterator<Item = &'a MapName> + Clone, notes: &mut Notes) {
    let typeset = names.clone().filter(|name| name.key().chars().any(|char| plain(char) != char));
    let by_plain_key: HashMap<String, _> =
        typeset.map(|name| (name.key().chars().map(plain).collect(), name)).collect();
    for (name, twin) in names.filter_map(|name| Some((name, by_plain_key.get(name.key())?))) {
        notes.once("look-alike maps", || {
            let name = quoted(name.spelling());
            let twin = quoted(twin.spelling());
            format!("{name} and {twin} were read as two maps; the [aliases] setting can join them")
        });
    }
}

fn plain(char: char) -> char {
    match char {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '–' | '—' => '-',
        '\u{a0}' => ' ',
        other => other,
    }
}
