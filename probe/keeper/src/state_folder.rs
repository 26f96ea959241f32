//! Files of the state folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use maplens_policy::stable_hash;

/// A path that belongs to these names, whatever characters they hold. It has no extension.
pub(crate) fn path_for(folder: &Path, prefix: &str, names: &[&str]) -> PathBuf {
    folder.join(format!("{prefix}-{:016x}", stable_hash(names.join("\0").as_bytes())))
}

/// After a crash or a power cut, the file is either as it was or wholly new.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let draft = path.with_extension("new");
    let mut file = File::create(&draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    fs::rename(&draft, path)?;
    // Windows cannot open a folder, and journals the rename by itself.
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
