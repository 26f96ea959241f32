//! The advice commands.

mod backtest;
mod reading;
mod recommend;

use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result};
use maplens_reports::Settings;
use maplens_reports::advice::PolicyFile;

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    Recommend(recommend::Args),
    Backtest(backtest::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Recommend(args) => args.run(context),
            Self::Backtest(args) => args.run(context),
        }
    }
}

fn read_policy(path: &Path, settings: &Settings) -> Result<PolicyFile> {
    let json =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    PolicyFile::parse(&json, settings).with_context(|| {
        format!("{} is not a policy file such as `recommend --format json` writes", path.display())
    })
}
