//! The folders beside a DuckDB file into which a large transaction spills. DuckDB removes its own
//! when it closes, but a killed process cannot.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use super::Access;

/// A name of its own for a connection's folder. Process ids repeat in containers.
pub(super) fn folder_for(store: &Path, access: Access) -> PathBuf {
    let mut name = store.as_os_str().to_owned();
    let kind = if access == Access::Read { ".read" } else { "" };
    name.push(format!(".{}{kind}.tmp", RandomState::new().hash_one(0)));
    name.into()
}

/// Removes the folders of dead processes. The caller holds the file's lock, so no other writer is
/// alive, and if the caller writes, no reader either.
pub(super) fn remove_abandoned(store: &Path, access: Access, own: &Path) {
    let (Some(folder), Some(name)) = (store.parent(), store.file_name()) else { return };
    let prefix = format!("{}.", name.to_string_lossy());
    let is_abandoned = |name: &str| {
        let id = name.strip_prefix(&prefix)?.strip_suffix(".tmp")?;
        let id = id.strip_suffix(".read").filter(|_| access == Access::Write).unwrap_or(id);
        id.parse::<u64>().ok()
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if is_abandoned(&entry.file_name().to_string_lossy()).is_some()
            && path != own
            && let Err(error) = remove(&path)
        {
            tracing::debug!(%error, path = %path.display(), "a scratch folder stays");
        }
    }
}

/// Only DuckDB's own files go, so a user's folder that has such a name is safe.
fn remove(folder: &Path) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with("duckdb_temp_") {
            fs::remove_file(entry.path())?;
        }
    }
    fs::remove_dir(folder)
}
