//! Files of the state folder. They tell when each boss is back, so others may not read them.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use maplens_policy::stable_hash;
use maplens_spool::{create_folder, private_file};

pub(crate) const POLICY: &str = "policy";
pub(crate) const BOSSES: &str = "bosses";
pub(crate) const SERVER: &str = "server";

/// A path that belongs to these names, whatever characters they hold. It has no extension.
pub(crate) fn path_for(folder: &Path, kind: &str, names: &[&str]) -> PathBuf {
    folder.join(format!("{kind}-{:016x}", stable_hash(names.join("\0").as_bytes())))
}

/// The files of one kind, as [`path_for`] names them.
pub(crate) fn list(folder: &Path, kind: &str) -> Vec<PathBuf> {
    let is_of_kind = |path: &PathBuf| {
        let hash = path.file_stem().and_then(|stem| stem.to_str()?.strip_prefix(kind));
        hash.and_then(|hash| hash.strip_prefix('-')).is_some_and(|hash| hash.len() == 16)
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(is_of_kind).collect()
}

/// An empty file, in a folder that is made if need be.
pub(crate) fn create(path: &Path) -> io::Result<File> {
    create_folder(path.parent().unwrap_or(path))?;
    private_file().create(true).truncate(true).open(path)
}

/// After a crash or a power cut, the file is either as it was or wholly new.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_extension("new");
    let mut file = create(&draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    fs::rename(&draft, path)?;
    // Windows cannot open a folder, and journals the rename by itself.
    if cfg!(unix) { File::open(path.parent().unwrap_or(path))?.sync_all() } else { Ok(()) }
}

/// For files that came from a backup or an earlier version. Another user's are left as they are.
#[cfg(unix)]
pub(crate) fn close_to_others(folder: &Path) {
    use std::os::unix::fs::PermissionsExt;
    for path in [POLICY, BOSSES, SERVER].into_iter().flat_map(|kind| list(folder, kind)) {
        let mode = fs::metadata(&path).map_or(0, |file| file.permissions().mode());
        if mode & 0o007 != 0 {
            let _ = fs::set_permissions(&path, fs::Permissions::from_mode(mode & !0o007));
        }
    }
}
