//! Who may read the files that hold players' hashes and keys.

use std::io;
use std::path::Path;

/// Leaves a new file to its owner. In a folder that hands its group down to new files, which is
/// how a folder is shared, that group keeps its rights too.
#[cfg(unix)]
pub fn close_to_others(file: &Path, folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    const SET_GROUP_ID: u32 = 0o2000;
    let folder_mode = folder.metadata()?.permissions().mode();
    let of_group = if folder_mode & SET_GROUP_ID == 0 { 0 } else { folder_mode & 0o060 };
    std::fs::set_permissions(file, PermissionsExt::from_mode(0o600 | of_group))
}

#[cfg(not(unix))]
pub fn close_to_others(_file: &Path, _folder: &Path) -> io::Result<()> {
    Ok(())
}

/// Gives a file the owner and the rights of the one that it replaces, but none for others.
#[cfg(unix)]
pub(super) fn take_over_rights(file: &Path, replaced: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    let old = replaced.metadata()?;
    // Only root may give a file away. Anyone else may be able to keep it in its group.
    let in_group = chown(file, Some(old.uid()), Some(old.gid()))
        .or_else(|_| chown(file, None, Some(old.gid())));
    let rights = if in_group.is_ok() { 0o770 } else { 0o700 };
    std::fs::set_permissions(file, PermissionsExt::from_mode(old.mode() & rights))
}

#[cfg(not(unix))]
pub(super) fn take_over_rights(_file: &Path, _replaced: &Path) -> io::Result<()> {
    Ok(())
}
