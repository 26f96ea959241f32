//! The `top` command: a live view straight from the spool.

mod controls;
mod listing;
mod screen;
mod snapshot;

use std::io::{IsTerminal, stdout};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use chrono::Utc;
use maplens_aggregator::live::LiveView;
use maplens_reports::render;
use maplens_summary::minutes;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event;

use crate::context::Context;
use crate::{output, parse};
use controls::Controls;
use listing::{LiveListing, SortColumn};
use snapshot::Snapshot;

const REFRESH_EVERY: Duration = Duration::from_secs(1);
/// Every frame of the window is held in memory.
const LONGEST_WINDOW: Duration = Duration::from_hours(1);

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum TopFormat {
    Table,
    Json,
}

/// Watch players, tick cost, stalls and drops live, straight from the spool
#[derive(clap::Args)]
#[command(
    after_help = "Keys: left and right sort, r reverses, / filters, up and down scroll, q quits.

Examples:
  maplens top /var/spool/maplens
  maplens top spool-a spool-b --sort load --map 'prt_*'
  maplens top /var/spool/maplens --once --format json"
)]
pub struct Args {
    /// The folders that probes write to
    #[arg(required = true, value_name = "SPOOL")]
    spools: Vec<PathBuf>,
    /// Print the view and exit, as is done when stdout is no terminal
    #[arg(long)]
    once: bool,
    /// How to print it; implies --once [default: table]
    #[arg(long)]
    format: Option<TopFormat>,
    /// Print the first N maps; 0 prints all [default: 20 in a table, else all]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The column to sort by
    #[arg(long, value_name = "COLUMN", default_value = "players")]
    sort: SortColumn,
    /// Only the maps whose name holds this text, or matches a pattern such as 'prt_*'
    #[arg(long, value_name = "TEXT")]
    map: Option<String>,
    /// Only this server
    #[arg(long, value_name = "NAME", value_parser = parse::name)]
    server: Option<String>,
    /// The time that peaks, ticks, load, stalls and drops cover, up to 1h
    #[arg(long, value_name = "DURATION", default_value = "15m", value_parser = window)]
    window: Duration,
}

fn window(text: &str) -> Result<Duration, String> {
    let is_usable = |window: &Duration| (REFRESH_EVERY..=LONGEST_WINDOW).contains(window);
    Some(parse::duration(text)?).filter(is_usable).ok_or_else(|| "expected 1s to 1h".to_owned())
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut live = LiveView::new(&self.spools, self.window_ms());
        live.refresh()?;
        let filter = self.map.clone().unwrap_or_default();
        let listing = LiveListing { sort: self.sort, is_reversed: false, filter };
        if self.once || self.format.is_some() || !stdout().is_terminal() {
            return self.print(self.snapshot(&live, context), &listing);
        }
        let mut terminal = ratatui::try_init().context("cannot use this terminal; add --once")?;
        let controls = Controls { listing, ..Controls::default() };
        let outcome = self.watch(&mut terminal, live, controls, context);
        ratatui::restore();
        outcome
    }

    fn window_ms(&self) -> i64 {
        self.window.as_millis() as i64
    }

    fn snapshot(&self, live: &LiveView, context: &Context) -> Snapshot {
        let now = Utc::now().into();
        let world = context.explicit_world.as_deref();
        let servers =
            live.chosen_servers(now, context.settings.budget(), world, self.server.as_deref());
        Snapshot::new(servers, now, minutes(self.window_ms()))
    }

    fn nothing_to_show(&self) -> String {
        let folders: Vec<_> = self.spools.iter().map(|path| path.display().to_string()).collect();
        let server = self.server.as_ref().map_or("a server".to_owned(), |name| format!("{name:?}"));
        format!(
            "no recent report from {server} in {}. Is that the folder its probe writes to?",
            folders.join(", ")
        )
    }

    fn print(&self, mut snapshot: Snapshot, listing: &LiveListing) -> Result<()> {
        ensure!(!snapshot.servers.is_empty(), self.nothing_to_show());
        snapshot.maps.retain(listing.matcher());
        snapshot.maps.sort_by(|a, b| listing.order(a, b));
        if self.format == Some(TopFormat::Json) {
            snapshot.maps.truncate(render::Format::Json.rows_kept(self.top));
            return output::print(serde_json::to_string_pretty(&snapshot)? + "\n");
        }
        let format = output::table_for_stdout();
        let mut text = Vec::new();
        render::write_blocks(&snapshot.blocks(format.rows_kept(self.top)), format, &mut text)?;
        output::print(text)
    }

    fn watch(
        &self,
        terminal: &mut DefaultTerminal,
        mut live: LiveView,
        mut controls: Controls,
        context: &Context,
    ) -> Result<()> {
        loop {
            // A spool that is unreadable for a moment is no reason to close the view.
            let problem = live.refresh().err().map(|error| error.to_string());
            let snapshot = self.snapshot(&live, context);
            let waiting = || format!("Waiting: {}", self.nothing_to_show());
            let notice = problem.or_else(|| snapshot.servers.is_empty().then(waiting));
            let next_refresh = Instant::now() + REFRESH_EVERY;
            while let Some(wait) = next_refresh.checked_duration_since(Instant::now()) {
                terminal.draw(|frame| {
                    screen::draw(frame, &snapshot, notice.as_deref(), &mut controls)
                })?;
                if event::poll(wait)?
                    && let Some(key) = event::read()?.as_key_press_event()
                    && controls.press(key).is_break()
                {
                    return Ok(());
                }
            }
        }
    }
}
