//! The `audit` command.

use std::time::Duration;

use anyhow::{Result, ensure};
use maplens_reports::capacity::{AuditOptions, audit};
use maplens_reports::units::counted;
use maplens_summary::Parts;

use super::history_and_loads;
use crate::context::Context;
use crate::output::OutputArgs;
use crate::query::QueryArgs;
use crate::{console, parse};

/// List faults in loading, unloading and boss timers
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  maplens audit\n  maplens audit --days 1 --check")]
pub struct Args {
    /// Exit with 1 if there is any finding
    #[arg(long)]
    check: bool,
    /// A load that takes longer is slow [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = parse::duration)]
    slow_load: Option<Duration>,
    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let options =
            self.slow_load.map(|slow_load| AuditOptions { slow_load }).unwrap_or_default();
        // Maps that share an alias are runtimes of their own.
        let context = &mut context.clone();
        context.settings.aliases.clear();
        let (answer, history) = self.query.read(context, |reader| {
            // A fault may involve a second server, so all are read and the findings are chosen.
            let server = reader.selection.server.take();
            let is_shown = reader.postpone_map_filter()?;
            let scope = reader.scope()?;
            let parts = Parts { lifecycle: true, ..Parts::NONE };
            let (history, loads) = history_and_loads(reader, &scope, parts)?;
            let boss_events = reader.world.boss_events(reader.window.to)?;
            let mut answer = audit(&history, &loads, &scope, &boss_events, &options);
            answer.findings.retain(|finding| {
                let mut servers = std::iter::once(&finding.server).chain(&finding.other_server);
                finding.map.as_deref().is_none_or(&is_shown)
                    && server.as_ref().is_none_or(|wanted| servers.any(|name| name == wanted))
            });
            Ok((answer, history))
        })?;
        let found = answer.findings.len();
        let written = self.output.write(context, answer, &history);
        // A closed pipe must not turn findings into success.
        let is_passed = !self.check || found == 0;
        if let (false, Err(error)) = (is_passed, &written) {
            console::error(error);
        }
        ensure!(is_passed, "the audit has {}", counted(found, "finding"));
        written
    }
}
