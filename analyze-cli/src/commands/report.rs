//! The `report` command: the answers of the others, as one HTML page.

use std::path::PathBuf;

use anyhow::Result;
use maplens_reports::capacity::{self, AuditOptions, LoadRecorder, SplitOptions};
use maplens_reports::html::{self, Answers};
use maplens_reports::{advice, usage};
use maplens_summary::Parts;

use crate::context::Context;
use crate::query::{QueryArgs, Reader, SelectionArgs, WindowArgs};
use crate::{console, output, parse};

/// The demo's server. A page about it alone says that its data is simulated.
pub(super) const SIMULATED_SERVER: &str = "simulated";

/// Write the findings, charts and every map's figures as one HTML page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens report
  maplens report --from 2026-03-01 --to 2026-03-31 --out march.html")]
pub struct Args {
    /// The file to write; - is stdout
    #[arg(long, value_name = "FILE", default_value = "report.html")]
    out: PathBuf,
    /// Only this server
    #[arg(long, value_name = "NAME", value_parser = parse::name)]
    server: Option<String>,
    #[command(flatten)]
    window: WindowArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let selection = SelectionArgs { server: self.server, ..SelectionArgs::default() };
        let answers = QueryArgs { window: self.window, selection }.read(context, answers)?;
        let page = html::page(&answers)?;
        if self.out.as_os_str() == "-" {
            return output::print(page);
        }
        output::write_file(context, &self.out, page.as_bytes())?;
        console::note(format_args!("Wrote {}.", self.out.display()));
        Ok(())
    }
}

/// Asks every question, with its default options, of one reading of the store.
pub(super) fn answers(reader: &mut Reader) -> Result<Answers> {
    let (settings, server) = (&reader.context.settings, reader.selection.server.clone());
    reader.selection.keep_quarters = true;
    let (scope, stored_maps) = (reader.scope()?, reader.world.maps()?);
    let mut recorder = LoadRecorder::new(&scope, &stored_maps, settings);
    let mut options = advice::Options::default();
    let history = reader.history_in(&scope, Parts::ALL, |day| {
        recorder.add(day);
        options.peaks.add(&scope, server.as_deref(), day);
    })?;
    let loads = recorder.finish(&history);
    let last_visits = reader.world.last_visits()?;
    let boss_events = reader.world.boss_events(reader.window.to)?;
    let world = reader.context.explicit_world.as_deref();
    let subject: Vec<_> = world.into_iter().chain(server.as_deref()).collect();
    Ok(Answers {
        title: match &subject[..] {
            [] => "Map usage and capacity".to_owned(),
            names => format!("Map usage and capacity: {}", names.join(", ")),
        },
        is_simulated: matches!(&history.servers[..], [only] if &*only.name == SIMULATED_SERVER),
        maps: usage::maps(&history, server.is_none()).maps,
        unvisited: usage::never_visited(&history, &scope, &last_visits, settings),
        expensive: usage::expensive(&history, usage::DEFAULT_FACTOR),
        advice: advice::recommend_with(&history, settings, &options)?,
        split: capacity::split(&history, &loads, settings, &SplitOptions::default()),
        audit: capacity::audit(&history, &loads, &scope, &boss_events, &AuditOptions::default()),
        history,
        loads,
    })
}
