//! Commands that give a part of an overview again, with the same figures.

use maplens_summary::{Calendar, Span, Window};
use os_display::Quotable;

use crate::core::Reader;

/// How an overview was asked for.
#[derive(Clone, Debug, Default)]
pub struct Asked {
    /// The global options that were given, such as `--world`, each with its value.
    pub options: Vec<(&'static str, String)>,
    /// It will be read later, when the default window has moved on.
    pub is_kept: bool,
    /// `recommend`'s option.
    pub forecast: bool,
}

#[derive(Clone, Debug)]
pub struct Commands {
    /// Each of these two is empty, or starts with a space.
    window_flags: String,
    pub(crate) other_flags: String,
    stored: Window,
}

impl Commands {
    pub(super) fn new(reader: &Reader, asked: &Asked) -> Self {
        let names_days = asked.is_kept || reader.query.names_a_window();
        let server = reader.query.server.iter().map(|name| ("--server", name));
        let options = asked.options.iter().map(|(flag, value)| (*flag, value)).chain(server);
        let flags = options.map(|(flag, value)| {
            // Apart from its flag, such a value would be taken for another.
            let joint = if value.starts_with('-') { '=' } else { ' ' };
            format!(" {flag}{joint}{}", quoted(value))
        });
        Self {
            window_flags: if names_days { days(reader.window) } else { String::new() },
            other_flags: flags.collect(),
            stored: reader.stored_within(reader.window),
        }
    }

    /// For commands that are run at once, on a store whose days are all in the default window.
    pub fn leave_out_window(&mut self) {
        self.window_flags.clear();
    }

    /// A question about the same window.
    pub fn question(&self, words: &str) -> String {
        self.with_own_times(&format!("{words}{}", self.window_flags))
    }

    /// One whose default is not the usual window.
    pub(crate) fn over_stored_days(&self, words: &str) -> String {
        self.with_own_times(&format!("{words}{}", days(self.stored)))
    }

    pub(crate) fn with_own_times(&self, words: &str) -> String {
        format!("maplens {words}{}", self.other_flags)
    }
}

fn days(Window { from, to }: Window) -> String {
    format!(" --from {from} --to {to}")
}

/// As one word for a shell: on Windows, for PowerShell.
pub(crate) fn quoted(text: &str) -> String {
    text.maybe_quote().external(true).to_string()
}

/// The words that explain a span. An offset tells apart the two passes of a repeated hour.
pub(crate) fn lag_words(calendar: Calendar, span: Span) -> String {
    let [from, to] =
        [span.start, span.end].map(|at| calendar.local(at).format("%Y-%m-%dT%H:%M%:z"));
    format!("lag --from {from} --to {to}")
}

/// The words that compare some days with as many before them.
pub(crate) fn compare_words(Window { from, to }: Window) -> String {
    format!("compare --after {from}..{to}")
}
