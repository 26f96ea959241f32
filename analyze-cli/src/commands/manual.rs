//! Shell completions and the man page, made from the same definitions as `--help`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap_complete::Shell;

use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a shell's completions
    #[command(after_help = "Example:\n  maplens completions bash > /etc/bash_completion.d/maplens")]
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Write the man pages into a folder
    #[command(hide = true)]
    ManPages { folder: PathBuf },
}

impl Command {
    pub fn run(self, mut cli: clap::Command) -> Result<()> {
        match self {
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut cli, "maplens", &mut script);
                output::print(script)
            }
            Self::ManPages { folder } => clap_mangen::generate_to(cli, &folder)
                .with_context(|| format!("cannot write into {}", folder.display())),
        }
    }
}
