//! Says how an import read its files, so that a wrong reading shows at once.

use maplens_input::{Field, ReadReport, Spacing};
use maplens_reports::units::{self, counted};
use maplens_summary::{Calendar, CatalogEntry, Timestamp};

use crate::console;

const UNUSED_COLUMNS_SHOWN: usize = 12;

/// Prints what each file of an import held.
pub struct Findings {
    calendar: Calendar,
    /// Those of the file before. A year of daily files has them said once.
    last_columns: Vec<(Field, String)>,
}

impl Findings {
    pub fn new(calendar: Calendar) -> Self {
        Self { calendar, last_columns: Vec::new() }
    }

    pub fn print(&mut self, report: &ReadReport) {
        let name = &report.name;
        if !report.columns.is_empty() && report.columns != self.last_columns {
            console::note(format_args!("{name}: {}", describe_columns(report)));
            self.last_columns.clone_from(&report.columns);
        }
        if !report.columns.is_empty() {
            console::note(format_args!("{name}: {}", self.describe_rows(report)));
        }
        report.notes.iter().for_each(console::warn);
    }

    fn describe_rows(&self, report: &ReadReport) -> String {
        let mut text = counted(report.rows, "row");
        if let Some(span) = &report.span {
            let local = |time: &Timestamp| self.calendar.local(*time).format("%Y-%m-%d %H:%M");
            let zone = self.calendar.0;
            text += &format!(" from {} to {} {zone}", local(span.start()), local(span.end()));
        }
        for (rows, reason) in &report.left_out {
            text += &format!("; left out {} {reason}", counted(*rows, "row"));
        }
        text + "."
    }
}

fn describe_columns(report: &ReadReport) -> String {
    let taken = report.columns.iter().map(|(field, name)| format!("{} = {name:?}", field.name()));
    let mut text = taken.collect::<Vec<_>>().join(", ");
    let unused = &report.unused_columns;
    if !unused.is_empty() {
        let shown = unused.iter().take(UNUSED_COLUMNS_SHOWN).map(|name| format!("{name:?}"));
        text += &format!("; not used: {}", shown.collect::<Vec<_>>().join(", "));
    }
    if unused.len() > UNUSED_COLUMNS_SHOWN {
        text += &format!(" and {} more", unused.len() - UNUSED_COLUMNS_SHOWN);
    }
    text + "."
}

/// Prints what all the files of a history held together.
pub fn print_history(maps: usize, spacing: Option<Spacing>) {
    let mut text = format!("Found {}", counted(maps, "map"));
    if let Some(Spacing { polls, usual_gap }) = spacing {
        text += &format!(" in {}", counted(polls, "poll"));
        if let Some(gap) = usual_gap {
            text += &format!(", usually {} apart", units::seconds(gap.as_secs_f64()));
        }
    }
    console::note(text + ".");
}

/// The start of a sentence on what a catalog holds.
pub fn describe_catalog<'a>(entries: impl Iterator<Item = &'a CatalogEntry>) -> String {
    let bosses: Vec<_> = entries.map(|entry| entry.boss_spawns).collect();
    let maps = counted(bosses.len(), "map");
    let with_boss = bosses.iter().filter(|spawns| **spawns > Some(0)).count();
    match bosses.iter().filter(|spawns| spawns.is_none()).count() {
        0 => format!("The catalog lists {maps}, {with_boss} with a boss"),
        unknown if unknown == bosses.len() => format!("The catalog lists {maps}"),
        unknown => {
            format!(
                "The catalog lists {maps}, {with_boss} with a boss and {unknown} that may have one"
            )
        }
    }
}

pub fn print_dry_run() {
    console::note("Nothing was stored, since this is a --dry-run.");
}
