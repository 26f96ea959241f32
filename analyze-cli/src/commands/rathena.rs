//! `maplens rathena`

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use maplens_rathena::{SETTINGS, library_name};

use crate::console;

/// Put maplens' hooks into an rAthena source tree, or take them out
#[derive(clap::Args)]
#[command(after_help = "Example:\n  maplens rathena install /srv/rathena")]
pub struct Args {
    #[command(subcommand)]
    step: HookCommand,
}

#[derive(clap::Subcommand)]
enum HookCommand {
    /// Add the hooks, or renew them. If the tree lacks a place for one, nothing is changed
    #[command(after_help = "Example:\n  maplens rathena install /srv/rathena")]
    Install {
        /// The rAthena folder
        tree: PathBuf,
        /// The folder with the probe's library [default: the one that came with maplens]
        #[arg(long, value_name = "FOLDER")]
        libraries: Option<PathBuf>,
    },
    /// Leave the source as it was. What was recorded stays, and so do edited settings
    #[command(after_help = "Example:\n  maplens rathena uninstall /srv/rathena")]
    Uninstall {
        /// The rAthena folder
        tree: PathBuf,
    },
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.step {
            HookCommand::Install { tree, libraries } => {
                let libraries = libraries.map_or_else(own_libraries, Ok)?;
                let files = maplens_rathena::install(&tree, &libraries)?;
                console::note(format_args!(
                    "Added hooks to {files} files. Build the map server again, and restart it.\n\
                     The settings are in {}.",
                    tree.join(SETTINGS).display()
                ));
            }
            HookCommand::Uninstall { tree } => match maplens_rathena::uninstall(&tree)? {
                0 => console::note("The tree had no hooks."),
                files => console::note(format_args!(
                    "Took the hooks out of {files} files. Build the map server again."
                )),
            },
        }
        Ok(())
    }
}

/// The archive has them in `lib`, and a build from source beside the program.
fn own_libraries() -> Result<PathBuf> {
    let program = env::current_exe().and_then(|link| link.canonicalize())?;
    let name = library_name();
    [program.with_file_name("lib"), program.with_file_name("")]
        .into_iter()
        .find(|folder| folder.join(&name).is_file())
        .with_context(|| {
            format!(
                "{name} is not beside this program. Build it with `make probe-lib`, or name its \
                 folder with --libraries"
            )
        })
}
