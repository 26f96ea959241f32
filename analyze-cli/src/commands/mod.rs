//! The subcommands. Each file holds one's options and its wiring.

mod advice;
mod capacity;
mod collect;
mod db;
mod demo;
mod import;
mod manual;
mod map;
mod report;
mod top;
mod usage;

use anyhow::Result;

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    Demo(demo::Args),
    Collect(collect::Args),
    Import(import::Args),
    #[command(flatten)]
    Usage(usage::Command),
    Map(map::Args),
    #[command(flatten)]
    Advice(advice::Command),
    #[command(flatten)]
    Capacity(capacity::Command),
    Report(report::Args),
    Top(top::Args),
    Db(db::Args),
    #[command(flatten)]
    Manual(manual::Command),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Demo(args) => args.run(context),
            Self::Collect(args) => args.run(context),
            Self::Import(args) => args.run(context),
            Self::Usage(command) => command.run(context),
            Self::Map(args) => args.run(context),
            Self::Advice(command) => command.run(context),
            Self::Capacity(command) => command.run(context),
            Self::Report(args) => args.run(context),
            Self::Top(args) => args.run(context),
            Self::Db(args) => args.run(context),
            Self::Manual(command) => command.run(),
        }
    }
}
