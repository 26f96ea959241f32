//! The options that all questions share, and the opening of the store for one.

use anyhow::{Result, bail};
use chrono::Utc;
use maplens_reports::core::{self, Query, Reader};
use maplens_summary::Day;

use crate::context::Context;
use crate::{console, parse};

#[derive(clap::Args)]
#[command(next_help_heading = "Window")]
pub struct WindowArgs {
    /// How many days, ending at the newest stored one [default: 30]
    #[arg(long, value_name = "N", conflicts_with = "from")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=40_000))]
    days: Option<u32>,
    /// The first day
    #[arg(long, value_name = "DATE", value_parser = parse::day)]
    from: Option<Day>,
    /// The last day, included
    #[arg(long, value_name = "DATE", value_parser = parse::day)]
    to: Option<Day>,
}

/// For a question about whole servers, whose load is the sum of all their maps.
#[derive(clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct ServerArg {
    /// Only this server
    #[arg(long, value_name = "NAME", value_parser = parse::name)]
    pub server: Option<String>,
}

#[derive(clap::Args)]
pub struct ServerQueryArgs {
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    server: ServerArg,
}

#[derive(clap::Args)]
pub struct QueryArgs {
    #[command(flatten)]
    of_servers: ServerQueryArgs,
    /// Only the maps that match a name or a pattern such as 'prt_*'; may be repeated
    #[arg(long = "map", value_name = "GLOB", help_heading = "Selection")]
    maps: Vec<String>,
}

impl From<ServerQueryArgs> for Query {
    fn from(ServerQueryArgs { window, server }: ServerQueryArgs) -> Self {
        let WindowArgs { days, from, to } = window;
        Self { days, from, to, server: server.server, ..Self::default() }
    }
}

impl From<QueryArgs> for Query {
    fn from(QueryArgs { of_servers, maps }: QueryArgs) -> Self {
        Self { maps, ..of_servers.into() }
    }
}

/// Opens the store for the length of a question, which sees no commit come in.
pub fn ask<T>(
    context: &Context,
    query: impl Into<Query>,
    question: impl FnOnce(&mut Reader) -> core::Result<T>,
) -> Result<T> {
    ask_knowing_worlds(context, query, |reader, _| question(reader))
}

/// The same, for a question that is also given the names of the store's worlds.
pub fn ask_knowing_worlds<T>(
    context: &Context,
    query: impl Into<Query>,
    question: impl FnOnce(&mut Reader, Vec<String>) -> core::Result<T>,
) -> Result<T> {
    let query: Query = query.into();
    query.check()?;
    let mut store = context.open()?;
    let worlds = store.worlds()?;
    if worlds.is_empty() {
        return Err(context.nothing_stored("there is nothing yet in the store"));
    }
    if !worlds.iter().any(|world| world == context.world()) {
        bail!(
            "the store holds no world {:?}; choose one with --world ({}), or fill it with \
             `maplens collect` or `maplens import`",
            context.world(),
            worlds.join(", ")
        );
    }
    store.read(context.world(), |world| {
        let mut reader = Reader::new(world, &context.settings, query, Utc::now().into())?;
        let answer = question(&mut reader, worlds);
        reader.notices.iter().for_each(console::warn);
        Ok(answer?)
    })
}
