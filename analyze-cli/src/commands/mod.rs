//! The subcommands. Each file holds one's options and its wiring.

mod audit;
mod backtest;
mod check;
mod collect;
mod compare;
mod db;
mod demo;
mod export;
mod import;
mod lag;
mod manual;
mod outcome;
mod policy;
mod rathena;
mod recommend;
mod record;
mod report;
mod split;
mod sql;
mod summary;
mod top;
mod usage;

use anyhow::Result;

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    Demo(demo::Args),
    Collect(collect::Args),
    Record(record::Args),
    Import(import::Args),
    Summary(summary::Args),
    #[command(flatten)]
    Usage(usage::Command),
    Recommend(recommend::Args),
    Backtest(backtest::Args),
    Outcome(outcome::Args),
    Policy(policy::Args),
    Split(split::Args),
    Audit(audit::Args),
    Lag(lag::Args),
    Compare(compare::Args),
    Check(check::Args),
    Export(export::Args),
    Sql(sql::Args),
    Report(report::Args),
    Top(top::Args),
    Db(db::Args),
    Rathena(rathena::Args),
    #[command(flatten)]
    Manual(manual::Command),
}

impl Command {
    /// `definition` gives the whole command line, for the manual.
    pub fn run(self, context: &Context, definition: fn() -> clap::Command) -> Result<()> {
        match self {
            Self::Demo(args) => args.run(context),
            Self::Collect(args) => args.run(context),
            Self::Record(args) => args.run(context),
            Self::Import(args) => args.run(context),
            Self::Summary(args) => args.run(context),
            Self::Usage(command) => command.run(context),
            Self::Recommend(args) => args.run(context),
            Self::Backtest(args) => args.run(context),
            Self::Outcome(args) => args.run(context),
            Self::Policy(args) => args.run(context),
            Self::Split(args) => args.run(context),
            Self::Audit(args) => args.run(context),
            Self::Lag(args) => args.run(context),
            Self::Compare(args) => args.run(context),
            Self::Check(args) => args.run(context),
            Self::Export(args) => args.run(context),
            Self::Sql(args) => args.run(context),
            Self::Report(args) => args.run(context),
            Self::Top(args) => args.run(context),
            Self::Db(args) => args.run(context),
            Self::Rathena(args) => args.run(),
            Self::Manual(command) => command.run(definition()),
        }
    }
}
