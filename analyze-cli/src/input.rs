//! The small files that commands read whole.

use std::path::Path;

use anyhow::{Context as _, Result};
use maplens_reports::advice::{PolicyFile, PolicyFileError};
use maplens_reports::capacity::split::Partitions;

use crate::console;

const SETTINGS_LIMIT_MIB: u64 = 16;
/// Room for a line on each of some hundred thousand maps.
const MAP_LIST_LIMIT_MIB: u64 = 256;

fn text(what: &str, path: &Path, limit_mib: u64) -> Result<String> {
    let file = maplens_input::read_text(path, limit_mib)
        .with_context(|| format!("cannot read the {what}"))?;
    file.warning.iter().for_each(console::warn);
    Ok(file.text)
}

pub fn settings(path: &Path) -> Result<String> {
    text("settings", path, SETTINGS_LIMIT_MIB)
}

pub fn policy(path: &Path) -> Result<PolicyFile> {
    PolicyFile::read(path).map_err(|error| {
        let context = match error {
            PolicyFileError::Invalid(_) => format!(
                "{} is not a policy file such as `recommend --format json` writes",
                path.display()
            ),
            _ => format!("cannot read the policy {}", path.display()),
        };
        anyhow::Error::new(error).context(context)
    })
}

pub fn partitions(path: &Path) -> Result<Partitions> {
    Partitions::parse(&text("partitions", path, MAP_LIST_LIMIT_MIB)?)
        .with_context(|| cannot_use_partitions(path))
}

pub fn cannot_use_partitions(path: &Path) -> String {
    format!("cannot use the partitions in {}", path.display())
}
