//! The `map` command.

use anyhow::{Context as _, Result};
use maplens_reports::advice::WithTradeOff;
use maplens_reports::{Globs, did_you_mean, usage};
use maplens_summary::{MapName, Parts};

use super::usage::daily_rows;
use crate::context::Context;
use crate::output::OutputArgs;
use crate::parse;
use crate::query::{QueryArgs, SelectionArgs, WindowArgs};

/// Show all that is known of one map
#[derive(clap::Args)]
#[command(after_help = "Example:\n  maplens map prt_fild08 --days 7")]
pub struct Args {
    /// The map
    name: String,
    /// Only this server
    #[arg(long, value_name = "NAME", value_parser = parse::name)]
    server: Option<String>,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { name, server, window, output } = self;
        let query = QueryArgs { window, selection: SelectionArgs { server, maps: Vec::new() } };
        let (detail, history) = query.read(context, |reader| {
            let world = reader.scope()?;
            let key = MapName::key_of(&name);
            let key = context.settings.aliases.get(&*key).map_or(&*key, MapName::key);
            let shown =
                world.shown_names().find(|shown| shown.key() == key).with_context(|| {
                    let hint = did_you_mean(&name, world.shown_names().map(MapName::spelling));
                    format!("there is no map {name:?}{hint}")
                })?;
            reader.selection.maps = Some(Globs::exactly(shown));
            let scope = reader.scope()?;
            let (days, history) = daily_rows(reader, &scope, Parts::ALL)?;
            Ok((usage::map_detail(&history.maps[0], &history, days, &world), history))
        })?;
        let detail = WithTradeOff::new(detail, &history.maps[0], &history, &context.settings);
        output.write(context, detail, &history)
    }
}
