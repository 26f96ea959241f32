//! Reads a policy file as the keeper does, and then applies the settings' aliases.

use std::path::Path;

pub use maplens_policy::{PolicyFile, PolicyFileError};

use crate::core::Settings;

pub fn read_policy(path: &Path, settings: &Settings) -> Result<PolicyFile, PolicyFileError> {
    PolicyFile::read(path, settings.baseline.timeouts()).map(|file| without_aliases(file, settings))
}

pub fn parse_policy(json: &str, settings: &Settings) -> Result<PolicyFile, PolicyFileError> {
    let file = PolicyFile::parse(json.as_bytes(), settings.baseline.timeouts())?;
    Ok(without_aliases(file, settings))
}

fn without_aliases(mut file: PolicyFile, settings: &Settings) -> PolicyFile {
    file.fold_aliases(|name| settings.aliases.target_of(name).cloned());
    file
}
