//! The `db` command.

use anyhow::{Result, bail};

use crate::context::Context;

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _context: &Context) -> Result<()> {
        bail!("`db` is not built yet")
    }
}
